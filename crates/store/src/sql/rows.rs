//! The plain columns of each record. Folding writes them, and the audit compares them.

use onsale_engine::StoredOrder;
use onsale_engine::records::{
    Batch, Entry, Fact, FactKey, Order, Ticket, decode_versioned, encode_versioned,
};
use onsale_engine::stock::PoolKey;
use onsale_engine::values::{KeyedHash, OrderNumber, Serial};

use super::{Row, Value, number_in, row_id};
use crate::{Result, Seller, StoreError, checksum_of};

/// Orders in one generation of `retired_keys`.
pub const GENERATION: u64 = 1 << 16;
pub const TICKET_BITS: u32 = 8;
const ZERO_BYTE: &str = "\u{2400}";

pub struct Table {
    pub name: &'static str,
    /// The columns that identify a row.
    pub key: &'static str,
    pub columns: &'static str,
}

pub const ORDERS: Table = Table {
    name: "orders",
    key: "id",
    columns: "id, seller, number, status, placed_at, currency, total, paid, refunded, flags, \
              checksum, record, personal",
};
pub const LIVE_ORDERS: Table = Table { name: "live_orders", key: "id", columns: "id, seller" };
pub const RETIRED_KEYS: Table = Table {
    name: "retired_keys",
    key: "generation, hash, order_id",
    columns: "generation, hash, order_id, seller",
};
pub const SEARCH_KEYS: Table = Table { name: "search_keys", ..RETIRED_KEYS };
pub const SEARCH_CURSORS: Table =
    Table { name: "search_cursors", key: "seller, name", columns: "seller, name, through" };
pub const RETAINED: Table = Table { name: "retained", key: "id", columns: "id, seller, ended_at" };
pub const ERASED_ORDERS: Table = Table { name: "erased_orders", ..LIVE_ORDERS };
pub const ENTRIES: Table =
    Table { name: "entries", key: "kind, name", columns: "kind, name, value" };
/// The database numbers its rows.
pub const ACCESS_LOG: Table =
    Table { name: "access_log", key: "id", columns: "at, seller, member, action, subject, status" };
pub const TICKETS: Table = Table {
    name: "tickets",
    key: "id",
    columns: "id, seller, offer, class, state, fare, price, seat, from_stop, to_stop",
};
pub const LEDGER: Table = Table {
    name: "ledger",
    key: "order_id, entry",
    columns: "order_id, entry, seller, at, debit, credit, amount, currency, provider, record",
};
pub const ARCHIVED_POOLS: Table = Table {
    name: "archived_pools",
    key: "seller, offer, pool",
    columns: "seller, offer, pool, sold, checksum",
};
pub const FACTS: Table = Table {
    name: "facts",
    key: "seller, kind, name, number",
    columns: "seller, kind, name, number, live, checksum, record",
};

/// Where the checksum is among the columns of [`ORDERS`], [`FACTS`] and [`ARCHIVED_POOLS`].
pub const CHECKSUM_IN_ORDER: usize = PLAIN_IN_ORDER;
pub const CHECKSUM_IN_FACT: usize = 5;
pub const CHECKSUM_IN_POOL: usize = 4;

/// How many of the first columns are plain, in [`ORDERS`] and in [`LEDGER`].
pub const PLAIN_IN_ORDER: usize = 10;
pub const PLAIN_IN_ENTRY: usize = 9;

pub fn order_values<'a>(
    seller: &'a Seller,
    order: &'a Order,
    (record, sealed): (&'a [u8], &'a [u8]),
) -> [Value<'a>; 13] {
    [
        row_id(seller, order.serial.0).into(),
        seller.id.as_str().into(),
        OrderNumber { seller: seller.code, serial: order.serial }.to_string().into(),
        order.status.name().into(),
        order.placed_at.0.into(),
        order.currency.code().into(),
        order.total().0.into(),
        order.paid().0.into(),
        order.refunded().0.into(),
        order.flags().join(" ").into(),
        order_checksum(record, sealed).into(),
        record.into(),
        sealed.into(),
    ]
}

pub fn ticket_values<'a>(
    seller: &'a Seller,
    order: &'a Order,
) -> impl Iterator<Item = [Value<'a>; 10]> {
    let values = |(ticket, id): (&'a Ticket, u64)| {
        [
            id.into(),
            seller.id.as_str().into(),
            plain(&ticket.offer),
            plain(&ticket.class),
            ticket.state.name().into(),
            ticket.fare.name().into(),
            ticket.price.0.into(),
            ticket.seat().map(|seat| plain(seat.as_str())).into(),
            ticket.calls().map(|(from, _)| plain(&from.stop)).into(),
            ticket.calls().map(|(_, to)| plain(&to.stop)).into(),
        ]
    };
    order.tickets.iter().zip(row_id(seller, order.serial.0) << TICKET_BITS..).map(values)
}

pub fn entry_values<'a>(seller: &'a Seller, entry: &'a Entry) -> [Value<'a>; 10] {
    [
        row_id(seller, entry.order.0).into(),
        entry.index.into(),
        seller.id.as_str().into(),
        entry.at.0.into(),
        entry.debit.name().into(),
        entry.credit.name().into(),
        entry.amount.0.into(),
        entry.currency.code().into(),
        entry.payment.map(|(_, provider)| plain(provider.name())).into(),
        encode_versioned(entry).into(),
    ]
}

/// For [`RETIRED_KEYS`] and [`SEARCH_KEYS`], in the order in which they are stored.
pub fn key_rows(
    seller: &Seller,
    keys: impl IntoIterator<Item = (KeyedHash, Serial)>,
) -> impl Iterator<Item = [Value<'_>; 4]> {
    let ids = keys.into_iter().map(|(hash, serial)| (hash.0 as i64, row_id(seller, serial.0)));
    let mut keys: Vec<_> = ids.map(|(hash, id)| (id / GENERATION, hash, id)).collect();
    keys.sort_unstable();
    keys.dedup();
    keys.into_iter().map(|(generation, hash, id)| {
        [generation.into(), hash.into(), id.into(), seller.id.as_str().into()]
    })
}

pub fn fact_key<'a>(seller: &'a Seller, key: &'a FactKey) -> [Value<'a>; 4] {
    [seller.id.as_str().into(), key.kind.name().into(), plain(&key.name), key.number.into()]
}

pub fn fact_values<'a>(key: [Value<'a>; 4], fact: &Fact, is_live: bool) -> [Value<'a>; 7] {
    let ([seller, kind, name, number], record) = (key, encode_versioned(fact));
    [seller, kind, name, number, is_live.into(), crc32fast::hash(&record).into(), record.into()]
}

pub fn pool_key<'a>(seller: &'a Seller, PoolKey { offer, pool }: &'a PoolKey) -> [Value<'a>; 3] {
    [seller.id.as_str().into(), plain(offer), plain(pool)]
}

pub fn pool_values<'a>(seller: &'a Seller, key: &'a PoolKey, sold: u32) -> [Value<'a>; 5] {
    let [seller, offer, pool] = pool_key(seller, key);
    let checksum = pool_checksum(&key.offer, &key.pool, sold);
    [seller, offer, pool, sold.into(), checksum.into()]
}

/// It is the same for names that have been through [`plain`].
pub fn pool_checksum(offer: &str, pool: &str, sold: u32) -> u32 {
    crc32fast::hash(format!("{offer}\n{pool}\n{sold}").replace('\0', ZERO_BYTE).as_bytes())
}

/// PostgreSQL refuses a zero byte in text, which would stop folding for good.
pub fn plain(text: &str) -> Value<'_> {
    if text.contains('\0') { text.replace('\0', ZERO_BYTE).into() } else { text.into() }
}

/// It covers the personal data too, which an audit has no key to check in any other way.
fn order_checksum(record: &[u8], sealed: &[u8]) -> u32 {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(record);
    checksum.update(sealed);
    checksum.finalize()
}

/// What [`order_bytes`] and [`stored_order`] read.
pub const STORED_COLUMNS: &str = "id, checksum, record, personal";

/// An order's record and its sealed personal data.
pub fn order_bytes<'a>(seller: &Seller, row: &'a dyn Row) -> Result<(Serial, &'a [u8], &'a [u8])> {
    let serial = Serial(number_in(row.unsigned(0)?));
    let [record, sealed] = [2, 3].map(|column| row.bytes(column).unwrap_or_default());
    if row.optional(1) != Some(order_checksum(record, sealed).into()) {
        let number = OrderNumber { seller: seller.code, serial };
        let damage = format!("order {number} is missing or fails its checksum");
        return Err(StoreError::Damaged(damage));
    }
    Ok((serial, record, sealed))
}

pub fn stored_order(seller: &Seller, row: &dyn Row) -> Result<StoredOrder> {
    let (serial, record, sealed) = order_bytes(seller, row)?;
    let order: Order = decode_versioned(record)?;
    if order.serial != serial {
        let number = OrderNumber { seller: seller.code, serial };
        return Err(StoreError::Damaged(format!("the row of order {number} has another order")));
    }
    Ok(StoredOrder::new(order, sealed.to_vec()))
}

/// Reads a row of [`FACTS`].
pub fn stored_fact(row: &dyn Row) -> Result<Fact> {
    let record = row.bytes(6).unwrap_or_default();
    if row.optional(CHECKSUM_IN_FACT) != Some(crc32fast::hash(record).into()) {
        let (kind, name) = (row.text(1)?, row.text(2)?);
        return Err(StoreError::Damaged(format!("the {kind} of `{name}` fails its checksum")));
    }
    Ok(decode_versioned(record)?)
}

/// Reads a row that starts with the journal's `id`, `checksum` and `batch`.
pub fn stored_batch(row: &dyn Row, place: &dyn std::fmt::Display) -> Result<Batch> {
    let bytes = row.bytes(2).unwrap_or_default().to_vec();
    let batch = Batch { sequence: number_in(row.unsigned(0)?), bytes };
    if row.optional(1) != Some(checksum_of(&batch).into()) {
        let damage = format!("batch {} in {place} fails its checksum", batch.sequence);
        return Err(StoreError::Damaged(damage));
    }
    Ok(batch)
}
