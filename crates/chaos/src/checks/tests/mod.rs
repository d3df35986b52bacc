//! Each check fails on a history with its fault, and passes its nearest innocent neighbour.

mod script;

use script::{PRICE, Script, breaks, broken_promises, form, history, passes};

use crate::history::Ask::{Cancel, Confirm, LastLook, Look, Pay, Place};
use crate::history::{Exported, SECOND};
use crate::reply::Reply;
use crate::reply::Status::{Cancelled, Expired, Held, Paid, Queued, Refused};

#[test]
fn an_error_or_a_refusal_without_cause_is_noticed() {
    let promise = "every reply is one that the API allows";
    let answered = |status, body| form(1, "1A").call(0, Place, Reply::read(&Place, status, body));
    breaks(promise, [answered(500, "{}")]);
    breaks(promise, [answered(201, "{}")]);
    breaks(promise, [answered(422, r#"{"code": "form_expired"}"#)]);
    passes([answered(503, r#"{"code": "overloaded"}"#)]);
}

#[test]
fn an_acknowledged_form_must_be_there_at_the_end() {
    let gone = |script: Script| script.refused(100, LastLook, "unknown_order");
    breaks("no acknowledged form is lost", [gone(form(1, "1A").held(0))]);
    breaks("no acknowledged form is lost", [gone(form(1, "1A").promised(0))]);
    passes([gone(form(1, "1A").call(0, Place, Reply::Unknown))]);
}

#[test]
fn a_promised_form_must_be_decided() {
    breaks("every form is decided", [form(1, "1A").promised(0).ends(Queued)]);
    passes([form(1, "1A").promised(0).ends(Refused)]);
}

#[test]
fn a_form_keeps_its_number_its_seats_and_its_verdict() {
    let (promise, held) = ("no decision changes", || form(1, "1A").held(0));
    breaks(promise, [held().then(|order| order.number = Some("N2".into())).ends(Expired)]);
    breaks(promise, [held().then(|order| order.seats[0] = "2B".into()).ends(Expired)]);
    breaks(promise, [held().held(1)]);
    breaks(promise, [form(1, "1A").promised(0).shows(1, Look, Refused).held(2)]);
}

#[test]
fn only_a_late_payer_may_get_other_seats() {
    let moved = || form(1, "1A").held(0).then(|order| order.seats[0] = "2B".into());
    breaks("no decision changes", [moved().paid(1)]);
    passes([moved().paid(6).ends(Paid)]);
}

#[test]
fn a_refusal_is_final_unless_the_form_was_also_sent_unanswered() {
    let refused = || form(1, "1A").refused(1, Place, "sold_out");
    breaks("a refused form leaves no order", [refused().shows(2, Look, Refused)]);
    passes([refused().call(0, Place, Reply::Unknown).shows(2, Look, Refused)]);
    passes([refused().held(2)]);
}

#[test]
fn two_forms_cannot_share_a_number() {
    let second = form(2, "2B").then(|order| order.number = Some("N1".into()));
    breaks("no order number has two forms", [form(1, "1A").held(0), second.held(1)]);
}

#[test]
fn a_reply_cannot_be_behind_one_that_came_before_it_began() {
    let (promise, held) = ("no reply is older than an earlier one", || form(1, "1A").held(0));
    breaks(promise, [held().refused(1, Look, "unknown_order")]);
    breaks(promise, [form(1, "1A").promised(0).refused(1, Place, "sold_out")]);
    breaks(promise, [held().cancelled(1).shows(2, Look, Held)]);
    let forgets_refund = held().paid(1).cancelled(3).then(|order| order.refunded = 0);
    breaks(promise, [forgets_refund.then(|order| order.refund_due = PRICE).ends(Cancelled)]);
    passes([held().cancelled(1).shows(1, Look, Held)]);
}

#[test]
fn a_seat_is_taken_until_its_hold_ends_or_is_given_up() {
    let (promise, first) = ("no seat is given twice", || form(1, "1A").held(0));
    let second = |at| form(2, "1A").held(at);
    breaks(promise, [first(), second(3)]);
    breaks(promise, [first().paid(1).cancelled(30), second(20)]);
    passes([first(), second(5)]);
    passes([first().call(2, Cancel, Reply::Unknown), second(3)]);
    passes([first().paid(20), second(6)]);
    breaks(promise, [form(1, "1A").then(|order| order.seats.push("1A".into())).held(0)]);
}

#[test]
fn a_seat_that_is_sold_twice_at_the_end_is_noticed_despite_failed_cancellations() {
    let sold = |serial, at| {
        form(serial, "1A").held(at).paid(at + 1).call(at + 2, Cancel, Reply::Unknown).ends(Paid)
    };
    breaks("no seat is given twice", [sold(1, 0), sold(2, 10)]);
}

#[test]
fn a_seat_may_be_shared_on_different_legs() {
    let rider = |serial, legs| form(serial, "1A").riding(legs).held(0);
    passes([rider(1, 0..1), rider(2, 1..3)]);
    breaks("no seat is given twice", [rider(1, 0..2), rider(2, 1..3)]);
}

#[test]
fn a_person_has_two_tickets_at_a_time() {
    let mei = |serial, seat, at| form(serial, seat).of("MEI").held(at);
    breaks("limits per person hold", [mei(1, "1A", 0), mei(2, "1B", 1), mei(3, "1C", 2)]);
    passes([mei(1, "1A", 0).paid(1), mei(2, "1B", 3), mei(3, "1C", 9)]);
}

#[test]
fn each_payment_counts_once_and_becomes_tickets_or_a_refund() {
    let (promise, paid) = ("money is balanced", || form(1, "1A").held(0).paid(1));
    let twice = |refunded, due| {
        let script = paid().notice(3, "2").then(|order| order.paid = 2 * PRICE);
        script.then(|order| (order.refunded, order.refund_due) = (refunded, due)).ends(Paid)
    };
    passes([twice(PRICE, 0)]);
    breaks(promise, [twice(0, 0)]);
    breaks(promise, [twice(0, PRICE)]);
    breaks(promise, [paid().notice(3, "2").ends(Paid)]);
    passes([paid().call(3, Pay("2".into()), Reply::Unknown).ends(Paid)]);

    let repeated = paid().notice(3, "1").then(|order| order.paid = 2 * PRICE);
    breaks(promise, [repeated.then(|order| order.refunded = PRICE).ends(Paid)]);
    let payment = || Reply::Payment("1".into());
    breaks(
        promise,
        [form(1, "1A").held(0).call(1, Confirm, payment()).call(2, Confirm, payment())],
    );
}

#[test]
fn a_hold_ends_at_its_time_and_not_by_a_skewed_clock() {
    let (promise, held) = ("holds last as long as they should", || form(1, "1A").held(0));
    passes([held().shows(5, Look, Expired).ends(Expired)]);
    breaks(promise, [held().shows(3, Look, Expired)]);
    breaks(promise, [held().refused(3, Confirm, "not_payable")]);
    breaks(promise, [held().shows(3, Look, Cancelled)]);
    breaks(promise, [held().ends(Held)]);
    for hours in [-3, 3] {
        let skewed = form(1, "1A").then(|order| order.pay_by = Some(hours * 3600 * SECOND));
        breaks(promise, [skewed.shows(0, Place, Held)]);
    }
}

#[test]
fn the_export_has_each_order_once_and_as_it_was_last_seen() {
    let sold = history([form(1, "1A").held(0).paid(1).ends(Paid)]);
    assert!(broken_promises(&sold).is_empty());
    let row = sold.export.as_ref().unwrap()[0].clone();
    let changed = |change: fn(&mut Exported)| {
        let mut row = row.clone();
        change(&mut row);
        row
    };
    for rows in [
        vec![],
        vec![changed(|row| row.status = Held)],
        vec![changed(|row| row.seat = "2B".into())],
        vec![changed(|row| row.name = "another form".into())],
        vec![row.clone(), changed(|row| row.order = "N2".into())],
    ] {
        let mut history = sold.clone();
        history.export = Some(rows);
        assert_eq!(broken_promises(&history), ["the export agrees with the replies"]);
    }
}
