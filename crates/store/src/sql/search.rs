//! The index by which staff find orders. Like `retired_keys`, it is kept in generations.

use onsale_engine::values::{KeyedHash, Serial};

use super::erasure::erased_among;
use super::fold::{Rows, Writer};
use super::rows::{GENERATION, SEARCH_CURSORS, SEARCH_KEYS, key_rows, plain};
use super::{Reader, Value, number_in, row_id, row_ids};
use crate::{Result, Seller};

pub fn add(
    db: &(impl Writer + Reader),
    seller: &Seller,
    name: &str,
    (after, through): (u64, u64),
    keys: &[(KeyedHash, Serial)],
) -> Result<bool> {
    // It takes turns with folding, or keys could arrive just after their order was erased.
    let id = || Value::from(seller.id.as_str());
    let lock = "UPDATE sellers SET sequence = sequence WHERE seller = $1";
    if !db.claim(seller, lock, &[id()])? || cursor(db, seller, name)? != after {
        return Ok(false);
    }
    let erased = erased_among(db, seller, keys.iter().map(|&(_, order)| order))?;
    let keys = keys.iter().copied().filter(|(_, order)| !erased.contains(order));
    db.put(&SEARCH_KEYS, Rows::Any, key_rows(seller, keys))?;
    db.put(&SEARCH_CURSORS, Rows::Any, [[id(), plain(name), through.into()]].into_iter())?;
    Ok(true)
}

pub fn cursor(db: &impl Reader, seller: &Seller, name: &str) -> Result<u64> {
    let query = "SELECT through FROM search_cursors WHERE seller = $1 AND name = $2";
    let params = [seller.id.as_str().into(), plain(name)];
    Ok(db.collect(query, &params, |row| Ok(row.integer(0)? as u64))?.pop().unwrap_or(0))
}

/// One seek in each generation, until it has enough.
pub fn find(
    db: &impl Reader,
    seller: &Seller,
    (key, last): (KeyedHash, Serial),
    after: Serial,
    most: usize,
    newest_first: bool,
) -> Result<Vec<Serial>> {
    let id = |serial: u64| row_id(seller, serial.min(number_in(u64::MAX)));
    let (low, high) = match newest_first {
        true if after != Serial::NONE => (*row_ids(seller).start(), id(after.0 - 1)),
        true => row_ids(seller).into_inner(),
        false => (id(after.0.saturating_add(1)), *row_ids(seller).end()),
    };
    let mut generations: Vec<_> = (low / GENERATION..=high.min(id(last.0)) / GENERATION).collect();
    if newest_first {
        generations.reverse();
    }
    let query = format!(
        "SELECT order_id FROM search_keys
         WHERE generation = $1 AND hash = $2 AND order_id BETWEEN $3 AND $4
         ORDER BY order_id {} LIMIT $5",
        if newest_first { "DESC" } else { "ASC" }
    );
    let mut found = Vec::new();
    for generation in generations {
        let left = (most - found.len()).min(u32::MAX as usize) as u64;
        if left == 0 {
            break;
        }
        let params = [generation, key.0, low, high, left].map(Value::from);
        found.extend(db.collect(&query, &params, |row| Ok(Serial(number_in(row.unsigned(0)?))))?);
    }
    Ok(found)
}
