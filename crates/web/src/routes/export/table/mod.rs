//! Writes any table in any format, row by row.

mod headings;
mod text;
mod workbook;

use std::io::Write;

use onsale_node::{Language, NodeError};
use serde::Deserialize;
use utoipa::ToSchema;

pub use self::text::spreadsheet_text;

use self::headings::heading;
use self::text::quoted_text;
use self::workbook::{ROWS_PER_SHEET, Sheets};
use crate::stream::Pipe;
use crate::wire::XLSX;

const CHUNK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Format {
    #[default]
    Csv,
    SpreadsheetCsv,
    Xlsx,
}

impl Format {
    pub fn content_type(self) -> &'static str {
        match self {
            Format::Csv | Format::SpreadsheetCsv => "text/csv; charset=utf-8",
            Format::Xlsx => XLSX,
        }
    }

    pub fn ending(self) -> &'static str {
        if self == Format::Xlsx { "xlsx" } else { "csv" }
    }
}

/// A column's name, and what it holds. Only `Text` can come from a user.
#[derive(Clone, Copy)]
pub(super) enum Column {
    Text(&'static str),
    /// A count or a sum of money.
    Number(&'static str),
    Date(&'static str),
    /// In RFC 3339. A spreadsheet has no zones, so it stays as it is written.
    Time(&'static str),
}

impl Column {
    fn name(self) -> &'static str {
        let (Column::Text(name) | Column::Number(name) | Column::Date(name) | Column::Time(name)) =
            self;
        name
    }
}

#[derive(Clone, Copy)]
pub(super) struct Table<const WIDTH: usize> {
    /// Of its file, and its sheets.
    pub name: &'static str,
    pub columns: [Column; WIDTH],
}

impl<const WIDTH: usize> Table<WIDTH> {
    /// With headings for people.
    pub fn in_language(mut self, language: Language) -> Self {
        for column in &mut self.columns {
            let (Column::Text(name)
            | Column::Number(name)
            | Column::Date(name)
            | Column::Time(name)) = column;
            *name = heading(self.name, name, language);
        }
        self
    }
}

pub(super) struct Rows<const WIDTH: usize> {
    columns: [Column; WIDTH],
    format: Format,
    out: Out,
}

enum Out {
    Csv(Box<csv::Writer<Pipe>>),
    Xlsx(Box<Sheets>),
}

/// Writing fails only when the reader has gone.
fn cut_off<E>(_: E) -> NodeError {
    NodeError::Busy
}

impl<const WIDTH: usize> Rows<WIDTH> {
    pub fn begin(table: Table<WIDTH>, format: Format, mut pipe: Pipe) -> Result<Self, NodeError> {
        let Table { name, columns } = table;
        if format == Format::Xlsx {
            let sheets = Sheets::begin(name, &columns, ROWS_PER_SHEET, pipe).map_err(cut_off)?;
            return Ok(Rows { columns, format, out: Out::Xlsx(sheets.into()) });
        } else if format == Format::SpreadsheetCsv {
            // Without it, Excel reads the file in the system's old encoding.
            pipe.write_all("\u{feff}".as_bytes()).map_err(cut_off)?;
        }
        let mut csv = csv::WriterBuilder::new().buffer_capacity(CHUNK_BYTES).from_writer(pipe);
        csv.write_record(columns.map(Column::name)).map_err(cut_off)?;
        Ok(Rows { columns, format, out: Out::Csv(csv.into()) })
    }

    pub fn write(&mut self, row: [&str; WIDTH]) -> Result<(), NodeError> {
        let encoded = self.columns.into_iter().zip(row).map(|(column, cell)| match column {
            Column::Text(_) if self.format == Format::SpreadsheetCsv => quoted_text(cell),
            Column::Text(_) => spreadsheet_text(cell),
            _ => cell.as_bytes().into(),
        });
        match &mut self.out {
            Out::Csv(csv) => csv.write_record(encoded).map_err(cut_off),
            Out::Xlsx(sheets) => sheets.write(&row).map_err(cut_off),
        }
    }

    pub fn finish(self) -> Result<(), NodeError> {
        match self.out {
            Out::Csv(mut csv) => csv.flush().map_err(cut_off),
            Out::Xlsx(mut sheets) => sheets.finish().map_err(cut_off),
        }
    }
}
