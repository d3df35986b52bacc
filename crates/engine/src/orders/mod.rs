//! The life of an order. Each step first checks without changing anything, then puts.

mod cancel;
mod end;
mod find;
mod identity;
mod pay;
mod place;
mod promise;
mod seat;

pub use find::{MOST_FOUND, opened_by};
pub use place::{FORM_LIFE_SECONDS, check_form_age, resend};

use crate::Engine;
use crate::command::{Action, Actor, Outcome, Refusal, Target};
use crate::records::{Order, Status};

impl Engine {
    pub(crate) fn act(
        &mut self,
        target: Target,
        actor: Actor,
        action: Action,
    ) -> Result<Outcome, Refusal> {
        let order = self.state.find(target).filter(|order| actor.may_open(order));
        let mut order = order.ok_or(Refusal::UnknownOrder)?;
        // A mass expiry is sliced, so this order's turn may not have come yet.
        self.expire_if_due(&mut order);
        match action {
            Action::Look => {}
            Action::Confirm(method) => self.confirm(&mut order, method, actor)?,
            Action::Cancel => self.cancel(&mut order, actor)?,
            Action::Receive { attempt, amount } => self.receive(&mut order, attempt, amount)?,
            Action::RefundReturned { attempt } => self.refund_returned(&mut order, attempt)?,
            Action::IdentityChecked { passed } => self.identity_checked(&mut order, passed),
            Action::FlagConflict => self.flag_conflict(&mut order),
        }
        Ok(Outcome::Order(self.state.with_personal(order)))
    }
}

fn set_status(order: &mut Order, status: Status) {
    order.status = status;
    for ticket in &mut order.tickets {
        ticket.state = status.ticket_state();
        ticket.code_version += u16::from(status == Status::Paid);
    }
}
