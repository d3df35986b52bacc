//! The table of facts.

use onsale_engine::records::{Fact, FactKey, decode_versioned, encode_versioned};
use rusqlite::{Connection, Row, params};

use super::database::Failure;
use crate::{FactChange, Seller, StoreError};

pub(super) const COLUMNS: &str = "kind, name, checksum, record";
const KEY: &str = "seller = ? AND kind = ? AND name = ? AND number = ?";

pub(super) fn fold(
    db: &Connection,
    seller: &Seller,
    FactKey { kind, name, number }: &FactKey,
    FactChange { fact, is_live }: &FactChange,
) -> Result<(), Failure> {
    let (seller, is_kept) = (seller.id.as_str(), *is_live || kind.is_history());
    let (kind, name, number) = (kind.name(), name.as_str(), *number as i64);
    let key = params![seller, kind, name, number];
    match fact {
        _ if !is_kept => {
            db.prepare_cached(&format!("DELETE FROM facts WHERE {KEY}"))?.execute(key)?
        }
        None => {
            db.prepare_cached(&format!("UPDATE facts SET live = 0 WHERE {KEY}"))?.execute(key)?
        }
        Some(fact) => {
            let record = encode_versioned(fact);
            let values =
                params![seller, kind, name, number, is_live, crc32fast::hash(&record), record];
            db.prepare_cached("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?)")?
                .execute(values)?
        }
    };
    Ok(())
}

/// Reads a row of [`COLUMNS`].
pub(super) fn read(row: &Row) -> Result<Fact, Failure> {
    let record = row.get_ref(3)?.as_blob().unwrap_or_default();
    if row.get::<_, i64>(2)? != i64::from(crc32fast::hash(record)) {
        let (kind, name): (String, String) = (row.get(0)?, row.get(1)?);
        return Err(
            StoreError::Damaged(format!("the {kind} of `{name}` fails its checksum")).into()
        );
    }
    Ok(decode_versioned(record)?)
}
