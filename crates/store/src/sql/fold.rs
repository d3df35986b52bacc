//! Writes a stretch of the journal into the tables.

use std::collections::BTreeMap;

use onsale_engine::records::{FactKind, Order, decode_versioned};
use onsale_engine::values::Serial;
use onsale_engine::{StateError, StoredOrder};

use super::checkpoint::{Checkpoint, Sums};
use super::erasure::Erasures;
use super::rows::{
    ARCHIVED_POOLS, CHECKSUM_IN_FACT, CHECKSUM_IN_ORDER, CHECKSUM_IN_POOL, FACTS, LEDGER,
    LIVE_ORDERS, ORDERS, RETIRED_KEYS, TICKETS, Table, entry_values, fact_key, fact_values,
    key_rows, order_values, pool_key, pool_values, stored_order, ticket_values,
};
use super::{Reader, Value, Visit, row_id};
use crate::{Changes, OrderChange, Result, Seller, StoreError};

/// Whether the rows that are put may be in their table already.
#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    AllNew,
    Any,
}

/// A transaction that writes.
pub trait Writer {
    const ORDERS_AT_ONCE: usize;

    /// Runs the transaction's first statement, which locks the seller's row if it changes it.
    /// Says whether it did.
    fn claim(&self, seller: &Seller, statement: &str, params: &[Value]) -> Result<bool>;

    fn execute(&self, statement: &str, params: &[Value]) -> Result<()>;

    /// Inserts or replaces rows, no two of which have the same key.
    fn put<'a, const N: usize>(
        &self,
        table: &Table,
        known: Rows,
        rows: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<()>;

    /// Runs `action`, a statement that lacks only its `WHERE`, on the rows with these keys.
    fn apply<'a, const N: usize>(
        &self,
        action: &str,
        table: &Table,
        keys: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<()>;

    /// Adds up an expression over those of the rows with these keys that exist.
    fn sum<'a, const N: usize>(
        &self,
        expression: &str,
        table: &Table,
        keys: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<i64>;

    /// Visits the stored columns of those orders that exist. Ids rise, here and in the visits.
    fn each_order(&self, ids: &[u64], visit: Visit) -> Result<()>;
}

pub fn fold<W: Writer + Reader>(db: &W, seller: &Seller, changes: &Changes) -> Result<()> {
    let (id, Changes { after, until, .. }) = (|| Value::from(seller.id.as_str()), changes);
    let statement = "UPDATE sellers SET sequence = $1, time = $2, last_serial = $3,
                         batch_checksum = coalesce($4, batch_checksum)
                     WHERE seller = $5 AND sequence = $6";
    let (sequence, time, serial) = (until.sequence, until.time.0, until.last_serial.0);
    let checksum = changes.batch_checksum.into();
    let params =
        [sequence.into(), time.into(), serial.into(), checksum, id(), after.sequence.into()];
    if !db.claim(seller, statement, &params)? {
        return Err(StoreError::FoldedElsewhere(after.sequence + 1));
    }

    let entries: BTreeMap<_, _> = changes.entries.iter().map(|e| ((e.order, e.index), e)).collect();

    let (mut erasures, mut growth) = (Erasures::default(), Sums::default());
    for known in [Rows::Any, Rows::AllNew] {
        let belongs = |order: Serial| (order > after.last_serial) == (known == Rows::AllNew);
        let orders = changes.orders.iter().filter(|(serial, _)| belongs(**serial));
        let orders: Vec<_> = orders.filter(|(_, change)| change.record.is_some()).collect();
        for orders in orders.chunks(W::ORDERS_AT_ONCE) {
            growth.orders += put_orders(db, seller, known, orders, &mut erasures)?;
        }
        let entries = entries.values().filter(|entry| belongs(entry.order));
        db.put(&LEDGER, known, entries.map(|entry| entry_values(seller, entry)))?;
    }
    growth.orders += retire_orders(db, seller, changes, &mut erasures)?;
    erasures.write(db, seller, until.sequence)?;

    growth.pools = put_pools(db, seller, changes)?;
    growth.facts = put_facts(db, seller, changes)?;
    if let Some(activation) = &changes.activation {
        let (version, after) = (activation.version, activation.after.map(|serial| serial.0));
        db.execute(
            "UPDATE sellers SET catalog_version = $1, catalog_blob = $2, catalog_after = $3
             WHERE seller = $4",
            &[version.into(), activation.blob.0[..].into(), after.into(), id()],
        )?;
        let outdated = "DELETE FROM blobs WHERE seller = $1 AND catalog_version < $2";
        db.execute(outdated, &[id(), version.into()])?;
    }
    Checkpoint::seal(db, seller, growth)
}

/// Like [`Writer::put`], and gives the sum of one column.
fn put_and_sum<'a, const N: usize>(
    db: &impl Writer,
    (table, column): (&Table, usize),
    known: Rows,
    rows: impl Iterator<Item = [Value<'a>; N]>,
) -> Result<i64> {
    let mut sum = 0;
    let rows = rows.inspect(|row| {
        if let Value::Integer(number) = row[column] {
            sum += number;
        }
    });
    db.put(table, known, rows)?;
    Ok(sum)
}

/// This and the like give how much they have added to their part of the [`Sums`].
fn put_orders(
    db: &impl Writer,
    seller: &Seller,
    known: Rows,
    changes: &[(&Serial, &OrderChange)],
    erasures: &mut Erasures,
) -> Result<i64> {
    // An order enters memory with its personal data, whether it is new or recalled.
    let serials = |are_entering| {
        let chosen = changes.iter().filter(move |(_, c)| c.sealed.is_some() == are_entering);
        chosen.map(|(serial, _)| **serial)
    };
    let (earlier, mut replaced) = expect_orders(db, seller, &serials(false).collect::<Vec<_>>())?;
    if known == Rows::Any {
        // One that has new personal data may have been live all along.
        let ids = serials(true).map(|order| [row_id(seller, order.0).into()]);
        let checksum = "(SELECT checksum FROM orders WHERE orders.id = live_orders.id)";
        replaced += db.sum(checksum, &LIVE_ORDERS, ids)?;
    }
    let mut earlier = earlier.iter();
    let mut orders = Vec::with_capacity(changes.len());
    for (_, change) in changes {
        let record = change.record.unwrap_or_default();
        let order: Order = decode_versioned(record)?;
        erasures.note_change(&order, change.sealed.is_some());
        let (sealed, same_tickets) =
            change.sealed.map(|sealed| (sealed, false)).unwrap_or_else(|| {
                let earlier = earlier.next().expect("each was found");
                (&earlier.sealed, earlier.order.tickets == order.tickets)
            });
        orders.push((order, (record, sealed), same_tickets));
    }

    let rows = orders.iter().map(|(order, bytes, _)| order_values(seller, order, *bytes));
    let added = put_and_sum(db, (&ORDERS, CHECKSUM_IN_ORDER), known, rows)?;
    let changed = orders.iter().filter(|(.., same_tickets)| !same_tickets);
    db.put(&TICKETS, known, changed.flat_map(|(order, ..)| ticket_values(seller, order)))?;
    let live =
        serials(true).map(|order| [row_id(seller, order.0).into(), seller.id.as_str().into()]);
    db.put(&LIVE_ORDERS, known, live)?;
    Ok(added - replaced)
}

/// Memory finds the live orders, so keys are written only as orders leave it.
fn retire_orders<W: Writer>(
    db: &W,
    seller: &Seller,
    changes: &Changes,
    erasures: &mut Erasures,
) -> Result<i64> {
    let retired = changes.orders.iter().filter(|(_, change)| change.retired.is_some());
    let retired: Vec<_> = retired.map(|(&serial, _)| serial).collect();
    let (mut keys, mut growth) = (Vec::new(), 0);
    for serials in retired.chunks(W::ORDERS_AT_ONCE) {
        let (orders, sum) = expect_orders(db, seller, serials)?;
        growth -= sum;
        for StoredOrder { order, .. } in orders {
            erasures
                .note_retirement(&order, changes.orders[&order.serial].retired.unwrap_or_default());
            keys.extend(order.search_keys().map(|hash| (hash, order.serial)));
        }
    }
    let ids = retired.iter().map(|serial| [row_id(seller, serial.0).into()]);
    db.apply("DELETE FROM live_orders", &LIVE_ORDERS, ids)?;
    db.put(&RETIRED_KEYS, Rows::Any, key_rows(seller, keys))?;
    Ok(growth)
}

fn put_pools(db: &impl Writer, seller: &Seller, changes: &Changes) -> Result<i64> {
    let keys = changes.archived.keys().map(|key| pool_key(seller, key));
    let replaced = db.sum("checksum", &ARCHIVED_POOLS, keys)?;
    let rows = changes.archived.iter().map(|(key, &sold)| pool_values(seller, key, sold));
    Ok(put_and_sum(db, (&ARCHIVED_POOLS, CHECKSUM_IN_POOL), Rows::Any, rows)? - replaced)
}

fn put_facts(db: &impl Writer, seller: &Seller, changes: &Changes) -> Result<i64> {
    // Events are the most, and are never live.
    let keys = changes.facts.keys().filter(|key| key.kind != FactKind::Events);
    let keys = keys.map(|key| fact_key(seller, key));
    let replaced = db.sum("CASE WHEN live THEN checksum END", &FACTS, keys)?;
    let (kept, dropped): (Vec<_>, Vec<_>) =
        changes.facts.iter().partition(|(key, change)| change.is_live || key.kind.is_history());
    db.apply("DELETE FROM facts", &FACTS, dropped.iter().map(|(key, _)| fact_key(seller, key)))?;
    let forgotten = kept.iter().filter(|(_, change)| change.fact.is_none());
    let forgotten = forgotten.map(|(key, _)| fact_key(seller, key));
    db.apply("UPDATE facts SET live = false", &FACTS, forgotten)?;
    let rows = |are_live| {
        let chosen = kept.iter().filter(move |(_, change)| change.is_live == are_live);
        chosen.filter_map(move |(key, change)| {
            Some(fact_values(fact_key(seller, key), change.fact.as_ref()?, are_live))
        })
    };
    db.put(&FACTS, Rows::Any, rows(false))?;
    Ok(put_and_sum(db, (&FACTS, CHECKSUM_IN_FACT), Rows::Any, rows(true))? - replaced)
}

/// With the sum of their checksums.
fn expect_orders(
    db: &impl Writer,
    seller: &Seller,
    serials: &[Serial],
) -> Result<(Vec<StoredOrder>, i64)> {
    let ids: Vec<_> = serials.iter().map(|serial| row_id(seller, serial.0)).collect();
    let (mut orders, mut sum) = (Vec::with_capacity(ids.len()), 0);
    if !ids.is_empty() {
        db.each_order(&ids, &mut |row| {
            orders.push(stored_order(seller, row)?);
            sum += row.integer(1)?;
            Ok(())
        })?;
    }
    let mut found = orders.iter().map(|stored| stored.order.serial);
    match serials.iter().find(|&&serial| found.next() != Some(serial)) {
        Some(&serial) => Err(StateError::MissingOrder(serial).into()),
        None => Ok((orders, sum)),
    }
}
