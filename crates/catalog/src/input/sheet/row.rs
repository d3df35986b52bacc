//! One row of a sheet, and the damage that spreadsheets do to its values.

const LOST_DIGITS: &str = "the spreadsheet has shortened this number, which can cut digits off; \
                           format the column as text and enter it again";
const FAILED_FORMULA: &str = "the cell holds a formula's error; enter the value itself";
const TOO_WIDE: &str = "the row has more values than the header; remove the spare ones, or in CSV \
                        quote any value that holds a separator";
pub(super) const FORMULA_ERRORS: [&str; 7] =
    ["#VALUE!", "#N/A", "#REF!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"];
const TOTAL_LABELS: [&str; 8] =
    ["total", "totals", "grand total", "subtotal", "合计", "总计", "小计", "共计"];

#[derive(Default)]
pub struct SheetRow {
    /// The line of the file, or the row of the spreadsheet, from 1.
    pub line: usize,
    text: String,
    /// Only those with a value, from left to right.
    cells: Vec<Cell>,
    too_wide: bool,
}

struct Cell {
    column: u32,
    /// Where its value ends in the row's text.
    end: u32,
}

impl SheetRow {
    /// The value without the space around it, and `""` if there is none. The error gives the
    /// cause and remedy of a value that the spreadsheet has damaged.
    pub fn cell(&self, column: usize) -> Result<&str, &'static str> {
        match self.written(column) {
            text if is_rounded(text) => Err(LOST_DIGITS),
            text if FORMULA_ERRORS.contains(&text) => Err(FAILED_FORMULA),
            text => Ok(text),
        }
    }

    /// Why the row's values may be under the wrong headings.
    pub fn fault(&self) -> Option<&'static str> {
        self.too_wide.then_some(TOO_WIDE)
    }

    /// Whether the cell is a label like `Total`, which the number of rows may follow.
    pub fn says_total(&self, column: usize) -> bool {
        let text = self.cell(column).unwrap_or_default();
        let label = text.trim_end_matches(|c: char| c.is_ascii_digit() || ":： 笔".contains(c));
        // `合 计` is spaced out to fill its cell.
        let letters = |text: &'static str| text.chars().filter(|c| *c != ' ');
        let own = || label.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_lowercase());
        TOTAL_LABELS.into_iter().any(|known| letters(known).eq(own()))
    }

    pub(super) fn on(line: usize) -> SheetRow {
        SheetRow { line, ..SheetRow::default() }
    }

    /// `column` must be right of all before it.
    pub(super) fn push(&mut self, column: usize, value: &str) {
        if !value.is_empty() {
            self.text.push_str(value);
            self.cells.push(Cell { column: column as u32, end: self.text.len() as u32 });
        }
    }

    pub(super) fn written(&self, column: usize) -> &str {
        let found = self.cells.binary_search_by_key(&column, |cell| cell.column as usize);
        let Ok(index) = found else { return "" };
        let start = index.checked_sub(1).map_or(0, |before| self.cells[before].end);
        &self.text[start as usize..self.cells[index].end as usize]
    }

    pub(super) fn width(&self) -> usize {
        self.cells.last().map_or(0, |cell| cell.column as usize + 1)
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Moves the values to the first columns, since a bare list may stand in any.
    pub(super) fn close_gaps(&mut self) {
        self.cells.iter_mut().zip(0..).for_each(|(cell, column)| cell.column = column);
    }

    pub(super) fn fit(&mut self, header_width: usize) {
        self.too_wide = self.width() > header_width;
    }
}

/// Like `1.10101E+17`, which is all that is left of an ID number.
fn is_rounded(text: &str) -> bool {
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let Some((before, exponent)) = text.split_once('+') else { return false };
    let Some(mantissa) = before.strip_suffix(['E', 'e']) else { return false };
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, "0"));
    whole.len() == 1 && [whole, fraction, exponent].into_iter().all(digits)
}
