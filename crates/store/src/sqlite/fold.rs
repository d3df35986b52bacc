//! Writes a stretch of the journal into the tables.

use onsale_engine::StateError;
use onsale_engine::records::{Order, decode_versioned, encode_versioned};
use onsale_engine::values::Serial;
use rusqlite::types::ToSqlOutput;
use rusqlite::{CachedStatement, Connection, params, params_from_iter};

use super::database::Failure;
use super::rows::{
    ENTRY_COLUMNS, GENERATION, ORDER_COLUMNS, TICKET_COLUMNS, entry_values, order_checksum,
    order_values, read_order, ticket_values,
};
use super::{facts, row_id};
use crate::{Changes, Seller, StoreError};

pub(super) fn fold(db: &Connection, seller: &Seller, changes: &Changes) -> Result<(), Failure> {
    let (id, Changes { after, until, .. }) = (seller.id.as_str(), changes);
    let moved = db.execute(
        "UPDATE sellers SET sequence = ?, time = ?, last_serial = ? WHERE seller = ? AND sequence = ?",
        params![until.sequence, until.time.0, until.last_serial.0, id, after.sequence],
    )?;
    if moved == 0 {
        return Err(StoreError::FoldedElsewhere(after.sequence + 1).into());
    }
    put_orders(db, seller, changes)?;
    retire_orders(db, seller, changes)?;

    let mut put_entry = replace_into(db, "ledger", &format!("{ENTRY_COLUMNS}, record"))?;
    for entry in &changes.entries {
        let values = entry_values(seller, entry).into_iter();
        put_entry.execute(params_from_iter(values.chain([encode_versioned(entry).into()])))?;
    }
    for (message, &unsent) in &changes.outbox {
        let (order, name) = (row_id(seller, message.order.0), message.name());
        if unsent {
            replace_into(db, "outbox", "order_id, name, seller, record")?.execute(params![
                order,
                name,
                id,
                encode_versioned(message)
            ])?;
        } else {
            db.prepare_cached("DELETE FROM outbox WHERE order_id = ? AND name = ?")?
                .execute(params![order, name])?;
        }
    }
    for (key, sold) in &changes.archived {
        replace_into(db, "archived_pools", "seller, offer, pool, sold")?.execute(params![
            id,
            key.offer.as_str(),
            key.pool.as_str(),
            sold
        ])?;
    }
    for (key, change) in &changes.facts {
        facts::fold(db, seller, key, change)?;
    }
    if let Some(activation) = &changes.activation {
        db.execute(
            "UPDATE sellers SET catalog_version = ?, catalog_blob = ?, catalog_after = ?
             WHERE seller = ?",
            params![
                activation.version,
                activation.blob.0,
                activation.after.map(|serial| serial.0),
                id
            ],
        )?;
        let outdated = "DELETE FROM blobs WHERE seller = ? AND catalog_version < ?";
        db.execute(outdated, params![id, activation.version])?;
    }
    Ok(())
}

fn replace_into<'a>(
    db: &'a Connection,
    table: &str,
    columns: &str,
) -> rusqlite::Result<CachedStatement<'a>> {
    let marks = vec!["?"; columns.split(',').count()].join(", ");
    db.prepare_cached(&format!("INSERT OR REPLACE INTO {table} ({columns}) VALUES ({marks})"))
}

fn put_orders(db: &Connection, seller: &Seller, changes: &Changes) -> Result<(), Failure> {
    let columns = format!("{ORDER_COLUMNS}, checksum, record, personal");
    let mut put_order = replace_into(db, "orders", &columns)?;
    let mut put_ticket = replace_into(db, "tickets", TICKET_COLUMNS)?;
    let mut mark_live = replace_into(db, "live_orders", "id, seller")?;
    for (&serial, change) in &changes.orders {
        let Some(record) = change.record else { continue };
        let order: Order = decode_versioned(record)?;
        let (earlier, same_tickets);
        let sealed = match change.sealed {
            // An order enters memory with its personal data, whether it is new or recalled.
            Some(sealed) => {
                mark_live.execute(params![row_id(seller, serial.0), seller.id.as_str()])?;
                same_tickets = false;
                sealed
            }
            None => {
                earlier = expect_order(db, seller, serial)?;
                same_tickets = earlier.order.tickets == order.tickets;
                &earlier.sealed
            }
        };
        let stored: [ToSqlOutput; 3] =
            [order_checksum(record, sealed).into(), record.into(), sealed.into()];
        put_order.execute(params_from_iter(order_values(seller, &order).iter().chain(&stored)))?;
        for values in ticket_values(seller, &order).filter(|_| !same_tickets) {
            put_ticket.execute(params_from_iter(&values))?;
        }
    }
    Ok(())
}

/// Memory finds the live orders, so keys are written only as orders leave it.
fn retire_orders(db: &Connection, seller: &Seller, changes: &Changes) -> Result<(), Failure> {
    let mut unmark = db.prepare_cached("DELETE FROM live_orders WHERE id = ?")?;
    let mut keys = Vec::new();
    for (&serial, _) in changes.orders.iter().filter(|(_, change)| change.retired) {
        let (id, order) = (row_id(seller, serial.0), expect_order(db, seller, serial)?.order);
        unmark.execute([id])?;
        let hashes = order.search_keys();
        keys.extend(hashes.map(|hash| (id / GENERATION, hash.0 as i64, id)));
    }
    keys.sort_unstable();
    let mut put_key = replace_into(db, "retired_keys", "generation, hash, order_id, seller")?;
    for (generation, hash, id) in keys {
        put_key.execute(params![generation, hash, id, seller.id.as_str()])?;
    }
    Ok(())
}

fn expect_order(
    db: &Connection,
    seller: &Seller,
    serial: Serial,
) -> Result<onsale_engine::StoredOrder, Failure> {
    read_order(db, seller, serial)?.ok_or_else(|| StateError::MissingOrder(serial).into())
}
