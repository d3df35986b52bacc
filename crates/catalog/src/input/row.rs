//! Reads the values in one row of a table.

use std::borrow::Cow;
use std::fmt::Display;

use csv::StringRecord;
use onsale_engine::values::Day;

use super::{Mark, Table, spelling};
use crate::error::{CatalogError, Result};
use crate::words::quoted;

const MOST_TEXT_CHARS: usize = 200;

/// A column that is absent reads as blank.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub(super) name: &'static str,
    pub(super) index: Option<usize>,
}

pub(crate) struct Row<'a> {
    pub(super) table: &'a Table,
    pub(super) cells: &'a StringRecord,
    pub mark: Mark,
}

impl<'a> Row<'a> {
    pub fn error(&self, column: Column, problem: impl Display) -> CatalogError {
        self.table.cell_error(self.mark, column.name, problem)
    }

    /// The value without the space around it.
    #[inline]
    pub fn get(&self, column: Column) -> &'a str {
        unpadded(column.index.and_then(|index| self.cells.get(index)).unwrap_or(""))
    }

    /// A name to keep and show, on one line. It may be blank.
    pub fn text(&self, column: Column) -> Result<Cow<'a, str>> {
        let text = self.get(column);
        if text.len() > MOST_TEXT_CHARS && text.chars().count() > MOST_TEXT_CHARS {
            let problem = format!("{} is over {MOST_TEXT_CHARS} characters", quoted(text));
            return Err(self.error(column, problem + "; shorten it"));
        }
        if !text.contains(char::is_control) {
            return Ok(Cow::Borrowed(text));
        }
        let parts = text.split(char::is_control).map(str::trim).filter(|part| !part.is_empty());
        Ok(Cow::Owned(parts.collect::<Vec<_>>().join(" ")))
    }

    pub fn id(&self, column: Column) -> Result<&'a str> {
        match self.text(column)? {
            Cow::Borrowed("") => Err(self.blank(column)),
            Cow::Borrowed(id) => Ok(id),
            Cow::Owned(id) => {
                let problem = format!("{} holds a line break or control character", quoted(&id));
                Err(self.error(column, problem + "; remove it"))
            }
        }
    }

    /// Reads a value that must not be blank, with one of the methods below.
    pub fn required<T>(
        &self,
        column: Column,
        read: impl Fn(&Self, Column) -> Result<Option<T>>,
    ) -> Result<T> {
        read(self, column)?.ok_or_else(|| self.blank(column))
    }

    fn blank(&self, column: Column) -> CatalogError {
        self.error(column, "the value is blank; fill it in, or remove the row")
    }

    /// None if the value is blank.
    #[inline]
    pub fn parse<T>(
        &self,
        column: Column,
        parse: impl FnOnce(&str) -> Option<T>,
        expected: impl Display,
    ) -> Result<Option<T>> {
        let text = self.get(column);
        if text.is_empty() {
            return Ok(None);
        }
        let refusal = || self.error(column, format!("cannot use {}; {expected}", quoted(text)));
        parse(text).map(Some).ok_or_else(refusal)
    }

    pub fn whole(&self, column: Column) -> Result<Option<u32>> {
        self.parse(column, spelling::whole, "write a whole number, like 12")
    }

    /// One of the numbers that stand for an option.
    pub fn choice(&self, column: Column, least: u32, most: u32) -> Result<Option<u32>> {
        let parse = |text: &str| spelling::whole(text).filter(|n| (least..=most).contains(n));
        self.parse(column, parse, format_args!("write a number from {least} to {most}"))
    }

    pub fn decimal(&self, column: Column) -> Result<Option<f64>> {
        let expected = "write a number with a decimal point and no grouping, like 1318.5";
        self.parse(column, spelling::decimal, expected)
    }

    pub fn degrees(&self, column: Column, most: f64) -> Result<Option<f64>> {
        let parse = |text: &str| spelling::degrees(text).filter(|degrees| degrees.abs() <= most);
        self.parse(column, parse, format_args!("write degrees from -{most} to {most}, like 39.86"))
    }

    pub fn date(&self, column: Column) -> Result<Option<Day>> {
        self.parse(column, spelling::date, "write a real date with the year first, like 20191015")
    }

    /// Seconds into the service day.
    pub fn time(&self, column: Column) -> Result<Option<u32>> {
        let expected = "write a time like 08:05:00, or 25:30:00 for the next day, under 720 hours";
        self.parse(column, spelling::time, expected)
    }
}

#[inline]
pub(super) fn unpadded(cell: &str) -> &str {
    match cell.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        // After `, ` the reader takes quotation marks for part of the value.
        [b' ', ..] => {
            let cell = cell.trim();
            cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
        }
        _ => cell.trim(),
    }
}
