//! Numbered seats: their labels, and which of them are near each other.

use std::ops::Range;

use minicbor::{Decode, Encode};

use crate::values::{Id, ShortText};

/// Equal rows, in one hall or in equal coaches. Seats are indexed from 0, along each row.
///
/// Labels look like `03-12A` (coach, row, letter), `12A` (row, letter) or `R12-7` (row, number).
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Seating {
    /// Coach numbers, or none for a hall.
    #[n(0)]
    pub coaches: Option<Range<u16>>,
    /// Row numbers, in each coach.
    #[n(1)]
    pub rows: Range<u16>,
    /// The seats of one row, from side to side.
    #[n(2)]
    pub places: Vec<Place>,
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

/// How well a group sits together, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    SideBySide,
    AcrossTheAisle,
    SameCoach,
    Apart,
}

impl Seating {
    pub const MOST_SEATS: u32 = 200_000;

    pub fn size(&self) -> u32 {
        self.coaches.as_ref().map_or(1, |coaches| coaches.len() as u32) * self.per_coach()
    }

    fn per_row(&self) -> u32 {
        self.places.len() as u32
    }

    fn per_coach(&self) -> u32 {
        self.rows.len() as u32 * self.per_row()
    }

    pub fn label(&self, seat: u32) -> Id {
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
        if let Some(coaches) = &self.coaches {
            label.prepend(b'-');
            label.prepend_number((u32::from(coaches.start) + seat / self.per_coach()).into(), 2);
        }
        Id::from(&*label)
    }

    pub fn seat(&self, label: &str) -> Option<u32> {
        let index_in = |numbers: &Range<u16>, text: &str| {
            let number = text.parse().ok().filter(|number| numbers.contains(number))?;
            Some(u32::from(number - numbers.start))
        };
        let (coach, rest) = match &self.coaches {
            Some(coaches) => {
                let (coach, rest) = label.split_once('-')?;
                (index_in(coaches, coach)?, rest)
            }
            None => (0, label),
        };
        let (row, place) = match rest.strip_prefix('R') {
            Some(numbered) => numbered.split_once('-')?,
            None => rest.split_at_checked(rest.find(|c: char| c.is_ascii_uppercase())?)?,
        };
        let place = self.places.iter().position(|listed| listed.name.as_str() == place)? as u32;
        Some(coach * self.per_coach() + index_in(&self.rows, row)? * self.per_row() + place)
    }

    /// Whether every seat of `earlier` has the same index and label here.
    pub(crate) fn extends(&self, earlier: &Seating) -> bool {
        let longer =
            |new: &Range<u16>, old: &Range<u16>| new.start == old.start && new.end >= old.end;
        self.places == earlier.places
            && match (&self.coaches, &earlier.coaches) {
                (Some(new), Some(old)) => self.rows == earlier.rows && longer(new, old),
                (None, None) => longer(&self.rows, &earlier.rows),
                (Some(_), None) | (None, Some(_)) => false,
            }
    }

    /// How `people` sit whose lowest and highest seats are `first` and `last`.
    pub fn closeness(&self, first: u32, last: u32, people: u32) -> Closeness {
        let place = first % self.per_row();
        if last - first + 1 == people && place + people <= self.per_row() {
            let bench = |place: u32| self.places[place as usize].bench;
            if bench(place) == bench(place + people - 1) {
                Closeness::SideBySide
            } else {
                Closeness::AcrossTheAisle
            }
        } else if first / self.per_coach() == last / self.per_coach() {
            Closeness::SameCoach
        } else {
            Closeness::Apart
        }
    }

    /// The best that `people` could get if every seat were free.
    pub(crate) fn best_closeness(&self, people: u32) -> Closeness {
        let bench_starts = (0..self.per_row()).filter(|&place| {
            place == 0 || self.places[place as usize].bench != self.places[place as usize - 1].bench
        });
        let options = bench_starts.map(|first| self.closeness(first, first + people - 1, people));
        options.min().unwrap_or(Closeness::Apart)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seating(coaches: Option<Range<u16>>, names: &[&str]) -> Seating {
        let places = names.iter().map(|&name| Place { name: name.into(), bench: 0 }).collect();
        Seating { coaches, rows: 9..13, places }
    }

    #[test]
    fn every_label_reads_back_as_its_seat() {
        for (seating, last) in [
            (seating(Some(8..11), &["A", "R"]), "10-12R"),
            (seating(None, &["A", "R"]), "12R"),
            (seating(None, &["1", "2", "10"]), "R12-10"),
            (seating(Some(1..3), &["1", "2"]), "02-R12-2"),
        ] {
            assert_eq!(seating.label(seating.size() - 1).as_str(), last);
            for seat in 0..seating.size() {
                assert_eq!(seating.seat(&seating.label(seat)), Some(seat));
            }
            assert_eq!(seating.seat("11-13A"), None);
        }
    }
}
