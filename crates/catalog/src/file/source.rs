//! Reads plain values out of a catalog file, and points at them in errors.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use onsale_engine::values::{Amount, Currency, Id};
use toml::{Spanned, Value};
use toml_parser::lexer::TokenKind;

use super::schema::{CatalogFile, Field};
use crate::error::{CatalogError, Result, line_and_column};
use crate::words::{grouped, quoted};

const MOST_TEXT_BYTES: usize = 16 << 20;
/// Two bytes, like `a.`, make a table, and the parser takes a thousand for it.
const MOST_TABLES: usize = 500_000;
const MOST_ID_CHARS: usize = 64;
const MOST_NAME_CHARS: usize = 200;

pub(crate) fn is_id_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

pub(super) fn percent(text: &str) -> Option<u8> {
    text.strip_suffix('%')?.trim_end().parse().ok().filter(|&percent| percent <= 100)
}

/// Plain digits with up to so many `decimals`, in units of the last of those.
pub(super) fn fixed_point<T: FromStr>(text: &str, decimals: usize) -> Option<T> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let is_plain = is_digits(whole) && is_digits(fraction) && fraction.len() <= decimals;
    format!("{whole}{fraction:0<decimals$}").parse().ok().filter(|_| is_plain)
}

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Source<'a> {
        Source { name, text: text.trim_start_matches('\u{feff}') }
    }

    pub fn parse(self) -> Result<CatalogFile> {
        if self.text.len() > MOST_TEXT_BYTES {
            let problem = format!("the file is over {} MiB; split it", MOST_TEXT_BYTES >> 20);
            return Err(CatalogError::new(self.name, problem));
        }
        let tokens = toml_parser::Source::new(self.text).lex();
        let mut tables = tokens
            .filter(|token| matches!(token.kind(), TokenKind::Dot | TokenKind::LeftCurlyBracket));
        if let Some(table) = tables.nth(MOST_TABLES) {
            let problem = format!("the file has over {} tables; split it", grouped(MOST_TABLES));
            return Err(self.error_at(table.span().start(), problem));
        }
        toml::from_str(self.text).map_err(|error: toml::de::Error| {
            let (offset, message) = (error.span().map_or(0, |span| span.start), error.message());
            let (before, rest) = self.text.split_at_checked(offset).unwrap_or_default();
            let lookalikes = ['\u{a0}', '\u{3000}', '“', '”', '‘', '’', '＝', '，'];
            let remedy = if message.starts_with("missing field") {
                "; add it"
            } else if rest.starts_with(lookalikes) || before.ends_with(lookalikes) {
                "; retype the special space or punctuation here in plain ASCII"
            } else if rest.starts_with('[') && message.ends_with("expected a sequence") {
                "; write the heading in double brackets, like [[event]]"
            } else {
                ""
            };
            self.error_at(offset, format!("{message}{remedy}"))
        })
    }

    pub fn error<T>(self, field: &Spanned<T>, problem: impl Display) -> CatalogError {
        self.error_at(field.span().start, problem)
    }

    fn error_at(self, offset: usize, problem: impl Display) -> CatalogError {
        let (line, column) = line_and_column(self.text, offset);
        let before = self.text.get(..offset).unwrap_or_default().trim_end_matches([' ', '\t']);
        let key = before.strip_suffix('=').and_then(|before| {
            before.trim_end().rsplit(|c| !is_id_char(c)).next().filter(|key| !key.is_empty())
        });
        let key = key.map(|key| format!(" ({key})")).unwrap_or_default();
        CatalogError::new(format!("{} line {line}, column {column}{key}", self.name), problem)
            .at(offset)
    }

    /// Refuses a value, and says what to write instead.
    pub fn expected(self, field: &Field, expected: impl Display) -> CatalogError {
        let written = quoted(self.text.get(field.span()).unwrap_or_default());
        self.error(field, format!("cannot use {written}; write {expected}"))
    }

    /// Refuses a key that is present where it does not belong.
    pub fn forbid<T>(self, field: &Option<Spanned<T>>, problem: &str) -> Result<()> {
        field.as_ref().map_or(Ok(()), |field| Err(self.error(field, problem)))
    }

    pub fn text(self, field: &Field) -> Result<&str> {
        match field.get_ref().as_str().map(str::trim) {
            Some("") => Err(self.error(field, "the value is blank; fill it in")),
            Some(text) => Ok(text),
            None => Err(self.expected(field, "text in quotes")),
        }
    }

    /// Text that names one of a known set.
    pub fn lookup<T>(
        self,
        field: &Field,
        find: impl FnOnce(&str) -> Option<T>,
        expected: &str,
    ) -> Result<T> {
        let text = field.get_ref().as_str().map(str::trim);
        text.and_then(find).ok_or_else(|| self.expected(field, expected))
    }

    pub fn one_of(self, field: &Field, words: &[&'static str]) -> Result<&'static str> {
        let find = |text: &str| words.iter().copied().find(|word| word.eq_ignore_ascii_case(text));
        self.lookup(field, find, &format!("\"{}\"", words.join("\" or \"")))
    }

    /// One text, or a list of them. A refusal does not repeat them, since they may be secret.
    pub fn texts(self, field: &Field) -> Result<Vec<&str>> {
        let value = field.get_ref();
        let items = value.as_array().map_or(std::slice::from_ref(value), |items| &items[..]);
        let texts = items.iter().map(|item| item.as_str().map(str::trim)).collect::<Option<_>>();
        texts.ok_or_else(|| self.error(field, "this is not text; put each value in quotes"))
    }

    /// In percent, and None if the key is absent.
    pub fn share(self, field: &Option<Field>) -> Result<Option<u8>> {
        let expected = "from \"0%\" to \"100%\" in whole percent";
        field.as_ref().map(|field| self.lookup(field, percent, expected)).transpose()
    }

    pub fn id(self, field: &Field) -> Result<Id> {
        let id = self.text(field)?;
        // An id is part of URLs, where dots alone mean a folder.
        if id.len() > MOST_ID_CHARS || !id.chars().all(is_id_char) || id.chars().all(|c| c == '.') {
            let expected = format!("1 to {MOST_ID_CHARS} of A-Z a-z 0-9 _ . - (not only dots)");
            return Err(self.expected(field, expected));
        }
        Ok(id.into())
    }

    pub fn name(self, field: Option<&Field>, default: &str) -> Result<String> {
        let Some(field) = field else { return Ok(default.to_owned()) };
        let name = self.text(field)?;
        if name.chars().count() > MOST_NAME_CHARS || name.contains(char::is_control) {
            let expected = format!("at most {MOST_NAME_CHARS} characters on one line");
            return Err(self.expected(field, expected));
        }
        Ok(name.to_owned())
    }

    /// None if the key is absent.
    pub fn number<T>(self, field: &Option<Field>, range: RangeInclusive<T>) -> Result<Option<T>>
    where
        T: Copy + PartialOrd + TryFrom<i64> + Into<u32>,
    {
        field.as_ref().map(|field| self.whole(field, range)).transpose()
    }

    pub fn whole<T>(self, field: &Field, range: RangeInclusive<T>) -> Result<T>
    where
        T: Copy + PartialOrd + TryFrom<i64> + Into<u32>,
    {
        let number = field.get_ref().as_integer().and_then(|number| T::try_from(number).ok());
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            let [least, most] = [range.start(), range.end()].map(|&n| grouped(n.into() as usize));
            let unquoted = if field.get_ref().is_str() { ", without quotes" } else { "" };
            self.expected(field, format!("a whole number from {least} to {most}{unquoted}"))
        })
    }

    pub fn flag_or(self, field: &Option<Field>, default: bool) -> Result<bool> {
        let Some(field) = field else { return Ok(default) };
        field.get_ref().as_bool().ok_or_else(|| self.expected(field, "true or false, unquoted"))
    }

    /// The items of a list that narrows something, and none if the key is absent.
    pub fn items<'f>(
        self,
        list: &'f Option<Spanned<Vec<Field>>>,
        noun: &str,
    ) -> Result<&'f [Field]> {
        match list {
            Some(list) if list.get_ref().is_empty() => {
                Err(self
                    .error(list, format!("the list is empty; name a {noun}, or remove the key")))
            }
            _ => Ok(list.as_ref().map_or(&[], |list| list.get_ref())),
        }
    }

    pub fn price(self, field: &Field, currency: Currency) -> Result<Amount> {
        if let Value::Integer(_) | Value::Float(_) = field.get_ref() {
            let written = self.text.get(field.span()).unwrap_or_default();
            let problem = format!("a price is text, so that it is exact; quote it: \"{written}\"");
            return Err(self.error(field, problem));
        }
        let text = self.text(field)?;
        let refusal = |error| self.error(field, format!("cannot use {}: {error}", quoted(text)));
        currency.parse(text).map_err(refusal)
    }
}
