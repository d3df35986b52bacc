//! The rows of an embedded store, whatever its tables are.

use std::path::PathBuf;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OpenFlags, params_from_iter};

use super::files;
use super::side::{Layout, Row, Rows, Table};
use crate::Result;
use crate::error::At;
use crate::sql::Value;
use crate::sqlite::backup::UNGUARDED;

/// `pragma_table_info` leaves out generated columns.
const COLUMNS: &str = "
    SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*' AND t.name != 'refinery_schema_history'";

pub(super) struct FolderRows {
    files: Vec<(PathBuf, Connection)>,
}

impl FolderRows {
    /// Only new files can be written.
    pub fn new(paths: [PathBuf; 2], are_new: bool) -> Result<FolderRows> {
        let connect = |path: &PathBuf| {
            if !are_new {
                return Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY);
            }
            let connection = Connection::open(path)?;
            connection.execute_batch(UNGUARDED).map(|()| connection)
        };
        let files = paths.map(|path| connect(&path).at(&path).map(|connection| (path, connection)));
        Ok(FolderRows { files: files.into_iter().collect::<Result<_>>()? })
    }

    fn file_with(&self, table: &Table) -> &(PathBuf, Connection) {
        &self.files[usize::from(table.name != "journal")]
    }
}

impl Rows for FolderRows {
    fn layout(&self) -> Result<Layout> {
        let mut layout = Layout::new();
        for (path, db) in &self.files {
            let mut query = db.prepare(COLUMNS).at(path)?;
            for row in query.query_map([], |row| row.try_into()).at(path)? {
                let (table, column) = row.at(path)?;
                layout.entry(table).or_default().insert(column);
            }
        }
        Ok(layout)
    }

    fn count(&self, table: &Table) -> Result<u64> {
        let (path, db) = self.file_with(table);
        let query = format!("SELECT count(*) FROM \"{}\"", table.name);
        db.query_row(&query, [], |row| row.get(0)).at(path)
    }

    fn read(&self, table: &Table, take: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let (path, db) = self.file_with(table);
        let mut query = db.prepare(&table.select()).at(path)?;
        let values = |row: &rusqlite::Row| (0..table.columns.len()).map(|i| row.get(i)).collect();
        query.query_map([], values).at(path)?.try_for_each(|row| take(row.at(path)?))
    }

    fn write(&self, table: &Table, rows: &[Row]) -> Result<()> {
        let (path, db) = self.file_with(table);
        let (columns, marks) = (table.column_list(), vec!["?"; table.columns.len()].join(", "));
        let write = || {
            let transaction = db.unchecked_transaction()?;
            let mut insert = db
                .prepare(&format!("INSERT INTO \"{}\" ({columns}) VALUES ({marks})", table.name))?;
            rows.iter().try_for_each(|row| insert.execute(params_from_iter(row)).map(drop))?;
            transaction.commit()
        };
        write().at(path)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.files.into_iter().try_for_each(|(path, db)| {
            db.close().map_err(|(_, cause)| cause).at(&path)?;
            files::sync(&path)
        })
    }
}

/// What no table of ours has is an error here, since a copy must not drop it.
impl FromSql for Value<'static> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Value<'static>> {
        match value {
            ValueRef::Null => Ok(Value::Null),
            ValueRef::Integer(integer) => Ok(integer.into()),
            ValueRef::Text(_) => String::column_result(value).map(Value::from),
            ValueRef::Blob(bytes) => Ok(bytes.to_vec().into()),
            ValueRef::Real(_) => Err(FromSqlError::InvalidType),
        }
    }
}
