//! Reads one seller's tables as they are at one moment.

use std::cell::RefCell;

use onsale_engine::records::{
    Activation, Archived, BlobHash, EventPage, Fact, FactKind, Order, Record,
};
use onsale_engine::values::{KeyedHash, Serial, Time};
use onsale_engine::{MOST_FOUND, Position, StoredOrder};

use super::checkpoint::Checkpoint;
use super::details::Fetched;
use super::rows::{
    CHECKSUM_IN_FACT, FACTS, GENERATION, STORED_COLUMNS, order_bytes, plain, pool_checksum,
    stored_fact, stored_order,
};
use super::value::missing;
use super::{Reader, Row, Value, erasure, row_id, row_ids, search};
use crate::{Details, Result, Retained, Seller, Snapshot, StoreError};

const ORDERS_PER_PAGE: usize = 2000;
/// A shorter list is padded, so that there is only one statement to prepare.
const IDS_AT_ONCE: usize = 128;

pub struct SqlSnapshot<R> {
    db: R,
    seller: Seller,
    checkpoint: Checkpoint,
    fetched: RefCell<Fetched>,
}

impl<R: Reader> SqlSnapshot<R> {
    pub fn new(db: R, seller: &Seller) -> Result<SqlSnapshot<R>> {
        let checkpoint = Checkpoint::read(&db, seller)?;
        let (seller, fetched) = (seller.clone(), RefCell::default());
        Ok(SqlSnapshot { db, seller, checkpoint, fetched })
    }

    fn seller_id(&self) -> Value<'_> {
        self.seller.id.as_str().into()
    }

    fn content(&self, table: &str, hash: &BlobHash) -> Result<Option<Vec<u8>>> {
        let query = format!("SELECT content FROM {table} WHERE seller = $1 AND hash = $2");
        let read = |row: &dyn Row| Ok(row.bytes(0).map(Vec::from));
        Ok(self.db.collect(&query, &[self.seller_id(), hash.0[..].into()], read)?.pop().flatten())
    }

    /// With the sum of their checksums.
    fn facts(&self, condition: &str, params: &[Value]) -> Result<(Vec<Fact>, i64)> {
        let query = format!("SELECT {} FROM facts WHERE seller = $1 {condition}", FACTS.columns);
        let mut sum = 0;
        let facts = self.db.collect(&query, params, |row| {
            let fact = stored_fact(row)?;
            sum += row.integer(CHECKSUM_IN_FACT)?;
            Ok(fact)
        })?;
        Ok((facts, sum))
    }

    fn check_sum(&self, what: &str, found: i64, expected: i64) -> Result<()> {
        if found != expected {
            return Err(StoreError::Damaged(format!(
                "the {what} of `{}` do not add up to their checksum: some are missing, changed or \
                 out of date",
                self.seller.id
            )));
        }
        Ok(())
    }

    /// Reads the orders of `source` from the id `next` on, and moves that past them.
    fn page<T>(
        &self,
        source: &str,
        next: &mut u64,
        mut read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let query = format!(
            "SELECT {STORED_COLUMNS} FROM {source} WHERE id BETWEEN $1 AND $2
             ORDER BY id LIMIT {ORDERS_PER_PAGE}"
        );
        self.db.collect(&query, &[*next, *row_ids(&self.seller).end()].map(Value::from), |row| {
            *next = row.unsigned(0)? + 1;
            read(row)
        })
    }
}

impl<R: Reader> Snapshot for SqlSnapshot<R> {
    fn position(&self) -> Position {
        self.checkpoint.position
    }

    fn batch_checksum(&self) -> u32 {
        self.checkpoint.batch_checksum
    }

    fn activation(&self) -> Option<Activation> {
        self.checkpoint.activation
    }

    fn blob(&self, hash: &BlobHash) -> Result<Option<Vec<u8>>> {
        self.content("blobs", hash)
    }

    fn photo(&self, hash: &BlobHash) -> Result<Option<Vec<u8>>> {
        self.content("photos", hash)
    }

    fn photos_before(&self, time: Time) -> Result<Vec<BlobHash>> {
        let query = "SELECT hash FROM photos WHERE seller = $1 AND stored_at < $2";
        self.db.collect(query, &[self.seller_id(), time.0.into()], |row| {
            let hash = row.bytes(0).and_then(|hash| hash.try_into().ok());
            hash.map(BlobHash).ok_or_else(|| missing("a hash"))
        })
    }

    fn archived(&self) -> Result<Vec<Archived>> {
        let query = "SELECT offer, pool, sold FROM archived_pools WHERE seller = $1
                     ORDER BY offer, pool";
        let (mut sum, expected) = (0, self.checkpoint.sums.pools);
        let mut pools = self.db.collect(query, &[self.seller_id()], |row| {
            let sold = row.integer(2)?.try_into().map_err(|_| missing("a count"))?;
            let (offer, pool) = (row.text(0)?, row.text(1)?);
            sum += i64::from(pool_checksum(offer, pool, sold));
            Ok(Archived { offer: offer.into(), pool: pool.into(), sold })
        })?;
        pools.retain(|pool| pool.sold > 0);
        self.check_sum("archived pools", sum, expected).map(|()| pools)
    }

    fn events(&self, after: u64, most_pages: u32) -> Result<Vec<EventPage>> {
        let params = [self.seller_id(), after.min(i64::MAX as u64).into(), most_pages.into()];
        let (facts, _) = self.facts(
            "AND kind = 'events' AND name = '' AND number > $2 ORDER BY number LIMIT $3",
            &params,
        )?;
        Ok(facts
            .into_iter()
            .filter_map(|fact| if let Fact::Events(page) = fact { Some(page) } else { None })
            .collect())
    }

    fn live_facts(&self) -> Result<Vec<Fact>> {
        let (facts, sum) = self.facts("AND live", &[self.seller_id()])?;
        self.check_sum("live facts", sum, self.checkpoint.sums.facts).map(|()| facts)
    }

    fn all_facts(&self) -> Result<Vec<Fact>> {
        Ok(self.facts("AND kind <> 'events'", &[self.seller_id()])?.0)
    }

    fn facts_of(&self, kind: FactKind, name: &str) -> Result<Vec<Fact>> {
        let params = [self.seller_id(), kind.name().into(), plain(name)];
        Ok(self.facts("AND kind = $2 AND name = $3 ORDER BY number", &params)?.0)
    }

    fn each_live_record(&self, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<()> {
        let mut sum = 0;
        let mut visit = |row: &dyn Row| {
            let (serial, record, sealed) = order_bytes(&self.seller, row)?;
            sum += row.integer(1)?;
            visit(&Record::Order(record))?;
            visit(&Record::Personal(serial, sealed))
        };
        // The outer join turns an order that has gone missing into an error.
        let source = "live_orders LEFT JOIN orders USING (id)";
        let mut next = row_id(&self.seller, 0);
        while self.page(source, &mut next, &mut visit)?.len() == ORDERS_PER_PAGE {}
        self.check_sum("live orders", sum, self.checkpoint.sums.orders)
    }

    fn order(&self, serial: Serial) -> Result<Option<StoredOrder>> {
        let query = format!("SELECT {STORED_COLUMNS} FROM orders WHERE id = $1");
        let id = row_id(&self.seller, serial.0);
        Ok(self.db.collect(&query, &[id.into()], |row| stored_order(&self.seller, row))?.pop())
    }

    fn orders_in(&self, serials: &[Serial]) -> Result<Vec<StoredOrder>> {
        let marks: Vec<_> = (1..=IDS_AT_ONCE).map(|number| format!("${number}")).collect();
        let query =
            format!("SELECT {STORED_COLUMNS} FROM orders WHERE id IN ({})", marks.join(","));
        let mut orders = Vec::new();
        for serials in serials.chunks(IDS_AT_ONCE) {
            let ids = serials.iter().cycle().map(|serial| row_id(&self.seller, serial.0).into());
            let ids: Vec<_> = ids.take(IDS_AT_ONCE).collect();
            orders.extend(self.db.collect(&query, &ids, |row| stored_order(&self.seller, row))?);
        }
        orders.sort_by_key(|stored| stored.order.serial);
        orders.dedup_by_key(|stored| stored.order.serial);
        Ok(orders)
    }

    fn retained(
        &self,
        after: Option<Retained>,
        ended_by: Option<Time>,
        most: usize,
    ) -> Result<Vec<Retained>> {
        erasure::retained(&self.db, &self.seller, (after, ended_by), most)
    }

    fn retired_orders(&self, key: KeyedHash) -> Result<Vec<StoredOrder>> {
        // Steps from one generation that exists to the next, with one seek in each.
        let query = format!(
            "WITH RECURSIVE generations (step) AS (
                 SELECT min(generation) FROM retired_keys WHERE generation >= $1
                 UNION ALL
                 SELECT (SELECT min(generation) FROM retired_keys WHERE generation > step)
                 FROM generations WHERE step < $2
             )
             SELECT {STORED_COLUMNS} FROM orders WHERE id IN (
                 SELECT order_id FROM generations CROSS JOIN retired_keys
                 WHERE generation = step AND hash = $3 AND step <= $2
                 ORDER BY order_id DESC LIMIT {MOST_FOUND}
             ) ORDER BY id"
        );
        let (first, last) = row_ids(&self.seller).into_inner();
        let params = [first / GENERATION, last / GENERATION, key.0].map(Value::from);
        self.db.collect(&query, &params, |row| stored_order(&self.seller, row))
    }

    fn indexed_through(&self, name: &str) -> Result<u64> {
        search::cursor(&self.db, &self.seller, name)
    }

    fn indexed(
        &self,
        key: KeyedHash,
        after: Serial,
        most: usize,
        newest_first: bool,
    ) -> Result<Vec<Serial>> {
        let key = (key, self.checkpoint.position.last_serial);
        search::find(&self.db, &self.seller, key, after, most, newest_first)
    }

    fn orders_after(&self, after: Serial) -> Box<dyn Iterator<Item = Result<StoredOrder>> + '_> {
        let mut next = Some(row_id(&self.seller, after.0 + 1));
        let pages = std::iter::from_fn(move || {
            let page =
                self.page("orders", next.as_mut()?, |row| Ok(stored_order(&self.seller, row)));
            let page = page.unwrap_or_else(|error| vec![Err(error)]);
            next = next.filter(|_| page.len() == ORDERS_PER_PAGE);
            Some(page)
        });
        Box::new(pages.flatten())
    }

    fn details(&self, order: &Order) -> Result<Details> {
        self.fetched.borrow_mut().details(&self.db, &self.seller, order)
    }

    fn damage(&self) -> Result<Vec<String>> {
        let mut damage = self.db.damage()?;
        let seller_code = format!("id >> {}", Serial::BITS);
        let an_order = ("an order", "orders", "id");
        let owners = [
            ("tickets", "order_id", an_order),
            ("ledger", "order_id", an_order),
            ("live_orders", "id", an_order),
            ("orders", &seller_code, ("a seller", "sellers", "code")),
        ];
        for (table, column, (owner, owners, key)) in owners {
            let query = format!(
                "SELECT 1 FROM {table} WHERE NOT EXISTS
                     (SELECT 1 FROM {owners} WHERE {owners}.{key} = {table}.{column}) LIMIT 1"
            );
            if self.db.finds_any(&query)? {
                damage.push(format!("table `{table}` has rows for {owner} that does not exist"));
            }
        }
        Ok(damage)
    }
}
