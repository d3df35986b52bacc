//! A table as xlsx. Each row goes straight into the reply, so none stays in memory or reaches a disk.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, XlsxError};

use super::{CHUNK_BYTES, Column};

/// Excel's limit, with the heading.
pub(super) const ROWS_PER_SHEET: u32 = 1 << 20;
/// Excel rounds a number with more.
const MOST_DIGITS: usize = 15;

pub(super) struct Sheets {
    book: Workbook,
    name: &'static str,
    columns: Vec<Column>,
    rows_per_sheet: u32,
    /// In the last sheet.
    rows: u32,
    is_cut: Arc<AtomicBool>,
    text: Format,
    date: Format,
    /// By the number of decimals.
    numbers: [Format; 5],
}

/// Takes no more once it is cut. A zip that is dropped would otherwise complete itself, with rows missing.
struct Outlet<W>(W, Arc<AtomicBool>);

impl<W: Write> Write for Outlet<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.1.load(Relaxed) && self.0.write_all(bytes).is_err() {
            self.1.store(true, Relaxed);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Drop for Sheets {
    fn drop(&mut self) {
        self.is_cut.store(true, Relaxed);
    }
}

fn width(column: Column) -> usize {
    let usual = match column {
        Column::Text(_) => 20,
        Column::Number(_) | Column::Date(_) => 12,
        Column::Time(_) => 26,
    };
    usual.max(column.name().len() + 2)
}

impl Sheets {
    pub fn begin(
        name: &'static str,
        columns: &[Column],
        rows_per_sheet: u32,
        out: impl Write + Send + 'static,
    ) -> Result<Sheets, XlsxError> {
        let (mut book, is_cut) = (Workbook::new(), Arc::<AtomicBool>::default());
        book.set_zip_compression_level(2);
        book.save_to_writer_start(BufWriter::with_capacity(
            CHUNK_BYTES,
            Outlet(out, is_cut.clone()),
        ))?;
        let format = |code| Format::new().set_num_format(code);
        let mut sheets = Sheets {
            book,
            name,
            columns: columns.to_vec(),
            rows_per_sheet,
            rows: 0,
            is_cut,
            // A cell of this format stays text when it is edited, too.
            text: format("@"),
            date: format("yyyy-mm-dd"),
            numbers: ["0", "0.0", "0.00", "0.000", "0.0000"].map(format),
        };
        sheets.add_sheet()?;
        Ok(sheets)
    }

    fn add_sheet(&mut self) -> Result<(), XlsxError> {
        let name = match self.book.worksheets().len() {
            0 => self.name.to_owned(),
            earlier => format!("{} {}", self.name, earlier + 1),
        };
        let (sheet, bold) = (self.book.add_worksheet_with_streaming()?, Format::new().set_bold());
        sheet.set_name(name)?.set_freeze_panes(1, 0)?;
        for (&column, index) in self.columns.iter().zip(0..) {
            sheet.set_column_width(index, width(column) as f64)?;
        }
        sheet.write_row_with_format(
            0,
            0,
            self.columns.iter().map(|column| column.name()),
            &bold,
        )?;
        self.rows = 1;
        Ok(())
    }

    pub fn write(&mut self, cells: &[&str]) -> Result<(), XlsxError> {
        if self.rows == self.rows_per_sheet {
            self.add_sheet()?;
        }
        let (sheet, row) =
            (self.book.worksheets_mut().last_mut().expect("it began with one"), self.rows);
        for ((column, &cell), index) in self.columns.iter().zip(cells).zip(0..) {
            let decimals = || cell.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            let fits = || cell.bytes().filter(u8::is_ascii_digit).count() <= MOST_DIGITS;
            if cell.is_empty() {
                continue;
            } else if let Column::Number(_) = column
                && let (Ok(number), true) = (cell.parse::<f64>(), fits())
                && let Some(format) = self.numbers.get(decimals())
            {
                sheet.write_number_with_format(row, index, number, format)?;
            } else if let Column::Date(_) = column
                && let Ok(date) = ExcelDateTime::parse_from_str(cell)
            {
                sheet.write_datetime_with_format(row, index, date, &self.date)?;
            } else {
                sheet.write_string_with_format(row, index, cell, &self.text)?;
            }
        }
        self.rows += 1;
        self.check_reader()
    }

    pub fn finish(&mut self) -> Result<(), XlsxError> {
        self.book.save_to_writer_finish()?;
        self.check_reader()
    }

    fn check_reader(&self) -> Result<(), XlsxError> {
        match self.is_cut.load(Relaxed) {
            true => Err(io::Error::from(io::ErrorKind::BrokenPipe).into()),
            false => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Read};

    use calamine::{Data, Reader, Xlsx};

    use super::*;

    /// The bytes of a workbook with three rows a sheet.
    fn written(cells: &[&str], is_finished: bool) -> Cursor<Vec<u8>> {
        let (mut reader, writer) = io::pipe().unwrap();
        let reading = std::thread::spawn(move || {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).map(|_| bytes).unwrap()
        });
        let mut sheets = Sheets::begin("sums", &[Column::Number("sum")], 3, writer).unwrap();
        cells.iter().for_each(|cell| sheets.write(&[cell]).unwrap());
        if is_finished {
            sheets.finish().unwrap();
        }
        drop(sheets);
        Cursor::new(reading.join().unwrap())
    }

    #[test]
    fn a_full_sheet_goes_on_in_the_next_and_no_sum_is_rounded() {
        let mut book = Xlsx::new(written(&["1", "-2.50", "12345678901234.56", "4"], true)).unwrap();
        let cells = |(name, sheet): (String, calamine::Range<Data>)| {
            (name, sheet.cells().map(|(_, _, cell)| cell.clone()).collect::<Vec<_>>())
        };
        let text = |text: &str| Data::String(text.to_owned());
        assert_eq!(
            Vec::from_iter(book.worksheets().into_iter().map(cells)),
            [
                ("sums".to_owned(), vec![text("sum"), Data::Float(1.0), Data::Float(-2.5)]),
                (
                    "sums 2".to_owned(),
                    vec![text("sum"), text("12345678901234.56"), Data::Float(4.0)]
                ),
            ]
        );
    }

    #[test]
    fn a_workbook_that_was_given_up_is_not_even_a_zip() {
        assert!(!written(&["1"], false).get_ref().windows(4).any(|bytes| bytes == b"PK\x05\x06"));
    }
}
