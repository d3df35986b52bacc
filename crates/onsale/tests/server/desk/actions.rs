//! What the desk does to an order.

use super::*;

fn reseat(client: &Client, order: &Reply, seat: Option<&str>) -> Reply {
    at_desk(client, order, "reseat", json!({"ticket": ticket(order, 0), "seat": seat}))
}

fn free(client: &Client, order: &Reply) -> Reply {
    at_desk(client, order, "free-document", json!({"ticket": ticket(order, 0)}))
}

fn in_seat(form: &Form, seat: &str) -> Form {
    form.with("/attendees/0/seat", seat)
}

#[test]
fn a_ticket_moves_to_a_named_or_any_seat_and_its_buyer_is_told_each_time() {
    let smtp = Smtp::running("none");
    let server = mailing_gala(&smtp);
    let order =
        server.buy(&in_seat(&Form::new(GALA), "1A").with("/contact/email", "li@example.org"));
    let clerk = as_role(&server, "clerk");
    server.buy(&in_seat(&Form::new(GALA), "1B"));
    reseat(&clerk, &order, Some("1B")).refused(409, "seat_taken");
    reseat(&clerk, &order, Some("9Z")).refused(422, "no_such_seat");
    reseat(&as_role(&server, "finance"), &order, Some("1C")).refused(403, "forbidden");
    at_desk(&clerk, &order, "reseat", json!({"ticket": "x"})).refused(422, "invalid_form");
    for _ in 0..2 {
        assert_eq!(reseat(&clerk, &order, Some("1C")).is(200).seats(), ["1C"]);
    }
    assert_mentions(&await_mails(&smtp, "place has changed", 1)[0], &["1C"]);
    let moved = reseat(&clerk, &order, None).is(200);
    assert_eq!(moved.seats(), ["1A"]);
    assert!(moved["tickets"][0]["free_refund_until"].is_null());
    assert_mentions(&await_mails(&smtp, "place has changed", 2)[1], &["1A"]);
    assert_eq!(server.buy(&Form::new(GALA)).seats(), ["1C"]);
    reseat(&clerk, &order, None).refused(409, "no_free_seat");
    server.passes_audit();
}

#[test]
fn the_seat_that_a_move_frees_serves_the_line() {
    let site = Site::new();
    site.write_feed(STOP_TIMES);
    let server = site.selling(&format!("{HEADER}{RAIL}rows = 1\nlayout = 'AB'"));
    let ride = |from, to| Form::ride(&run("G1"), from, to);
    let early = server.buy(&ride("A", "B"));
    let late = server.buy(&ride("C", "D"));
    let (own, other) = match late.seats()[0].strip_suffix('A') {
        Some(row) => (format!("{row}A"), format!("{row}B")),
        None => (late.seats()[0].to_owned(), late.seats()[0].replace('B', "A")),
    };
    reseat(&server.staff(), &early, Some(&other)).is(200);
    let entry = server.order(&ride("A", "D").with("/waitlist", json!({"method": "test"}))).is(201);
    server.succeed(text(&entry["payment"]));
    assert_eq!(server.status(&entry), "waiting");
    reseat(&server.staff(), &early, Some(&own)).is(200);
    assert_eq!(server.refresh(&entry).seats(), [other]);
    server.passes_audit();
}

#[test]
fn a_message_is_sent_again_five_times_a_day_and_the_history_has_each() {
    let smtp = Smtp::running("none");
    let server = mailing_gala(&smtp);
    let (staff, order) =
        (server.staff(), server.buy(&Form::new(GALA).with("/contact/email", "li@example.org")));
    for _ in 0..5 {
        at_desk(&staff, &order, "resend", json!({})).is(200);
    }
    at_desk(&staff, &order, "resend", json!({})).refused(409, "resend_limit");
    await_mails(&smtp, "tickets are confirmed", 6);
    wait_until("the history has them", || {
        let file = file_of(&staff, &order);
        let is_resent = |one: &&Value| one["reason"] == "order.resent" && one["state"] == "sent";
        file.list("history").iter().filter(is_resent).count() == 5
    });
    let unreachable = server.buy(&Form::new(GALA));
    assert_eq!(file_of(&staff, &unreachable)["can_resend"], false);
    at_desk(&staff, &unreachable, "resend", json!({})).refused(409, "no_way_to_send");
    server.passes_audit();
}

#[test]
fn a_corrected_name_keeps_its_document_and_its_form() {
    let server = gala(9);
    let form = Form::new(GALA).for_people(2).with("/attendees/1/name", "Mei");
    let (sales, order) = (as_role(&server, "sales"), server.buy(&form));
    let rename = |name: &str| {
        at_desk(&sales, &order, "rename", json!({"ticket": ticket(&order, 0), "name": name}))
    };
    assert_eq!(rename("\n").refused(422, "invalid_form")["field"], "name");
    let renamed = rename(" Li Wen ").is(200);
    assert_eq!([0, 1].map(|at| text(&renamed["tickets"][at]["name"])), ["Li Wen", "Mei"]);
    assert_eq!(file_of(&sales, &order)["contact"]["name"], "Li Wen");
    server.find("Li Wen", form.document()).is(200);
    server.find("Li Wei", form.document()).refused(404, "unknown_order");
    assert_eq!(server.order(&form).is(200).id(), order.id());
    server.order(&form.again()).refused(409, "person_limit");
    server.passes_audit();
}

#[test]
fn a_misused_document_is_freed_from_a_hold_and_from_a_paid_group() {
    let server = gala(9);
    let (clerk, sales) = (as_role(&server, "clerk"), as_role(&server, "sales"));
    let held = server.hold(&Form::new(GALA).for_mei());
    assert_eq!(free(&clerk, &held).is(200).ending(), ["cancelled", "displaced"]);

    let group = server.buy(&Form::new(GALA).for_people(2).for_mei());
    server.order(&Form::new(GALA).for_mei()).refused(409, "person_limit");
    free(&clerk, &group).refused(403, "staff_only");
    for _ in 0..2 {
        assert_eq!(free(&sales, &group).is(200).standing(), ["paid", "200.00", "100.00"]);
    }
    let alone = server.buy(&Form::new(GALA).for_mei());
    let ended = free(&sales, &alone).is(200);
    assert_eq!(
        (ended.standing(), &ended["code"]),
        (["cancelled", "100.00", "100.00"], &json!("displaced"))
    );
    server.buy(&Form::new(GALA).for_mei());
    server.passes_audit();
}
