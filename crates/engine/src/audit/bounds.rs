//! No shared capacity, quota or limit across a tour is exceeded, and no desk has two people.
//!
//! A new catalog may draw these lines through what is sold already. So quotas and limits are judged
//! only where an order has been taken under the current catalog.

use std::collections::BTreeMap;

use super::{Findings, Report, Scene};
use crate::records::{Desk, Order};
use crate::values::{Id, KeyedHash, Serial};

#[derive(Default)]
pub(super) struct BoundsAudit {
    /// By offer and shared capacity: its size, and what is taken of it.
    shared: BTreeMap<(Id, Id), (u32, u32)>,
    /// By offer, class, quota and leg.
    quotas: BTreeMap<(Id, Id, usize, usize), OtherTrips>,
    /// A person's tickets in a limit group, each with the limit if its order is judged.
    grouped: Vec<(KeyedHash, Serial, Option<u16>)>,
    desks: Vec<(Id, Desk, Serial)>,
}

/// What a quota leaves to the trips that it is not for, and what they have.
struct OtherTrips {
    most: u32,
    taken: u32,
    is_judged: bool,
}

impl BoundsAudit {
    pub fn add(&mut self, order: &Order, scene: &Scene) {
        self.desks
            .extend(order.desk().map(|(exam, desk)| (exam.clone(), desk.clone(), order.serial)));
        for ticket in order.live_tickets() {
            let Some((offer, trip)) = scene.open_offer(ticket).and(scene.catalog.locate(ticket))
            else {
                continue;
            };
            let (terms, is_judged) = (offer.terms(), scene.is_current(order));
            if let Some(group) =
                terms.booking.limit_group.as_ref().filter(|_| !ticket.is_tentative())
            {
                self.grouped.push((
                    ticket.person.within(group),
                    order.serial,
                    is_judged.then_some(terms.per_person),
                ));
            }
            let Some(class) = offer.class(&ticket.class).filter(|_| ticket.fare.takes_place())
            else {
                continue;
            };
            for shared in &class.bounds.shared {
                self.shared
                    .entry((ticket.offer.clone(), shared.id.clone()))
                    .or_insert((shared.size, 0))
                    .1 += 1;
            }
            let public = ticket
                .claims
                .iter()
                .filter(|c| c.allotment.is_none() && !order.extra().is_imported);
            for (index, quota) in class.held_back.quotas.iter().enumerate() {
                let lasts = quota.until.is_none_or(|until| scene.now < offer.time_of(until));
                let Some((kept_on, is_for)) =
                    quota.on(&offer).filter(|(_, is_for)| lasts && !is_for(trip))
                else {
                    continue;
                };
                let others = public
                    .clone()
                    .filter_map(|claim| offer.legs(claim.calls()))
                    .filter(|&legs| !is_for(legs));
                for leg in others.flat_map(|legs| legs.shared_with(kept_on).range()) {
                    let (key, most) = (
                        (ticket.offer.clone(), class.id.clone(), index, leg),
                        class.capacity.size().saturating_sub(quota.size),
                    );
                    let load =
                        self.quotas.entry(key).or_insert(OtherTrips { most, taken: 0, is_judged });
                    (load.taken, load.is_judged) = (load.taken + 1, load.is_judged || is_judged);
                }
            }
        }
    }

    pub fn finish(&mut self, report: &mut Report) -> Findings {
        for ((offer, id), (size, taken)) in
            self.shared.iter().filter(|(_, (size, taken))| taken > size)
        {
            report.fault(format!(
                "{offer}: the shared capacity {id} is {size} places, but {taken} are taken"
            ));
        }
        for ((offer, class, ..), &OtherTrips { most, taken, is_judged }) in &self.quotas {
            if is_judged && taken > most {
                report.fault(format!("{offer} {class}: a quota leaves {most} places to other trips, but they have {taken}"));
            }
        }
        self.grouped.sort_unstable();
        let excesses = self.grouped.chunk_by(|a, b| a.0 == b.0).filter_map(|tickets| {
            let (count, &(_, latest, _)) = (tickets.len(), tickets.last()?);
            let most = tickets.iter().filter_map(|ticket| ticket.2).max()?;
            (count > most.into()).then(|| {
                (
                    latest,
                    format!("one document has {count} tickets in its group, but may have {most}"),
                )
            })
        });
        self.desks.sort_unstable();
        let shared_desks = self
            .desks
            .windows(2)
            .filter(|pair| (&pair[0].0, &pair[0].1) == (&pair[1].0, &pair[1].1));
        excesses
            .chain(shared_desks.map(|pair| (pair[1].2, "somebody else has its desk".to_owned())))
            .collect()
    }
}
