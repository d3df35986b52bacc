//! Reads one seller's tables as they are at one moment.

use onsale_engine::records::{
    Activation, Archived, BlobHash, Entry, Fact, FactKind, Message, Order, Record, decode_versioned,
};
use onsale_engine::values::{Id, KeyedHash, Serial, Time};
use onsale_engine::{MOST_FOUND, Position, StoredOrder};
use rusqlite::types::ToSqlOutput;
use rusqlite::{OptionalExtension, Params, Row, params};

use super::database::{Failure, Reader};
use super::rows::{
    ENTRY_COLUMNS, GENERATION, ORDER_COLUMNS, STORED_COLUMNS, TICKET_COLUMNS, entry_values,
    order_bytes, order_values, read_order, stored_order, ticket_id, ticket_values,
};
use super::{facts, row_id, row_ids};
use crate::{Details, Result, Seller, Snapshot};

pub(super) struct SqliteSnapshot<'a> {
    reader: Reader<'a>,
    seller: Seller,
    position: Position,
    activation: Option<Activation>,
}

impl<'a> SqliteSnapshot<'a> {
    pub fn new(reader: Reader<'a>, seller: Seller) -> Result<SqliteSnapshot<'a>> {
        let (position, activation) = reader.run(|db| {
            let mut query = db.prepare_cached(
                "SELECT sequence, time, last_serial, catalog_version, catalog_blob, catalog_after
                 FROM sellers WHERE seller = ?",
            )?;
            Ok(query.query_row([seller.id.as_str()], |row| {
                let (time, last_serial) = (Time(row.get(1)?), Serial(row.get(2)?));
                let (version, blob) = (row.get(3)?, row.get::<_, Option<_>>(4)?);
                let after = row.get::<_, Option<_>>(5)?.map(Serial);
                let activation =
                    blob.map(|blob| Activation { version, blob: BlobHash(blob), after });
                Ok((Position { sequence: row.get(0)?, time, last_serial }, activation))
            })?)
        })?;
        Ok(SqliteSnapshot { reader, seller, position, activation })
    }

    fn collect<T>(
        &self,
        query: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> Result<T, Failure>,
    ) -> Result<Vec<T>> {
        self.reader.run(|db| db.prepare_cached(query)?.query_and_then(params, read)?.collect())
    }

    fn all_ids(&self) -> (u64, u64) {
        row_ids(&self.seller).into_inner()
    }
}

/// Whether a row starts with `values`.
fn agrees(row: &Row, values: &[ToSqlOutput]) -> bool {
    values.iter().enumerate().all(|(column, value)| {
        row.get_ref(column).is_ok_and(|stored| match value {
            ToSqlOutput::Borrowed(value) => stored == *value,
            ToSqlOutput::Owned(value) => stored == value.into(),
            _ => false,
        })
    })
}

impl Snapshot for SqliteSnapshot<'_> {
    fn position(&self) -> Position {
        self.position
    }

    fn activation(&self) -> Option<Activation> {
        self.activation
    }

    fn blob(&self, hash: &BlobHash) -> Result<Option<Vec<u8>>> {
        let query = "SELECT content FROM blobs WHERE seller = ? AND hash = ?";
        let key = params![self.seller.id.as_str(), hash.0];
        self.reader.run(|db| Ok(db.query_row(query, key, |row| row.get(0)).optional()?))
    }

    fn archived(&self) -> Result<Vec<Archived>> {
        let query = "SELECT offer, pool, sold FROM archived_pools WHERE seller = ? AND sold > 0";
        self.collect(query, [self.seller.id.as_str()], |row| {
            let id = |column| row.get::<_, String>(column).map(Id::from);
            Ok(Archived { offer: id(0)?, pool: id(1)?, sold: row.get(2)? })
        })
    }

    fn outbox(&self) -> Result<Vec<Message>> {
        let query = "SELECT record FROM outbox WHERE order_id BETWEEN ? AND ?";
        self.collect(query, self.all_ids(), |row| Ok(decode_versioned(&row.get::<_, Vec<u8>>(0)?)?))
    }

    fn live_facts(&self) -> Result<Vec<Fact>> {
        let query = format!("SELECT {} FROM facts WHERE seller = ? AND live", facts::COLUMNS);
        self.collect(&query, [self.seller.id.as_str()], facts::read)
    }

    fn all_facts(&self) -> Result<Vec<Fact>> {
        let query = format!("SELECT {} FROM facts WHERE seller = ?", facts::COLUMNS);
        self.collect(&query, [self.seller.id.as_str()], facts::read)
    }

    fn facts_of(&self, kind: FactKind, name: &str) -> Result<Vec<Fact>> {
        let query = format!(
            "SELECT {} FROM facts WHERE seller = ? AND kind = ? AND name = ? ORDER BY number",
            facts::COLUMNS
        );
        self.collect(&query, [self.seller.id.as_str(), kind.name(), name], facts::read)
    }

    fn each_live_record(&self, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<()> {
        // The outer join turns an order that has gone missing into an error.
        let query = format!(
            "SELECT {STORED_COLUMNS} FROM live_orders LEFT JOIN orders USING (id)
             WHERE id BETWEEN ? AND ? ORDER BY id"
        );
        let visited = self.collect(&query, self.all_ids(), |row| {
            let (serial, record, sealed) = order_bytes(&self.seller, row)?;
            visit(&Record::Order(record))?;
            Ok(visit(&Record::Personal(serial, sealed))?)
        });
        visited.map(drop)
    }

    fn order(&self, serial: Serial) -> Result<Option<StoredOrder>> {
        self.reader.run(|db| read_order(db, &self.seller, serial))
    }

    fn retired_orders(&self, key: KeyedHash) -> Result<Vec<StoredOrder>> {
        // Steps from one generation that exists to the next, with one seek in each.
        let query = format!(
            "WITH RECURSIVE generations (current) AS (
                 SELECT min(generation) FROM retired_keys WHERE generation >= ?1
                 UNION ALL
                 SELECT (SELECT min(generation) FROM retired_keys WHERE generation > current)
                 FROM generations WHERE current < ?2
             )
             SELECT {STORED_COLUMNS} FROM orders WHERE id IN (
                 SELECT order_id FROM generations
                 CROSS JOIN retired_keys ON generation = current AND hash = ?3 AND current <= ?2
                 ORDER BY order_id DESC LIMIT {MOST_FOUND}
             ) ORDER BY id"
        );
        let (first, last) = self.all_ids();
        let params = params![first / GENERATION, last / GENERATION, key.0 as i64];
        self.collect(&query, params, |row| stored_order(&self.seller, row))
    }

    fn orders(&self) -> Box<dyn Iterator<Item = Result<StoredOrder>> + '_> {
        let query = format!(
            "SELECT {STORED_COLUMNS} FROM orders WHERE id BETWEEN ? AND ? ORDER BY id LIMIT 1000"
        );
        let (mut next, last) = self.all_ids();
        let pages = std::iter::from_fn(move || {
            let page = self.collect(&query, [next, last], |row| {
                next = row.get::<_, u64>(0)? + 1;
                Ok(Ok(stored_order(&self.seller, row)?))
            });
            Some(page.unwrap_or_else(|error| vec![Err(error)])).filter(|page| !page.is_empty())
        });
        Box::new(pages.flatten())
    }

    fn details(&self, order: &Order) -> Result<Details> {
        let (seller, id) = (&self.seller, row_id(&self.seller, order.serial.0));
        let mut details = Details::default();
        let mut note = |table, agreed: bool| details.disagreeing.extend((!agreed).then_some(table));

        let query = format!(
            "SELECT {ORDER_COLUMNS}, id NOT IN (SELECT id FROM live_orders) AS retired
             FROM orders WHERE id = ?"
        );
        let values = order_values(seller, order);
        let rows =
            self.collect(&query, [id], |row| Ok((agrees(row, &values), row.get(values.len())?)))?;
        let (agreed, retired) = rows.first().copied().unwrap_or((false, false));
        note("orders", agreed);

        if retired {
            let query =
                "SELECT 1 FROM retired_keys WHERE generation = ? AND hash = ? AND order_id = ?";
            let finds = |hash: KeyedHash| {
                self.collect(query, params![id / GENERATION, hash.0 as i64, id], |_| Ok(()))
            };
            let keys = order.search_keys();
            let found = keys.map(finds).collect::<Result<Vec<_>>>()?;
            note("retired_keys", found.iter().all(|rows| !rows.is_empty()));
        }

        let query =
            format!("SELECT {TICKET_COLUMNS} FROM tickets WHERE id >= ? AND id < ? ORDER BY id");
        let ids =
            [order.serial, Serial(order.serial.0 + 1)].map(|serial| ticket_id(seller, serial));
        let mut tickets = ticket_values(seller, order);
        let rows =
            self.collect(&query, ids, |row| Ok(tickets.next().is_some_and(|t| agrees(row, &t))))?;
        note("tickets", rows.len() == order.tickets.len() && !rows.contains(&false));

        let query =
            format!("SELECT {ENTRY_COLUMNS}, record FROM ledger WHERE order_id = ? ORDER BY entry");
        let entries = self.collect(&query, [id], |row| {
            let entry: Entry = decode_versioned(&row.get::<_, Vec<u8>>("record")?)?;
            note("ledger", agrees(row, &entry_values(seller, &entry)));
            Ok(entry)
        })?;
        Ok(Details { retired, entries, ..details })
    }

    fn damage(&self) -> Result<Vec<String>> {
        let mut damage =
            self.collect("PRAGMA quick_check", [], |row| Ok(row.get::<_, String>(0)?))?;
        damage.retain(|finding| finding != "ok");
        let owners = [
            ("tickets", "order_id"),
            ("ledger", "order_id"),
            ("outbox", "order_id"),
            ("live_orders", "id"),
        ];
        for (table, order) in owners {
            let query = format!(
                "SELECT 1 FROM {table} WHERE {order} NOT IN (SELECT id FROM orders) LIMIT 1"
            );
            if !self.collect(&query, [], |_| Ok(()))?.is_empty() {
                damage.push(format!("table `{table}` has rows for an order that does not exist"));
            }
        }
        let query = "SELECT 1 FROM orders WHERE id >> ? NOT IN (SELECT code FROM sellers) LIMIT 1";
        if !self.collect(query, [Serial::BITS], |_| Ok(()))?.is_empty() {
            damage.push("table `orders` has rows for a seller that does not exist".to_owned());
        }
        Ok(damage)
    }
}
