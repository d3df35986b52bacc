//! Serves every line and queue after everything that happens, so it cannot miss a reason to.

use std::collections::BTreeSet;

use onsale_engine::Refusal;
use onsale_engine::records::{Cause, Channel, Order, Status};
use onsale_engine::stock::Way;
use onsale_engine::values::Id;

use super::choice::Choice;
use super::{Model, Span, overlap};
use crate::journal::History;

impl Model {
    pub fn on_offer(&self, offer: &Id, status: Status) -> impl Iterator<Item = &Order> {
        self.all().filter(move |order| order.status == status && order.tickets[0].offer == *offer)
    }

    pub fn queue(&self, offer: &Id) -> Vec<Order> {
        let forms = self.on_offer(offer, Status::Queued).filter(|o| o.extra().entry.is_none());
        let mut queue: Vec<_> = forms.cloned().collect();
        queue.sort_by_key(|o| (o.channel != Channel::Clerk, o.channel != Channel::Institution));
        queue
    }

    /// By rank, whatever the class.
    pub fn waiting(&self, offer: &Id) -> Vec<Order> {
        let mut line: Vec<_> = self.on_offer(offer, Status::Waiting).cloned().collect();
        line.sort_by_key(|order| order.extra().rank);
        line
    }

    pub(super) fn place_of(&self, order: &Order) -> Option<u32> {
        let first = order.tickets.first().filter(|_| order.status.is_undecided())?;
        let mut line = self.queue(&first.offer);
        if order.status == Status::Waiting {
            line = self.waiting(&first.offer);
            line.retain(|other| other.tickets[0].class == first.class);
        }
        line.iter().position(|other| other.serial == order.serial).map(|at| at as u32 + 1)
    }

    pub(super) fn serve_lines(&mut self, journal: &History) {
        let undecided = self.all().filter(|order| order.status.is_undecided());
        let mut offers: BTreeSet<_> =
            undecided.map(|order| order.tickets[0].offer.clone()).collect();
        offers.retain(|offer| !self.is_paused(offer));
        for offer in offers {
            while let Some(order) = self.next_in_line(&offer) {
                self.serve_waiting(order, journal);
            }
            self.queue(&offer).into_iter().for_each(|order| self.serve_queued(order, journal));
        }
    }

    /// The first who can have places that nobody before them is short of, or who never can.
    fn next_in_line(&mut self, offer: &Id) -> Option<Order> {
        let (line, catalog) = (self.waiting(offer), self.catalog.clone());
        let choices: Vec<_> = line.iter().map(|order| Choice::of(&catalog, order)).collect();
        for (index, own) in choices.iter().enumerate() {
            if let Some(own) = own.as_ref().filter(|c| self.now < c.listing.closes(&c.span)) {
                let stock = self.stock_for(own);
                if self.check_on_sale(own, true).is_err() || stock.available(&own.span) < own.people
                {
                    continue;
                }
                let short =
                    choices[..index].iter().flatten().filter(|c| self.leaves_short(own, c, 0));
                let passable_from = short
                    .map(|Choice { listing, span, .. }| {
                        listing.closes(span).plus(-i64::from(listing.terms.booking.passing_seconds))
                    })
                    .max();
                if passable_from > Some(self.now) {
                    self.coverage.note("kept for someone further ahead");
                    continue;
                }
                self.coverage.note_if(passable_from.is_some(), "served past a larger group");
            }
            return Some(line[index].clone());
        }
        None
    }

    fn serve_waiting(&mut self, mut order: Order, journal: &History) {
        let catalog = self.catalog.clone();
        if let Ok(choice) = self.choose_again(&catalog, &order) {
            let granted = self.grant(&mut order, &choice, journal);
            self.conclude(order, granted, "served from the line");
        } else {
            self.coverage.note("line ended by a new catalog");
            self.refuse(&mut order, Cause::SoldOut);
            self.store(order);
        }
    }

    fn serve_queued(&mut self, mut order: Order, journal: &History) {
        let catalog = self.catalog.clone();
        let granted = self.choose_again(&catalog, &order).and_then(|choice| {
            if self.way(&choice)? == Way::Enter {
                return Err(Refusal::DrawClosed);
            }
            self.check_line(&choice)?;
            self.grant(&mut order, &choice, journal)
        });
        self.conclude(order, granted, "served from the queue");
    }

    pub(super) fn conclude(&mut self, mut order: Order, granted: Result<(), Refusal>, case: &str) {
        match granted {
            Ok(()) => self.coverage.note_on(&order, case),
            Err(Refusal::SoldOut { .. }) => self.refuse(&mut order, Cause::SoldOut),
            Err(Refusal::PersonLimit) => self.refuse(&mut order, Cause::PersonLimit),
            Err(Refusal::TripConflict) => self.refuse(&mut order, Cause::TripConflict),
            Err(Refusal::UnpaidLimit { .. } | Refusal::NetworkLimit { .. }) => {
                self.refuse(&mut order, Cause::UnpaidLimit)
            }
            Err(_) => self.refuse(&mut order, Cause::NotOnSale),
        }
        self.store(order);
    }

    fn are_rivals(&self, own: &Choice, theirs: &Choice) -> bool {
        theirs.class.id == own.class.id
            && overlap(&theirs.span, &own.span)
            && theirs.people <= theirs.class.capacity.size() as usize
            && self.check_on_sale(theirs, true).is_ok()
    }

    /// Whether `own` would leave one who waits, and `spared` others, too few on the legs that they
    /// share; or would need a seat that has gathered for them.
    fn leaves_short(&self, own: &Choice, theirs: &Choice, spared: usize) -> bool {
        if !self.are_rivals(own, theirs) {
            return false;
        }
        let shared = theirs.span.start.max(own.span.start)..theirs.span.end.min(own.span.end);
        let stock = self.stock_for(own);
        let seats = stock.free_seats(&own.span).zip(stock.free_seats(&theirs.span));
        stock.available(&shared) < theirs.people + spared + own.people
            || seats.is_some_and(|(ours, gathered)| {
                needs_their_seats((&ours, own.people), (&gathered, theirs.people))
            })
    }

    /// A newcomer passes nobody, and leaves enough for any two with different needs.
    pub(super) fn check_line(&mut self, choice: &Choice) -> Result<(), Refusal> {
        let (waiting, mut before) = (self.waiting(&choice.offer), Vec::<(Span, usize)>::new());
        let line = waiting.iter().filter_map(|order| Choice::of(&self.catalog, order));
        let mut rivals = line.filter(|theirs| self.are_rivals(choice, theirs));
        let is_short = |theirs: Choice| {
            let (need, spared) =
                ((theirs.span.clone(), theirs.people), before.iter().map(|need| need.1).max());
            let is_new = !before.contains(&need);
            before.push(need);
            is_new && self.leaves_short(choice, &theirs, spared.unwrap_or(0))
        };
        if choice.allotment.is_none() && rivals.any(is_short) {
            self.coverage.note("kept for the line");
            return Err(self.stock_for(choice).sold_out(&choice.span, Vec::new()));
        }
        Ok(())
    }

    /// Whether seats may be kept for someone who waits for another trip.
    pub(super) fn steers_seats(&self, own: &Choice) -> bool {
        let waiting = self.waiting(&own.offer);
        let mut line = waiting.iter().filter_map(|order| Choice::of(&self.catalog, order));
        line.any(|theirs| theirs.span != own.span && self.are_rivals(own, &theirs))
    }
}

/// Each side has the seats that are free for its trip, and its number of people.
pub fn needs_their_seats<T: PartialEq>(
    (ours, people): (&[T], usize),
    (theirs, needed): (&[T], usize),
) -> bool {
    let for_us_alone = ours.iter().filter(|seat| !theirs.contains(seat)).count();
    for_us_alone < ours.len() && for_us_alone + theirs.len().saturating_sub(needed) < people
}
