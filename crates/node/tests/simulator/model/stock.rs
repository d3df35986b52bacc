//! What is taken and what is free, worked out from the list of orders each time.

use std::collections::BTreeSet;

use onsale_engine::Refusal;
use onsale_engine::catalog::{Capacity, Class};
use onsale_engine::records::{Status, Ticket};
use onsale_engine::stock::Counts;
use onsale_engine::values::{Id, Time};

use super::{Listing, Model, Span, overlap};
use crate::world;

/// What the claims on the reserve have for an institution.
pub const RESERVE: &str = "(reserve)";

#[derive(Clone, Debug, PartialEq)]
pub struct Seat {
    pub label: Id,
    pub index: usize,
    coach: u16,
    row: u16,
    bench: u8,
}

/// None for a counted class.
pub fn seats_of(class: &Class) -> Option<Vec<Seat>> {
    let Capacity::Numbered(seating) = &class.capacity else { return None };
    let mut seats = Vec::new();
    let seating = seating.grid().expect("it has no plan");
    for &coach in if seating.coaches.is_empty() { &[0][..] } else { &seating.coaches } {
        let prefix = if coach == 0 { String::new() } else { format!("{coach:02}-") };
        for row in seating.rows.clone() {
            for place in &seating.places {
                let label = match place.name.parse::<u8>() {
                    Ok(number) => format!("{prefix}R{row}-{number}"),
                    Err(_) => format!("{prefix}{row}{}", place.name),
                };
                let (label, index) = (label.into(), seats.len());
                seats.push(Seat { label, index, coach, row, bench: place.bench });
            }
        }
    }
    Some(seats)
}

/// From best to worst.
pub const CLOSENESS: [&str; 4] =
    ["seated side by side", "seated across the aisle", "seated in one coach", "seated apart"];

/// The best index into [`CLOSENESS`] that `people` can get from `seats`, which are in order.
pub fn best_closeness(seats: &[Seat], people: usize) -> usize {
    let longest = |together: fn(&Seat, &Seat) -> bool| {
        seats.chunk_by(together).map(<[_]>::len).max().unwrap_or(0)
    };
    fn adjoin(a: &Seat, b: &Seat) -> bool {
        (a.coach, a.row, a.index + 1) == (b.coach, b.row, b.index)
    }
    let room = [
        longest(|a, b| adjoin(a, b) && a.bench == b.bench),
        longest(adjoin),
        longest(|a, b| a.coach == b.coach),
    ];
    room.iter().position(|&room| room >= people).unwrap_or(room.len())
}

pub struct Taken {
    pub span: Span,
    pub seat: Option<Id>,
    pub held_until: Option<Time>,
    pub allotment: Option<Id>,
}

/// One class of one offer.
#[derive(Default)]
pub struct Stock {
    pub size: usize,
    pub seats: Option<Vec<Seat>>,
    pub taken: Vec<Taken>,
    pub in_waves: usize,
    pub reserve: usize,
    pub next_wave: Option<Time>,
    pub allotments: Vec<(Id, usize)>,
}

impl Stock {
    pub fn empty(class: &Class) -> Stock {
        let seats = seats_of(class);
        let size = match class.capacity {
            Capacity::Counted(size) => size as usize,
            Capacity::Numbered(_) => seats.iter().flatten().count(),
        };
        Stock { size, seats, ..Stock::default() }
    }

    pub fn on(&self, span: &Span) -> impl Iterator<Item = &Taken> {
        self.taken.iter().filter(move |taken| overlap(&taken.span, span))
    }

    pub fn peak(&self, span: &Span) -> usize {
        let load = |leg| self.taken.iter().filter(|taken| taken.span.contains(&leg)).count();
        span.clone().map(load).max().unwrap()
    }

    pub fn is_free(&self, label: &Id, span: &Span) -> bool {
        self.on(span).all(|taken| taken.seat.as_ref() != Some(label))
    }

    pub fn free_seats(&self, span: &Span) -> Option<Vec<Seat>> {
        let taken: Vec<_> = self.on(span).flat_map(|taken| &taken.seat).collect();
        let free = self.seats.as_ref()?.iter().filter(|seat| !taken.contains(&&seat.label));
        Some(free.cloned().collect())
    }

    fn free(&self, span: &Span) -> usize {
        let Some(seats) = &self.seats else { return self.size - self.peak(span) };
        let taken: BTreeSet<_> = self.on(span).flat_map(|taken| &taken.seat).collect();
        seats.len() - taken.len()
    }

    /// On each leg.
    fn allotted(&self, name: &Id, span: &Span) -> Vec<usize> {
        let theirs: Vec<_> = self.on(span).filter(|t| t.allotment.as_ref() == Some(name)).collect();
        span.clone().map(|leg| theirs.iter().filter(|t| t.span.contains(&leg)).count()).collect()
    }

    pub fn allots(&self, name: &Id, span: &Span, people: usize) -> bool {
        let fits = |size| self.allotted(name, span).iter().all(|used| used + people <= size);
        self.allotments.iter().any(|(to, size)| to == name && fits(*size))
            && people <= self.free(span)
    }

    /// Whether `people` fit, if all but `from_stock` of them come from the reserve.
    pub fn fits_with_reserve(&self, span: &Span, people: usize, from_stock: usize) -> bool {
        let used = self.allotted(&RESERVE.into(), span).into_iter().max().unwrap();
        people - from_stock <= self.reserve.saturating_sub(used) && people <= self.free(span)
    }

    pub fn available(&self, span: &Span) -> usize {
        self.free(span).saturating_sub(self.kept(span))
    }

    pub fn kept(&self, span: &Span) -> usize {
        let reserve = (RESERVE.into(), self.reserve);
        let unused = self.allotments.iter().chain([&reserve]).map(|(name, size)| {
            size.saturating_sub(self.allotted(name, span).into_iter().min().unwrap())
        });
        self.in_waves + unused.sum::<usize>()
    }

    /// The calls where `people` would change seats, if each in turn takes the first of the seats
    /// that stay free for longest.
    pub fn seat_changes(mut self, span: &Span, people: usize) -> BTreeSet<usize> {
        let mut calls = BTreeSet::new();
        if self.seats.is_none() || self.size < self.peak(span) + self.kept(span) + people {
            return calls;
        }
        for _ in 0..people {
            let mut from = span.start;
            while from < span.end {
                let first_free =
                    |to| Some((self.free_seats(&(from..to))?.first()?.label.clone(), to));
                let (seat, to) = (from + 1..=span.end).map_while(first_free).last().unwrap();
                self.taken.push(Taken {
                    span: from..to,
                    seat: Some(seat),
                    held_until: None,
                    allotment: None,
                });
                calls.extend((from > span.start).then_some(from));
                from = to;
            }
        }
        calls
    }

    pub fn sold_out(&self, span: &Span, seat_change_at: Vec<Id>) -> Refusal {
        let told = |time| (time, world::zone());
        let first_expiry = self.on(span).filter_map(|taken| taken.held_until).min();
        Refusal::SoldOut {
            may_return_at: first_expiry.map(told),
            next_wave_at: self.next_wave.map(told),
            seat_change_at,
        }
    }

    pub fn counts(&self, span: &Span) -> Counts {
        let held = self.on(span).filter(|taken| taken.held_until.is_some()).count() as u32;
        let sold = self.on(span).count() as u32 - held;
        let available = self.available(span) as u32;
        Counts {
            available,
            held,
            sold,
            held_back: self.free(span) as u32 - available,
            in_review: 0,
        }
    }
}

impl Model {
    pub fn stock(&self, offer: &Id, listing: &Listing, class: &Class) -> Stock {
        let mut stock = Stock::empty(class);
        for (known, ticket) in self.live_tickets_in(offer, &class.id) {
            // Only events keep counting the tickets that have left memory.
            if known.in_memory || listing.run.is_none() {
                stock.taken.push(Taken {
                    span: listing.span_of(ticket).expect("a live ticket keeps its calls"),
                    seat: seat_of(ticket).cloned(),
                    held_until: (known.order.status == Status::Held).then_some(known.order.pay_by),
                    allotment: ticket.claims[0].allotment.clone().filter(|_| known.in_memory),
                });
            }
        }
        self.hold_back(&mut stock, offer, listing, class);
        stock
    }
}

pub fn seat_of(ticket: &Ticket) -> Option<&Id> {
    ticket.claims[0].seat.as_ref()
}
