//! Reads delimited text as people and spreadsheets save it.

use std::fmt::Display;

use csv::{ReaderBuilder, StringRecord};
use encoding_rs::Encoding;

use super::{Column, Row};
use crate::error::{CatalogError, Result, line_and_column};
use crate::words::{grouped, quoted};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the header may be, below titles and notes.
const MOST_LINES_ABOVE_HEADER: usize = 30;
const MOST_HEADER_BYTES: usize = 64 << 10;

pub(crate) struct Table {
    name: String,
    text: String,
    delimiter: u8,
    header: Mark,
    headings: Vec<String>,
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
        let (text, encoding, malformed) = encoding.decode(bytes);
        let text = text.into_owned();
        let mut table = Table { name, text, delimiter: b',', header: Mark(0), headings: vec![] };
        if malformed {
            let mark = Mark(table.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0) as u32);
            let problem = format!(
                "this is not {} text; save it as UTF-8, or name its encoding in the timetable, \
                 like encoding = \"GB18030\" or \"windows-1252\"",
                encoding.name()
            );
            return Err(table.row_error(mark, problem));
        }
        if table.text.trim_start().is_empty() {
            return Err(table.error("the file is empty; export it again, or leave it out"));
        }
        table.find_header(required)?;
        Ok(table)
    }

    fn find_header(&mut self, required: &[&str]) -> Result<()> {
        let (mut start, mut closest) = (0, (Mark(0), required.to_vec()));
        for line in self.text.split_inclusive(['\n', '\r']).take(2 * MOST_LINES_ABOVE_HEADER) {
            let mark = Mark(start as u32);
            start += line.len();
            for delimiter in DELIMITERS.into_iter().filter(|_| line.len() <= MOST_HEADER_BYTES) {
                let cells = reader(line, delimiter).into_records().flatten().next();
                let headings: Vec<String> = cells.iter().flatten().map(heading).collect();
                let mut missing = required.to_vec();
                missing.retain(|names| position(&headings, names).is_none());
                if missing.is_empty() {
                    (self.delimiter, self.header, self.headings) = (delimiter, mark, headings);
                    return self.check_headings();
                }
                if missing.len() < closest.1.len() {
                    closest = (mark, missing);
                }
            }
        }
        let missing = closest.1.iter().map(|names| format!("`{}`", names.replace('|', "` or `")));
        let missing = missing.collect::<Vec<_>>().join(", ");
        Err(self.row_error(closest.0, format!("the header has no column {missing}; add it")))
    }

    fn check_headings(&self) -> Result<()> {
        let mut seen = hashbrown::HashSet::new();
        match self.headings.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            None => Ok(()),
            Some(name) => {
                let problem = format!("two columns are called {}; remove one", quoted(name));
                Err(self.row_error(self.header, problem))
            }
        }
    }

    pub fn column(&self, names: &'static str) -> Column {
        let name = names.split('|').next().unwrap_or(names);
        Column { name, index: position(&self.headings, names) }
    }

    /// Visits the rows below the header that are not blank, and refuses more than `most`.
    pub fn each_row(&self, most: usize, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let body = &self.text[self.header.0 as usize..];
        let (mut reader, mut cells) = (reader(body, self.delimiter), StringRecord::new());
        let mut count = 0;
        loop {
            let start = reader.position().byte() as usize;
            let mark = Mark(self.header.0 + start as u32);
            if !reader.read_record(&mut cells).map_err(|error| self.row_error(mark, error))? {
                return Ok(());
            }
            if start == 0 || cells.as_slice().trim_start().is_empty() {
                continue;
            }
            count += 1;
            if count > most {
                let most = grouped(most);
                return Err(self.row_error(mark, format!("over {most} rows; split the feed")));
            }
            let written = &body.as_bytes()[start..reader.position().byte() as usize];
            self.check_shape(&cells, written).map_err(|problem| self.row_error(mark, problem))?;
            visit(Row { table: self, cells: &cells, mark })?;
        }
    }

    /// Either fault would silently shift or swallow values.
    fn check_shape(&self, cells: &StringRecord, written: &[u8]) -> Result<(), &'static str> {
        let spans_lines = cells.as_slice().as_bytes().contains(&b'\n');
        if spans_lines && written.iter().filter(|&&byte| byte == b'"').count() % 2 == 1 {
            return Err("a quotation mark is never closed; close or remove it");
        }
        if (self.headings.len()..cells.len()).any(|spare| !cells[spare].trim().is_empty()) {
            return Err("the row has more values than the header; quote any that hold a separator");
        }
        Ok(())
    }

    pub fn line(&self, mark: Mark) -> usize {
        // The reader's position comes before the line breaks that it skips.
        let row = self.text[mark.0 as usize..].trim_start_matches(['\n', '\r']);
        line_and_column(&self.text, self.text.len() - row.len()).0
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

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// `Stop ID`, `stop-id` and `stop_id` are one heading.
fn heading(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn position(headings: &[String], names: &str) -> Option<usize> {
    names.split('|').map(heading).find_map(|name| headings.iter().position(|found| *found == name))
}
