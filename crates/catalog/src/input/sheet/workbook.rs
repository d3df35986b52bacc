//! A sheet from an xlsx workbook. Cells are streamed, since a range of them would take memory for
//! every gap.

use std::borrow::Cow;
use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::package::unzipped_size;
use super::row::FORMULA_ERRORS;
use super::{MOST_CELLS, MOST_TEXT_BYTES, Sheet, SheetRow, Wanted};
use crate::error::{CatalogError, Result};
use crate::input::headings::{HeaderSearch, Headings, MOST_HEADER_BYTES, MOST_LINES_ABOVE_HEADER};
use crate::words::{clock, quoted};

/// Excel allows 32,767 characters.
const MOST_CELL_BYTES: usize = 1 << 20;
const MOST_SHEETS: usize = 20;
/// As many as Excel has.
const MOST_COLUMNS: usize = 16_384;
/// 10000-01-01, in the days that Excel counts.
const END_OF_DATES: f64 = 2_958_466.0;

struct Workbook<'a> {
    wanted: Wanted<'a>,
    xlsx: Xlsx<Cursor<&'a [u8]>>,
    cells: usize,
    text_bytes: usize,
}

pub(super) fn read(wanted: Wanted, bytes: &[u8]) -> Result<Sheet> {
    let unzipped_bytes = unzipped_size(wanted, bytes)?;
    let xlsx = Xlsx::new(Cursor::new(bytes)).map_err(|error| wanted.unreadable(error))?;
    let mut workbook = Workbook { wanted, xlsx, cells: 0, text_bytes: 0 };
    let sheet = workbook.fitting_sheet()?;
    Ok(Sheet { unpacked_bytes: unzipped_bytes.max(workbook.text_bytes as u64), ..sheet })
}

impl Workbook<'_> {
    fn fitting_sheet(&mut self) -> Result<Sheet> {
        let shown = (self.xlsx.sheets_metadata().iter())
            .filter(|tab| tab.typ == SheetType::WorkSheet && tab.visible == SheetVisible::Visible);
        let tabs: Vec<String> = shown.take(MOST_SHEETS).map(|tab| tab.name.clone()).collect();
        let mut search = HeaderSearch::new(self.wanted.required, 1);
        let mut found: Option<(&String, Sheet)> = None;
        for tab in &tabs {
            let Some(sheet) = self.below_header(tab, &mut search)? else { continue };
            match &found {
                Some((first, earlier)) if !earlier.rows.is_empty() && !sheet.rows.is_empty() => {
                    let (first, second) = (quoted(first), quoted(tab));
                    let problem = format!(
                        "sheets {first} and {second} both have such rows; put them on one sheet, or hide one"
                    );
                    return Err(CatalogError::new(self.wanted.name, problem));
                }
                Some(_) if sheet.rows.is_empty() => {}
                _ => found = Some((tab, sheet)),
            }
        }
        if let Some((tab, sheet)) = found {
            return self.fill_merged(tab, sheet);
        }
        if self.wanted.may_be_bare {
            for tab in &tabs {
                let sheet = self.bare_list(tab)?;
                if !sheet.rows.is_empty() {
                    return Ok(sheet);
                }
            }
        }
        let (line, problem) = search.failure();
        Err(self.wanted.error(line, problem))
    }

    fn below_header(
        &mut self,
        tab: &str,
        search: &mut HeaderSearch<usize>,
    ) -> Result<Option<Sheet>> {
        let (wanted, mut found, mut above) = (self.wanted, None::<Sheet>, 0);
        self.each_row(tab, |row| {
            if let Some(sheet) = &mut found {
                return sheet.push(row, wanted).map(|()| true);
            }
            if row.bytes() <= MOST_HEADER_BYTES {
                let headings = Headings::new((0..row.width()).map(|column| row.written(column)));
                if search.accepts(&headings, row.line) {
                    headings.check_distinct().map_err(|problem| wanted.error(row.line, problem))?;
                    found = Some(Sheet::new(headings));
                    return Ok(true);
                }
            }
            above += 1;
            Ok(above <= MOST_LINES_ABOVE_HEADER)
        })?;
        Ok(found)
    }

    /// A cell that is merged down over several rows is stored only in the first, but meant for all.
    fn fill_merged(&mut self, tab: &str, mut sheet: Sheet) -> Result<Sheet> {
        let (wanted, width) = (self.wanted, sheet.headings.written.len());
        for merged in
            self.xlsx.merge_cells_by_sheet_name(tab).map_err(|error| wanted.unreadable(error))?
        {
            let (top, column, bottom) =
                (merged.start.0 as usize + 1, merged.start.1 as usize, merged.end.0 as usize + 1);
            let Ok(first) = sheet.rows.binary_search_by_key(&top, |row| row.line) else { continue };
            let (above, below) = sheet.rows.split_at_mut(first + 1);
            let text = above[first].written(column);
            for row in below.iter_mut().take_while(|row| row.line <= bottom) {
                self.cells += width;
                self.text_bytes += text.len() + row.bytes();
                if self.cells > MOST_CELLS || self.text_bytes > MOST_TEXT_BYTES {
                    return Err(wanted.too_full());
                }
                if row.fault().is_none() {
                    let mut filled = SheetRow::on(row.line);
                    (0..width).for_each(|at| {
                        filled.push(at, if at == column { text } else { row.written(at) })
                    });
                    *row = filled;
                }
            }
        }
        Ok(sheet)
    }

    fn bare_list(&mut self, tab: &str) -> Result<Sheet> {
        let (wanted, mut sheet) = (self.wanted, Sheet::new(self.wanted.bare_headings()));
        self.each_row(tab, |mut row| {
            row.close_gaps();
            sheet.push(row, wanted).map(|()| true)
        })?;
        Ok(sheet)
    }

    /// Visits the rows that are not blank, for as long as `visit` gives true.
    fn each_row(
        &mut self,
        tab: &str,
        mut visit: impl FnMut(SheetRow) -> Result<bool>,
    ) -> Result<()> {
        let wanted = self.wanted;
        let damaged = |error| wanted.unreadable(error);
        let mut cells = self.xlsx.worksheet_cells_reader(tab).map_err(damaged)?;
        let mut row = SheetRow::default();
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let (line, column) = cell.get_position();
            let (line, column, text) = (line as usize + 1, column as usize, text(cell.get_value()));
            self.cells += 1;
            self.text_bytes += text.len();
            if self.cells > MOST_CELLS || self.text_bytes > MOST_TEXT_BYTES {
                return Err(wanted.too_full());
            }
            if line != row.line {
                let done = std::mem::replace(&mut row, SheetRow::on(line));
                if done.width() > 0 && !visit(done)? {
                    return Ok(());
                }
            }
            if column < row.width() || column >= MOST_COLUMNS {
                return Err(wanted.unreadable(format_args!("row {line} has misplaced cells")));
            }
            if text.len() > MOST_CELL_BYTES {
                let problem = format!("a cell is over {} MiB; shorten it", MOST_CELL_BYTES >> 20);
                return Err(wanted.error(line, problem));
            }
            row.push(column, text.trim());
        }
        if row.width() > 0 {
            visit(row)?;
        }
        Ok(())
    }
}

fn text<'a>(value: &'a DataRef) -> Cow<'a, str> {
    match value {
        DataRef::Empty => "".into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DurationIso(text) => text.into(),
        DataRef::DateTimeIso(text) => without_midnight(text).into(),
        DataRef::Int(number) => digits(*number as f64).into(),
        DataRef::Float(number) => digits(*number).into(),
        DataRef::Bool(true) => "TRUE".into(),
        DataRef::Bool(false) => "FALSE".into(),
        DataRef::DateTime(moment) => date(moment).into(),
        DataRef::Error(_) => FORMULA_ERRORS[0].into(),
    }
}

/// Excel keeps 15 digits. A longer number is spelt as CSV would have it, which marks it as cut.
fn digits(number: f64) -> String {
    if number.abs() >= 1e15 {
        return format!("{:E}", number.abs()).replace('E', "E+");
    }
    format!("{number:.14e}").parse().unwrap_or(number).to_string()
}

fn date(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if !(0.0..END_OF_DATES).contains(&days) {
        return digits(days);
    }
    if moment.is_duration() || days < 1.0 {
        return clock((days * 86_400.0).round() as u32);
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let text = format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
    without_midnight(&text).to_owned()
}

fn without_midnight(text: &str) -> &str {
    text.strip_suffix("T00:00:00").unwrap_or(text)
}
