//! A draw small enough to take one step for its seal, and one for its decisions.

use onsale_engine::doors::lottery::{ListHasher, Lots, commitment_to, sealed_round};
use onsale_engine::records::{Closing, Draw, Order, Seal, Status};
use onsale_engine::values::Id;
use onsale_engine::{Outcome, Refusal};

use super::{Listing, Model, extra};
use crate::journal::History;
use crate::server::{Answer, DRAW_KEY};

impl Model {
    pub(super) fn open_draw(&mut self, offer: &Id) {
        let draw = Draw::new(offer.clone(), DRAW_KEY.commitment(offer));
        self.draws.entry(offer.clone()).or_insert((draw, Vec::new()));
    }

    pub(super) fn reveal(&mut self, offer: &Id, round: u64, signature: &[u8]) -> Answer {
        let (draw, _) = self.draws.get_mut(offer).ok_or(Refusal::UnknownOffer)?;
        if draw.randomness.is_some() || draw.seal.and_then(|seal| seal.round) != Some(round) {
            return Err(Refusal::UnknownOffer);
        }
        draw.randomness = Some(signature.to_vec());
        self.coverage.note("drand revealed");
        Ok(Outcome::Done)
    }

    pub(super) fn advance_draws(&mut self, journal: &History) {
        let mut draws: Vec<_> =
            self.draws.values().filter(|(draw, _)| !draw.is_decided()).cloned().collect();
        draws.sort_by_key(|(draw, _)| journal.drawn.iter().position(|offer| *offer == draw.offer));
        for (mut draw, mut list) in draws {
            match draw.seal {
                None => self.seal_if_due(&mut draw, &mut list),
                Some(seal) => self.decide_draw(&mut draw, seal, &list, journal),
            }
            self.draws.insert(draw.offer.clone(), (draw, list));
        }
    }

    fn seal_if_due(&mut self, draw: &mut Draw, list: &mut Vec<Order>) {
        let planned =
            Listing::find(&self.catalog, &draw.offer).and_then(|listing| listing.closing());
        let closing = planned.unwrap_or(Closing { at: self.now, round: None });
        if self.now < closing.at {
            return;
        }

        let queued = self.on_offer(&draw.offer, Status::Queued);
        *list = queued.filter(|order| order.extra().entry.is_some()).cloned().collect();
        let mut hasher = ListHasher::new(&draw.offer);
        list.iter().for_each(|order| hasher.add(order.extra().entry.unwrap()));
        let round = closing.round.map(|round| sealed_round(round, self.now));
        draw.seal = Some(Seal { at: self.now, entries_hash: hasher.finish(), round });
        (draw.closed, draw.listed) = (Some(closing), list.len() as u32);
    }

    fn decide_draw(&mut self, draw: &mut Draw, seal: Seal, list: &[Order], journal: &History) {
        if seal.round.is_none() {
            draw.randomness = journal.draws[&draw.offer].randomness.clone();
            let seed = draw.randomness.as_ref().expect("the seed follows the seal");
            assert_eq!(commitment_to(seed), draw.commitment, "the seed of {}", draw.offer);
        }
        let Some(randomness) = &draw.randomness else { return };
        if self.is_paused(&draw.offer) {
            return self.coverage.note("draw held up by a pause");
        }
        let codes = list.iter().map(|order| order.extra().entry.unwrap());
        for (index, rank) in
            Lots::new(seal.entries_hash, randomness).order(codes).into_iter().zip(1..)
        {
            let mut order = self.orders[list[index as usize].serial.0 as usize - 1].order.clone();
            if order.status == Status::Queued {
                extra(&mut order).rank = Some(rank);
                self.decide_entry(order, journal);
            } else {
                self.coverage.note("dropped out after the seal");
            }
        }
        draw.decided = draw.listed;
    }

    fn decide_entry(&mut self, mut order: Order, journal: &History) {
        let catalog = self.catalog.clone();
        let choice = self.choose_again(&catalog, &order);
        match choice.and_then(|choice| self.grant(&mut order, &choice, journal)) {
            Err(Refusal::SoldOut { .. } | Refusal::NotOnSale { opens_at: Some(_) }) => {
                order.status = Status::Waiting;
                self.store(order);
            }
            granted => self.conclude(order, granted, "won a draw"),
        }
    }

    /// Notes what was under way when `event` struck.
    pub fn note_stages(&mut self, event: &str) {
        let undecided = self.draws.values().map(|(draw, _)| draw).filter(|draw| !draw.is_decided());
        let stage = |draw: &Draw| match (draw.seal.map(|seal| seal.round), &draw.randomness) {
            (None, _) => "an open draw",
            (Some(None), None) => "a sealed draw",
            (Some(Some(_)), None) => "a wait for drand",
            (Some(_), Some(_)) => "a revealed draw",
        };
        let mut stages: Vec<_> = undecided.map(stage).collect();
        stages.extend(self.all().filter_map(|order| match order.status {
            Status::Waiting => Some("a line"),
            Status::Queued if order.extra().entry.is_none() => Some("a queue"),
            _ => None,
        }));
        stages.into_iter().for_each(|stage| self.coverage.note(&format!("{event} in {stage}")));
    }
}
