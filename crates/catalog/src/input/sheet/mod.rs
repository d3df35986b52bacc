//! A file that someone brings, CSV or xlsx, as rows of text.

mod delimited;
mod package;
mod row;
mod workbook;

pub use row::SheetRow;

use super::headings::Headings;
use crate::error::{CatalogError, Result};
use crate::words::{grouped, quoted};

const MOST_CELLS: usize = 16_000_000;
/// A workbook stores a repeated text once, so its size does not bound that of its rows.
const MOST_TEXT_BYTES: usize = 192 << 20;

pub struct Sheet {
    headings: Headings,
    rows: Vec<SheetRow>,
    /// Of a workbook: its size unzipped, or that of its cells' text if that is more.
    pub(super) unpacked_bytes: u64,
}

/// What to read from a file.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub name: &'a str,
    pub required: &'a [&'a str],
    pub most_rows: usize,
    /// Whether a file without the header passes as a list of the one required column.
    pub may_be_bare: bool,
}

impl Sheet {
    pub const MAX_BYTES: usize = 64 << 20;

    /// The header is the first row with all the `required` columns. Here and in
    /// [`Sheet::column`], `a|b` means a column with either heading. `name` is for messages.
    ///
    /// `encoding` is a label such as `GB18030`, and matters only for CSV without a byte-order
    /// mark. [`CatalogError::or_name_encoding`] tells the user where to give it.
    pub fn read(
        name: &str,
        bytes: &[u8],
        encoding: Option<&str>,
        required: &[&str],
        most_rows: usize,
    ) -> Result<Sheet, CatalogError> {
        let label = encoding.unwrap_or("UTF-8");
        let encoding = super::encoding_named(label).ok_or_else(|| {
            let problem = format!("no encoding {}; name {}", quoted(label), super::AN_ENCODING);
            CatalogError::new(name, problem)
        })?;
        Wanted { name, required, most_rows, may_be_bare: false }.read(bytes, encoding)
    }

    /// As written, without the space around them.
    pub fn headings(&self) -> &[String] {
        &self.headings.written
    }

    /// Case, spaces and punctuation are ignored.
    pub fn column(&self, names: &str) -> Option<usize> {
        self.headings.position(names)
    }

    /// The rows below the header that are not blank. There may be none.
    pub fn rows(&self) -> &[SheetRow] {
        &self.rows
    }

    fn new(headings: Headings) -> Sheet {
        Sheet { headings, rows: Vec::new(), unpacked_bytes: 0 }
    }

    fn push(&mut self, mut row: SheetRow, wanted: Wanted) -> Result<()> {
        if self.rows.len() == wanted.most_rows {
            let problem = format!("over {} rows; use fewer in one file", grouped(wanted.most_rows));
            return Err(wanted.error(row.line, problem));
        }
        // Callers walk every column of every row, so blank cells count too.
        let width = self.headings.written.len();
        if self.rows.len() * width >= MOST_CELLS {
            return Err(wanted.too_full());
        }
        row.fit(width);
        self.rows.push(row);
        Ok(())
    }
}

impl Wanted<'_> {
    pub(super) fn read(
        self,
        bytes: &[u8],
        encoding: &'static encoding_rs::Encoding,
    ) -> Result<Sheet> {
        let refuse = |problem: &str| Err(CatalogError::new(self.name, problem));
        match bytes {
            _ if bytes.len() > Sheet::MAX_BYTES => {
                refuse(&format!("the file is over {} MiB; split it", Sheet::MAX_BYTES >> 20))
            }
            [0xd0, 0xcf, 0x11, 0xe0, ..] => refuse(
                "this is an old .xls workbook, or one with a password; save it as xlsx or CSV, \
                 without a password",
            ),
            [b'P', b'K', 3, 4, ..] => workbook::read(self, bytes),
            _ => delimited::read(self, bytes, encoding),
        }
    }

    pub fn error(self, line: usize, problem: impl std::fmt::Display) -> CatalogError {
        CatalogError::new(format!("{} line {line}", self.name), problem)
    }

    fn bare_headings(self) -> Headings {
        Headings::new(self.required.iter().copied())
    }

    fn unreadable(self, cause: impl std::fmt::Display) -> CatalogError {
        let problem =
            format!("this is not a readable xlsx workbook ({cause}); save it as xlsx or CSV");
        CatalogError::new(self.name, problem)
    }

    fn too_full(self) -> CatalogError {
        let (cells, mebibytes) = (grouped(MOST_CELLS), MOST_TEXT_BYTES >> 20);
        let problem = format!(
            "the file has over {cells} cells or {mebibytes} MiB of text; delete unused rows and \
             columns, or split it"
        );
        CatalogError::new(self.name, problem)
    }
}
