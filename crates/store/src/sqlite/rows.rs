//! The plain columns of each record. Folding writes them, and the audit compares them.

use onsale_engine::StoredOrder;
use onsale_engine::records::{Entry, Order, Ticket, decode_versioned};
use onsale_engine::values::{OrderNumber, Serial};
use rusqlite::types::ToSqlOutput;
use rusqlite::{Connection, OptionalExtension, Row};

use super::database::Failure;
use super::{number_in, row_id};
use crate::{Seller, StoreError};

/// Orders in one generation of `retired_keys`.
pub(super) const GENERATION: u64 = 1 << 16;
const TICKET_BITS: u32 = 8;

fn integer(value: impl Into<i64>) -> ToSqlOutput<'static> {
    value.into().into()
}

fn text(value: Option<&str>) -> ToSqlOutput<'_> {
    value.map_or(rusqlite::types::Null.into(), ToSqlOutput::from)
}

pub(super) const ORDER_COLUMNS: &str =
    "id, seller, number, status, placed_at, currency, total, paid, refunded, flags";

pub(super) fn order_values<'a>(seller: &'a Seller, order: &'a Order) -> [ToSqlOutput<'a>; 10] {
    [
        integer(row_id(seller, order.serial.0) as i64),
        seller.id.as_str().into(),
        OrderNumber { seller: seller.code, serial: order.serial }.to_string().into(),
        order.status.name().into(),
        integer(order.placed_at.0),
        order.currency.code().into(),
        integer(order.total().0),
        integer(order.paid().0),
        integer(order.refunded().0),
        order.flags().join(" ").into(),
    ]
}

pub(super) const TICKET_COLUMNS: &str =
    "id, seller, offer, class, state, fare, price, seat, from_stop, to_stop";

/// The id of an order's first ticket.
pub(super) fn ticket_id(seller: &Seller, order: Serial) -> u64 {
    row_id(seller, order.0) << TICKET_BITS
}

pub(super) fn ticket_values<'a>(
    seller: &'a Seller,
    order: &'a Order,
) -> impl Iterator<Item = [ToSqlOutput<'a>; 10]> {
    let values = |(ticket, id): (&'a Ticket, u64)| {
        [
            integer(id as i64),
            seller.id.as_str().into(),
            ticket.offer.as_str().into(),
            ticket.class.as_str().into(),
            ticket.state.name().into(),
            ticket.fare.name().into(),
            integer(ticket.price.0),
            text(ticket.seat().map(|seat| seat.as_str())),
            text(ticket.calls().map(|(from, _)| from.stop.as_str())),
            text(ticket.calls().map(|(_, to)| to.stop.as_str())),
        ]
    };
    order.tickets.iter().zip(ticket_id(seller, order.serial)..).map(values)
}

pub(super) const ENTRY_COLUMNS: &str =
    "order_id, entry, seller, at, debit, credit, amount, currency";

pub(super) fn entry_values<'a>(seller: &'a Seller, entry: &'a Entry) -> [ToSqlOutput<'a>; 8] {
    [
        integer(row_id(seller, entry.order.0) as i64),
        integer(entry.index),
        seller.id.as_str().into(),
        integer(entry.at.0),
        entry.debit.name().into(),
        entry.credit.name().into(),
        integer(entry.amount.0),
        entry.currency.code().into(),
    ]
}

/// It covers the personal data too, which an audit has no key to check in any other way.
pub(super) fn order_checksum(record: &[u8], sealed: &[u8]) -> u32 {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(record);
    checksum.update(sealed);
    checksum.finalize()
}

/// What [`order_bytes`] and [`stored_order`] read.
pub(super) const STORED_COLUMNS: &str = "id, checksum, record, personal";

/// An order's record and its sealed personal data.
pub(super) fn order_bytes<'a>(
    seller: &Seller,
    row: &'a Row,
) -> Result<(Serial, &'a [u8], &'a [u8]), Failure> {
    let serial = Serial(number_in(row.get(0)?));
    let blob = |column| Ok::<_, Failure>(row.get_ref(column)?.as_blob().unwrap_or_default());
    let (record, sealed) = (blob(2)?, blob(3)?);
    if row.get::<_, Option<i64>>(1)? != Some(order_checksum(record, sealed).into()) {
        let number = OrderNumber { seller: seller.code, serial };
        let damage = format!("order {number} is missing or fails its checksum");
        return Err(StoreError::Damaged(damage).into());
    }
    Ok((serial, record, sealed))
}

pub(super) fn stored_order(seller: &Seller, row: &Row) -> Result<StoredOrder, Failure> {
    let (_, record, sealed) = order_bytes(seller, row)?;
    Ok(StoredOrder { order: decode_versioned(record)?, sealed: sealed.to_vec(), place: None })
}

pub(super) fn read_order(
    db: &Connection,
    seller: &Seller,
    serial: Serial,
) -> Result<Option<StoredOrder>, Failure> {
    let mut query =
        db.prepare_cached(&format!("SELECT {STORED_COLUMNS} FROM orders WHERE id = ?"))?;
    let found = query.query_row([row_id(seller, serial.0)], |row| Ok(stored_order(seller, row)));
    found.optional()?.transpose()
}
