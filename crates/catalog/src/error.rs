//! Why a catalog is refused, and where.

use std::fmt::Display;

pub(crate) type Result<T, E = CatalogError> = std::result::Result<T, E>;

/// Reads like `feed.zip/trips.txt line 7 (route_id): no route ...; add it to routes.txt`.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct CatalogError {
    /// The file and, where known, the line, column and field.
    pub(crate) place: String,
    /// The cause, then the remedy.
    pub(crate) problem: String,
    /// In the text, if the fault is in the catalog file itself.
    pub(crate) offset: Option<usize>,
    wrong_encoding: bool,
}

impl CatalogError {
    pub(crate) fn new(place: impl Display, problem: impl Display) -> CatalogError {
        CatalogError {
            place: place.to_string(),
            problem: problem.to_string(),
            offset: None,
            wrong_encoding: false,
        }
    }

    pub(crate) fn at(self, offset: usize) -> CatalogError {
        CatalogError { offset: Some(offset), ..self }
    }

    pub(crate) fn about_encoding(self) -> CatalogError {
        CatalogError { wrong_encoding: true, ..self }
    }

    /// If the file was in another encoding, adds a second remedy: `how` the user can name it,
    /// like `add ?encoding=GB18030 to the address`. Any other error stays as it is.
    pub fn or_name_encoding(mut self, how: &str) -> CatalogError {
        if std::mem::take(&mut self.wrong_encoding) {
            self.problem += &format!(", or {how}");
        }
        self
    }
}

/// The line and column, both from 1, of a byte of `text`.
pub(crate) fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    let column = before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count();
    (breaks + 1, column + 1)
}
