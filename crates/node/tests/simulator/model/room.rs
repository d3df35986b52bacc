//! Who gets a waiting room's pass, and how long it lasts.

use onsale_engine::catalog::Door;
use onsale_engine::doors::room::{Standing, Visitor};
use onsale_engine::records::{Pass, PassState};
use onsale_engine::values::{Id, KeyedHash};
use onsale_engine::{Denial, Outcome, Refusal};

use super::{Listing, Model};
use crate::server::Answer;
use crate::world::HOUR;

impl Model {
    pub(super) fn expire_passes(&mut self) {
        for pass in self.passes.values_mut() {
            if pass.state == PassState::Valid && pass.expires_at <= self.now {
                pass.state = PassState::Expired;
            }
        }
        self.passes.retain(|_, pass| self.now < pass.expires_at.plus(HOUR));
    }

    pub(super) fn admit(&mut self, offer: &Id, visitor: Visitor, percent: u8, turn: u64) -> Answer {
        let listing = Listing::find(&self.catalog, offer).ok_or(Refusal::UnknownOffer)?;
        let Door::Room { size } = listing.terms.admission.door else { return Err(Refusal::NoRoom) };
        let legs = listing.legs();
        if listing.closes(&(legs - 1..legs)) <= self.now {
            return Err(Refusal::NotOnSale { opens_at: None });
        }
        let (key, network) = ((offer.clone(), visitor.person), visitor.origin.network);
        let mut pass = match self.passes.get(&key) {
            Some(pass) if pass.state == PassState::Valid && pass.network == network => {
                Some(pass.clone())
            }
            Some(pass) if pass.state == PassState::Valid => {
                return Err(Denial::PassElsewhere.into());
            }
            Some(pass) if pass.turn > visitor.after_turn => {
                let is_used = pass.state == PassState::Used;
                return Err(if is_used { Denial::PassUsed } else { Denial::PassExpired }.into());
            }
            _ => None,
        };
        let (mut left, mut held) = (0, 0);
        for class in listing.classes {
            let stock = self.stock(offer, &listing, class);
            left += (0..legs).map(|leg| stock.available(&(leg..leg + 1))).max().unwrap() as u32;
            held += stock.counts(&(0..legs)).held;
        }
        let opens = listing.opens_to(visitor.code.is_some());
        let is_open = opens.is_none_or(|opens| opens <= self.now) && !self.is_paused(offer);
        let room = if is_open { (size * u32::from(percent)).div_ceil(100).min(left) } else { 0 };
        let inside =
            self.passes.values().filter(|p| p.offer == *offer && p.state == PassState::Valid);
        let vacancies = room.saturating_sub(inside.clone().count() as u32);
        let (terms, places) =
            (listing.terms, listing.classes.iter().map(|class| class.capacity.size()).sum());
        let share = size.min(places) * u32::from(terms.caps.unpaid_percent) / 100;
        let most = share.max(terms.caps.unpaid_tickets).max(terms.max_attendees.into());
        let most = Some(most).filter(|_| !visitor.origin.is_exempt);
        let neighbours = inside.clone().filter(|pass| pass.network == network).count() as u32;
        let network_vacancies = most.map(|most| most.saturating_sub(neighbours));
        self.coverage.note_if(room > 0 && vacancies == 0, "room full");
        if pass.is_none() && vacancies > 0 && network_vacancies != Some(0) {
            let presale = terms.admission.presale.as_ref();
            let is_early = listing.opens_to(false).is_some_and(|opens| self.now < opens);
            let uses = presale
                .filter(|presale| presale.opens.is_none() || is_early)
                .and_then(|presale| presale.uses);
            let scope = if listing.run.is_some() { "rail" } else { offer };
            let code = uses.and(visitor.code).map(|code| KeyedHash(code.0).within(scope));
            let sharing = inside.filter(|pass| pass.code == code).count() as u32;
            if code.is_some_and(|key| Some(self.count_uses(key) + sharing) >= uses) {
                return Err(Denial::CodeUsed.into());
            }
            let (expires_at, state) = (self.now.plus(HOUR / 4), PassState::Valid);
            let new = Pass {
                offer: offer.clone(),
                visitor: visitor.person,
                turn,
                expires_at,
                state,
                network,
                most,
                code,
            };
            let earlier = self.passes.insert(key, pass.insert(new).clone());
            self.coverage.note_if(earlier.is_some(), "admitted again");
        }
        Ok(Outcome::Standing(Standing {
            size,
            opens,
            vacancies,
            network_vacancies,
            left,
            held,
            pass,
        }))
    }
}
