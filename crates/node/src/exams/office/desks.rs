//! Who sits where.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use onsale_engine::Action;
use onsale_engine::catalog::ExamRoom;
use onsale_engine::records::{Desk, Status};
use onsale_engine::values::{Id, Serial};

use super::{Office, SLICE};
use crate::keys::random_number;
use crate::node::blocking;
use crate::{NodeError, OpenOrder};

pub enum Assignment {
    Made {
        assigned: usize,
        /// Those who had a desk before.
        kept: usize,
        /// Those whose application, or the desk drawn for it, changed meanwhile.
        missed: usize,
        free: usize,
    },
    /// Nothing has changed.
    TooFewDesks { applicants: usize, free: usize },
}

impl Office {
    /// The free desks are used in the catalog's order, and who gets which is drawn.
    pub async fn assign_desks(&self) -> Result<Assignment, NodeError> {
        let office = self.clone();
        let (applicants, taken) = blocking(move || office.draw_applicants()).await?;
        let desks =
            self.exam.rooms.iter().flat_map(|room| {
                (1..=room.desks).map(|number| Desk { room: room.id.clone(), number })
            });
        let desks: Vec<_> = desks.filter(|desk| !taken.contains(desk)).collect();
        if desks.len() < applicants.len() {
            return Ok(Assignment::TooFewDesks { applicants: applicants.len(), free: desks.len() });
        }
        let mut assigned = 0;
        for (serials, desks) in applicants.chunks(SLICE).zip(desks.chunks(SLICE)) {
            let actions =
                serials.iter().copied().zip(desks.iter().cloned().map(Action::AssignDesk));
            assigned += self.act_on_each(actions.collect()).await?.iter().flatten().count();
        }
        let (missed, free) = (applicants.len() - assigned, desks.len() - assigned);
        Ok(Assignment::Made { assigned, kept: taken.len(), missed, free })
    }

    /// The paid applications without a desk, in random order, and the desks that are taken.
    fn draw_applicants(&self) -> Result<(Vec<Serial>, BTreeSet<Desk>), NodeError> {
        let (mut applicants, mut taken) = (Vec::new(), BTreeSet::new());
        self.scan(Serial::NONE, |stored| {
            match stored.order.desk() {
                Some((_, desk)) => drop(taken.insert(desk.clone())),
                None if stored.order.status == Status::Paid => applicants.push(stored.order.serial),
                None => {}
            }
            Ok(ControlFlow::Continue(()))
        })?;
        applicants.sort_by_cached_key(|_| random_number());
        Ok((applicants, taken))
    }

    /// Visits one room, or all in which somebody sits, with the applications by desk. It blocks,
    /// and keeps one room's in memory.
    pub fn each_room(
        &self,
        only: Option<&str>,
        mut visit: impl FnMut(&ExamRoom, &[OpenOrder]) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        let mut rooms = BTreeMap::<Id, BTreeMap<u16, Serial>>::new();
        self.scan(Serial::NONE, |stored| {
            if let Some((_, desk)) = stored.order.desk() {
                rooms
                    .entry(desk.room.clone())
                    .or_default()
                    .insert(desk.number, stored.order.serial);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        for room in &self.exam.rooms {
            let desks = rooms.remove(&room.id).unwrap_or_default();
            if only.map_or(desks.is_empty(), |id| id != room.id.as_str()) {
                continue;
            }
            let tables = self.store.tables.snapshot(&self.seller.seller)?;
            let mut seated = Vec::new();
            for serial in desks.into_values() {
                // It may have been withdrawn since the scan.
                let stored = tables.order(serial)?;
                let stored =
                    stored.filter(|s| s.order.desk().is_some_and(|(_, d)| d.room == room.id));
                seated.extend(stored.map(|s| self.node.open(&self.seller, s)).transpose()?);
            }
            drop(tables);
            visit(room, &seated)?;
        }
        Ok(())
    }
}
