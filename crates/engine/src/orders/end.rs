//! The ways in which an order ends without being asked to.

use super::set_status;
use crate::Engine;
use crate::records::{Cause, Check, Order, Record, Status};
use crate::values::KeyedHash;

impl Engine {
    /// Mass work is sliced, so this order's turn may not have come yet.
    pub(crate) fn catch_up(&mut self, order: &mut Order) {
        self.end_if_called_off(order);
        if order.deadline().is_none_or(|deadline| self.state.now < deadline) {
            return;
        }
        match order.status {
            _ if order.due().is_some() => self.end_hold(order),
            Status::Queued if order.extra().entry.is_none() => self.refuse(order, Cause::Lapsed),
            Status::Queued => self.end_wait(order, Cause::NotOnSale),
            Status::Waiting => self.end_wait(order, Cause::SoldOut),
            Status::Held | Status::Paid | Status::Expired | Status::Cancelled | Status::Refused => {
                self.end_review_if_due(order)
            }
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

    /// Ends an order and frees its stock. The line is served before the next command.
    pub(crate) fn release(&mut self, order: &mut Order, status: Status) {
        // An expired order can come back, so its check goes on.
        if order.extra().check == Some(Check::Pending) && status != Status::Expired {
            order.extra_mut().check = None;
        }
        set_status(order, status);
        self.put_order(order);
    }
}
