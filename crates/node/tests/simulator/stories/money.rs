//! Corners of paying and refunding.

use onsale_engine::catalog::{Capacity, Fare};
use onsale_engine::records::{Account, BatchKind, EventKind, Method, RefundState, Status};
use onsale_engine::values::{Amount, Currency, KeyedHash, Serial, Share};
use onsale_engine::{
    Action, Cancellation, Command, Decision, Outcome, Refusal, StaffChange, Taken,
};

use super::{drawn, with_status};
use crate::gig::{change_to, confirm, failure, gig};
use crate::sale::{
    CANCEL, CONFIRM, DRAW, HOLD_SECONDS, RECEIVE, Sale, event, on, receive, refund_returned,
};
use crate::world::{DAY, HOUR, class};

fn balance(sale: &Sale, account: Account) -> i64 {
    let sign = |side| i64::from(side == account);
    sale.journal.ledger.iter().map(|e| e.amount.0 * (sign(e.credit) - sign(e.debit))).sum()
}

fn reminders(sale: &Sale) -> usize {
    sale.journal.events.iter().filter(|event| event.kind == EventKind::Expiring).count()
}

/// Order 1 was paid through Alipay, and is owed a refund.
fn refund_owed() -> Sale {
    let mut sale = Sale::of(vec![gig("gig", 5)]);
    sale.hold("gig");
    sale.act(1, [confirm(Method::Alipay), RECEIVE, CANCEL]);
    sale
}

/// That refund has used up its tries.
fn refund_with_staff() -> Sale {
    let mut sale = refund_owed();
    for _ in 0..6 {
        sale.act(1, [failure(0, false)]);
        sale.wait(6 * HOUR);
    }
    sale
}

#[test]
fn tax_is_booked_apart_in_whole_minor_units_of_any_currency() {
    for (code, tax) in [("JPY", "8"), ("CNY", "0.08"), ("KWD", "0.008")] {
        let (mut gig, currency) = (gig("gig", 5), Currency::from_code(code).unwrap());
        let money = &mut gig.terms.money;
        (money.tax, money.fee_tax, money.fee_per_order) = (Share(900), Share(600), Amount(53));
        gig.terms.currency = currency;
        let mut sale = Sale::of(vec![gig]);
        sale.buy("gig");
        let accounts = [
            Account::Tickets,
            Account::TicketTax,
            Account::BookingFees,
            Account::RefundFees,
            Account::FeeTax,
        ];
        assert_eq!(accounts.map(|account| balance(&sale, account)), [92, 8, 50, 0, 3]);
        assert_eq!(currency.format(Amount(balance(&sale, Account::TicketTax))).to_string(), tax);
        sale.act(1, [CANCEL]);
        assert_eq!(accounts.map(|account| balance(&sale, account)), [0, 0, 50, 9, 4]);
        assert_eq!(balance(&sale, Account::RefundsOwed), 90);
    }
}

#[test]
fn a_refused_form_stays_in_memory_while_it_is_owed_money() {
    let mut sale = drawn(event("show", DRAW, 1), 2);
    let loser = with_status(&sale, Status::Waiting)[0];
    let taken = Taken { reference: Some("till 7".into()), ..Taken::default() };
    sale.act(loser, [Action::ShopTook(taken)]);
    for _ in 0..4 {
        sale.server.fold(usize::MAX);
        sale.wait(DAY);
    }
    assert_eq!(sale.order(loser).status, Status::Refused);
    assert!(sale.server.leader.writer.engine.holds(Serial(loser)));
    assert_eq!(sale.findings(), [""; 0]);
}

#[test]
fn withheld_money_goes_back_once_another_payment_has_bought_the_tickets() {
    let mut gig = gig("gig", 1);
    gig.terms.money.late_review_seconds = Some(3600);
    let mut sale = Sale::of(vec![gig]);
    let late = sale.hold("gig");
    sale.act(late, [CONFIRM, CONFIRM]);
    sale.wait(HOLD_SECONDS);
    let next = sale.hold("gig");
    sale.act(late, [receive(0)]);
    assert_eq!(sale.first_refund(late).state, RefundState::Withheld);
    sale.act(next, [CANCEL]);
    sale.act(late, [receive(1)]);
    assert_eq!(sale.order(late).status, Status::Paid);
    assert_eq!(sale.first_refund(late).state, RefundState::Owed);
}

#[test]
fn cancelling_no_tickets_gives_up_no_hold() {
    let mut sale = Sale::of(vec![gig("gig", 1)]);
    sale.hold("gig");
    sale.act(1, [Action::Cancel(Cancellation { tickets: Some(Vec::new()), ..Default::default() })]);
    assert_eq!(sale.order(1).status, Status::Held);
}

#[test]
fn a_failure_that_is_told_twice_uses_up_one_try() {
    let mut sale = refund_owed();
    sale.act(1, [failure(0, false), failure(0, false)]);
    assert_eq!(sale.first_refund(1).failures, 1);
}

#[test]
fn a_refund_that_bounces_while_it_waits_for_staff_is_not_closed_by_older_news() {
    let mut sale = refund_with_staff();
    assert_eq!(sale.first_refund(1).state, RefundState::Failed);
    sale.act(1, [failure(0, true), refund_returned(0)]);
    assert_eq!(sale.first_refund(1).state, RefundState::Failed);
}

#[test]
fn a_refund_that_fails_after_its_debit_was_taken_back_leaves_nobody_owing() {
    for was_confirmed in [false, true] {
        let mut sale = Sale::of(vec![gig("gig", 1)]);
        sale.hold("gig");
        sale.debit(1);
        sale.act(1, [RECEIVE, CANCEL]);
        sale.step(&[Command::FillBatch(BatchKind::Refunds)]);
        sale.act(1, was_confirmed.then(|| refund_returned(0)));
        sale.act(1, [Action::Reversed { attempt: 0 }]);
        assert_eq!(balance(&sale, Account::Receivable), -90);
        sale.act(1, [failure(0, true), failure(0, true)]);
        let accounts = [Account::Provider, Account::Receivable, Account::RefundsOwed];
        assert_eq!(accounts.map(|account| balance(&sale, account)), [0; 3]);
        assert_eq!(sale.journal.events.last().unwrap().kind, EventKind::PaymentReturned);
        assert_eq!(sale.first_refund(1).state, RefundState::Offset);
        assert_eq!(sale.order(1).messages().count(), 0, "staff have nothing left to do");
    }
}

#[test]
fn a_refund_that_is_paid_by_hand_and_by_the_provider_is_owed_by_its_buyer() {
    let mut sale = refund_with_staff();
    let decide = |decision| Action::Decide { attempt: 0, refund: Some(0), decision };
    let accounts = [Account::Provider, Account::ByHand, Account::Receivable];
    sale.act(1, [decide(Decision::PaidByHand), refund_returned(0), refund_returned(0)]);
    assert_eq!(accounts.map(|account| balance(&sale, account)), [-10, 90, -90]);
    assert_eq!((sale.order(1).refunded(), sale.order(1).messages().count()), (Amount(90), 1));
    sale.act(1, [decide(Decision::Dismiss), decide(Decision::Dismiss)]);
    assert_eq!((sale.order(1).messages().count(), sale.findings()), (0, vec![]));

    sale.act(1, [failure(0, true), refund_returned(0)]);
    assert_eq!(accounts.map(|account| balance(&sale, account)), [-100, 90, 0]);
}

#[test]
fn money_that_a_shop_has_paid_back_buys_nothing_and_leaves_no_fee() {
    let mut gig = gig("gig", 2);
    gig.terms.money.late_review_seconds = Some(3600);
    let mut sale = Sale::of(vec![gig]);
    let took = || Action::ShopTook(Taken { reference: Some("till".into()), ..Taken::default() });
    sale.send("gig", 2);
    sale.wait(HOLD_SECONDS);
    sale.send("gig", 2);
    sale.act(1, [took(), Action::ShopRefunded]);
    sale.act(2, [took(), refund_returned(0)]);
    sale.act(3, [took(), CANCEL, Action::ShopRefunded]);
    sale.wait(2 * HOUR);
    for order in [1, 2, 3].map(|serial| sale.order(serial)) {
        assert_eq!((order.refunded(), order.live_tickets().count()), (Amount(100), 0));
    }
    assert_eq!(balance(&sale, Account::Provider), 0);
}

#[test]
fn a_debit_that_was_declined_cannot_be_agreed_to_again() {
    let mut sale = Sale::of(vec![gig("gig", 1)]);
    sale.hold("gig");
    sale.debit(1);
    sale.open_checkout(1);
    sale.act(1, [Action::Declined { attempt: 0 }]);
    assert_eq!(
        sale.answers(&[on(1, confirm(Method::Bank))])[0].as_ref().err(),
        Some(&Refusal::NoBank)
    );
}

#[test]
fn unpaid_changes_count_against_their_network() {
    let mut gig = gig("gig", 10);
    gig.classes[1] = class("balcony", 200, 0, Capacity::Counted(10));
    let terms = &mut gig.terms;
    (terms.max_attendees, terms.caps.unpaid_tickets, terms.caps.unpaid_percent) = (1, 1, 0);
    let mut sale = Sale::of(vec![gig]);
    for serial in [1, 2] {
        sale.hold_from_network("gig", KeyedHash(7));
        sale.act(serial, [CONFIRM, RECEIVE]);
    }
    let upgrade = |serial| on(serial, change_to("gig", "balcony", None));
    let refusals = sale.answers(&[upgrade(1), upgrade(2)]).into_iter().map(Result::err);
    assert_eq!(Vec::from_iter(refusals), [None, Some(Refusal::NetworkLimit { most: 1 })]);
    sale.step(&[on(1, Action::DropChange), upgrade(2)]);
    assert_eq!(sale.findings(), [""; 0]);
}

#[test]
fn a_change_cannot_be_paid_after_its_old_ticket_has_started() {
    let (monday, mut tuesday) = (gig("monday", 1), gig("tuesday", 1));
    tuesday.starts = monday.starts.plus(DAY);
    tuesday.classes[0] = class("standing", 200, 0, Capacity::Counted(1));
    let starts = monday.starts;
    let mut sale = Sale::of(vec![monday, tuesday]);
    sale.buy("monday");
    sale.wait(DAY - 300);
    let ask = Action::AskForCheckout { attempt: 1, payer: None };
    sale.act(1, [change_to("tuesday", "standing", None), confirm(Method::Alipay), ask]);
    sale.wait(100);
    assert_eq!(sale.order(1).checkout_deadline(1, sale.now), Some(starts));
}

#[test]
fn many_offers_are_called_off_in_one_walk() {
    let days = ["monday", "tuesday", "wednesday", "thursday"];
    let mut sale = Sale::of(days.map(|day| gig(day, 1)).into());
    days.iter().for_each(|day| drop(sale.send(day, 1)));
    sale.step(&days.map(|day| Command::Change(StaffChange::CallOff(day.into()))));
    assert!(sale.finish_work() <= 1);
    assert_eq!(with_status(&sale, Status::Cancelled).len(), 4);
}

#[test]
fn a_buyer_is_reminded_once_whenever_the_server_restarts() {
    let mut sale = Sale::of(vec![gig("gig", 1)]);
    sale.hold("gig");
    for expected in [0, 0, 0, 1, 1, 1] {
        sale.wait(100);
        assert_eq!(reminders(&sale), expected);
        sale.server.fold(usize::from(expected == 0));
        sale = sale.crash();
    }
}

#[test]
fn a_declined_debit_brings_no_second_reminder_after_a_restart() {
    let mut sale = Sale::of(vec![gig("gig", 1)]);
    sale.hold("gig");
    sale.wait(450);
    sale.debit(1);
    sale.open_checkout(1);
    sale.act(1, [Action::Declined { attempt: 0 }]);
    sale.server.fold(usize::MAX);
    let mut sale = sale.crash();
    sale.wait(2 * HOUR - 100);
    assert_eq!((sale.order(1).status, reminders(&sale)), (Status::Held, 1));
}

#[test]
fn an_order_counts_in_each_call_off_that_took_a_ticket_of_it() {
    let mut sale = Sale::of(vec![gig("monday", 5), gig("tuesday", 5)]);
    let Command::Place(mut form) = sale.form("monday", Default::default()) else { unreachable!() };
    form.people.push(KeyedHash(1));
    form.wish.fares.push(Fare::Adult);
    sale.step(&[Command::Place(form)]);
    sale.act(1, [CONFIRM, RECEIVE, change_to("tuesday", "standing", Some(vec![1]))]);
    sale.step(&["monday", "tuesday"].map(|day| Command::Change(StaffChange::CallOff(day.into()))));
    sale.finish_work();
    for outcome in sale.step(&["monday", "tuesday"].map(|day| Command::CallOffProgress(day.into())))
    {
        let Outcome::CallOff(progress) = outcome else { panic!("{outcome:?}") };
        assert_eq!((progress.orders, progress.owed), (1, 1));
    }
}

#[test]
fn one_checkout_after_another_does_not_keep_a_hold_alive() {
    let mut sale = Sale::of(vec![gig("gig", 5)]);
    sale.hold("gig");
    let first_deadline = sale.order(1).pay_by;
    for attempt in 0..10 {
        sale.wait(sale.order(1).pay_by.0 - sale.now.0 - 1);
        sale.act(1, [confirm(Method::Alipay), Action::AskForCheckout { attempt, payer: None }]);
        match sale.order(1).checkout_deadline(attempt, sale.now) {
            Some(_) => sale.answer_with_checkout(1, attempt),
            None => sale.act(1, [Action::Opened { attempt, checkout: None }]),
        }
        sale.act(1, [Action::Closed { attempt }]);
    }
    assert_eq!(sale.order(1).pay_by, first_deadline.plus(2 * 89));
}

#[test]
fn a_failed_checkout_spares_the_strike_only_if_no_other_was_opened() {
    let mut sale = Sale::of(vec![gig("gig", 5)]);
    let attempt = 0;
    for serial in [1, 2] {
        sale.hold_from_network("gig", KeyedHash(serial));
        sale.act(
            serial,
            [confirm(Method::Alipay), Action::AskForCheckout { attempt, payer: None }],
        );
        sale.act(serial, [Action::Opened { attempt, checkout: None }]);
    }
    sale.open_checkout(2);
    sale.wait(HOLD_SECONDS);
    sale.act(2, [Action::Closed { attempt: 1 }]);
    let endings = [1, 2]
        .map(|serial| (sale.order(serial).status, sale.order(serial).extra().struck_at.is_some()));
    assert_eq!(endings, [(Status::Expired, false), (Status::Expired, true)]);
}
