//! The life of an order. Each step first checks without changing anything, then puts.

mod cancel;
mod change;
mod desk;
mod draft;
mod end;
mod events;
mod find;
mod gate;
mod identity;
mod import;
mod journey;
mod place;
mod promise;
mod review;
mod seat;
mod service;
mod ship;
mod switch;

pub use cancel::RefundQuote;
pub use change::ChangeQuote;
pub use find::{MOST_FOUND, opened_by};
pub use place::{FORM_LIFE_SECONDS, check_form_age, resend};

pub(crate) use seat::seat_in;

use crate::Engine;
use crate::command::{Action, Actor, Outcome, Refusal, Target};
use crate::records::{InvoiceRequest, Method, Order, Sealed, Status, Ticket, TicketState};

impl Engine {
    pub(crate) fn act(
        &mut self,
        target: Target,
        actor: Actor,
        action: &Action,
    ) -> Result<Outcome, Refusal> {
        let order = self.state.find(target).filter(|order| actor.may_open(order));
        let mut order = order.ok_or(Refusal::UnknownOrder)?;
        if let (Actor::Notice { provider, .. }, Some(attempt)) = (actor, action.attempt())
            && order
                .payments
                .get(usize::from(attempt))
                .is_none_or(|p| p.method.provider() != provider)
        {
            return Err(Refusal::UnknownPayment);
        }
        if order.is_erased() && !action.suits_erased_order() {
            return Err(Refusal::Erased);
        }
        self.catch_up(&mut order);
        self.clerk = actor.clerk();
        let outcome = self.carry_out(&mut order, actor, action);
        self.clerk = None;
        outcome?;
        Ok(Outcome::Order(self.state.with_personal(order)))
    }

    fn carry_out(
        &mut self,
        order: &mut Order,
        actor: Actor,
        action: &Action,
    ) -> Result<(), Refusal> {
        // A clerk pays out the cash that their own quote has shown, and none that was owed before.
        let is_at_counter =
            matches!((actor, action), (Actor::Clerk(_), Action::Cancel(_) | Action::Change(_)));
        let owed_before: Option<Vec<_>> =
            is_at_counter.then(|| order.payments.iter().map(|p| p.refunds.len()).collect());
        if matches!(action, Action::Cancel(_) | Action::Change(_)) && order.status == Status::Paid {
            self.check_undisturbed(order)?;
        }
        match *action {
            Action::Look => {}
            Action::Confirm { method, ref payer, due } => {
                self.confirm(order, (method, due), payer.as_ref(), actor)?
            }
            Action::Cancel(ref wish) => self.cancel(order, wish, actor)?,
            Action::Change(ref wish) => self.change_tickets(order, wish, actor)?,
            Action::DropChange if order.status == Status::Paid => self.give_up_hold(order),
            Action::DropChange => {}
            Action::AskForCheckout { attempt, ref payer } => {
                self.queue_checkout(order, attempt, payer.as_ref())?
            }
            Action::Opened { attempt, ref checkout } => {
                self.checkout_opened(order, attempt, checkout.as_deref())?
            }
            Action::Closed { attempt } => self.checkout_closed(order, attempt)?,
            Action::Receive { attempt, ref taken } => self.receive(order, attempt, taken)?,
            Action::ShopTook(ref taken) => self.receive_from_shop(order, taken)?,
            Action::ShopRefunded => self.shop_refunded(order)?,
            Action::Declined { attempt } => self.decline(order, attempt)?,
            Action::Reversed { attempt } => self.reverse(order, attempt)?,
            Action::Refund { attempt, refund, ref news } => {
                self.refund_news(order, attempt, refund, news)?
            }
            Action::Decide { attempt, refund, decision } => {
                self.decide_task(order, attempt, refund, decision)?
            }
            Action::AskForInvoice(ref details) => self.ask_for_invoice(order, details, actor)?,
            Action::IdentityChecked { passed } => self.identity_checked(order, passed),
            Action::Gate(ref action) => self.at_gate(order, action, actor)?,
            Action::FlagConflict => self.flag_conflict(order),
            Action::Review { ref verdict, corrections } => {
                self.review(order, (verdict, corrections), actor)?
            }
            Action::Correct { ref personal, photo } => self.correct(order, personal, photo)?,
            Action::AssignDesk(ref desk) => self.assign_desk(order, desk, actor)?,
            Action::Print(ref tickets) => self.print(order, tickets, actor)?,
            Action::Service(ref service) => self.serve_at_desk(order, service, actor)?,
            Action::Ship(ref tracking) => self.ship(order, tracking, actor)?,
        }
        if owed_before.is_some_and(|before| order.hand_back(Method::Cash, &before, self.state.now))
        {
            self.put_order(order);
        }
        Ok(())
    }

    /// An invoice may have been issued since the first request, so only staff can correct it.
    fn ask_for_invoice(
        &mut self,
        order: &mut Order,
        details: &Sealed,
        actor: Actor,
    ) -> Result<(), Refusal> {
        match &order.bill().invoice {
            Some(earlier) if earlier.details == *details => return Ok(()),
            Some(_) if actor.is_customer() => return Err(Refusal::InvoiceRequested),
            _ if order.paid() - order.refunded() - order.refunds_owed() == order.prepaid() => {
                return Err(Refusal::NothingToInvoice);
            }
            _ => {}
        }
        order.bill_mut().invoice =
            Some(InvoiceRequest { at: self.state.now, details: details.clone() });
        self.put_order(order);
        Ok(())
    }
}

pub(crate) fn set_status(order: &mut Order, status: Status) {
    order.status = status;
    order.end_closing();
    for ticket in &mut order.tickets {
        ticket.state = status.ticket_state();
        ticket.code_version += u16::from(status == Status::Paid);
    }
    // A late payment can bring back an order that the bank had declined.
    if let (Status::Paid, Some(extra)) = (status, &mut order.extra) {
        extra.cause = None;
    }
}

struct Picked<'a> {
    index: u8,
    ticket: &'a Ticket,
}

impl Order {
    /// The tickets with these indexes, each once; or, without any, all that are valid.
    fn pick(&self, indexes: Option<&[u8]>) -> Result<Vec<Picked<'_>>, Refusal> {
        if indexes.into_iter().flatten().any(|&index| usize::from(index) >= self.tickets.len()) {
            return Err(Refusal::TicketNotValid);
        }
        let all = self
            .tickets
            .iter()
            .enumerate()
            .map(|(index, ticket)| Picked { index: index as u8, ticket });
        let is_picked = |one: &Picked| match indexes {
            Some(indexes) => indexes.contains(&one.index),
            None => one.ticket.state == TicketState::Valid,
        };
        Ok(all.filter(is_picked).collect())
    }
}
