//! An application from its review to its desk, and a switch to another post.

use super::set_status;
use crate::Engine;
use crate::catalog::{Catalog, Exam, Legs};
use crate::command::{Actor, Refusal, Verdict};
use crate::records::{
    Application, BlobHash, Cause, Desk, Order, Record, RefundReason, Sealed, Status, Use,
};
use crate::stock::Selection;
use crate::values::{Amount, KeyedHash, Time};

impl Order {
    fn application_mut(&mut self) -> &mut Application {
        self.extra_mut().application.as_mut().expect("it was checked to be an application")
    }
}

impl Exam {
    /// When the stage ends that an application with `status` is in.
    fn deadline(&self, status: Status) -> Option<Time> {
        match status {
            Status::Submitted => self.review.map(|review| review.closes),
            Status::Returned => Some(self.corrections_close),
            Status::Held => self.payment_closes,
            _ => None,
        }
    }
}

impl Catalog {
    /// When the stage ends that an order is in. An exam's deadlines can be put off.
    pub fn deadline_of(&self, order: &Order) -> Time {
        let exam = order.application().and_then(|own| self.exam(&own.exam));
        exam.and_then(|exam| exam.deadline(order.status))
            .map_or(order.pay_by, |at| at.max(order.pay_by))
    }
}

impl Engine {
    fn exam_of(&self, order: &Order) -> Result<&Exam, Refusal> {
        let exam = order.application().and_then(|own| self.inventory().catalog().exam(&own.exam));
        exam.map(|exam| &**exam).ok_or(Refusal::NotAnApplication)
    }

    /// By today's catalog, which may have put it off.
    pub(crate) fn exam_deadline(&self, order: &Order) -> Option<Time> {
        self.exam_of(order).ok()?.deadline(order.status)
    }

    pub(super) fn review(
        &mut self,
        order: &mut Order,
        (verdict, corrections): (&Verdict, Option<u8>),
        actor: Actor,
    ) -> Result<(), Refusal> {
        let (now, corrections_close) = (self.state.now, self.exam_of(order)?.corrections_close);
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

    fn approve(&mut self, order: &mut Order, waives_fee: bool) {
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
        personal: &Sealed,
        photo: Option<BlobHash>,
    ) -> Result<(), Refusal> {
        let (now, exam) = (self.state.now, self.exam_of(order)?);
        let (closes, needs_photo) = (exam.corrections_close, exam.photo.is_some());
        let is_same = self.state.shelf.sealed(order.serial) == personal.0
            && order.application_mut().photo == photo;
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
        self.put(&Record::Personal(order.serial, &personal.0));
        Ok(())
    }

    pub(super) fn assign_desk(
        &mut self,
        order: &mut Order,
        desk: &Desk,
        actor: Actor,
    ) -> Result<(), Refusal> {
        let exam = self.exam_of(order)?;
        if !matches!(actor, Actor::Staff) {
            return Err(Refusal::StaffOnly);
        } else if order.status != Status::Paid {
            return Err(Refusal::WrongStage);
        } else if order.desk().is_some_and(|(_, own)| own == desk) {
            return Ok(());
        } else if self.inventory().catalog().has_retired(&order.tickets[0].offer, self.state.now) {
            // The desks of those who have left memory would look free.
            return Err(Refusal::LongOver);
        } else if exam.room(&desk.room).is_none_or(|room| !(1..=room.desks).contains(&desk.number))
        {
            return Err(Refusal::UnknownDesk);
        } else if self.state.tallies.get(desk.key(&exam.id)) > 0 {
            return Err(Refusal::DeskTaken);
        }
        order.application_mut().desk = Some(desk.clone());
        self.put_order(order);
        Ok(())
    }

    /// Whether a new application may take the place of the one that it names. While applications
    /// are open, any that stands can go. After that, only one whose post was cancelled, and once.
    pub(super) fn check_replaced(&self, new: &mut Order, to: &Selection) -> Result<(), Refusal> {
        let Some((own, serial)) = new.application().and_then(|own| Some((own, own.replaces?)))
        else {
            return Ok(());
        };
        let old = self.state.order(serial).filter(|old| {
            old.keys.secret == new.keys.secret
                && old.tickets[0].person == new.tickets[0].person
                && old.tickets[0].offer != new.tickets[0].offer
                && old.application().is_some_and(|theirs| theirs.exam == own.exam)
        });
        let old = old.ok_or(Refusal::NotReplaceable)?;
        if old.extra().cause == Some(Cause::CalledOff) {
            let key = KeyedHash(serial.0).within("(chose again)");
            new.extra_mut().uses.push(Use { key, most: 1, lasting: false });
            if self.state.tallies.get(key) == 0 { Ok(()) } else { Err(Refusal::NotReplaceable) }
        } else if to.offer.closes(Legs::ONLY) <= self.state.now {
            Err(Refusal::NotOnSale { opens_at: None })
        } else if old.status.has_places() {
            Ok(())
        } else {
            Err(Refusal::NotReplaceable)
        }
    }

    /// All that was paid for the old application goes back.
    pub(super) fn withdraw_replaced(&mut self, new: &Order) {
        let old = new.application().and_then(|own| self.state.order(own.replaces?));
        if let Some(mut old) = old.filter(|old| old.status.has_places()) {
            old.void(Some(Cause::Switched), RefundReason::Changed, self.state.now);
            self.put_order(&mut old);
        }
    }
}
