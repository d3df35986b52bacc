//! What one person, phone and network may have, and when a buyer has to wait.

use onsale_engine::Refusal;
use onsale_engine::catalog::Terms;
use onsale_engine::records::{Channel, Order, Status};
use onsale_engine::stock::Way;
use onsale_engine::values::{KeyedHash, Time};

use super::choice::Choice;

use super::{Model, extra, is_public, total};
use crate::world::DAY;

/// A contact, with its network unless it is verified.
fn striker(order: &Order) -> Option<(KeyedHash, Option<KeyedHash>)> {
    match (order.channel, order.extra().phone_verified) {
        (Channel::Public | Channel::Exempt, true) => Some((order.keys.contact, None)),
        (Channel::Public, false) => Some((order.keys.contact, Some(order.keys.network))),
        _ => None,
    }
}

pub fn strike(order: &mut Order, at: Time) {
    if striker(order).is_some() && order.extra().entry.is_none() {
        extra(order).struck_at = Some(at);
    }
}

impl Model {
    /// `way` is given for a new form.
    pub(super) fn check_people(
        &self,
        choice: &Choice,
        order: &Order,
        way: Option<Way>,
    ) -> Result<(), Refusal> {
        let theirs = |person| {
            let tickets = self.live_tickets().map(|(_, ticket)| ticket).chain(&order.tickets);
            tickets.filter(move |ticket| ticket.person == person)
        };
        let people = || order.tickets.iter().map(|ticket| ticket.person);
        for person in people() {
            let queued = self.all().filter(|other| way.is_some() && other.status == Status::Queued);
            let queued = queued.flat_map(|other| &other.tickets);
            let queued = queued.filter(|t| t.person == person && t.offer == choice.offer).count();
            let here = theirs(person).filter(|ticket| ticket.offer == choice.offer).count();
            if here + queued > choice.listing.terms.per_person.into()
                || queued > 0 && way == Some(Way::Enter)
            {
                return Err(Refusal::PersonLimit);
            }
        }
        let Some(run) = &choice.listing.run else { return Ok(()) };
        let (departs, arrives) = run.times(&choice.span);
        for other in people().flat_map(theirs).filter(|ticket| ticket.offer != choice.offer) {
            if self.times_of(other).any(|(from, to)| from < arrives && departs < to) {
                return Err(Refusal::TripConflict);
            }
        }
        Ok(())
    }

    pub(super) fn check_unpaid(&self, choice: &Choice, order: &Order) -> Result<(), Refusal> {
        let held = || self.all().filter(|other| other.status == Status::Held);
        let most = self.limits.unpaid_orders_per_phone;
        let is_limited = |o: &Order| is_public(o.channel) && o.extra().entry.is_none();
        let theirs = held().filter(|o| is_limited(o) && o.keys.contact == order.keys.contact);
        let theirs = theirs.filter(|o| o.extra().phone_verified || !order.extra().phone_verified);
        if is_limited(order) && theirs.count() >= most as usize {
            return Err(Refusal::UnpaidLimit { most });
        }

        let stock = self.stock(&choice.offer, &choice.listing, choice.class);
        let (terms, size) =
            (choice.listing.terms, stock.size.saturating_sub(stock.kept(&choice.span)) as u32);
        let share = |percent: u8| size * u32::from(percent) / 100;
        let most = match order.channel {
            _ if choice.allotment.is_some() || order.extra().entry.is_some() => return Ok(()),
            Channel::Exempt | Channel::Clerk => return Ok(()),
            Channel::Institution => {
                share(terms.wholesale.unpaid_percent).max(terms.wholesale.max_attendees.into())
            }
            Channel::Public => share(terms.caps.unpaid_percent)
                .max(terms.caps.unpaid_tickets)
                .max(terms.max_attendees.into()),
        };
        let same_network = held().filter(|other| {
            (other.channel, other.keys.network, other.extra().entry)
                == (order.channel, order.keys.network, None)
        });
        let unpaid = same_network.flat_map(|other| &other.tickets).filter(|ticket| {
            ticket.offer == choice.offer
                && ticket.class == choice.class.id
                && ticket.claims[0].allotment.is_none()
        });
        if unpaid.count() + choice.people > most as usize {
            return Err(Refusal::NetworkLimit { most });
        }
        Ok(())
    }

    pub(super) fn check_strikes(&mut self, order: &Order, terms: &Terms) -> Result<u8, Refusal> {
        let was_paid = |order: &Order| total(order) > 0 && order.tickets[0].code_version > 0;
        let last = self.all().rfind(|other| {
            striker(order).is_some()
                && striker(other) == striker(order)
                && (other.extra().struck_at.is_some()
                    || other.extra().strikes > 0 && was_paid(other))
        });
        let Some((paid, last)) = last.map(|last| (was_paid(last), last.extra().clone())) else {
            return Ok(0);
        };
        self.coverage.note_if(paid, "strikes cleared by paying");
        let Some(at) = last.struck_at.filter(|at| !paid && self.now < at.plus(DAY)) else {
            return Ok(0);
        };
        let (strikes, wait) =
            (last.strikes + 1, at.plus(terms.caps.cool_down_seconds).0 - self.now.0);
        if (1..=strikes).contains(&terms.caps.strikes) && wait > 0 {
            return Err(Refusal::CoolingDown { seconds: wait as u32 });
        }
        Ok(strikes)
    }
}
