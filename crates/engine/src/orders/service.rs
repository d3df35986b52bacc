//! The order desk: another seat, the message again, a corrected name, a freed document, a new secret.

use crate::Engine;
use crate::command::{Actor, Amendment, Cancellation, Refusal, Service, ServiceRefusal};
use crate::records::{
    Cause, Channel, Deed, EventKind, Handling, Order, Record, Status, TicketState, Why,
};
use crate::stock::{Picker, Selection};
use crate::values::Id;

const DAY_SECONDS: u32 = 86_400;

impl Order {
    /// The event whose message says best how it stands. None if its buyer would be told nothing.
    pub fn latest_news(&self) -> Option<EventKind> {
        match self.status {
            _ if self.channel == Channel::Institution => None,
            Status::Paid if self.has_shipped() => Some(EventKind::Shipped),
            Status::Paid if self.desk().is_some() => Some(EventKind::DeskAssigned),
            Status::Paid => Some(EventKind::Paid),
            Status::Held if !self.waits_for_bank() && self.channel != Channel::Clerk => {
                Some(EventKind::Held)
            }
            Status::Waiting if self.live_wait().is_some() && self.turn().is_some() => {
                Some(EventKind::Prepaid)
            }
            Status::Cancelled if self.extra().cause != Some(Cause::PaymentReturned) => {
                Some(EventKind::Cancelled)
            }
            Status::Submitted => Some(EventKind::Submitted),
            Status::Returned => Some(EventKind::Returned),
            Status::Rejected => Some(EventKind::Rejected),
            _ => None,
        }
    }

    pub fn has_open_conflict(&self) -> bool {
        self.extra().has_conflict
            && !self.handling().is_conflict_settled
            && self.live_tickets().next().is_some()
    }
}

impl Engine {
    pub(super) fn serve_at_desk(
        &mut self,
        order: &mut Order,
        service: &Service,
        actor: Actor,
    ) -> Result<(), Refusal> {
        let may_ask = match service {
            Service::Recover { .. } => matches!(actor, Actor::Provider),
            _ => matches!(actor, Actor::Staff | Actor::Clerk(_)),
        };
        if !may_ask {
            return Err(Refusal::StaffOnly);
        } else if self.state.shelf.sealed(order.serial).is_empty() {
            return Err(ServiceRefusal::NoPersonalData.into());
        }
        match *service {
            Service::Reseat { ticket, ref seat } => self.reseat(order, ticket, seat.as_ref())?,
            Service::Resend => self.resend_news(order)?,
            Service::Rename(ref personal) => self.rename(order, personal)?,
            Service::FreeDocument { ticket } => self.free_document(order, ticket, actor)?,
            // An institution answers for its customers itself.
            Service::Recover { .. } if order.channel == Channel::Institution => {
                return Err(Refusal::UnknownOrder);
            }
            Service::Recover { secret } if secret != order.keys.secret => {
                order.keys.secret = secret;
                self.put_deed(order, Deed::Recovered);
            }
            Service::SettleConflict if order.has_open_conflict() => {
                self.put_deed(order, Deed::ConflictSettled)
            }
            Service::Recover { .. } | Service::SettleConflict => {}
        }
        Ok(())
    }

    fn put_deed(&mut self, order: &mut Order, deed: Deed) {
        order.note_deed(deed, self.state.now);
        self.put_order(order);
    }

    /// The class is as full on each leg as before, so no limit or hold-back has a say.
    fn reseat(&mut self, order: &mut Order, index: u8, named: Option<&Id>) -> Result<(), Refusal> {
        let ticket = order.tickets.get(usize::from(index));
        let ticket = ticket.filter(|ticket| ticket.is_live() && !ticket.is_tentative());
        let ticket = ticket.ok_or(Refusal::TicketNotValid)?;
        let from = ticket.seat().cloned().ok_or(ServiceRefusal::HasNoSeat)?;
        if named == Some(&from) && ticket.claims.len() == 1 {
            return Ok(());
        } else if self.facts().disruption.is_rebooking(&ticket.offer) {
            return Err(Refusal::TryAgain);
        }
        self.check_undisturbed(order)?;
        let (inventory, now) = (self.inventory(), self.state.now);
        let located = inventory.catalog().locate(ticket).filter(|(offer, _)| now < offer.ends());
        let (offer, legs) = located.ok_or(Refusal::TooLate)?;
        let class = offer.class(&ticket.class).ok_or(Refusal::UnknownClass)?;
        let seating = class.capacity.seating().ok_or(ServiceRefusal::HasNoSeat)?;
        let pool = inventory.pools.get(&ticket.offer, &class.id);
        // Seats that have gathered for the first in line are theirs.
        let beside_line = self.pool_beside_line(&ticket.offer, &Selection::new(offer, class, legs));
        let pool = beside_line.as_ref().or(pool);
        let seat = match named {
            Some(label) => {
                let seat = seating.seat(label).ok_or(ServiceRefusal::NoSuchSeat)?;
                let is_free = pool.is_none_or(|pool| pool.is_free(seat, legs));
                is_free.then_some(seat).ok_or(ServiceRefusal::SeatInUse)?
            }
            None => {
                let best = Picker::new(pool, seating, legs).seats(&[None], offer.run().is_none());
                best.ok_or(ServiceRefusal::NoFreeSeat)?[0]
            }
        };
        let (to, calls) = (seating.label(seat), ticket.owned_calls());

        let ticket = &mut order.tickets[usize::from(index)];
        ticket.claims.truncate(1);
        (ticket.claims[0].seat, ticket.claims[0].calls) = (Some(to.clone()), calls);
        ticket.code_version += u16::from(ticket.state == TicketState::Valid);
        // No free refund comes with it, or asking for another seat would get round the fee.
        ticket.upset(Why::Reseated, None);
        self.put_deed(order, Deed::Reseated { ticket: index, from, to });
        Ok(())
    }

    fn resend_news(&mut self, order: &mut Order) -> Result<(), Refusal> {
        order.latest_news().ok_or(ServiceRefusal::NothingToResend)?;
        let lately =
            order.handling().steps.iter().filter(|step| {
                step.deed == Deed::Resent && self.state.now < step.at.plus(DAY_SECONDS)
            });
        if lately.count() >= Handling::MOST_RESENDS {
            return Err(ServiceRefusal::ResendLimit.into());
        }
        self.put_deed(order, Deed::Resent);
        Ok(())
    }

    /// Whether it would change anything. One that would undo a change made since its data was
    /// read is refused.
    pub(super) fn amends(&self, order: &Order, personal: &Amendment) -> Result<bool, Refusal> {
        match self.state.shelf.sealed(order.serial) {
            now if now == personal.new.0 => Ok(false),
            now if now == personal.old.0 => Ok(true),
            _ => Err(Refusal::TryAgain),
        }
    }

    fn rename(&mut self, order: &mut Order, personal: &Amendment) -> Result<(), Refusal> {
        if self.amends(order, personal)? {
            // The tables take personal data only together with its order.
            self.put_deed(order, Deed::Renamed);
            self.put(&Record::Personal(order.serial, &personal.new.0));
        }
        Ok(())
    }

    /// An order that is not paid for ends whole. Of one that is, the others keep their tickets.
    fn free_document(&mut self, order: &mut Order, index: u8, actor: Actor) -> Result<(), Refusal> {
        let person = order.tickets.get(usize::from(index)).ok_or(Refusal::TicketNotValid)?.person;
        let valid = (0..).zip(&order.tickets).filter(|(_, t)| t.state == TicketState::Valid);
        let (theirs, others): (Vec<_>, Vec<_>) = valid.partition(|(_, t)| t.person == person);
        let theirs: Vec<u8> = theirs.into_iter().map(|(index, _)| index).collect();
        let (is_whole, deed) = (others.is_empty(), Deed::DocumentFreed { ticket: index });
        if theirs.is_empty() && !order.status.is_pending() {
            return Ok(());
        } else if !theirs.is_empty() && !matches!(actor, Actor::Staff) {
            return Err(Refusal::StaffOnly);
        } else if order.has_shipped() {
            return Err(Refusal::Shipped);
        } else if !theirs.is_empty() {
            self.check_undisturbed(order)?;
        }
        order.note_deed(deed, self.state.now);
        if is_whole {
            self.revoke(order, Cause::Displaced);
            return Ok(());
        }
        let wish = Cancellation { tickets: Some(theirs), most_fee: None, waives_fee: true };
        self.cancel(order, &wish, actor)
    }
}
