//! Refuses a catalog that would void stored forms, or change a draw under its entrants.

use crate::Engine;
use crate::catalog::{Catalog, Offer};
use crate::command::Refusal;
use crate::doors::lottery::planned_closing;
use crate::records::Draw;
use crate::values::Id;

impl Engine {
    pub(super) fn guard_forms(&self, new: &Catalog) -> Result<(), Refusal> {
        // An offer has one draw. A second would be run as a race, which is not what staff asked for.
        let reopens = |draw: &&Draw| {
            let event = new.event(&draw.offer).filter(|_| draw.closed.is_some());
            let closes = event.and_then(|event| Offer::Event(event).draw_closes());
            closes.is_some_and(|at| self.state.now < at)
        };
        if let Some(offer) = self.facts().draws().filter(reopens).map(|draw| &draw.offer).min() {
            return Err(Refusal::DrawHeld(offer.clone()));
        }
        let wronged =
            self.state.lines.offers().filter_map(|offer| Some((offer, self.wrong_to(offer, new)?)));
        wronged.min().map_or(Ok(()), |(offer, (forms, cause))| {
            Err(Refusal::WrongsForms { offer: offer.clone(), forms, cause: cause.into() })
        })
    }

    /// How many of an offer's stored forms `new` would wrong, and how.
    fn wrong_to(&self, id: &Id, new: &Catalog) -> Option<(u32, &'static str)> {
        let (old, lines, now) = (self.inventory().catalog(), &self.state.lines, self.state.now);
        let before = old.offer(id).filter(|offer| now < offer.ends())?;
        let after = new.offer(id);
        let is_gone = |class: &Id| {
            before.class(class).is_some() && after.is_none_or(|offer| offer.class(class).is_none())
        };
        let void: u32 = lines
            .queued_by_class(id)
            .filter(|(class, _)| is_gone(class))
            .map(|(_, forms)| forms)
            .sum();
        if void > 0 {
            return Some((
                void,
                "their class or train would be gone; to sell none of it, give it no places",
            ));
        }

        let entries = Some(lines.entries(id)).filter(|&entries| entries > 0)?;
        let planned = self
            .facts()
            .draw(id)
            .filter(|draw| draw.closed.is_none())
            .and(planned_closing(&before))?;
        let cause = match after.and_then(|offer| planned_closing(&offer)) {
            None => {
                "their draw would be gone; to end it early, set draw_closes to a minute from now"
            }
            Some(next) if next.round.is_some() != planned.round.is_some() => {
                "their draw would use other randomness than was announced"
            }
            Some(next) if next.at != planned.at && next.at <= now => {
                "their draw would have closed already; check draw_closes"
            }
            Some(_) => return None,
        };
        Some((entries, cause))
    }
}
