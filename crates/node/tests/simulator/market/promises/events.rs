//! The events tell each happening once, and the tables have them all.

use std::collections::BTreeMap;

use onsale_engine::records::{End, EventKind, Order, RefundReason, Status};

use crate::market::Market;

impl Market {
    pub(in crate::market) fn check_events(&mut self) {
        self.sale.server.fold(usize::MAX);
        let (server, events) = (&self.sale.server, &self.sale.journal.events);
        let after = self.dice.within(0..events.len() as u64 + 1);
        let pages = server.store.tables.snapshot(&server.seller).unwrap().events(after, 1 << 30);
        let pages = pages.unwrap();
        let stored = pages.iter().flat_map(|page| page.numbered()).filter(|(n, _)| *n > after);
        assert!(stored.eq((1..).zip(events).skip(after as usize)), "the events after {after}");

        let mut told = BTreeMap::<_, Vec<_>>::new();
        for event in events {
            told.entry(event.order).or_default().push(event.kind);
            self.coverage.note(event.kind.name());
        }
        self.orders().for_each(|order| check_story(order, &told[&order.serial]));
    }
}

fn check_story(order: &Order, told: &[EventKind]) {
    use EventKind::*;
    let count = |kind| told.iter().filter(|&&told| told == kind).count();
    let expect = |kind, times| assert_eq!(count(kind), times, "{kind:?} in {told:?}: {order:#?}");
    let refunds = |reason| order.refunds().filter(|refund| refund.reason == reason).count();

    let is_once = |kind| count(kind) <= 1;
    assert!([Queued, Waiting, Expiring, Expired].into_iter().all(is_once), "{told:?}: {order:#?}");
    assert!(count(Held) + count(Drawn) + count(Filled) <= 1, "{told:?}");
    expect(Paid, order.tickets.iter().any(|ticket| ticket.code_version > 0).into());
    expect(Cancelled, (order.status == Status::Cancelled).into());
    expect(Refused, (order.status == Status::Refused).into());
    assert!(order.status != Status::Expired || count(Expired) == 1, "{told:?}");
    let replaced = order.tickets.iter().filter(|t| t.extra().end == Some(End::Replaced)).count();
    assert!((replaced.min(1)..=replaced).contains(&count(Changed)), "{told:?}: {order:#?}");

    expect(LatePayment, refunds(RefundReason::LatePayment));
    expect(SecondPayment, refunds(RefundReason::SecondPayment));
    expect(WrongAmount, refunds(RefundReason::WrongAmount));
    expect(WrongCurrency, refunds(RefundReason::WrongCurrency));
    let reversals = order.payments.iter().filter(|p| p.reversal.is_some() && p.received.is_some());
    let reversals = reversals.count();
    expect(PaymentReturned, reversals);
    // A refund that bounced is told again when it is back again.
    if reversals == 0 && order.refunds().all(|refund| refund.round == 0) {
        expect(Refunded, order.refunds().filter(|refund| refund.state.is_back()).count());
    }
}
