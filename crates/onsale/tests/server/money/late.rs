//! Money that comes after its hold, or is wrong, and what staff are told and can do.

use serde_json::{Value, json};

use super::banking::gala_by_bank;
use super::card_sale::Sale;
use super::refunding::{go_to, settle, tasks};
use crate::harness::*;

const REVIEW: &str = "late_payments = 'staff'\nlate_review = '2h'";

/// Lets a hold run out while its payment is under way.
fn dawdle(server: &Server, people: usize) -> (Reply, String) {
    let order = server.hold(&Form::new(GALA).for_people(people));
    let payment = server.confirm(&order);
    server.advance(601);
    (order, payment)
}

/// The one place goes to another buyer before the first one's money comes. Gives both orders, and
/// the task.
fn with_late_money(server: &Server) -> (Reply, Reply, Value) {
    let (late, payment) = dawdle(server, 1);
    let other = server.buy(&Form::new(GALA));
    server.succeed(&payment);
    assert_eq!(server.refresh(&late).standing(), ["expired", "100.00", "0.00"]);
    let [task] = tasks(server).try_into().expect("there is one task");
    (late, other, task)
}

fn alert(server: &Server, name: &str) -> Option<String> {
    let alerts = server.writer().staff().get("/v1/alerts").is(200);
    let alert = alerts.list("alerts").iter().find(|alert| alert["name"] == name)?;
    Some(text(&alert["detail"]).to_owned())
}

#[test]
fn late_money_takes_free_stock_then_the_reserve_and_only_then_goes_back() {
    let server = gala_with("", "rows = 1\nlayout = 'ABCD'\nreserve = 1");
    let late = [1, 2, 1].map(|people| dawdle(&server, people));
    let other = server.buy(&Form::new(GALA));
    let settled = late.each_ref().map(|(order, payment)| {
        server.succeed(payment);
        server.refresh(order)
    });
    // The pair gets the last free seat and the reserve's.
    assert_eq!(settled[0].standing(), ["paid", "100.00", "0.00"]);
    assert_eq!(settled[1].standing(), ["paid", "200.00", "0.00"]);
    assert_eq!(settled[2].standing(), ["expired", "100.00", "100.00"]);
    assert_eq!(settled[2]["flags"], json!(["late_payment"]));
    let mut seats = [other.seats(), settled[0].seats(), settled[1].seats()].concat();
    seats.sort_unstable();
    assert_eq!(seats, ["1A", "1B", "1C", "1D"]);
    assert!(tasks(&server).is_empty());
    server.passes_audit();
}

#[test]
fn staff_are_told_of_late_money_and_seat_it_once_there_is_a_place() {
    let server = gala_with(REVIEW, "capacity = 1");
    let (late, _, task) = with_late_money(&server);
    assert_eq!(
        [&task["kind"], &task["order"], &task["amount"]],
        ["late_payment", late.id(), "100.00"]
    );
    assert_eq!(time(&task["deadline"]).duration_since(time(&task["since"])).as_secs(), 7200);
    let (server, id) = (server.crash_and_restart(), text(&task["task"]));
    let listed = server.run(&["tasks"]).succeeds();
    assert_mentions(&listed, &[id, text(&task["deadline"]), "seat, refund, paid_by_hand"]);
    wait_until("staff are alerted", || {
        alert(&server, "tasks").is_some_and(|a| a.contains("1 in all"))
    });
    server.passes_audit();

    server.run(&["tasks", id, "seat"]).fails(&["no place"]);
    server.apply(&gala_catalog(REVIEW, "capacity = 2\nreserve = 1")).succeeds();
    for _ in 0..2 {
        assert_mentions(&server.run(&["tasks", id, "seat"]).succeeds(), &["is paid"]);
    }
    server.run(&["tasks", id, "refund"]).fails(&["No open task"]);
    assert_eq!(server.refresh(&late).standing(), ["paid", "100.00", "0.00"]);
    wait_until("the alert clears", || alert(&server, "tasks").is_none());
    wait_until("it is logged", || server.log().contains("POST /v1/tasks/{id} seat"));
    server.passes_audit();
}

#[test]
fn late_money_goes_back_once_whoever_asks_for_it() {
    for way in ["refund", "paid_by_hand", "the buyer", "the deadline", "a call-off"] {
        let server = gala_with(REVIEW, "capacity = 1");
        let (late, _, task) = with_late_money(&server);
        match way {
            "the buyer" => drop(server.cancel(&late).is(200)),
            "the deadline" => server.advance(2 * HOUR),
            "a call-off" => drop(server.run(&["call-off", GALA, "--yes"]).succeeds()),
            _ => drop(settle(&server.staff(), &task["task"], way).is(200)),
        }
        let is_back = || server.refresh(&late).standing() == ["expired", "100.00", "100.00"];
        wait_until(way, is_back);
        settle(&server.staff(), &task["task"], "seat").refused(409, "no_such_task");
        server.advance(2 * HOUR);
        assert!(is_back() && tasks(&server).is_empty(), "{way}");
        server.passes_audit();
    }
}

#[test]
fn the_deadline_is_never_after_the_start_and_takes_a_place_that_has_come_free() {
    let server = gala_with(REVIEW, "capacity = 1");
    let (late, other, _) = with_late_money(&server);
    server.cancel(&other).is(200);
    server.advance(2 * HOUR);
    assert_eq!(server.cancel(&late).is(200)["tickets"][0]["state"], "refunded");

    go_to(&server, "10T19:00:00");
    assert_eq!(with_late_money(&server).2["deadline"], "2030-03-10T19:30:00+08:00");
    server.passes_audit();
}

#[test]
fn a_task_is_settled_only_by_staff_and_only_under_its_exact_id() {
    let server = gala_with(REVIEW, "capacity = 1");
    let task = with_late_money(&server).2;
    let (id, staff) = (text(&task["task"]), server.staff());
    server.get("/v1/tasks").refused(401, "unauthorized");
    for client in [&*server, &server.institution("school")] {
        settle(client, &task["task"], "paid_by_hand").refused(401, "unauthorized");
    }
    settle(&server.clerk(), &task["task"], "paid_by_hand").refused(403, "forbidden");
    let mark = id.split('_').nth(2).unwrap();
    for wrong in
        [id.replace(mark, "000000"), id.replace("_R1", "_R2"), id.replace("_1_", "_9_"), "x".into()]
    {
        settle(&staff, &json!(wrong), "refund").refused(409, "no_such_task");
    }
    settle(&staff, &task["task"], "dismiss").refused(409, "no_such_task");
    settle(&staff, &task["task"], "keep").refused(422, "invalid_form");
    assert_eq!(tasks(&server), [task]);
}

#[test]
fn staff_are_told_of_each_kind_of_wrong_money() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    let [paying, second] = [0, 1].map(|_| server.confirm(&order));
    let told = |count| {
        let has_count = |detail: String| detail.contains(&format!("({count} in all"));
        wait_until("staff are alerted", || alert(&server, "wrong_payments").is_some_and(has_count));
    };
    let notices = [
        json!({"amount": "99.00"}),
        json!({"amount": "101.00"}),
        json!({"amount": "100", "currency": "USD"}),
    ];
    for (count, notice) in (1..).zip(notices) {
        let path = format!("/v1/test/payments/{}/succeed", server.confirm(&order));
        assert_eq!(server.post(&path, &notice).is(200)["status"], "held");
        told(count);
    }
    server.succeed(&paying);
    server.succeed(&second);
    told(4);
    assert_eq!(server.export()[0]["flags"], "second_payment wrong_amount wrong_currency");
    assert_eq!(server.refresh(&order).standing(), ["paid", "400.00", "300.00"]);
    server.passes_audit();
}

#[test]
fn a_bounced_refund_and_a_returned_debit_are_tasks_with_their_causes() {
    let server = gala_by_bank(2);
    let [(bounced, _), (twice, debit)] = [0, 1].map(|_| server.buy_by_debit());
    [&bounced, &twice].into_iter().for_each(|order| drop(server.cancel(order).is(200)));
    let refunds = server.send_batch("refunds");
    server.bank_answers(&[(&refunds[0], "failed"), (&refunds[1], "paid"), (&debit, "returned")]);
    let [failed, returned] = tasks(&server).try_into().expect("there are two tasks");
    assert_eq!([&failed["kind"], &failed["order"]], ["failed_refund", bounced.id()]);
    assert_eq!([&returned["kind"], &returned["task"]], ["returned_debit", &debit]);
    assert_mentions(text(&returned["cause"]), &["100.00 had been refunded"]);

    settle(&server.staff(), &returned["task"], "refund").refused(409, "no_such_task");
    settle(&server.staff(), &returned["task"], "dismiss").is(200);
    settle(&server.staff(), &failed["task"], "refund").is(200);
    assert!(tasks(&server).is_empty());
    assert_eq!(server.send_batch("refunds"), [text(&failed["task"])]);
    server.passes_audit();
}

#[test]
fn what_a_shop_owes_is_listed_and_can_be_paid_in_its_place() {
    let sale = Sale::of(1);
    let order = sale.hold(&Form::new(GALA));
    let taken = json!({"reference": "till-1", "amount": "100.00", "currency": "CNY"});
    sale.report_as_shop(&order, "/paid", taken).is(200);
    sale.cancel(&order).is(200);
    let [task] = tasks(&sale).try_into().expect("there is one task");
    assert_eq!([&task["kind"], &task["amount"]], ["shop_refund", "100.00"]);
    let done = settle(&sale.staff(), &task["task"], "paid_by_hand").is(200);
    assert_eq!(done.standing(), ["cancelled", "100.00", "100.00"]);
    assert!(tasks(&sale).is_empty());
    sale.passes_audit();
}
