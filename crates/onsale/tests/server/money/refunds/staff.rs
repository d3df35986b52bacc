//! Refunds by staff and over the counter.

use super::*;

#[test]
fn staff_refund_with_or_without_the_fees_and_the_log_says_so() {
    let server = gala_with(&format!("{LADDER}booking_fee = '3.00'"), "capacity = 5");
    let (order, held) = (server.buy(&Form::new(GALA).for_people(2)), Form::new(GALA));
    go_to(&server, "10T12:00:00");
    let refund = |more: &[&str]| server.run(&[&["refund", order.id()], more].concat());
    assert_mentions(&refund(&["--dry-run"]).succeeds(), &["In all: 160.00 CNY back, fee 40.00"]);
    let first = text(&order["tickets"][0]["ticket"]);
    assert_mentions(
        &refund(&["--ticket", first]).succeeds(),
        &["is paid. 80.00 CNY has gone back"],
    );
    assert_mentions(&refund(&["--waive-fee"]).succeeds(), &["is cancelled. 183.00 CNY has gone"]);
    refund(&[]).fails(&["refunded already"]);
    let held = server.hold(&held);
    server.run(&["refund", held.id()]).fails(&["not paid"]);
    assert_eq!(server.status(&held), "held");
    let line = format!("/cancel waive_fee\" subject=\"{}\"", order.id());
    wait_until("it is logged", || server.log().contains(&line));
    server.passes_audit();
}

#[test]
fn cash_that_is_owed_is_listed_until_a_clerk_hands_it_over() {
    let server = gala(5);
    let (clerk, order) = (server.clerk(), server.hold(&Form::new(GALA).for_people(2)));
    call(&clerk, &order, "confirm", &json!({"method": "cash"})).is(200);
    let owed = call(&server, &order, "cancel", &only(&order, 1)).is(200);
    let [task] = &tasks(&server)[..] else { panic!("there is one task") };
    assert_eq!(
        [&task["kind"], &task["amount"], &task["cause"]],
        ["cash_refund", "100.00", "cancelled"]
    );
    assert_eq!(task["task"], owed["refunds"][0]["refund"]);

    settle(&server, &task["task"], "paid_by_hand").refused(401, "unauthorized");
    settle(&clerk, &task["task"], "seat").refused(403, "forbidden");
    for _ in 0..2 {
        let done = settle(&clerk, &task["task"], "paid_by_hand").is(200);
        assert_eq!(done.standing(), ["paid", "200.00", "100.00"]);
    }
    assert_eq!(server.run(&["tasks"]).succeeds(), "No tasks.\n");
    server.passes_audit();
}

#[test]
fn staff_refund_one_ticket_of_an_order_that_has_left_memory() {
    let server = gala_with(LADDER, "capacity = 5");
    let order = server.buy(&Form::new(GALA).for_people(2));
    server.advance(30 * DAY);
    assert_eq!(server.metric("onsale_orders_in_memory"), 0);
    server.run(&["call-off", GALA, "--yes"]).fails(&["one by one"]);
    server
        .run(&["refund", order.id(), "--ticket", text(&order["tickets"][1]["ticket"])])
        .succeeds();
    assert_eq!(server.refresh(&order).standing(), ["paid", "200.00", "80.00"]);
    assert_eq!(exported_states(&server), ["valid", "refunded"]);
    server.passes_audit();
}
