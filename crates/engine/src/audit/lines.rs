//! Nobody has places that should have gone to someone who still waits.
//!
//! Only orders for the same class and calls are compared: a new timetable can change which
//! trips lie within which.

use std::collections::BTreeMap;

use super::Findings;
use crate::records::{CallRef, Order, Status};
use crate::values::{Id, Serial};

type Trip = (Id, Id, Option<(CallRef, CallRef)>);

#[derive(Default)]
pub(super) struct LineAudit(BTreeMap<Trip, Line>);

#[derive(Default)]
struct Line {
    /// For each size of group, the first rank that waits.
    waiting: BTreeMap<usize, u32>,
    /// The drawn who have places: rank, size of group and order.
    served: Vec<(u32, usize, Serial)>,
    /// Those who have places, and came after someone who waits.
    newcomers: Vec<Serial>,
}

impl LineAudit {
    /// Orders come by rising serial.
    pub fn add(&mut self, order: &Order) {
        let (first, people, rank) = (&order.tickets[0], order.attendees(), order.extra().rank);
        let trip = || {
            let calls = first.calls().map(|(from, to)| (from.clone(), to.clone()));
            (first.offer.clone(), first.class.clone(), calls)
        };
        let has_public_places = first.is_live()
            && order.tickets.iter().flat_map(|t| &t.claims).all(|claim| claim.allotment.is_none());
        match rank {
            Some(rank) if order.status == Status::Waiting => {
                let line = self.0.entry(trip()).or_default();
                let first_rank = line.waiting.entry(people).or_insert(rank);
                *first_rank = rank.min(*first_rank);
            }
            Some(rank) if has_public_places => {
                self.0.entry(trip()).or_default().served.push((rank, people, order.serial));
            }
            None if has_public_places && !order.extra().is_imported => {
                let line = self.0.get_mut(&trip()).filter(|line| !line.waiting.is_empty());
                line.into_iter().for_each(|line| line.newcomers.push(order.serial));
            }
            Some(_) | None => {}
        }
    }

    pub fn finish(&self) -> Findings {
        let mut findings = Vec::new();
        for line in self.0.values() {
            for &(rank, people, order) in &line.served {
                let first = line.waiting.range(..=people).map(|(_, &rank)| rank).min();
                if let Some(first) = first.filter(|&first| first < rank) {
                    let finding =
                        format!("it has places at rank {rank}, while rank {first} waits for them");
                    findings.push((order, finding));
                }
            }
            let finding = "it came after the draw, but has places while others wait for them";
            findings.extend(line.newcomers.iter().map(|&order| (order, finding.to_owned())));
        }
        findings
    }
}
