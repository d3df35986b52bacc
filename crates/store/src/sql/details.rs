//! Compares an order with what the other tables have on it. The audit asks about every order in
//! turn, so rows are fetched for many at a time.

use std::collections::{BTreeMap, BTreeSet};

use onsale_engine::records::{Entry, Order, decode_versioned};

use super::rows::{
    GENERATION, LEDGER, ORDERS, PLAIN_IN_ENTRY, PLAIN_IN_ORDER, TICKET_BITS, TICKETS, entry_values,
    order_values, ticket_values,
};
use super::{Reader, Row, Value, erasure, row_id};
use crate::{Details, Result, Seller};

const ORDERS_PER_PAGE: u64 = 1024;

type Plain = Vec<Value<'static>>;

#[derive(Default)]
struct Related {
    order: Option<Plain>,
    is_live: bool,
    is_retained: bool,
    is_erased: bool,
    tickets: Vec<Plain>,
    entries: Vec<(Plain, Entry)>,
}

/// The page and the generation that were last asked about.
#[derive(Default)]
pub(super) struct Fetched {
    page: Option<u64>,
    related: BTreeMap<u64, Related>,
    generation: Option<u64>,
    /// Hashes with their orders' ids, sorted.
    keys: Vec<(i64, u64)>,
    /// Erased orders that have keys.
    still_found: BTreeSet<u64>,
}

impl Fetched {
    pub fn details(&mut self, db: &impl Reader, seller: &Seller, order: &Order) -> Result<Details> {
        let id = row_id(seller, order.serial.0);
        let (page, generation) = (id / ORDERS_PER_PAGE, id / GENERATION);
        if self.page != Some(page) {
            (self.related, self.page) = (fetch_page(db, page)?, Some(page));
        }
        let related = self.related.entry(id).or_default();
        let retired = related.order.is_some() && !related.is_live;
        if (retired || order.is_erased()) && self.generation != Some(generation) {
            let query = "SELECT hash, order_id FROM retired_keys WHERE generation = $1
                         ORDER BY hash, order_id";
            let read = |row: &dyn Row| Ok((row.integer(0)?, row.unsigned(1)?));
            self.keys = db.collect(query, &[generation.into()], read)?;
            self.still_found = erasure::still_found(db, generation)?;
            self.generation = Some(generation);
        }

        let mut disagreeing = Vec::new();
        let mut note = |table, agreed: bool| disagreeing.extend((!agreed).then_some(table));
        let values = order_values(seller, order, Default::default());
        note("orders", related.order.as_deref() == Some(&values[..PLAIN_IN_ORDER]));
        let mut keys = order.search_keys().map(|hash| (hash.0 as i64, id));
        note("retired_keys", !retired || keys.all(|key| self.keys.binary_search(&key).is_ok()));
        let is_to_erase = retired || order.awaits_erasure();
        note(
            "retained",
            if order.is_erased() {
                !related.is_retained
            } else {
                related.is_retained || !is_to_erase
            },
        );
        note("erased_orders", related.is_erased == order.is_erased());
        note("search_keys", !self.still_found.contains(&id));
        let mut tickets = ticket_values(seller, order).zip(&related.tickets);
        let are_as_many = related.tickets.len() == order.tickets.len();
        note("tickets", are_as_many && tickets.all(|(values, stored)| values[..] == stored[..]));
        for (stored, entry) in &related.entries {
            note("ledger", entry_values(seller, entry)[..PLAIN_IN_ENTRY] == stored[..]);
        }
        if let Some(photo) = order.application().and_then(|application| application.photo) {
            let query = "SELECT 1 FROM photos WHERE seller = $1 AND hash = $2";
            let params = [seller.id.as_str().into(), photo.0[..].into()];
            note("photos", !db.collect(query, &params, |_| Ok(()))?.is_empty());
        }
        let entries = related.entries.iter().map(|(_, entry)| *entry).collect();
        Ok(Details { retired, entries, disagreeing })
    }
}

fn fetch_page(db: &impl Reader, page: u64) -> Result<BTreeMap<u64, Related>> {
    let mut all = BTreeMap::<u64, Related>::new();
    // Each table's first column is an order's id, shifted left by so many bits.
    let mut fetch = |query: &str, bits: u32, add: &dyn Fn(&mut Related, &dyn Row) -> Result<()>| {
        let ids = [page, page + 1].map(|page| ((page * ORDERS_PER_PAGE) << bits).into());
        db.each(query, &ids, &mut |row| add(all.entry(row.unsigned(0)? >> bits).or_default(), row))
    };
    let plain = |row: &dyn Row, count| (0..count).map(|n| row.value(n).into_owned()).collect();

    let columns: Vec<_> = ORDERS.columns.split(',').take(PLAIN_IN_ORDER).collect();
    let query = format!("SELECT {} FROM orders WHERE id >= $1 AND id < $2", columns.join(","));
    fetch(&query, 0, &|related, row| {
        related.order = Some(plain(row, PLAIN_IN_ORDER));
        Ok(())
    })?;
    let marks: [(_, fn(&mut Related)); 3] = [
        ("live_orders", |related| related.is_live = true),
        ("retained", |related| related.is_retained = true),
        ("erased_orders", |related| related.is_erased = true),
    ];
    for (table, mark) in marks {
        fetch(&format!("SELECT id FROM {table} WHERE id >= $1 AND id < $2"), 0, &|related, _| {
            mark(related);
            Ok(())
        })?;
    }
    let (columns, count) = (TICKETS.columns, TICKETS.columns.split(',').count());
    let query = format!("SELECT {columns} FROM tickets WHERE id >= $1 AND id < $2 ORDER BY id");
    fetch(&query, TICKET_BITS, &|related, row| {
        related.tickets.push(plain(row, count));
        Ok(())
    })?;
    let query = format!(
        "SELECT {} FROM ledger WHERE order_id >= $1 AND order_id < $2 ORDER BY order_id, entry",
        LEDGER.columns
    );
    fetch(&query, 0, &|related, row| {
        let entry = decode_versioned(row.bytes(PLAIN_IN_ENTRY).unwrap_or_default())?;
        related.entries.push((plain(row, PLAIN_IN_ENTRY), entry));
        Ok(())
    })?;
    Ok(all)
}
