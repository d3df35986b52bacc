//! Users' text in a CSV file that a spreadsheet may open.

use std::borrow::Cow;

const FORMULA_STARTS: [char; 10] = ['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'];
/// Excel takes no longer text in a formula.
const LONGEST_QUOTED: usize = 255;

/// Keeps a spreadsheet from running a cell as a formula.
pub fn spreadsheet_text(cell: &str) -> Cow<'_, [u8]> {
    if cell.starts_with(FORMULA_STARTS) {
        format!("'{cell}").into_bytes().into()
    } else {
        cell.as_bytes().into()
    }
}

/// Writes `="007"` for what a spreadsheet would take for a number, a date or a formula. That is
/// shown as `007`, and runs nothing.
pub(super) fn quoted_text(cell: &str) -> Cow<'_, [u8]> {
    let is_at_risk = cell.starts_with(FORMULA_STARTS) || cell.contains(|c: char| c.is_numeric());
    // These could end the text early, where a spreadsheet splits cells at semicolons.
    let breaks_out = |c: char| c.is_control() || matches!(c, '"' | ';');
    if is_at_risk && !cell.contains(breaks_out) && cell.encode_utf16().count() <= LONGEST_QUOTED {
        format!("=\"{cell}\"").into_bytes().into()
    } else {
        spreadsheet_text(cell)
    }
}
