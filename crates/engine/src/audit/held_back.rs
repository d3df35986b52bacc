//! The public has nothing that is held back, and no institution more than its allotment.
//!
//! A new catalog may hold back what is sold already. So a leg is judged only once an order has
//! been taken on it under the current catalog, under which what is held back can only shrink.

use std::collections::BTreeMap;

use super::{Report, Scene};
use crate::catalog::{Class, Moment, Offer, Wave, listing_of};
use crate::records::{Fact, FactKind, Order};
use crate::stock::RESERVE;
use crate::values::Id;

/// By offer, class and allotment; then by leg.
#[derive(Default)]
pub(super) struct HeldBackAudit(BTreeMap<(Id, Id, Option<Id>), Vec<Load>>);

#[derive(Clone, Copy, Default)]
struct Load {
    tickets: u32,
    is_judged: bool,
}

impl HeldBackAudit {
    pub fn add(&mut self, order: &Order, scene: &Scene) {
        // What another system has sold may lie anywhere.
        for ticket in order.live_tickets().filter(|_| !order.extra().is_imported) {
            let Some(offer) = scene.open_offer(ticket) else { continue };
            for claim in ticket.places() {
                let Some(legs) = offer.legs(claim.calls()) else { continue };
                let key = (ticket.offer.clone(), claim.pool.clone(), claim.allotment.clone());
                let loads = self.0.entry(key).or_default();
                loads.resize(loads.len().max(legs.range().end), Load::default());
                for load in &mut loads[legs.range()] {
                    load.tickets += 1;
                    load.is_judged |= scene.is_current(order);
                }
            }
        }
    }

    pub fn finish(&self, scene: &Scene, report: &mut Report) {
        for ((id, class, allotment), loads) in &self.0 {
            let Some(offer) = scene.catalog.offer(id) else { continue };
            let Some(class) = offer.class(class) else { continue };
            let judged = loads.iter().filter(|load| load.is_judged);
            let peak = judged.map(|load| load.tickets).max().unwrap_or(0);
            let (who, most) = match allotment {
                Some(name) if name.as_str() == RESERVE => {
                    ("the reserve".to_owned(), class.held_back.reserve)
                }
                Some(name) => {
                    let listed = class.held_back.allotments.iter().find(|a| a.institution == *name);
                    (format!("the allotment of {name}"), listed.map_or(0, |listed| listed.size))
                }
                // The check of capacity covers it.
                None if class.held_back.is_empty() => continue,
                None => ("the public's stock".to_owned(), for_the_public(id, &offer, class, scene)),
            };
            if peak > most {
                let class = &class.id;
                report.fault(format!("{id} {class}: {who} is {most} places, but {peak} are taken"));
            }
        }
    }
}

fn for_the_public(id: &str, offer: &Offer, class: &Class, scene: &Scene) -> u32 {
    let controls = [id, listing_of(id)].map(|name| scene.facts_of(FactKind::Control, name).next());
    let released = controls.into_iter().flat_map(|fact| match fact {
        Some(Fact::Control(control)) => &control.released[..],
        _ => &[],
    });
    let released: Vec<_> = released.filter(|released| released.class == class.id).collect();
    let is_to_come = |at: Option<Moment>| at.is_none_or(|at| scene.now < offer.time_of(at));
    let is_held = |wave: &&Wave| {
        is_to_come(wave.at) && released.iter().all(|released| !released.waves.contains(&wave.id))
    };
    let held_back = &class.held_back;
    let waves = held_back.waves.iter().filter(is_held).map(|wave| wave.size);
    let allotments = held_back.allotments.iter().filter(|a| is_to_come(a.until)).map(|a| a.size);
    let from_reserve = released.iter().map(|released| released.reserve).max().unwrap_or(0);
    let reserve = held_back.reserve.saturating_sub(from_reserve);
    class.capacity.size().saturating_sub(reserve + waves.chain(allotments).sum::<u32>())
}
