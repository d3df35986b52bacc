//! A sheet from CSV and its relatives.

use encoding_rs::Encoding;

use super::{MOST_CELLS, Sheet, SheetRow, Wanted};
use crate::error::Result;
use crate::input::row::unpadded;
use crate::input::table::Table;

pub(super) fn read(wanted: Wanted, bytes: &[u8], encoding: &'static Encoding) -> Result<Sheet> {
    let mut table = Table::decode(wanted.name.to_owned(), bytes, encoding)?;
    let headings = match table.find_header(wanted.required) {
        Ok(()) => Some(table.distinct_headings()?.clone()),
        Err(_) if wanted.may_be_bare => None,
        Err(error) => return Err(error),
    };
    if table.separators() > MOST_CELLS {
        return Err(wanted.too_full());
    }
    let bare = headings.is_none();
    let mut sheet = Sheet::new(headings.unwrap_or_else(|| wanted.bare_headings()));
    let mut lines = table.line_counter();
    table.each_record(|cells, mark| {
        let mut row = SheetRow::on(lines(mark));
        for (column, cell) in cells.iter().map(unpadded).enumerate() {
            // Programs write ="0123" to keep a spreadsheet from reading a number.
            let kept = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
            row.push(column, kept.unwrap_or(cell).trim());
        }
        if bare {
            row.close_gaps();
        }
        if row.width() == 0 { Ok(()) } else { sheet.push(row, wanted) }
    })?;
    Ok(sheet)
}
