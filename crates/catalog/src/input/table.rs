//! Reads delimited text as people and spreadsheets save it.

use std::cmp::Reverse;
use std::fmt::Display;
use std::io::{Read, Take};

use csv::{ReaderBuilder, StringRecord};
use encoding_rs::Encoding;

use super::headings::{HeaderSearch, Headings, MOST_HEADER_BYTES, MOST_LINES_ABOVE_HEADER};
use super::row::unpadded;
use super::{Column, Row};
use crate::error::{CatalogError, Result, line_and_column};
use crate::words::{grouped, quoted};

/// The reader takes eight bytes for each value of a row, even a blank one.
const MOST_ROW_BYTES: u64 = 1 << 20;
const DELIMITERS: [u8; 4] = *b",;\t|";
pub(crate) const AN_ENCODING: &str = "an encoding, like \"UTF-8\", \"GB18030\" or \"windows-1252\"";

pub(crate) fn encoding_named(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
}

pub(crate) struct Table {
    name: String,
    text: String,
    delimiter: u8,
    header: Option<Mark>,
    headings: Headings,
}

/// Where a row starts. Lines are counted only when there is an error to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark(u32);

impl Table {
    /// The header is the first line with all the `required` columns. Here and in
    /// [`Table::column`], `a|b` means a column with either name.
    pub(super) fn new(
        name: String,
        bytes: &[u8],
        encoding: &'static Encoding,
        required: &[&str],
    ) -> Result<Table> {
        let mut table = Table::decode(name, bytes, encoding)?;
        table.find_header(required)?;
        table.distinct_headings()?;
        Ok(table)
    }

    /// A table with no header yet.
    pub(super) fn decode(name: String, bytes: &[u8], encoding: &'static Encoding) -> Result<Table> {
        let (text, encoding, malformed) = encoding.decode(bytes);
        let start = &text.as_bytes()[..text.len().min(MOST_HEADER_BYTES)];
        let delimiter = DELIMITERS.into_iter().find(|byte| start.contains(byte)).unwrap_or(b',');
        let (text, headings) = (text.into_owned(), Headings::default());
        let table = Table { name, text, delimiter, header: None, headings };
        if malformed {
            let mark = Mark(table.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0) as u32);
            let problem = format!("this is not {} text; save it as UTF-8", encoding.name());
            return Err(table.row_error(mark, problem).about_encoding());
        }
        if table.text.trim_start().is_empty() {
            return Err(table.error("the file is empty; export it again"));
        }
        Ok(table)
    }

    pub(super) fn find_header(&mut self, required: &[&str]) -> Result<()> {
        let (mut start, mut search) = (0, HeaderSearch::new(required, Mark(0)));
        for line in self.text.split_inclusive(['\n', '\r']).take(2 * MOST_LINES_ABOVE_HEADER) {
            let mark = Mark(start as u32);
            start += line.len();
            let split = |delimiter| {
                let cells = reader(line, delimiter).into_records().flatten().next()?;
                let headings = Headings::new(cells.iter().map(unpadded));
                search.accepts(&headings, mark).then_some((delimiter, headings))
            };
            // Headings ignore punctuation, so `code;` also fits as one column. The widest wins.
            let fitting = DELIMITERS.into_iter().filter(|_| line.len() <= MOST_HEADER_BYTES);
            let widest = fitting.filter_map(split).min_by_key(|fit| Reverse(fit.1.written.len()));
            if let Some((delimiter, headings)) = widest {
                (self.delimiter, self.header, self.headings) = (delimiter, Some(mark), headings);
                return Ok(());
            }
        }
        let (mark, problem) = search.failure();
        Err(self.row_error(mark, problem))
    }

    pub(super) fn distinct_headings(&self) -> Result<&Headings> {
        let refusal = |problem| self.row_error(self.header.unwrap_or(Mark(0)), problem);
        self.headings.check_distinct().map(|()| &self.headings).map_err(refusal)
    }

    pub(super) fn separators(&self) -> usize {
        self.text.bytes().filter(|&byte| byte == self.delimiter).count()
    }

    pub fn column(&self, names: &'static str) -> Column {
        let name = names.split('|').next().unwrap_or(names);
        Column { name, index: self.headings.position(names) }
    }

    /// Visits the rows below the header that are not blank, and refuses more than `most`.
    pub fn each_row(&self, most: usize, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let (mut count, width) = (0, self.headings.written.len());
        self.each_record(|cells, mark| {
            count += 1;
            if count > most {
                let most = grouped(most);
                return Err(self.row_error(mark, format!("over {most} rows; split the feed")));
            }
            if (width..cells.len()).any(|spare| !cells[spare].trim().is_empty()) {
                let remedy = "quote any that hold a separator";
                let problem = format!("the row has more values than the header; {remedy}");
                return Err(self.row_error(mark, problem));
            }
            visit(Row { table: self, cells, mark })
        })
    }

    pub(super) fn each_record(
        &self,
        mut visit: impl FnMut(&StringRecord, Mark) -> Result<()>,
    ) -> Result<()> {
        let top = self.header.map_or(0, |mark| mark.0);
        let body = &self.text[top as usize..];
        let (mut reader, mut cells) = (reader(body, self.delimiter), StringRecord::new());
        loop {
            let start = reader.position().byte() as usize;
            let mark = Mark(top + start as u32);
            reader.get_mut().set_limit(MOST_ROW_BYTES);
            let is_read = reader.read_record(&mut cells);
            if reader.get_ref().limit() == 0 {
                let most = MOST_ROW_BYTES >> 20;
                let remedy = "shorten it, or look for a quotation mark that is never closed";
                return Err(self.row_error(mark, format!("the row is over {most} MiB; {remedy}")));
            } else if !is_read.map_err(|error| self.row_error(mark, error))? {
                return Ok(());
            }
            if Some(mark) == self.header || cells.as_slice().trim_start().is_empty() {
                continue;
            }
            if swallows_rows(&cells, &body.as_bytes()[start..reader.position().byte() as usize]) {
                let problem = "a quotation mark is never closed; close or remove it";
                return Err(self.row_error(mark, problem));
            }
            visit(&cells, mark)?;
        }
    }

    /// Gives the lines of rising marks, counting each time from the one before.
    pub(super) fn line_counter(&self) -> impl FnMut(Mark) -> usize {
        let (mut counted, mut line) = (0, 1);
        move |mark| {
            // The reader's position comes before the line breaks that it skips.
            let row = self.text[mark.0 as usize..].trim_start_matches(['\n', '\r']);
            let start = self.text.len() - row.len();
            line += line_and_column(&self.text[counted..], start - counted).0 - 1;
            counted = start;
            line
        }
    }

    pub fn line(&self, mark: Mark) -> usize {
        self.line_counter()(mark)
    }

    pub fn error(&self, problem: impl Display) -> CatalogError {
        CatalogError::new(&self.name, problem)
    }

    pub fn row_error(&self, mark: Mark, problem: impl Display) -> CatalogError {
        CatalogError::new(format!("{} line {}", self.name, self.line(mark)), problem)
    }

    pub fn cell_error(&self, mark: Mark, column: &str, problem: impl Display) -> CatalogError {
        CatalogError::new(format!("{} line {} ({column})", self.name, self.line(mark)), problem)
    }

    /// Sorts things read from this table by id, so that the order of rows never matters, and
    /// refuses an id that comes twice.
    pub fn sort_by_id<T>(&self, items: &mut [T], key: impl Fn(&T) -> (&str, Mark)) -> Result<()> {
        items.sort_unstable_by(|a, b| key(a).cmp(&key(b)));
        let Some(pair) = items.windows(2).find(|pair| key(&pair[0]).0 == key(&pair[1]).0) else {
            return Ok(());
        };
        let (id, first) = (quoted(key(&pair[0]).0), self.line(key(&pair[0]).1));
        let problem = format!("{id} is already on line {first}; remove one or change its id");
        Err(self.row_error(key(&pair[1]).1, problem))
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<Take<&[u8]>> {
    let (mut builder, bytes) = (ReaderBuilder::new(), text.as_bytes().take(MOST_ROW_BYTES));
    builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes)
}

fn swallows_rows(cells: &StringRecord, written: &[u8]) -> bool {
    let text = cells.as_slice().as_bytes();
    (text.contains(&b'\n') || text.contains(&b'\r'))
        && written.iter().filter(|&&byte| byte == b'"').count() % 2 == 1
}
