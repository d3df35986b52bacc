//! Equal rows of seats or berths, in one hall or in equal coaches.

use std::ops::Range;

use minicbor::{Decode, Encode};

use super::{Mark, Marks, Position};
use crate::values::{Id, ShortText};

/// Seats are indexed from 0, along each row.
///
/// Labels look like `03-12A` (coach, row, letter), `12A` (row, letter) or `R12-7` (row, number).
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Grid {
    /// Rising coach numbers, or none for a hall.
    #[n(0)]
    pub coaches: Vec<u16>,
    /// Row numbers, in each coach.
    #[n(1)]
    pub rows: Range<u16>,
    /// The seats of one row from side to side, or its berths from the floor up.
    #[n(2)]
    pub places: Vec<Place>,
    #[n(3)]
    pub has_berths: bool,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Place {
    /// One capital letter, or a number.
    #[n(0)]
    pub name: Id,
    /// How many aisles lie before it in the row.
    #[n(1)]
    pub bench: u8,
}

impl Grid {
    pub fn size(&self) -> u32 {
        self.coaches.len().max(1) as u32 * self.per_coach()
    }

    fn per_row(&self) -> u32 {
        self.places.len() as u32
    }

    fn per_coach(&self) -> u32 {
        self.rows.len() as u32 * self.per_row()
    }

    pub(super) fn label(&self, seat: u32) -> Id {
        let place = &self.places[(seat % self.per_row()) as usize].name;
        let row = u32::from(self.rows.start) + seat % self.per_coach() / self.per_row();
        let numbered = place.starts_with(|c: char| c.is_ascii_digit());
        let mut label = ShortText::EMPTY;
        place.bytes().rev().for_each(|byte| label.prepend(byte));
        if numbered {
            label.prepend(b'-');
        }
        label.prepend_number(row.into(), 1);
        if numbered {
            // It keeps spreadsheets from reading row and number as a date.
            label.prepend(b'R');
        }
        if let Some(&coach) = self.coaches.get((seat / self.per_coach()) as usize) {
            label.prepend(b'-');
            label.prepend_number(coach.into(), 2);
        }
        Id::from(&*label)
    }

    pub(super) fn seat(&self, label: &str) -> Option<u32> {
        let (coach, rest) = if self.coaches.is_empty() {
            (0, label)
        } else {
            let (coach, rest) = label.split_once('-')?;
            (self.coaches.binary_search(&coach.parse().ok()?).ok()? as u32, rest)
        };
        let (row, place) = match rest.strip_prefix('R') {
            Some(numbered) => numbered.split_once('-')?,
            None => rest.split_at_checked(rest.find(|c: char| c.is_ascii_uppercase())?)?,
        };
        let row = row.parse().ok().filter(|row| self.rows.contains(row))? - self.rows.start;
        let place = self.places.iter().position(|listed| listed.name.as_str() == place)? as u32;
        Some(coach * self.per_coach() + u32::from(row) * self.per_row() + place)
    }

    pub(super) fn position(&self, seat: u32) -> Position {
        let place = (seat % self.per_row()) as usize;
        Position {
            section: seat / self.per_coach(),
            row: seat / self.per_row(),
            bench: self.places[place].bench.into(),
            marks: self.marks(place),
        }
    }

    fn marks(&self, place: usize) -> Marks {
        let is_outer = place == 0 || place + 1 == self.places.len();
        if self.has_berths {
            let upper = if is_outer { Mark::Upper } else { Mark::Middle };
            return Marks::NONE.with(if place == 0 { Mark::Lower } else { upper }, true);
        }
        let around = &self.places[place.saturating_sub(1)..self.places.len().min(place + 2)];
        let is_by_gap = around[0].bench != around[around.len() - 1].bench;
        let is_hall = self.coaches.is_empty();
        Marks::NONE
            .with(Mark::Window, is_outer && !is_hall)
            .with(Mark::Aisle, is_by_gap || is_outer && is_hall)
    }

    /// Whether every seat of `earlier` has the same index and label here.
    pub(super) fn extends(&self, earlier: &Grid) -> bool {
        self.places == earlier.places
            && match (self.coaches.is_empty(), earlier.coaches.is_empty()) {
                (false, false) => {
                    self.rows == earlier.rows && self.coaches.starts_with(&earlier.coaches)
                }
                (true, true) => {
                    self.rows.start == earlier.rows.start && self.rows.end >= earlier.rows.end
                }
                _ => false,
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(coaches: &[u16], names: &[&str]) -> Grid {
        let places = names.iter().map(|&name| Place { name: name.into(), bench: 0 }).collect();
        Grid { coaches: coaches.into(), rows: 9..13, places, has_berths: false }
    }

    #[test]
    fn every_label_reads_back_as_its_seat() {
        for (grid, last) in [
            (grid(&[7, 9, 10], &["A", "R"]), "10-12R"),
            (grid(&[], &["A", "R"]), "12R"),
            (grid(&[], &["1", "2", "10"]), "R12-10"),
            (grid(&[1, 2], &["1", "2"]), "02-R12-2"),
        ] {
            assert_eq!(grid.label(grid.size() - 1).as_str(), last);
            for seat in 0..grid.size() {
                assert_eq!(grid.seat(&grid.label(seat)), Some(seat));
            }
            assert_eq!([grid.seat("11-13A"), grid.seat("08-9A")], [None, None]);
        }
    }
}
