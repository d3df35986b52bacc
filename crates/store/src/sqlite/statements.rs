//! Runs what the stores have in common on SQLite, a row at a time.

use std::path::Path;

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ToSql, params_from_iter};

use super::database;
use crate::error::At;
use crate::sql::fold::{Rows, Writer};
use crate::sql::rows::{STORED_COLUMNS, Table};
use crate::sql::{Reader, Row, Value, Visit};
use crate::{Result, Seller};

impl ToSql for Value<'_> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Value::Null => ValueRef::Null,
            Value::Integer(integer) => ValueRef::Integer(*integer),
            Value::Text(text) => ValueRef::Text(text.as_bytes()),
            Value::Bytes(bytes) => ValueRef::Blob(bytes),
        }))
    }
}

impl Row for rusqlite::Row<'_> {
    fn value(&self, column: usize) -> Value<'_> {
        match self.get_ref(column) {
            Ok(ValueRef::Integer(integer)) => integer.into(),
            Ok(ValueRef::Text(text)) => str::from_utf8(text).ok().into(),
            Ok(ValueRef::Blob(bytes)) => bytes.into(),
            Ok(ValueRef::Null | ValueRef::Real(_)) | Err(_) => Value::Null,
        }
    }
}

/// A connection that is in a transaction.
pub(super) struct Statements<'a> {
    pub db: &'a Connection,
    pub path: &'a Path,
}

impl Reader for Statements<'_> {
    fn each(&self, query: &str, params: &[Value], visit: Visit) -> Result<()> {
        let mut query = self.db.prepare_cached(query).at(self.path)?;
        let mut rows = query.query(params_from_iter(params)).at(self.path)?;
        while let Some(row) = rows.next().at(self.path)? {
            visit(row)?;
        }
        Ok(())
    }
}

impl Statements<'_> {
    /// Returns how many rows it changed.
    fn run<'v>(
        &self,
        statement: &str,
        rows: impl IntoIterator<Item = impl AsRef<[Value<'v>]>>,
    ) -> Result<usize> {
        let mut statement = self.db.prepare_cached(statement).at(self.path)?;
        let mut run = |row: &[Value]| statement.execute(params_from_iter(row)).at(self.path);
        rows.into_iter().map(|row| run(row.as_ref())).sum()
    }
}

impl Reader for database::Reader<'_> {
    fn each(&self, query: &str, params: &[Value], visit: Visit) -> Result<()> {
        Statements { db: self, path: self.path() }.each(query, params, visit)
    }

    fn damage(&self) -> Result<Vec<String>> {
        let mut damage =
            self.collect("PRAGMA quick_check", &[], |row| Ok(row.text(0)?.to_owned()))?;
        damage.retain(|finding| finding != "ok");
        Ok(damage)
    }
}

impl Writer for Statements<'_> {
    const ORDERS_AT_ONCE: usize = 128;

    fn claim(&self, _: &Seller, statement: &str, params: &[Value]) -> Result<bool> {
        Ok(self.run(statement, [params])? > 0)
    }

    fn execute(&self, statement: &str, params: &[Value]) -> Result<()> {
        self.run(statement, [params]).map(drop)
    }

    fn put<'a, const N: usize>(
        &self,
        Table { name, columns, .. }: &Table,
        _: Rows,
        rows: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<()> {
        let marks = ["?"; N].join(", ");
        let statement = format!("INSERT OR REPLACE INTO {name} ({columns}) VALUES ({marks})");
        self.run(&statement, rows).map(drop)
    }

    fn apply<'a, const N: usize>(
        &self,
        action: &str,
        Table { key, .. }: &Table,
        keys: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<()> {
        self.run(&format!("{action} WHERE ({key}) = ({})", ["?"; N].join(", ")), keys).map(drop)
    }

    fn sum<'a, const N: usize>(
        &self,
        expression: &str,
        Table { name, key, .. }: &Table,
        keys: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<i64> {
        let marks = ["?"; N].join(", ");
        let query = format!("SELECT {expression} FROM {name} WHERE ({key}) = ({marks})");
        let mut sum = 0;
        for key in keys {
            self.each(&query, &key, &mut |row| {
                sum += row.optional(0).unwrap_or(0);
                Ok(())
            })?;
        }
        Ok(sum)
    }

    fn each_order(&self, ids: &[u64], visit: Visit) -> Result<()> {
        let query = format!("SELECT {STORED_COLUMNS} FROM orders WHERE id = ?");
        ids.iter().try_for_each(|&id| self.each(&query, &[id.into()], visit))
    }
}
