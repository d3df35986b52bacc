//! The ways in which an order ends without being asked to.

use super::set_status;
use crate::Engine;
use crate::records::{Cause, Check, Order, Record, Status};
use crate::values::{Amount, KeyedHash};

impl Engine {
    /// Mass work is sliced, so this order's turn may not have come yet.
    pub(crate) fn catch_up(&mut self, order: &mut Order) {
        self.end_if_called_off(order);
        if order.deadline().is_none_or(|deadline| self.state.now < deadline) {
            return;
        }
        let put_off = self.exam_deadline(order).filter(|&at| self.state.now < at);
        match order.status {
            _ if let Some(later) = put_off.filter(|_| order.bill().closing_until.is_none()) => {
                order.pay_by = later;
                self.put_order(order);
            }
            _ if order.due().is_some() => self.end_hold(order),
            Status::Queued if order.extra().entry.is_none() => self.refuse(order, Cause::Lapsed),
            Status::Queued => self.refuse_if_closed(order, Cause::NotOnSale),
            Status::Waiting => self.refuse_if_closed(order, Cause::SoldOut),
            Status::Submitted | Status::Returned => self.end_review(order),
            Status::Held
            | Status::Paid
            | Status::Expired
            | Status::Cancelled
            | Status::Refused
            | Status::Rejected => self.end_withholding_if_due(order),
        }
    }

    /// Entries wait until the sale closes, which may have been put off.
    fn refuse_if_closed(&mut self, order: &mut Order, cause: Cause) {
        let located = self.inventory().catalog().locate(&order.tickets[0]);
        let of_waitlist = order.live_wait().map(|_| self.cut_off(order));
        let closes = of_waitlist.or(located.map(|(offer, legs)| offer.closes(legs)));
        match closes.filter(|&at| self.state.now < at) {
            Some(closes) => {
                order.pay_by = closes;
                self.put_order(order);
            }
            None => self.refuse(order, cause),
        }
    }

    /// Ends a stored form, and keeps nothing about its people. An entry on the waitlist expires
    /// instead, since its buyer has to hear of it and may have money coming.
    pub(crate) fn refuse(&mut self, order: &mut Order, cause: Cause) {
        if order.live_wait().is_some() {
            order.extra_mut().cause = Some(cause);
            return self.release(order, Status::Expired);
        }
        let nobody = KeyedHash(0);
        order.tickets.iter_mut().for_each(|ticket| ticket.person = nobody);
        (order.keys.contact, order.keys.contact_document) = (nobody, None);
        order.pay_by = self.state.now;
        let extra = order.extra_mut();
        extra.uses.retain(|used| used.lasting);
        (extra.cause, extra.wait, extra.application) = (Some(cause), None, None);
        order
            .tickets
            .iter_mut()
            .filter_map(|t| t.extra.as_mut())
            .for_each(|extra| extra.fare_ends = None);
        self.release(order, Status::Refused);
        self.put(&Record::Personal(order.serial, &[]));
    }

    /// Ends an order and frees its stock. The line is served before the next command.
    pub(crate) fn release(&mut self, order: &mut Order, status: Status) {
        // An expired order can come back, so its check goes on.
        if order.extra().check == Some(Check::Pending)
            && (status != Status::Expired || order.extra().wait.is_some())
        {
            order.extra_mut().check = None;
        }
        order.end_wait(Amount::ZERO, self.state.now);
        set_status(order, status);
        self.put_order(order);
    }
}
