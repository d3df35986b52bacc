//! Writes a stretch of the journal into the tables.

use std::collections::BTreeMap;

use onsale_engine::records::{Order, decode_versioned};
use onsale_engine::stock::PoolKey;
use onsale_engine::values::Serial;
use onsale_engine::{StateError, StoredOrder};

use super::erasure::Erasures;
use super::rows::{
    ARCHIVED_POOLS, FACTS, LEDGER, LIVE_ORDERS, ORDERS, RETIRED_KEYS, TICKETS, Table, entry_values,
    fact_key, fact_values, key_rows, order_values, plain, stored_order, ticket_values,
};
use super::{Value, Visit, row_id};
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

    /// Visits the stored columns of those orders that exist. Ids rise, here and in the visits.
    fn each_order(&self, ids: &[u64], visit: Visit) -> Result<()>;
}

pub fn fold<W: Writer>(db: &W, seller: &Seller, changes: &Changes) -> Result<()> {
    let (id, Changes { after, until, .. }) = (|| Value::from(seller.id.as_str()), changes);
    let statement = "UPDATE sellers SET sequence = $1, time = $2, last_serial = $3
                     WHERE seller = $4 AND sequence = $5";
    let (sequence, time, serial) = (until.sequence, until.time.0, until.last_serial.0);
    let params = [sequence.into(), time.into(), serial.into(), id(), after.sequence.into()];
    if !db.claim(seller, statement, &params)? {
        return Err(StoreError::FoldedElsewhere(after.sequence + 1));
    }

    let entries: BTreeMap<_, _> = changes.entries.iter().map(|e| ((e.order, e.index), e)).collect();

    let mut erasures = Erasures::default();
    for known in [Rows::Any, Rows::AllNew] {
        let belongs = |order: Serial| (order > after.last_serial) == (known == Rows::AllNew);
        let orders = changes.orders.iter().filter(|(serial, _)| belongs(**serial));
        let orders: Vec<_> = orders.filter(|(_, change)| change.record.is_some()).collect();
        for orders in orders.chunks(W::ORDERS_AT_ONCE) {
            put_orders(db, seller, known, orders, &mut erasures)?;
        }
        let entries = entries.values().filter(|entry| belongs(entry.order));
        db.put(&LEDGER, known, entries.map(|entry| entry_values(seller, entry)))?;
    }
    retire_orders(db, seller, changes, &mut erasures)?;
    erasures.write(db, seller, until.sequence)?;

    let pools = changes.archived.iter();
    let pools =
        pools.map(|(PoolKey { offer, pool }, &n)| [id(), plain(offer), plain(pool), n.into()]);
    db.put(&ARCHIVED_POOLS, Rows::Any, pools)?;
    put_facts(db, seller, changes)?;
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
    Ok(())
}

fn put_orders(
    db: &impl Writer,
    seller: &Seller,
    known: Rows,
    changes: &[(&Serial, &OrderChange)],
    erasures: &mut Erasures,
) -> Result<()> {
    // An order enters memory with its personal data, whether it is new or recalled.
    let serials = |are_entering| {
        let chosen = changes.iter().filter(move |(_, c)| c.sealed.is_some() == are_entering);
        chosen.map(|(serial, _)| **serial)
    };
    let earlier = expect_orders(db, seller, &serials(false).collect::<Vec<_>>())?;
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
    db.put(&ORDERS, known, rows)?;
    let changed = orders.iter().filter(|(.., same_tickets)| !same_tickets);
    db.put(&TICKETS, known, changed.flat_map(|(order, ..)| ticket_values(seller, order)))?;
    let live =
        serials(true).map(|order| [row_id(seller, order.0).into(), seller.id.as_str().into()]);
    db.put(&LIVE_ORDERS, known, live)
}

/// Memory finds the live orders, so keys are written only as orders leave it.
fn retire_orders<W: Writer>(
    db: &W,
    seller: &Seller,
    changes: &Changes,
    erasures: &mut Erasures,
) -> Result<()> {
    let retired = changes.orders.iter().filter(|(_, change)| change.retired.is_some());
    let retired: Vec<_> = retired.map(|(&serial, _)| serial).collect();
    let mut keys = Vec::new();
    for serials in retired.chunks(W::ORDERS_AT_ONCE) {
        for StoredOrder { order, .. } in expect_orders(db, seller, serials)? {
            erasures
                .note_retirement(&order, changes.orders[&order.serial].retired.unwrap_or_default());
            keys.extend(order.search_keys().map(|hash| (hash, order.serial)));
        }
    }
    let ids = retired.iter().map(|serial| [row_id(seller, serial.0).into()]);
    db.apply("DELETE FROM live_orders", &LIVE_ORDERS, ids)?;
    db.put(&RETIRED_KEYS, Rows::Any, key_rows(seller, keys))
}

fn put_facts(db: &impl Writer, seller: &Seller, changes: &Changes) -> Result<()> {
    let (kept, dropped): (Vec<_>, Vec<_>) =
        changes.facts.iter().partition(|(key, change)| change.is_live || key.kind.is_history());
    db.apply("DELETE FROM facts", &FACTS, dropped.iter().map(|(key, _)| fact_key(seller, key)))?;
    let forgotten = kept.iter().filter(|(_, change)| change.fact.is_none());
    let forgotten = forgotten.map(|(key, _)| fact_key(seller, key));
    db.apply("UPDATE facts SET live = false", &FACTS, forgotten)?;
    let rows = kept.iter().filter_map(|(key, change)| {
        Some(fact_values(fact_key(seller, key), change.fact.as_ref()?, change.is_live))
    });
    db.put(&FACTS, Rows::Any, rows)
}

fn expect_orders(
    db: &impl Writer,
    seller: &Seller,
    serials: &[Serial],
) -> Result<Vec<StoredOrder>> {
    let ids: Vec<_> = serials.iter().map(|serial| row_id(seller, serial.0)).collect();
    let mut orders = Vec::with_capacity(ids.len());
    if !ids.is_empty() {
        db.each_order(&ids, &mut |row| stored_order(seller, row).map(|order| orders.push(order)))?;
    }
    let mut found = orders.iter().map(|stored| stored.order.serial);
    match serials.iter().find(|&&serial| found.next() != Some(serial)) {
        Some(&serial) => Err(StateError::MissingOrder(serial).into()),
        None => Ok(orders),
    }
}
