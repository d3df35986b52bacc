//! Each of the audit's checks of money finds the records that break it.

use onsale_engine::records::{
    Account, Entry, Order, Phase, Provider, Record, Refund, RefundReason, RefundState, Status,
    TicketExtra, TicketState,
};
use onsale_engine::values::{Amount, Serial};
use onsale_engine::{Command, StaffChange};

use super::{Forger, finds_in};
use crate::gig::{change_to, gig};
use crate::sale::{CANCEL, Sale};

const PAID: u64 = 1;
const CHANGED: u64 = 2;
const CHANGED_AND_REFUNDED: u64 = 3;
const DEBITED: u64 = 4;
const AT_CHECKOUT: u64 = 5;
const CALLED_OFF: u64 = 6;

fn sound_sale() -> Sale {
    let mut show = gig("gig", 9);
    show.classes[0].held_back.reserve = 1;
    let mut sale = Sale::of(vec![show, gig("flop", 9)]);
    assert_eq!(["gig"; 3].map(|offer| sale.buy(offer)), [PAID, CHANGED, CHANGED_AND_REFUNDED]);
    assert_eq!(
        ["gig", "gig", "flop"].map(|offer| sale.hold(offer)),
        [DEBITED, AT_CHECKOUT, CALLED_OFF]
    );
    sale.act(CHANGED, [change_to("gig", "balcony", None)]);
    sale.act(CHANGED_AND_REFUNDED, [change_to("gig", "balcony", None), CANCEL]);
    sale.debit(DEBITED);
    sale.open_checkout(AT_CHECKOUT);
    sale.step(&[Command::Change(StaffChange::CallOff("flop".into()))]);
    sale.finish_work();
    sale.server.fold(usize::MAX);
    assert_eq!(sale.findings(), [""; 0]);
    sale
}

#[track_caller]
fn finds(expected: &str, forge: impl FnOnce(&mut Forger)) {
    finds_in(sound_sale(), &[expected], forge);
}

fn extra(order: &mut Order, ticket: usize) -> &mut TicketExtra {
    order.tickets[ticket].extra.get_or_insert_default()
}

#[test]
fn an_entry_that_no_order_explains_is_found_in_both_its_accounts() {
    use Account::*;
    for (debit, credit, payment, expected) in [
        (Provider, Tickets, Some(0), ["the ledger's provider account is", "ticket account"]),
        (
            Provider,
            TicketTax,
            None,
            ["the sum of the ledger's provider accounts", "tax on tickets"],
        ),
        (RefundsOwed, BookingFees, None, ["refunds owed", "the ledger's fees"]),
        (ByHand, RefundFees, None, ["refunds by hand", "the ledger's fees"]),
        (Receivable, FeeTax, None, ["receivable account", "the ledger's fees"]),
    ] {
        finds_in(sound_sale(), &expected, |f| {
            let (first, index) = (f.sale.journal.ledger[0], f.sale.order(PAID).entries);
            let payment = payment.map(|attempt| (attempt, self::Provider::Test));
            f.batch.push(&Record::Entry(Entry { index, debit, credit, payment, ..first }));
            f.record(PAID, |order| order.entries += 1);
        });
    }
    finds("1 ledger entries, not 2", |f| f.record(PAID, |order| order.entries += 1));
}

#[test]
fn money_that_is_not_accounted_for_is_found() {
    finds("money received is 1.00, but should be 0.99", |f| {
        f.record(PAID, |order| order.tickets[0].price = Amount(99))
    });
    finds("larger than its payment", |f| {
        let refund = Refund::new(Amount(101), RefundReason::Cancelled, f.sale.now);
        f.record(PAID, |order| order.payments[0].refunds.push(refund));
    });
    finds("kept without a receipt", |f| f.record(PAID, |order| order.payments[0].receipt = None));
    finds("another sum", |f| f.record(PAID, |order| order.payments[0].asked = Amount(101)));
    finds("numbered 1 to 3", |f| f.record(PAID, |order| order.payments[0].receipt = Some(2)));
    finds("made a refund cheaper", |f| {
        f.record(CHANGED_AND_REFUNDED, |order| extra(order, 1).refund_fee = Some(Amount(5)))
    });
}

#[test]
fn a_checkout_that_outlasts_its_hold_is_found() {
    finds("after its hold", |f| {
        f.record(AT_CHECKOUT, |order| order.pay_by = order.pay_by.plus(-1))
    });
}

#[test]
fn debits_beyond_their_batch_or_their_limit_are_found() {
    finds("batch 2 does not have", |f| {
        f.record(DEBITED, |order| order.payments[0].phase = Phase::Batched(2))
    });
    finds("batch 1 does not have the 2 items", |f| {
        f.record(CHANGED, |order| order.payments[0].refunds[0].state = RefundState::Batched(1))
    });
    finds("2 tickets of its person or offer wait for the bank, but 1 may", |f| {
        let debit = f.sale.order(DEBITED).payments.clone();
        f.record(AT_CHECKOUT, |order| order.payments = debit);
    });
}

#[test]
fn tickets_that_should_not_stand_are_found() {
    finds("do not fit its status", |f| f.record(PAID, |order| order.status = Status::Held));
    for state in [TicketState::Held, TicketState::Released, TicketState::Wanted] {
        finds("do not fit its status", |f| {
            f.record(CHANGED, |order| order.tickets[1].state = state)
        });
    }
    finds("two valid tickets", |f| f.order(CHANGED, |order| extra(order, 0).end = None));
    finds("was called off", |f| f.order(CALLED_OFF, |order| order.status = Status::Held));
    finds("has not ended", |f| {
        f.batch.push(&Record::Retired(Serial(CHANGED_AND_REFUNDED), f.sale.now))
    });
    finds("the reserve is 1 places, but 2", |f| {
        for serial in [PAID, DEBITED] {
            f.record(serial, |order| {
                order.tickets[0].claims[0].allotment = Some("(reserve)".into())
            });
        }
    });
}
