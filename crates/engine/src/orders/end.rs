//! The ways in which an order ends without being asked to.

use super::set_status;
use crate::Engine;
use crate::records::{Cause, Check, Effect, Message, Order, Record, Status};
use crate::values::KeyedHash;

impl Engine {
    pub(crate) fn expire_if_due(&mut self, order: &mut Order) {
        if order.pay_by > self.state.now {
            return;
        }
        match order.status {
            Status::Held => {
                order.strike(order.pay_by);
                self.release(order, Status::Expired);
            }
            Status::Queued if order.extra().entry.is_none() => self.refuse(order, Cause::Lapsed),
            Status::Queued => self.end_wait(order, Cause::NotOnSale),
            Status::Waiting => self.end_wait(order, Cause::SoldOut),
            Status::Paid | Status::Expired | Status::Cancelled | Status::Refused => {}
        }
    }

    /// A draw's entries wait until the sale closes, which may have been put off.
    fn end_wait(&mut self, order: &mut Order, cause: Cause) {
        let located = self.inventory().catalog().locate(&order.tickets[0]);
        match located.map(|(offer, legs)| offer.closes(legs)).filter(|&at| self.state.now < at) {
            Some(closes) => {
                order.pay_by = closes;
                self.put_order(order);
            }
            None => self.refuse(order, cause),
        }
    }

    /// Ends a stored form, and keeps nothing about its people.
    pub(crate) fn refuse(&mut self, order: &mut Order, cause: Cause) {
        let nobody = KeyedHash(0);
        order.tickets.iter_mut().for_each(|ticket| ticket.person = nobody);
        (order.keys.contact, order.keys.contact_document) = (nobody, None);
        order.pay_by = self.state.now;
        let extra = order.extra_mut();
        extra.uses.retain(|used| used.lasting);
        extra.cause = Some(cause);
        self.release(order, Status::Refused);
        self.put(&Record::Personal(order.serial, &[]));
    }

    /// Ends an order and frees its stock. Every release of stock passes through here, and the
    /// line is served before the next command.
    pub(super) fn release(&mut self, order: &mut Order, status: Status) {
        // An expired order can come back, so its check goes on.
        if order.extra().check == Some(Check::Pending) && status != Status::Expired {
            self.end_check(order, None);
        }
        set_status(order, status);
        self.put_order(order);
    }

    pub(super) fn end_check(&mut self, order: &mut Order, result: Option<Check>) {
        order.extra_mut().check = result;
        self.put(&Record::Sent(Message { order: order.serial, effect: Effect::CheckIdentity }));
    }
}
