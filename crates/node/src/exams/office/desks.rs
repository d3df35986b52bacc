//! Who sits where.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use onsale_engine::catalog::ExamRoom;
use onsale_engine::records::{Desk, Status};
use onsale_engine::values::{Id, KeyedHash, OrderNumber, Serial};
use onsale_engine::{Action, Refusal};

use super::{Office, SLICE};
use crate::exams::answers::invalid;
use crate::keys::random_number;
use crate::threads::blocking;
use crate::{NodeError, OpenOrder};

/// Who is to get a desk.
pub enum Seating {
    /// The paid applications without one.
    Newcomers,
    /// Those who sit in these rooms, each in another.
    Vacate(Vec<String>),
    /// Without a `desk`, it is the room's first free one.
    One { order: OrderNumber, room: String, desk: Option<u16> },
}

pub enum Assignment {
    Made {
        assigned: usize,
        /// Those who keep the desk that they had.
        kept: usize,
        /// Those whose application, or the desk drawn for it, changed meanwhile.
        missed: usize,
        free: usize,
        /// The applications of each person who now has several desks.
        doubles: Vec<Vec<OrderNumber>>,
    },
    /// Nothing has changed.
    TooFewDesks { applicants: usize, free: usize },
}

/// A paid application.
struct Sitter {
    serial: Serial,
    person: KeyedHash,
    desk: Option<Desk>,
}

impl Sitter {
    fn is_in(&self, room: &str) -> bool {
        self.desk.as_ref().is_some_and(|desk| desk.room.as_str() == room)
    }
}

impl Office {
    /// The free desks are used in the catalog's order, and who gets which is drawn.
    pub async fn assign_desks(&self, seating: Seating) -> Result<Assignment, NodeError> {
        let office = self.clone();
        let mut all = blocking(move || office.draw_sitters()).await?;
        let (closed, wanted) = match seating {
            Seating::Newcomers => {
                (Vec::new(), Vec::from_iter((0..all.len()).filter(|&at| all[at].desk.is_none())))
            }
            Seating::Vacate(rooms) => {
                rooms.iter().try_for_each(|room| self.room("vacate", room).map(drop))?;
                let leaving = (0..all.len()).filter(|&at| rooms.iter().any(|r| all[at].is_in(r)));
                let leaving = leaving.collect();
                (rooms, leaving)
            }
            Seating::One { order, room, desk } => {
                return self.seat_one(all, order, &room, desk).await;
            }
        };
        let desks = self.free_desks(&all, &closed);
        if desks.len() < wanted.len() {
            return Ok(Assignment::TooFewDesks { applicants: wanted.len(), free: desks.len() });
        }
        let mut assigned = 0;
        for (some, desks) in wanted.chunks(SLICE).zip(desks.chunks(SLICE)) {
            let pairs = || some.iter().copied().zip(desks.iter().cloned());
            let actions = pairs().map(|(at, desk)| (all[at].serial, Action::AssignDesk(desk)));
            let outcomes = self.act_on_each(actions.collect()).await?;
            for ((at, desk), outcome) in pairs().zip(outcomes) {
                match outcome {
                    Ok(_) => (all[at].desk, assigned) = (Some(desk), assigned + 1),
                    // Running it again would not help.
                    Err(Refusal::LongOver) => return Err(Refusal::LongOver.into()),
                    Err(_) => {}
                }
            }
        }
        Ok(self.made(&all, &closed, assigned, wanted.len() - assigned))
    }

    async fn seat_one(
        &self,
        mut all: Vec<Sitter>,
        order: OrderNumber,
        room: &str,
        number: Option<u16>,
    ) -> Result<Assignment, NodeError> {
        let room = &self.room("room", room)?.id;
        let at = all.iter().position(|sitter| self.number(sitter) == order);
        let at = at
            .ok_or_else(|| invalid("order", "the exam has no paid application with this number"))?;
        let named = number.map(|number| Desk { room: room.clone(), number });
        let own = all[at].desk.clone().filter(|desk| desk.room == *room);
        let free = || self.free_desks(&all, &[]).into_iter().find(|desk| desk.room == *room);
        let Some(desk) = named.or(own).or_else(free) else {
            return Ok(Assignment::TooFewDesks { applicants: 1, free: 0 });
        };
        let action = (order.serial, Action::AssignDesk(desk.clone()));
        self.act_on_each(vec![action]).await?.remove(0)?;
        let has_moved = all[at].desk.replace(desk.clone()) != Some(desk);
        Ok(self.made(&all, &[], has_moved.into(), 0))
    }

    pub fn room(&self, field: &str, id: &str) -> Result<&ExamRoom, NodeError> {
        let room = self.catalog.exam_room(&self.exam.id, id);
        room.ok_or_else(|| invalid(field, format!("the exam has no room `{id}`")))
    }

    fn number(&self, sitter: &Sitter) -> OrderNumber {
        OrderNumber { seller: self.seller.seller.code, serial: sitter.serial }
    }

    /// In the catalog's order, and outside the rooms that are `closed`.
    fn free_desks(&self, all: &[Sitter], closed: &[String]) -> Vec<Desk> {
        let taken: BTreeSet<_> = all.iter().flat_map(|sitter| &sitter.desk).collect();
        let rooms =
            self.exam.rooms.iter().filter(|room| !closed.iter().any(|id| id == room.id.as_str()));
        let desks = rooms
            .flat_map(|room| (1..=room.desks).map(|number| Desk { room: room.id.clone(), number }));
        desks.filter(|desk| !taken.contains(desk)).collect()
    }

    fn made(
        &self,
        all: &[Sitter],
        closed: &[String],
        assigned: usize,
        missed: usize,
    ) -> Assignment {
        let mut seated: Vec<_> = all.iter().filter(|sitter| sitter.desk.is_some()).collect();
        seated.sort_unstable_by_key(|sitter| (sitter.person.0, sitter.serial));
        let doubles = seated.chunk_by(|a, b| a.person == b.person).filter(|own| own.len() > 1);
        Assignment::Made {
            assigned,
            kept: seated.len() - assigned,
            missed,
            free: self.free_desks(all, closed).len(),
            doubles: doubles.map(|own| own.iter().map(|one| self.number(one)).collect()).collect(),
        }
    }

    /// In random order.
    fn draw_sitters(&self) -> Result<Vec<Sitter>, NodeError> {
        let mut all = Vec::new();
        self.orders.scan(Serial::NONE, |stored| {
            let order = &stored.order;
            if order.status == Status::Paid {
                let desk = order.desk().map(|(_, desk)| desk.clone());
                all.push(Sitter { serial: order.serial, person: order.tickets[0].person, desk });
            }
            Ok(ControlFlow::Continue(()))
        })?;
        all.sort_by_cached_key(|_| random_number());
        Ok(all)
    }

    /// Visits one room, or all in which somebody sits, with the applications by desk. It blocks,
    /// and keeps one room's in memory.
    pub fn each_room(
        &self,
        only: Option<&str>,
        mut visit: impl FnMut(&ExamRoom, &[OpenOrder]) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        let mut rooms = BTreeMap::<Id, Vec<Serial>>::new();
        self.orders.scan(Serial::NONE, |stored| {
            if let Some((_, desk)) = stored.order.desk() {
                rooms.entry(desk.room.clone()).or_default().push(stored.order.serial);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        for room in &self.exam.rooms {
            let serials = rooms.remove(&room.id).unwrap_or_default();
            if only.map_or(serials.is_empty(), |id| id != room.id.as_str()) {
                continue;
            }
            let mut stored =
                self.store.tables.snapshot(&self.seller.seller)?.orders_in(&serials)?;
            // One may have been withdrawn or moved since the scan.
            stored.retain(|one| one.order.desk().is_some_and(|(_, desk)| desk.room == room.id));
            stored.sort_by_key(|one| one.order.desk().map(|(_, desk)| desk.number));
            let seated = stored.into_iter().map(|one| self.node.open(&self.seller, one));
            visit(room, &seated.collect::<Result<Vec<_>, _>>()?)?;
        }
        Ok(())
    }
}
