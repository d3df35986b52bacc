//! No application skips its review or changes after it, and no desk is given twice.

use std::collections::BTreeSet;

use onsale_engine::records::{Order, Status};
use onsale_engine::{Action, Verdict};

use super::Turn;
use crate::season::Season;

pub fn stages_are_kept(turn: &Turn) {
    let Turn { earlier, order, book, catalog, now, .. } = *turn;
    let Some(application) = order.application() else { return };
    let exam = catalog.exam(&application.exam).expect("exams stay");
    let is_approved = |order: &Order| matches!(order.status, Status::Held | Status::Paid);
    if let Some(review) = exam.review.filter(|_| is_approved(order)) {
        let earlier = earlier.unwrap_or_else(|| panic!("not reviewed: {order:#?}"));
        let by_staff = turn
            .was_asked(|a| matches!(a, Action::Review { verdict: Verdict::Approve { .. }, .. }));
        let by_time =
            earlier.status == Status::Submitted && review.approves_the_rest && review.closes <= now;
        let is_late_payer = earlier.status == Status::Expired && !earlier.payments.is_empty();
        assert!(
            is_approved(earlier) || is_late_payer || by_staff || by_time,
            "not approved: {order:#?}"
        );
        assert_eq!(
            application.corrections,
            earlier.application().unwrap().corrections,
            "{order:#?}"
        );
    }
    if earlier.is_none()
        && let Some(old) = application.replaces
    {
        assert!(book.orders().all(|other| other.serial != old), "it has both posts: {order:#?}");
    }
    if order.status == Status::Rejected {
        assert_eq!(order.paid(), order.refunded() + order.refunds_owed(), "{order:#?}");
    }
}

impl Season {
    pub(super) fn check_desks(&self) {
        let mut taken = BTreeSet::new();
        for (exam, desk) in self.book.orders().filter_map(Order::desk) {
            let room = self.inventory().catalog().exam_room(exam, &desk.room).unwrap();
            assert!(desk.number <= room.desks && taken.insert((exam, desk)), "{exam} {desk:?}");
        }
    }
}
