//! What sellers tell each other of their people's journeys, and what comes of it.

use onsale_engine::people::Travel;
use onsale_engine::records::Ticket;
use onsale_engine::values::{KeyedHash, Time};
use onsale_engine::{Form, Outcome, Refusal};

use super::choice::Choice;
use super::{Listing, Model};
use crate::server::Answer;

pub(super) fn check_elsewhere(form: &Form, choice: &Choice) -> Result<(), Refusal> {
    let Some(run) = &choice.listing.run else { return Ok(()) };
    let (departs, arrives) = run.times(&choice.span);
    let mut theirs = form.elsewhere.iter().filter(|travel| form.people.contains(&travel.person));
    match theirs.all(|travel| travel.arrives <= departs || arrives <= travel.departs) {
        true => Ok(()),
        false => Err(Refusal::TripConflict),
    }
}

impl Model {
    /// As it was sold, and by today's timetable.
    pub(super) fn times_of(&self, ticket: &Ticket) -> impl Iterator<Item = (Time, Time)> + use<> {
        let as_sold = ticket.journey.as_ref().map(|journey| (journey.departs, journey.arrives));
        let today = Listing::find(&self.catalog, &ticket.offer)
            .and_then(|listing| Some(listing.run.as_ref()?.times(&listing.span_of(ticket)?)));
        as_sold.into_iter().chain(today)
    }

    /// Their order and repeats are the engine's to choose.
    pub(super) fn judge_travels(&mut self, people: &[KeyedHash], told: Option<&Answer>) {
        let Some(told) = told else { return };
        let Ok(Outcome::Travels(told)) = told else { panic!("asking for travels gave {told:?}") };
        let (mut expected, mut has_moved) = (Vec::new(), false);
        for (known, ticket) in self.live_tickets() {
            if known.in_memory && people.contains(&ticket.person) {
                let (person, order) = (ticket.person, known.order.serial);
                let is_flagged = known.order.extra().has_conflict;
                let travel =
                    |(departs, arrives)| Travel { person, order, departs, arrives, is_flagged };
                expected.extend(self.times_of(ticket).map(travel));
                has_moved |= self.times_of(ticket).min() != self.times_of(ticket).max();
            }
        }
        let is_within = |some: &[Travel], all: &[Travel]| some.iter().all(|t| all.contains(t));
        assert!(is_within(told, &expected) && is_within(&expected, told), "{told:?} {expected:?}");
        self.coverage.note_if(has_moved, "travel told as sold and as moved");
        self.coverage.note_if(expected.iter().any(|t| t.is_flagged), "flagged travel told");
    }
}
