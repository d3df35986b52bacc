//! The names of a table's columns, however they are spelt.

use crate::words::quoted;

/// How far down the header may be, below titles and notes.
pub(super) const MOST_LINES_ABOVE_HEADER: usize = 30;
pub(super) const MOST_HEADER_BYTES: usize = 64 << 10;

#[derive(Clone, Default)]
pub(super) struct Headings {
    pub written: Vec<String>,
    folded: Vec<String>,
}

impl Headings {
    pub fn new<'a>(cells: impl Iterator<Item = &'a str>) -> Headings {
        let (written, folded) = cells.map(|cell| (cell.to_owned(), fold(cell))).unzip();
        Headings { written, folded }
    }

    /// `a|b` means a column with either name.
    pub fn position(&self, names: &str) -> Option<usize> {
        names.split('|').map(fold).find_map(|name| self.folded.iter().position(|own| *own == name))
    }

    pub fn check_distinct(&self) -> Result<(), String> {
        let mut seen = hashbrown::HashSet::new();
        match self.folded.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            None => Ok(()),
            Some(name) => Err(format!("two columns are called {}; remove one", quoted(name))),
        }
    }
}

/// Looks for the row with all the required columns, and remembers the one that came closest.
pub(super) struct HeaderSearch<'a, Place> {
    required: &'a [&'a str],
    closest: Place,
    missing: Vec<&'a str>,
}

impl<'a, Place> HeaderSearch<'a, Place> {
    pub fn new(required: &'a [&'a str], start: Place) -> Self {
        HeaderSearch { required, closest: start, missing: required.to_vec() }
    }

    pub fn accepts(&mut self, headings: &Headings, place: Place) -> bool {
        let mut missing = self.required.to_vec();
        missing.retain(|names| headings.position(names).is_none());
        let complete = missing.is_empty();
        if missing.len() < self.missing.len() {
            (self.closest, self.missing) = (place, missing);
        }
        complete
    }

    /// Where the header seems to be, and what it lacks.
    pub fn failure(self) -> (Place, String) {
        let missing =
            self.missing.iter().map(|names| format!("`{}`", names.replace('|', "` or `")));
        let missing = missing.collect::<Vec<_>>().join(", ");
        (self.closest, format!("the header has no column {missing}; add it"))
    }
}

/// `Stop ID`, `stop-id` and `stop_id` are one heading.
fn fold(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
