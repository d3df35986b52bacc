//! Numbered seats: their labels, what they are like, and which of them are near each other.

use std::sync::OnceLock;

use hashbrown::HashMap;
use minicbor::{Decode, Encode};

use super::Grid;
use crate::values::Id;

/// Seats are indexed from 0, the best first, and those of one row are consecutive.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Seating {
    #[n(0)]
    shape: Shape,
    #[cbor(skip)]
    index: OnceLock<Box<Index>>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
enum Shape {
    #[n(0)]
    Grid(#[n(0)] Grid),
    #[n(1)]
    Plan(#[n(0)] Vec<Seat>),
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Seat {
    /// Unique in its offer.
    #[n(0)]
    pub label: Id,
    #[n(1)]
    pub position: Position,
    /// Where a plan draws it.
    #[n(2)]
    pub point: Option<(i32, i32)>,
}

/// The numbers only tell things apart.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Position {
    /// A coach, or a block of a hall.
    #[n(0)]
    pub section: u32,
    /// No two sections have the same.
    #[n(1)]
    pub row: u32,
    /// It rises along a row at each aisle or gap.
    #[n(2)]
    pub bench: u32,
    #[n(3)]
    pub marks: Marks,
}

/// What a buyer can wish a seat to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Mark {
    #[n(0)]
    Window,
    #[n(1)]
    Aisle,
    #[n(2)]
    Lower,
    #[n(3)]
    Middle,
    #[n(4)]
    Upper,
}

impl Mark {
    pub const ALL: [Mark; 5] = [Mark::Window, Mark::Aisle, Mark::Lower, Mark::Middle, Mark::Upper];

    pub fn name(self) -> &'static str {
        ["window", "aisle", "lower", "middle", "upper"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(transparent)]
pub struct Marks(u8);

impl Marks {
    pub const NONE: Marks = Marks(0);

    pub fn with(self, mark: Mark, applies: bool) -> Marks {
        Marks(self.0 | u8::from(applies) << mark as u8)
    }

    pub fn has(self, mark: Mark) -> bool {
        self.0 >> mark as u8 & 1 == 1
    }
}

/// How well a group sits together, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    SideBySide,
    AcrossTheAisle,
    SameCoach,
    Apart,
}

/// 64 seats, a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block {
    /// Those that are side by side with the seat before, and those that are in one row with it.
    pub joined: [u64; 2],
    pub marked: [u64; Mark::ALL.len()],
}

#[derive(Clone, Debug, Default)]
struct Index {
    /// Empty for a grid.
    by_label: HashMap<Id, u32>,
    blocks: Vec<Block>,
    /// The most seats in a bench, a row and a section.
    largest: [u32; 3],
}

impl PartialEq for Seating {
    fn eq(&self, other: &Seating) -> bool {
        self.shape == other.shape
    }
}

impl From<Grid> for Seating {
    fn from(grid: Grid) -> Seating {
        Seating { shape: Shape::Grid(grid), index: OnceLock::new() }
    }
}

impl From<Vec<Seat>> for Seating {
    fn from(seats: Vec<Seat>) -> Seating {
        Seating { shape: Shape::Plan(seats), index: OnceLock::new() }
    }
}

impl Seating {
    pub const MOST_SEATS: u32 = 200_000;

    pub fn grid(&self) -> Option<&Grid> {
        match &self.shape {
            Shape::Grid(grid) => Some(grid),
            Shape::Plan(_) => None,
        }
    }

    pub fn size(&self) -> u32 {
        match &self.shape {
            Shape::Grid(grid) => grid.size(),
            Shape::Plan(seats) => seats.len() as u32,
        }
    }

    pub fn label(&self, seat: u32) -> Id {
        match &self.shape {
            Shape::Grid(grid) => grid.label(seat),
            Shape::Plan(seats) => seats[seat as usize].label.clone(),
        }
    }

    pub fn seat(&self, label: &str) -> Option<u32> {
        match &self.shape {
            Shape::Grid(grid) => grid.seat(label),
            Shape::Plan(_) => self.index().by_label.get(label).copied(),
        }
    }

    pub fn position(&self, seat: u32) -> Position {
        match &self.shape {
            Shape::Grid(grid) => grid.position(seat),
            Shape::Plan(seats) => seats[seat as usize].position,
        }
    }

    pub fn at(&self, seat: u32) -> Seat {
        match &self.shape {
            Shape::Grid(grid) => {
                Seat { label: grid.label(seat), position: grid.position(seat), point: None }
            }
            Shape::Plan(seats) => seats[seat as usize].clone(),
        }
    }

    pub fn seats(&self) -> impl Iterator<Item = Seat> {
        (0..self.size()).map(|seat| self.at(seat))
    }

    /// The seats that `keeps` takes. One that is left out parts its neighbours.
    pub fn only(&self, mut keeps: impl FnMut(&Seat) -> bool) -> Seating {
        let (mut kept, mut gaps) = (Vec::new(), 0);
        for mut seat in self.seats() {
            if keeps(&seat) {
                seat.position.bench += gaps;
                kept.push(seat);
            } else {
                gaps += 1;
            }
        }
        if gaps == 0 { self.clone() } else { kept.into() }
    }

    /// Whether every seat of `earlier` has the same index and label here.
    pub(crate) fn extends(&self, earlier: &Seating) -> bool {
        match (&self.shape, &earlier.shape) {
            (Shape::Grid(new), Shape::Grid(old)) => new.extends(old),
            (Shape::Plan(new), Shape::Plan(old)) => {
                old.len() <= new.len() && old.iter().zip(new).all(|(a, b)| a.label == b.label)
            }
            _ => false,
        }
    }

    /// How `people` sit whose lowest and highest seats are `first` and `last`.
    pub fn closeness(&self, first: u32, last: u32, people: u32) -> Closeness {
        let (one, other) = (self.position(first), self.position(last));
        if last - first + 1 == people && one.row == other.row {
            if one.bench == other.bench { Closeness::SideBySide } else { Closeness::AcrossTheAisle }
        } else if one.section == other.section {
            Closeness::SameCoach
        } else {
            Closeness::Apart
        }
    }

    /// The best that `people` could get if every seat were free.
    pub(crate) fn best_closeness(&self, people: u32) -> Closeness {
        let kinds = [Closeness::SideBySide, Closeness::AcrossTheAisle, Closeness::SameCoach];
        let fitting = kinds.into_iter().zip(self.index().largest).find(|&(_, most)| people <= most);
        fitting.map_or(Closeness::Apart, |(closeness, _)| closeness)
    }

    pub(crate) fn blocks(&self) -> &[Block] {
        &self.index().blocks
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            if let Shape::Plan(seats) = &self.shape {
                index.by_label = seats.iter().map(|seat| seat.label.clone()).zip(0..).collect();
            }
            index.blocks.resize(self.size().div_ceil(64) as usize, Block::default());
            let (mut lengths, mut sections) = ([0; 2], HashMap::<u32, u32>::new());
            let mut previous: Option<Position> = None;
            for seat in 0..self.size() {
                let (position, block) =
                    (self.position(seat), &mut index.blocks[seat as usize / 64]);
                let in_row = previous.replace(position).filter(|before| before.row == position.row);
                let joins = [in_row.is_some_and(|b| b.bench == position.bench), in_row.is_some()];
                for (kind, joins) in joins.into_iter().enumerate() {
                    block.joined[kind] |= u64::from(joins) << (seat % 64);
                    lengths[kind] = if joins { lengths[kind] + 1 } else { 1 };
                    index.largest[kind] = index.largest[kind].max(lengths[kind]);
                }
                for mark in Mark::ALL {
                    block.marked[mark as usize] |=
                        u64::from(position.marks.has(mark)) << (seat % 64);
                }
                *sections.entry(position.section).or_default() += 1;
            }
            index.largest[2] = sections.into_values().max().unwrap_or(0);
            Box::new(index)
        })
    }
}
