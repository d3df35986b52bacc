//! Runs what the stores have in common on PostgreSQL, many rows at a time.

use std::error::Error;
use std::pin::pin;
use std::time::Duration;

use bytes::BytesMut;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use super::connection::{BULK, WHOLE_TABLE};
use super::locks::{Holder, get_past};
use super::pool::Pooled;
use crate::sql::fold::{Rows, Writer};
use crate::sql::rows::{STORED_COLUMNS, Table};
use crate::sql::{Reader, Row, Value, Visit};
use crate::{Result, Seller};

/// Short statements keep a healthy fold from looking frozen.
const ROWS_AT_ONCE: usize = 8192;
const FROZEN_FOLD: Duration = Duration::from_secs(3);

type Converted<T> = Result<T, Box<dyn Error + Sync + Send>>;

impl ToSql for Value<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        match self {
            Value::Null => Ok(IsNull::Yes),
            Value::Integer(flag) if *kind == Type::BOOL => (*flag != 0).to_sql(kind, out),
            Value::Integer(integer) => integer.to_sql_checked(kind, out),
            Value::Text(text) => text.to_sql_checked(kind, out),
            Value::Bytes(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Converted<Value<'a>> {
        Ok(match *kind {
            Type::INT8 => i64::from_sql(kind, raw)?.into(),
            Type::BOOL => bool::from_sql(kind, raw)?.into(),
            Type::TEXT => str::from_utf8(raw)?.into(),
            Type::BYTEA => raw.into(),
            _ => Value::Null,
        })
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

impl Row for tokio_postgres::Row {
    fn value(&self, column: usize) -> Value<'_> {
        self.try_get::<_, Option<Value>>(column).ok().flatten().into()
    }
}

fn erased<T: ToSql + Sync>(values: &[T]) -> Vec<&(dyn ToSql + Sync)> {
    values.iter().map(|value| value as _).collect()
}

impl Reader for Pooled<'_> {
    fn each(&self, query: &str, params: &[Value], visit: Visit) -> Result<()> {
        let rows = self.query(query, &erased(params))?;
        // Only a snapshot's first query is in a hurry.
        self.driver.limit.set(BULK);
        rows.iter().try_for_each(|row| visit(row))
    }

    fn finds_any(&self, query: &str) -> Result<bool> {
        self.driver.limit.set(WHOLE_TABLE);
        Ok(!self.collect(query, &[], |_| Ok(()))?.is_empty())
    }
}

impl Pooled<'_> {
    fn types_of(&self, table: &str, columns: &str) -> Result<Vec<Type>> {
        let statement = self.prepare(&format!("SELECT {columns} FROM {table}"))?;
        Ok(statement.columns().iter().map(|column| column.type_().clone()).collect())
    }

    /// `statement` is given the SQL for a set of `rows`, which have these `columns` of `table`. It
    /// may run several times, and this gives all that it returned.
    fn run_on_rows<'a, const N: usize>(
        &self,
        (table, columns): (&str, &str),
        rows: impl Iterator<Item = [Value<'a>; N]>,
        statement: impl Fn(&str) -> String,
    ) -> Result<Vec<tokio_postgres::Row>> {
        let (mut rows, mut returned) = (rows.peekable(), Vec::new());
        while rows.peek().is_some() {
            let mut arrays = [const { Vec::new() }; N];
            for row in rows.by_ref().take(ROWS_AT_ONCE) {
                arrays.iter_mut().zip(row).for_each(|(array, value)| array.push(value));
            }
            let types = self.types_of(table, columns)?.into_iter().zip(1..);
            let arguments: Vec<_> = types.map(|(kind, n)| format!("${n}::{kind}[]")).collect();
            let given = format!("unnest({}) AS given ({columns})", arguments.join(", "));
            returned.extend(self.query(&statement(&given), &erased(&arrays))?);
        }
        Ok(returned)
    }

    fn copy<'a, const N: usize>(
        &self,
        Table { name, columns, .. }: &Table,
        rows: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<()> {
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            let types = self.types_of(name, columns)?;
            let copy = self.prepare(&format!("COPY {name} ({columns}) FROM STDIN BINARY"))?;
            self.call(async {
                let sink = self.client.copy_in(&copy).await?;
                let mut writer = pin!(BinaryCopyInWriter::new(sink, &types));
                for row in rows.by_ref().take(ROWS_AT_ONCE) {
                    writer.as_mut().write_raw(row).await?;
                }
                writer.finish().await
            })?;
        }
        Ok(())
    }
}

/// `columns`, each with `table` before it.
fn qualified(table: &str, columns: &str) -> String {
    let each = columns.split(',').map(|column| format!("{table}.{}", column.trim()));
    each.collect::<Vec<_>>().join(", ")
}

impl Writer for Pooled<'_> {
    const ORDERS_AT_ONCE: usize = 4096;

    fn claim(&self, seller: &Seller, statement: &str, params: &[Value]) -> Result<bool> {
        let holder = Holder {
            condition: "backend_xid = (SELECT xmax FROM sellers WHERE seller = $1)",
            params: &[&seller.id.as_str()],
            frozen_after: FROZEN_FOLD,
        };
        let (statement, params) = (self.prepare(statement)?, erased(params));
        get_past(self, holder, || {
            self.begin("BEGIN; SET LOCAL lock_timeout = '500ms'")?;
            let claim = self.client.execute(&statement, &params);
            let changed = self.call_unless(&SqlState::LOCK_NOT_AVAILABLE, claim)?;
            self.run(if changed.is_some() { "SET LOCAL lock_timeout = 0" } else { "ROLLBACK" })?;
            Ok(changed.map(|rows| rows > 0))
        })
    }

    fn execute(&self, statement: &str, params: &[Value]) -> Result<()> {
        self.query(statement, &erased(params)).map(drop)
    }

    fn put<'a, const N: usize>(
        &self,
        table @ Table { name, key, columns }: &Table,
        known: Rows,
        rows: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<()> {
        if known == Rows::AllNew {
            return self.copy(table, rows);
        }
        self.run_on_rows((name, columns), rows, |given| {
            format!(
                "INSERT INTO {name} ({columns}) SELECT * FROM {given}
                 ON CONFLICT ({key}) DO UPDATE SET ({columns}) = ({})",
                qualified("excluded", columns)
            )
        })
        .map(drop)
    }

    fn apply<'a, const N: usize>(
        &self,
        action: &str,
        Table { name, key, .. }: &Table,
        keys: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<()> {
        // Unlike a join, this is a seek for each key whatever size the table was last seen to have.
        self.run_on_rows((name, key), keys, |given| {
            format!(
                "{action} WHERE ctid = ANY (ARRAY(
                     SELECT (SELECT ctid FROM {name} WHERE ({key}) = ({})) FROM {given}
                 ))",
                qualified("given", key)
            )
        })
        .map(drop)
    }

    fn sum<'a, const N: usize>(
        &self,
        expression: &str,
        Table { name, key, .. }: &Table,
        keys: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Result<i64> {
        let sums = self.run_on_rows((name, key), keys, |given| {
            format!(
                "SELECT sum((SELECT {expression} FROM {name} WHERE ({key}) = ({})))::bigint
                 FROM {given}",
                qualified("given", key)
            )
        })?;
        Ok(sums.iter().filter_map(|row| row.optional(0)).sum())
    }

    fn each_order(&self, ids: &[u64], visit: Visit) -> Result<()> {
        let query = format!("SELECT {STORED_COLUMNS} FROM orders WHERE id = ANY ($1) ORDER BY id");
        let ids: Vec<_> = ids.iter().map(|&id| id as i64).collect();
        self.query(&query, &[&ids])?.iter().try_for_each(|row| visit(row))
    }
}
