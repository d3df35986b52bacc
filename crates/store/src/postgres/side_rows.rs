//! The rows of a store in a database, whatever its tables are.

use std::pin::pin;

use futures_util::TryStreamExt;
use tokio_postgres::binary_copy::{BinaryCopyInWriter, BinaryCopyOutStream};
use tokio_postgres::types::Type;

use super::connection::{Connection, WHOLE_TABLE};
use crate::Result;
use crate::sql::Value;
use crate::transfer::{CLOSED, Layout, Row, Rows, Table, bytes_in_memory};

/// All but what only running nodes need. Leases are made anew, and a parcel that is not promised
/// has nobody waiting for it.
const COLUMNS: &str = "
    SELECT relname::text, attname::text FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE relnamespace = 'onsale'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
        AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attidentity = ''
        AND relname NOT IN
            ('refinery_schema_history', 'cluster', 'nodes', 'leases', 'inbox', 'last_audit')
        AND NOT (relname = 'journal' AND attname IN ('written_at', 'parcels', 'answers'))";
const TYPES: [Type; 4] = [Type::INT8, Type::BOOL, Type::TEXT, Type::BYTEA];
const BYTES_PER_READ: usize = 1 << 20;

pub(super) struct DatabaseRows<'a>(pub &'a Connection);

impl DatabaseRows<'_> {
    fn types(&self, table: &Table) -> Result<Vec<Type>> {
        let statement = self.0.prepare(&table.select())?;
        let types: Vec<_> = statement.columns().iter().map(|c| c.type_().clone()).collect();
        match types.iter().find(|kind| !TYPES.contains(kind)) {
            Some(kind) => {
                Err(self.0.error(format!("the {kind} in `{}` cannot be copied", table.name)))
            }
            None => Ok(types),
        }
    }

    fn slowly<T>(&self, work: impl FnOnce() -> T) -> T {
        let limit = self.0.driver.limit.replace(WHOLE_TABLE);
        let done = work();
        self.0.driver.limit.set(limit);
        done
    }
}

impl Rows for DatabaseRows<'_> {
    fn layout(&self) -> Result<Layout> {
        let mut layout = Layout::new();
        for row in self.0.query(COLUMNS, &[])? {
            layout.entry(row.get(0)).or_default().insert(row.get(1));
        }
        Ok(layout)
    }

    fn count(&self, table: &Table) -> Result<u64> {
        let query = format!("SELECT count(*) FROM \"{}\"", table.name);
        Ok(self.slowly(|| self.0.query_one(&query, &[]))?.get::<_, i64>(0) as u64)
    }

    fn read(&self, table: &Table, take: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let (db, types) = (self.0, self.types(table)?);
        let choice = match table.name {
            "settings" => &format!("WHERE name <> '{CLOSED}'"),
            "sellers" => "ORDER BY added",
            _ => "",
        };
        let copy = format!("COPY ({} {choice}) TO STDOUT BINARY", table.select());
        let stream = db.call(db.client.copy_out(&copy))?;
        let mut stream = pin!(BinaryCopyOutStream::new(stream, &types));
        let mut is_over = false;
        while !is_over {
            // `take` may wait for another database, which it cannot do inside a call to this one.
            let mut rows = Vec::new();
            is_over = db.call(async {
                let mut bytes = 0;
                while bytes < BYTES_PER_READ {
                    let Some(row) = stream.try_next().await? else { return Ok(true) };
                    let owned = |value: Option<Value>| Value::from(value).into_owned();
                    let row = (0..types.len()).map(|column| row.try_get(column).map(owned));
                    let row = row.collect::<Result<Row, _>>()?;
                    bytes += bytes_in_memory(&row);
                    rows.push(row);
                }
                Ok(false)
            })?;
            rows.into_iter().try_for_each(&mut *take)?;
        }
        Ok(())
    }

    fn write(&self, table: &Table, rows: &[Row]) -> Result<()> {
        let (db, types) = (self.0, self.types(table)?);
        let copy = format!("COPY \"{}\" ({}) FROM STDIN BINARY", table.name, table.column_list());
        db.call(async {
            let mut writer = pin!(BinaryCopyInWriter::new(db.client.copy_in(&copy).await?, &types));
            for row in rows {
                writer.as_mut().write_raw(row).await?;
            }
            writer.finish().await.map(drop)
        })
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let analyze = |table| self.0.run(&format!("ANALYZE \"{table}\""));
        self.slowly(|| self.layout()?.into_keys().try_for_each(analyze))
    }
}
