//! Nobody has places that should have gone to someone who still waits.
//!
//! Only orders for the same class and calls are compared: a new timetable can change which
//! trips lie within which.

use std::collections::BTreeMap;

use super::{Findings, Scene};
use crate::records::{CallRef, Counters, Order, Ticket, Wait, places_for};
use crate::values::{Id, Serial, Time};

type Trip = (Id, Id, Option<(CallRef, CallRef)>);

#[derive(Default)]
pub(super) struct LineAudit {
    lines: BTreeMap<Trip, Line>,
    /// On the waitlist.
    turns: Vec<(u64, Serial)>,
}

#[derive(Default)]
struct Line {
    /// For each need, the first turn that waits.
    waiting: BTreeMap<Need, u64>,
    /// When the first of them joined.
    since: Option<Time>,
    /// Those who have places from it, with their turns.
    served: Vec<(u64, Need, Serial)>,
    /// Those who have places, and came after someone who waits.
    newcomers: Vec<Serial>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Need {
    people: usize,
    changes_seats: bool,
}

fn trip_of(ticket: &Ticket) -> Trip {
    (ticket.offer.clone(), ticket.class.clone(), ticket.owned_calls())
}

fn joined(order: &Order, wait: &Wait) -> Time {
    let payment = wait.paid_by.and_then(|attempt| order.payments.get(usize::from(attempt)));
    payment.and_then(|payment| payment.received_at).unwrap_or(order.placed_at)
}

impl LineAudit {
    /// Orders come by rising serial.
    pub fn add(&mut self, order: &Order, scene: &Scene) {
        let (extra, own) = (order.extra(), &order.tickets[..order.attendees().max(1)]);
        let need =
            |tickets| Need { people: places_for(tickets), changes_seats: extra.changes_seats };
        let of_waitlist = extra.wait.as_ref().and_then(|wait| wait.turn);
        self.turns.extend(of_waitlist.map(|turn| (turn, order.serial)));
        let turn = extra.rank.map(u64::from).or(of_waitlist.map(|turn| turn + u64::from(u32::MAX)));
        if let Some(turn) = order.turn() {
            let since = order.live_wait().map_or(Time(i64::MIN), |wait| joined(order, wait));
            // Nothing is kept for a group that is larger than its whole class.
            let could_fit = |tickets: &&[Ticket]| {
                let offer = scene.catalog.offer(&tickets[0].offer);
                let class = offer.and_then(|offer| offer.class(&tickets[0].class));
                class.is_none_or(|class| places_for(tickets) <= class.capacity.size() as usize)
            };
            for tickets in order.awaited().filter(could_fit) {
                let line = self.lines.entry(trip_of(&tickets[0])).or_default();
                let first = line.waiting.entry(need(tickets)).or_insert(turn);
                (*first, line.since) =
                    (turn.min(*first), Some(line.since.map_or(since, |at| at.min(since))));
            }
        }
        // The seller's own moves, and what another system sold, come before any line.
        let is_public = |t: &Ticket| {
            t.extra().upset.is_none() && t.claims.iter().all(|c| c.allotment.is_none())
        };
        if !own[0].is_live() || extra.is_imported || !order.tickets.iter().all(is_public) {
            return;
        }
        if let Some(turn) = turn {
            self.lines.entry(trip_of(&own[0])).or_default().served.push((
                turn,
                need(own),
                order.serial,
            ));
        } else if !self.lines.is_empty()
            && let Some(line) = self.lines.get_mut(&trip_of(&own[0]))
            && line.since.is_some_and(|since| since < order.placed_at)
        {
            line.newcomers.push(order.serial);
        }
    }

    pub fn finish(&mut self, counters: Counters) -> Findings {
        let mut findings = Vec::new();
        for line in self.lines.values() {
            for &(turn, own, order) in &line.served {
                let fits_too = |need: &Need| {
                    need.people <= own.people && need.changes_seats >= own.changes_seats
                };
                let first = line
                    .waiting
                    .iter()
                    .filter(|(need, _)| fits_too(need))
                    .map(|(_, &turn)| turn)
                    .min();
                let finding =
                    first.filter(|&first| first < turn).map(|first| match u32::try_from(turn) {
                        Ok(rank) => format!(
                            "it has places at rank {rank}, while rank {first} waits for them"
                        ),
                        Err(_) => "it was filled, while someone before it waits for those places"
                            .to_owned(),
                    });
                findings.extend(finding.map(|finding| (order, finding)));
            }
            let finding = "it came later, but has places while others wait for them";
            findings.extend(line.newcomers.iter().map(|&order| (order, finding.to_owned())));
        }
        self.turns.sort_unstable();
        let misnumbered = self
            .turns
            .iter()
            .zip(1..)
            .find(|&(&(turn, _), due)| turn != due || turn > counters.turns);
        findings.extend(
            misnumbered.map(|(&(_, order), _)| {
                (order, "its turn on the waitlist is not its own".to_owned())
            }),
        );
        findings
    }
}
