//! The life of an order: paying, cancelling, expiring, and money that comes late or twice.

use serde_json::json;

use crate::harness::*;

const PAST_THE_HOLD: u32 = 11 * 60;

#[test]
fn a_paid_order_outlasts_its_hold() {
    let server = gala(2);
    let order = server.hold(&Form::new(GALA));
    let started = server.try_confirm(&order).is(200);
    server.get(text(&started["pay_url"])).is(200);
    assert_eq!(server.refresh(&order).standing(), ["held", "0.00", "0.00"]);

    server.succeed(text(&started["payment"]));
    server.advance(PAST_THE_HOLD);
    assert_eq!(server.refresh(&order).standing(), ["paid", "100.00", "0.00"]);
    assert_eq!(server.counts(GALA), Counts { available: 1, held: 0, sold: 1 });
    server.try_confirm(&order).refused(409, "not_payable");
}

#[test]
fn an_unpaid_order_expires_on_time_and_frees_its_place() {
    let server = gala(1);
    let order = server.hold(&Form::new(GALA).for_mei());
    server.advance(8 * 60);
    assert_eq!(server.refresh(&order)["status"], "held");
    server.advance(2 * 60);
    assert_eq!(server.counts(GALA), Counts { available: 1, held: 0, sold: 0 });
    assert_eq!(server.refresh(&order)["status"], "expired");
    server.try_confirm(&order).refused(409, "not_payable");
    server.hold(&Form::new(GALA).for_mei());
}

#[test]
fn a_hold_runs_out_with_nobody_asking() {
    let server =
        Site::new().selling(&[HEADER, &event(GALA, "hold = '1s'", "capacity = 1")].concat());
    server.hold(&Form::new(GALA));
    wait_until("the place is free", || server.counts(GALA).available == 1);
}

#[test]
fn cancelling_twice_at_once_refunds_once_and_frees_one_place() {
    let server = gala(1);
    let order = server.buy(&Form::new(GALA));
    for cancelled in at_once(2, |_| server.cancel(&order).is(200)) {
        assert_eq!(cancelled.standing(), ["cancelled", "100.00", "100.00"]);
    }
    let mut statuses = at_once(2, |_| server.order(&Form::new(GALA)).status);
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 409]);
    server.site.audit().succeeds();
}

#[test]
fn a_late_payer_is_refunded_once_if_the_seat_has_gone() {
    for delay in [0, DAY] {
        let server = gala(1);
        let late = server.hold(&Form::new(GALA));
        let payment = server.confirm(&late);
        server.advance(PAST_THE_HOLD);
        let next = server.buy(&Form::new(GALA));
        server.advance(delay);
        server.succeed(&payment);
        server.succeed(&payment);

        let late = server.refresh(&late);
        assert_eq!(late.standing(), ["expired", "100.00", "100.00"]);
        assert_eq!(late["flags"], json!(["late_payment"]));
        assert_eq!(server.refresh(&next)["status"], "paid");
        server.site.audit().succeeds();
    }
}

#[test]
fn a_late_payer_is_seated_again_if_the_seat_is_free() {
    for delay in [PAST_THE_HOLD, DAY] {
        let server = gala(1);
        let late = server.hold(&Form::new(GALA));
        let payment = server.confirm(&late);
        server.advance(delay);
        server.succeed(&payment);
        assert_eq!(server.refresh(&late).standing(), ["paid", "100.00", "0.00"]);
        server.order(&Form::new(GALA)).refused(409, "sold_out");
    }
}

#[test]
fn a_late_payer_who_has_ordered_again_does_not_get_two_tickets() {
    let server = gala(5);
    let late = server.hold(&Form::new(GALA).for_mei());
    let payment = server.confirm(&late);
    server.advance(PAST_THE_HOLD);
    server.hold(&Form::new(GALA).for_mei());
    server.succeed(&payment);
    assert_eq!(server.refresh(&late).standing(), ["expired", "100.00", "100.00"]);
}

#[test]
fn one_notice_arriving_ten_times_at_once_buys_one_set_of_tickets() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA).for_people(2));
    let payment = server.confirm(&order);
    at_once(10, |_| server.succeed(&payment));
    assert_eq!(server.refresh(&order).standing(), ["paid", "200.00", "0.00"]);
    assert_eq!(server.counts(GALA), Counts { available: 3, held: 0, sold: 2 });
}

#[test]
fn an_earlier_payment_can_still_succeed_and_the_second_is_refunded() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    let [first, second] = [server.confirm(&order), server.confirm(&order)];
    server.succeed(&first);
    assert_eq!(server.refresh(&order)["status"], "paid");
    server.succeed(&second);
    assert_eq!(server.refresh(&order).standing(), ["paid", "200.00", "100.00"]);
    assert_eq!(server.cancel(&order).standing(), ["cancelled", "200.00", "200.00"]);
    server.site.audit().succeeds();
}

#[test]
fn a_wrong_sum_buys_nothing_and_goes_back() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    let path = format!("/v1/test/payments/{}/succeed", server.confirm(&order));
    for impossible in ["0", "-1", "1.001", "lots", "92233720368547758.07"] {
        server.post(&path, &json!({"amount": impossible})).refused(422, "invalid_form");
    }
    server.post(&path, &json!({"amount": "99.99"})).is(200);
    let order = server.refresh(&order);
    assert_eq!(order.standing(), ["held", "99.99", "99.99"]);
    assert_eq!(order["flags"], json!(["wrong_amount"]));
}

#[test]
fn money_for_a_cancelled_order_goes_back() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    let payment = server.confirm(&order);
    assert_eq!(server.cancel(&order).standing(), ["cancelled", "0.00", "0.00"]);
    server.succeed(&payment);
    assert_eq!(server.refresh(&order).standing(), ["cancelled", "100.00", "100.00"]);
}

#[test]
fn only_staff_can_refund_once_the_event_has_started() {
    let server = gala(5);
    let order = server.buy(&Form::new(GALA));
    server.advance(9 * DAY + 14 * HOUR);
    server.cancel(&order).refused(409, "too_late");
    assert_eq!(server.staff().cancel(&order).standing(), ["cancelled", "100.00", "100.00"]);
}
