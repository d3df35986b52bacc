//! Which orders are to be erased, and what has to go from the other tables when one is.

use std::collections::{BTreeMap, BTreeSet};

use onsale_engine::records::{Order, Status};
use onsale_engine::values::{Serial, Time};

use super::fold::{Rows, Writer};
use super::rows::{ENTRIES, ERASED_ORDERS, GENERATION, RETAINED, RETIRED_KEYS, SEARCH_KEYS};
use super::{Reader, Value, number_in, row_id};
use crate::{Result, Retained, Seller, UNSCRUBBED};

/// Stands for the end of an order whose erasure was asked for, which puts it before all others.
const ASKED: Time = Time(0);
/// Unlike a join, this passes through a generation only once.
const IS_ERASED: &str = "(SELECT 1 FROM erased_orders WHERE id = order_id) IS NOT NULL";

/// What one fold has seen.
#[derive(Default)]
pub(super) struct Erasures {
    retained: BTreeMap<Serial, Time>,
    /// Those that may have been erased only now.
    erased: BTreeSet<Serial>,
    /// Stored forms that have just lost their personal data.
    refused: BTreeSet<Serial>,
}

impl Erasures {
    pub fn note_change(&mut self, order: &Order, has_new_personal: bool) {
        if order.awaits_erasure() {
            self.retained.insert(order.serial, ASKED);
        } else if has_new_personal && order.is_erased() {
            self.erased.insert(order.serial);
        } else if has_new_personal && order.status == Status::Refused {
            self.refused.insert(order.serial);
        }
    }

    pub fn note_retirement(&mut self, order: &Order, ended: Time) {
        if !order.is_erased() {
            self.retained.insert(order.serial, if order.awaits_erasure() { ASKED } else { ended });
        }
    }

    /// `batch` is the last that is being folded.
    pub fn write(self, db: &impl Writer, seller: &Seller, batch: u64) -> Result<()> {
        let name = || Value::from(seller.id.as_str());
        let retained = self.retained.iter();
        let rows =
            retained.map(|(order, at)| [row_id(seller, order.0).into(), name(), at.0.into()]);
        db.put(&RETAINED, Rows::Any, rows)?;
        let refused: Vec<_> = self.refused.iter().map(|order| row_id(seller, order.0)).collect();
        for range in by_generation(&refused) {
            let delete =
                "DELETE FROM search_keys WHERE generation = $1 AND order_id BETWEEN $2 AND $3
                          AND (SELECT status FROM orders WHERE id = order_id) = 'refused'";
            db.execute(delete, &range)?;
        }
        let ids: Vec<_> = self.erased.iter().map(|order| row_id(seller, order.0)).collect();
        if ids.is_empty() {
            return Ok(());
        }
        db.apply("DELETE FROM retained", &RETAINED, ids.iter().map(|&id| [id.into()]))?;
        db.put(&ERASED_ORDERS, Rows::Any, ids.iter().map(|&id| [id.into(), name()]))?;
        for range in by_generation(&ids) {
            for table in [RETIRED_KEYS.name, SEARCH_KEYS.name] {
                let delete = format!(
                    "DELETE FROM {table}
                     WHERE generation = $1 AND order_id BETWEEN $2 AND $3 AND {IS_ERASED}"
                );
                db.execute(&delete, &range)?;
            }
        }
        let mark = [UNSCRUBBED.into(), name(), batch.to_be_bytes().to_vec().into()];
        db.put(&ENTRIES, Rows::Any, [mark].into_iter())
    }
}

/// Each generation of these rising ids, with its first and its last.
fn by_generation(ids: &[u64]) -> impl Iterator<Item = [Value<'static>; 3]> {
    let generations = ids.chunk_by(|a, b| a / GENERATION == b / GENERATION);
    generations.map(|ids| [ids[0] / GENERATION, ids[0], ids[ids.len() - 1]].map(Value::from))
}

/// Has those of `orders` that are erased, and perhaps others that are.
pub(super) fn erased_among(
    db: &impl Reader,
    seller: &Seller,
    orders: impl Iterator<Item = Serial>,
) -> Result<BTreeSet<Serial>> {
    let mut ids: Vec<_> = orders.map(|order| row_id(seller, order.0)).collect();
    ids.sort_unstable();
    let mut erased = BTreeSet::new();
    for range in by_generation(&ids) {
        let query = "SELECT id FROM erased_orders WHERE id BETWEEN $1 AND $2";
        erased.extend(db.collect(query, &range[1..], |row| row.unsigned(0).map(serial_in))?);
    }
    Ok(erased)
}

/// The ids of a generation's erased orders that can still be found by a key.
pub(super) fn still_found(db: &impl Reader, generation: u64) -> Result<BTreeSet<u64>> {
    let mut found = BTreeSet::new();
    for table in [RETIRED_KEYS.name, SEARCH_KEYS.name] {
        let query = format!("SELECT order_id FROM {table} WHERE generation = $1 AND {IS_ERASED}");
        found.extend(db.collect(&query, &[generation.into()], |row| row.unsigned(0))?);
    }
    Ok(found)
}

pub(super) fn retained(
    db: &impl Reader,
    seller: &Seller,
    (after, ended_by): (Option<Retained>, Option<Time>),
    most: usize,
) -> Result<Vec<Retained>> {
    let query = "SELECT ended_at, id FROM retained
                 WHERE seller = $1 AND (ended_at, id) > ($2, $3) AND ended_at <= $4
                 ORDER BY ended_at, id LIMIT $5";
    let (time, id) = after.map_or((ASKED, 0), |last| (last.ended, row_id(seller, last.order.0)));
    let (name, last) = (seller.id.as_str(), ended_by.unwrap_or(ASKED).max(ASKED));
    let params = [name.into(), time.0.into(), id.into(), last.0.into(), (most as u64).into()];
    db.collect(query, &params, |row| {
        Ok(Retained { ended: Time(row.integer(0)?), order: serial_in(row.unsigned(1)?) })
    })
}

fn serial_in(row_id: u64) -> Serial {
    Serial(number_in(row_id))
}
