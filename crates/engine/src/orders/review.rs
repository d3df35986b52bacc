//! The review of an application, and its corrections.

use super::set_status;
use crate::Engine;
use crate::catalog::{Catalog, Exam};
use crate::command::{Actor, Aim, Amendment, Refusal, Verdict};
use crate::people::check_people;
use crate::records::{Application, BlobHash, Cause, Order, Record, RefundReason, Status};
use crate::values::{Amount, Time};

impl Order {
    pub(super) fn application_mut(&mut self) -> &mut Application {
        self.extra_mut().application.as_mut().expect("it was checked to be an application")
    }
}

impl Exam {
    /// Someone who chose again after corrections had closed has until the review ends.
    pub fn corrections_close_for(&self, order: &Order) -> Time {
        let late = self.review.filter(|_| self.corrections_close <= order.placed_at);
        late.map_or(self.corrections_close, |review| review.closes)
    }

    /// When the stage ends that an application is in.
    fn deadline(&self, order: &Order) -> Option<Time> {
        match order.status {
            Status::Submitted => self.review.map(|review| review.closes),
            Status::Returned => Some(self.corrections_close_for(order)),
            Status::Held => self.payment_closes,
            _ => None,
        }
    }
}

impl Catalog {
    /// When the stage ends that an order is in. An exam's deadlines can be put off, and so can a sale's close.
    pub fn deadline_of(&self, order: &Order) -> Time {
        if order.turn().is_some() {
            return self.cut_off(order).unwrap_or(order.pay_by);
        }
        let exam = order.application().and_then(|own| self.exam(&own.exam));
        exam.and_then(|exam| exam.deadline(order)).map_or(order.pay_by, |at| at.max(order.pay_by))
    }
}

impl Engine {
    pub(super) fn exam_of(&self, order: &Order) -> Result<&Exam, Refusal> {
        let exam = order.application().and_then(|own| self.inventory().catalog().exam(&own.exam));
        exam.map(|exam| &**exam).ok_or(Refusal::NotAnApplication)
    }

    /// By today's catalog, which may have put it off.
    pub(crate) fn exam_deadline(&self, order: &Order) -> Option<Time> {
        self.exam_of(order).ok()?.deadline(order)
    }

    pub(super) fn review(
        &mut self,
        order: &mut Order,
        (verdict, corrections): (&Verdict, Option<u8>),
        actor: Actor,
    ) -> Result<(), Refusal> {
        let (now, corrections_close) =
            (self.state.now, self.exam_of(order)?.corrections_close_for(order));
        if !matches!(actor, Actor::Staff) {
            return Err(Refusal::StaffOnly);
        } else if corrections.is_some_and(|read| read != order.application_mut().corrections) {
            return Err(Refusal::Corrected);
        }
        match (verdict, order.status) {
            (&Verdict::Approve { waives_fee }, Status::Submitted | Status::Returned)
            | (&Verdict::Approve { waives_fee: waives_fee @ true }, Status::Held) => {
                self.approve(order, waives_fee);
            }
            (Verdict::Approve { waives_fee: false }, Status::Held | Status::Paid)
            | (Verdict::Reject(_), Status::Rejected) => {}
            (Verdict::Approve { .. }, Status::Paid) if order.total() == Amount::ZERO => {}
            (&Verdict::Approve { waives_fee }, Status::Expired | Status::Rejected) => {
                self.restore(order)?;
                self.approve(order, waives_fee);
            }
            (Verdict::Reject(reason), status) if status.has_places() => {
                order.application_mut().reason = Some(reason.clone());
                self.reject(order, None);
            }
            (Verdict::Return(_), status) if status.is_in_review() && corrections_close <= now => {
                return Err(Refusal::CorrectionsClosed);
            }
            (Verdict::Return(reason), status) if status.is_in_review() => {
                order.application_mut().reason = Some(reason.clone());
                (order.status, order.pay_by) = (Status::Returned, corrections_close);
                self.put_order(order);
            }
            _ => return Err(Refusal::WrongStage),
        }
        Ok(())
    }

    /// Gives an application that was never paid its place again, if nobody has or waits for it.
    fn restore(&self, order: &mut Order) -> Result<(), Refusal> {
        let (inventory, first) = (self.inventory(), &order.tickets[0]);
        let selection =
            inventory.find(Aim { offer: &first.offer, class: &first.class, route: None })?;
        if first.code_version > 0
            || order.extra().wait.is_some()
            || order.withheld().next().is_some()
        {
            return Err(Refusal::WrongStage);
        } else if selection.offer.ends() <= self.state.now {
            return Err(Refusal::TooLate);
        } else if inventory.is_suspended(&first.offer) {
            return Err(Refusal::Suspended);
        } else if !self.is_free_for(&first.offer, &selection, 1) || !self.can_use_again(order) {
            return Err(Refusal::NoPlace);
        }
        check_people(&self.state, order, &order.tickets, &selection)?;
        self.seat(&mut order.tickets, &selection);
        order.extra_mut().cause = None;
        Ok(())
    }

    fn approve(&mut self, order: &mut Order, waives_fee: bool) {
        // A waiver is for the applicant, whichever post they end up with.
        let replaced = order.application().and_then(|own| self.state.order(own.replaces?));
        let waives_fee = waives_fee
            || replaced.is_some_and(|old| old.application().is_some_and(|a| a.fee_is_waived));
        if waives_fee && order.total() > Amount::ZERO {
            for ticket in &mut order.tickets {
                let waived = std::mem::take(&mut ticket.price);
                ticket.extra_mut().discount = ticket.extra().discount + waived;
            }
            order.bill.iter_mut().for_each(|bill| bill.booking_fee = Amount::ZERO);
            order.application_mut().fee_is_waived = true;
        }
        order.application_mut().reason = None;
        set_status(order, if order.total() == Amount::ZERO { Status::Paid } else { Status::Held });
        let terms = self.inventory().catalog().terms_of(&order.tickets[0].offer);
        let least = self.state.now.max(self.holds_from).plus(terms.map_or(0, |t| t.hold_seconds));
        order.pay_by = self.exam_deadline(order).map_or(least, |deadline| deadline.max(least));
        self.put_order(order);
    }

    fn reject(&mut self, order: &mut Order, cause: Option<Cause>) {
        order.void(cause, RefundReason::Cancelled, self.state.now);
        self.release(order, Status::Rejected);
    }

    /// The time is up for an application that is with its reviewers or back with its applicant.
    pub(super) fn end_review(&mut self, order: &mut Order) {
        let review = self.exam_of(order).ok().and_then(|exam| exam.review);
        if order.status == Status::Returned {
            order.extra_mut().cause = Some(Cause::NotCorrected);
            self.release(order, Status::Expired);
        } else if review.is_none_or(|review| review.approves_the_rest) {
            self.approve(order, false);
        } else {
            self.reject(order, Some(Cause::NotReviewed));
        }
    }

    /// What has been approved stays as it was reviewed.
    pub(super) fn correct(
        &mut self,
        order: &mut Order,
        personal: &Amendment,
        photo: Option<BlobHash>,
    ) -> Result<(), Refusal> {
        if order.application().is_none() {
            return self.readdress(order, personal);
        }
        let (now, exam) = (self.state.now, self.exam_of(order)?);
        let (closes, needs_photo) = (exam.corrections_close_for(order), exam.photo.is_some());
        let is_same = !self.amends(order, personal)? && order.application_mut().photo == photo;
        let is_open =
            order.status.is_in_review() || order.status.has_places() && !order.is_reviewed();
        if is_same && order.status != Status::Returned {
            return Ok(());
        } else if !is_open || order.application_mut().corrections == u8::MAX {
            return Err(Refusal::WrongStage);
        } else if closes <= now && order.status != Status::Returned {
            return Err(Refusal::CorrectionsClosed);
        } else if needs_photo && photo.is_none() {
            return Err(Refusal::PhotoRequired);
        }
        let application = order.application_mut();
        application.corrections += 1;
        (application.corrected_at, application.photo, application.reason) =
            (Some(now), photo, None);
        if order.status == Status::Returned {
            order.status = Status::Submitted;
            order.pay_by = self.exam_deadline(order).unwrap_or(now).max(now.plus(1));
        }
        self.put_order(order);
        self.put(&Record::Personal(order.serial, &personal.new.0));
        Ok(())
    }
}
