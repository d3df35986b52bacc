//! What a move needs of the place on either side of it, which it has to itself.

use std::collections::{BTreeMap, BTreeSet};

use super::TransferError;
use super::closure::Closure;
use crate::sql::Value;
use crate::{Result, Store};

/// The stored columns of each table, without those that only one kind of store has.
pub(crate) type Layout = BTreeMap<String, BTreeSet<String>>;
pub(crate) type Row = Vec<Value<'static>>;

pub(crate) fn bytes_in_memory(row: &Row) -> usize {
    let bytes = |value: &Value| match value {
        Value::Null | Value::Integer(_) => 0,
        Value::Text(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
    };
    size_of_val(&row[..]) + row.iter().map(bytes).sum::<usize>()
}

pub(crate) struct Table<'a> {
    pub name: &'a str,
    pub columns: &'a BTreeSet<String>,
}

impl Table<'_> {
    pub fn column_list(&self) -> String {
        self.columns.iter().map(|column| format!("\"{column}\"")).collect::<Vec<_>>().join(", ")
    }

    pub fn select(&self) -> String {
        format!("SELECT {} FROM \"{}\"", self.column_list(), self.name)
    }
}

pub(crate) trait Side {
    /// It has no password.
    fn name(&self) -> &str;

    fn closure(&self) -> Result<Option<Closure>>;

    /// Once this has returned, nothing can be sold here.
    fn close(&self, closure: &Closure) -> Result<()>;

    fn open(&self) -> Result<()>;

    fn is_empty(&self) -> Result<bool>;

    /// Deletes everything but the closure.
    fn clear(&self) -> Result<()>;

    /// Returns once it is on disk.
    fn replace_setting(&self, name: &str, value: &[u8]) -> Result<()>;

    /// For reading.
    fn store(&self) -> Result<Store>;

    /// Closes this place for a copy of `from`. It must be empty, or have what an earlier attempt at
    /// that copy left.
    fn make_way_for(&self, from: &str, id: u128) -> Result<()> {
        match self.closure()? {
            None if self.is_empty()? => {}
            Some(Closure::Arriving { from: earlier, .. }) if earlier == from => self.clear()?,
            Some(other @ Closure::Arriving { .. }) => return Err(other.refusal(self.name())),
            None | Some(Closure::Moved { .. }) => {
                return Err(TransferError::Occupied(self.name().to_owned()).into());
            }
        }
        self.close(&Closure::Arriving { id, from: from.to_owned() })
    }

    /// Undoes [`Side::make_way_for`]. If that fails, the place stays closed.
    fn abandon(&self) {
        let _ = self.clear().and_then(|()| self.open());
    }

    fn rows(&self) -> Result<Box<dyn Rows + '_>>;
}

pub(crate) trait Rows {
    fn layout(&self) -> Result<Layout>;

    fn count(&self, table: &Table) -> Result<u64>;

    fn read(&self, table: &Table, take: &mut dyn FnMut(Row) -> Result<()>) -> Result<()>;

    fn write(&self, table: &Table, rows: &[Row]) -> Result<()>;

    /// Makes what was written durable.
    fn finish(self: Box<Self>) -> Result<()>;
}
