//! `blocked` and `seats`: seats that are named by label, and leave the class that has them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use hashbrown::HashMap;
use onsale_engine::catalog::{Capacity, Class, Seat, Seating};

use super::Plan;
use crate::error::Result;
use crate::file::Context;
use crate::file::schema::Field;
use crate::file::source::Source;
use crate::words::quoted;

/// A timetable's trains differ, so a label is unknown only if none of them has it.
pub(in crate::file) struct Labels<'a> {
    context: &'a Context<'a>,
    source: Source<'a>,
    blocked: &'a Option<Field>,
    /// By where each list stands in the file: the list, and which of its items have been found.
    lists: BTreeMap<usize, (Field, Vec<bool>)>,
}

/// The index of a class, and of some of its seats.
type Found = (usize, RangeInclusive<u32>);

impl<'a> Labels<'a> {
    pub fn new(context: &'a Context<'a>, blocked: &'a Option<Field>) -> Labels<'a> {
        Labels { context, source: context.source, blocked, lists: BTreeMap::new() }
    }

    pub(super) fn move_seats(&mut self, plans: &[&Plan], classes: &mut [Class]) -> Result<()> {
        // For each class that loses seats, where each goes: to a class, or nowhere.
        let mut moves = BTreeMap::<usize, HashMap<u32, Option<usize>>>::new();
        for (taker, plan) in plans.iter().enumerate() {
            let Some(field) = &plan.table.seats else { continue };
            if self.source.texts(field)?.is_empty() {
                return Err(self
                    .source
                    .error(field, "the list is empty; name a seat, or delete the class"));
            }
            for (owner, seats) in self.find(field, classes)? {
                for seat in seats {
                    let before = moves.entry(owner).or_default().insert(seat, Some(taker));
                    if let Some(other) = before.flatten().filter(|&other| other != taker) {
                        let label = seating(&classes[owner]).label(seat);
                        let problem = format!("class `{}` has `{label}` too", classes[other].id);
                        return Err(self.source.error(field, problem + "; remove it from one"));
                    }
                }
            }
        }
        if let Some(field) = self.blocked {
            for (owner, seats) in self.find(field, classes)? {
                moves.entry(owner).or_default().extend(seats.map(|seat| (seat, None)));
            }
        }

        // A class that loses a seat has to list the others, and is walked once for each taker.
        let takers = |moves: &HashMap<_, Option<usize>>| -> BTreeSet<usize> {
            moves.values().flatten().copied().collect()
        };
        for (&owner, moves) in &moves {
            let (cause, size) = (&plans[owner].table.id, classes[owner].capacity.size() as usize);
            self.context.spend_bytes(cause, size * size_of::<Seat>())?;
            self.context.spend_steps(cause, size * takers(moves).len())?;
        }
        let mut taken = BTreeMap::<usize, Vec<Seat>>::new();
        for (owner, moves) in moves {
            let whole = seating(&classes[owner]);
            let part = |home: Option<&Option<usize>>| {
                let mut indexes = 0..;
                whole.only(|_| indexes.next().and_then(|seat| moves.get(&seat)) == home)
            };
            for taker in takers(&moves) {
                append(taken.entry(taker).or_default(), &part(Some(&Some(taker))));
            }
            classes[owner].capacity = numbered(part(None));
        }
        for (taker, seats) in taken {
            classes[taker].capacity = numbered(seats.into());
        }
        Ok(())
    }

    fn find(&mut self, field: &Field, classes: &[Class]) -> Result<Vec<Found>> {
        let (source, items) = (self.source, self.source.texts(field)?);
        let grids = classes.iter().filter_map(|class| class.capacity.seating()?.grid());
        let widest = grids.map(|grid| grid.places.len()).max().unwrap_or(0);
        self.context.spend_steps(field, items.len() * (classes.len() + widest))?;
        let list = self.lists.entry(field.span().start);
        let (_, seen) = list.or_insert_with(|| (field.clone(), vec![false; items.len()]));
        let mut found = Vec::new();
        for (item, seen) in items.into_iter().zip(seen) {
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            match [first, last].map(|label| locate(classes, label.trim())) {
                [None, None] => continue,
                [Some((owner, a)), Some((other, b))] if owner == other => {
                    found.push((owner, a.min(b)..=a.max(b)));
                }
                [Some(_), Some(_)] => {
                    let problem = format!("{} runs from one class into another", quoted(item));
                    return Err(source.error(field, problem + "; write a range for each"));
                }
                [known, _] => {
                    let label = quoted(if known.is_some() { last } else { first });
                    let problem = format!("no seat {label} to end the range {}", quoted(item));
                    return Err(source.error(field, problem + "; correct it, or split the range"));
                }
            }
            *seen = true;
        }
        let seats = found.iter().map(|(_, seats)| (seats.end() - seats.start()) as usize);
        self.context.spend_steps(field, seats.sum())?;
        Ok(found)
    }

    pub fn check_all_found(&self) -> Result<()> {
        for (field, seen) in self.lists.values() {
            let items = self.source.texts(field)?;
            if let Some((item, _)) = items.iter().zip(seen).find(|(_, seen)| !**seen) {
                let remedy = "write the label of a numbered seat as tickets show it, like \"12A\" \
                              or \"03-12A\"";
                return Err(self
                    .source
                    .error(field, format!("no seat {}; {remedy}", quoted(item))));
            }
        }
        Ok(())
    }
}

fn seating(class: &Class) -> &Seating {
    class.capacity.seating().expect("a seat was found in it")
}

fn numbered(seating: Seating) -> Capacity {
    if seating.size() == 0 { Capacity::Counted(0) } else { Capacity::Numbered(seating) }
}

fn locate(classes: &[Class], label: &str) -> Option<(usize, u32)> {
    let find = |label: &str| {
        let mut classes = classes.iter().enumerate();
        classes.find_map(|(index, class)| Some((index, class.capacity.seating()?.seat(label)?)))
    };
    find(label).or_else(|| find(&label.to_uppercase()))
}

/// Each class numbers its sections and rows from 0, so those of several have to be kept apart.
fn append(seats: &mut Vec<Seat>, more: &Seating) {
    let section = seats.iter().map(|seat| seat.position.section + 1).max().unwrap_or(0);
    let row = seats.iter().map(|seat| seat.position.row + 1).max().unwrap_or(0);
    seats.extend(more.seats().map(|mut seat| {
        seat.position.section += section;
        seat.position.row += row;
        seat
    }));
}
