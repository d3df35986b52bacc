//! Small things that live outside the engine, by kind and name.

use super::rows::plain;
use super::{Reader, Row};
use crate::Result;

pub fn one(db: &impl Reader, kind: &str, name: &str) -> Result<Option<Vec<u8>>> {
    let query = "SELECT value FROM entries WHERE kind = $1 AND name = $2";
    Ok(db.collect(query, &[plain(kind), plain(name)], |row| Ok(value(row)))?.pop())
}

pub fn all(db: &impl Reader, kind: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let query = "SELECT value, name FROM entries WHERE kind = $1 ORDER BY name";
    db.collect(query, &[plain(kind)], |row| Ok((row.text(1)?.to_owned(), value(row))))
}

fn value(row: &dyn Row) -> Vec<u8> {
    row.bytes(0).unwrap_or_default().to_vec()
}

/// One statement, so it needs no transaction around it.
pub fn swap(
    db: &impl Reader,
    (kind, name): (&str, &str),
    expected: Option<&[u8]>,
    new: Option<&[u8]>,
) -> Result<bool> {
    let statement = match (expected, new) {
        (None, None) => return Ok(one(db, kind, name)?.is_none()),
        (None, Some(_)) => {
            "INSERT INTO entries (value, kind, name) VALUES ($1, $2, $3)
             ON CONFLICT DO NOTHING RETURNING 1"
        }
        (Some(_), None) => {
            "DELETE FROM entries WHERE value = $1 AND kind = $2 AND name = $3 RETURNING 1"
        }
        (Some(_), Some(_)) => {
            "UPDATE entries SET value = $1 WHERE value = $2 AND kind = $3 AND name = $4 RETURNING 1"
        }
    };
    let values = new.into_iter().chain(expected).map(Into::into);
    let params: Vec<_> = values.chain([plain(kind), plain(name)]).collect();
    Ok(!db.collect(statement, &params, |_| Ok(()))?.is_empty())
}

pub fn swap_all(db: &impl Reader, kind: &str, swaps: &[crate::Swap]) -> Result<Vec<bool>> {
    let swaps = swaps.iter();
    swaps.map(|(name, was, new)| swap(db, (kind, name), was.as_deref(), Some(new))).collect()
}
