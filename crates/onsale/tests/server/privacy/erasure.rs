//! When an order is erased, who may ask for that, and what still works afterwards.

use super::*;

const BANK: &str = "bank = { cut_off = '48h', per_person = 2, per_offer = 50 }";

#[track_caller]
fn waits_for(client: &Client, order: &Reply) -> String {
    text(&erase(client, order).is(202)["waits_for"]).to_owned()
}

fn waiting(server: &Server) -> Vec<String> {
    let privacy = server.staff().get("/v1/privacy").is(200);
    privacy.list("waiting").iter().map(|one| text(&one["order"]).to_owned()).collect()
}

#[test]
fn an_order_is_erased_ninety_days_after_its_event_and_the_accounts_stay() {
    let server = gala(9);
    let day_later = event("opera", "", "capacity = 5").replace("03-10", "03-12");
    server.apply(&format!("{HEADER}{day_later}")).succeeds();
    let form = Form::new(GALA).for_mei();
    let (paid, refunded) = (server.buy(&form), server.buy(&Form::new(GALA).for_people(2)));
    let later = server.buy(&Form::new("opera"));
    server.cancel(&refunded).is(200);
    call(&server, &paid, "invoice", json!({"title": "Mei Ltd"})).is(200);
    let books = || ["ledger", "payments"].map(|table| server.run(&["export", table]).succeeds());
    let before = books();

    server.advance(days_after_the_gala(88));
    server.find("Mei", form.document()).is(200);
    server.advance(2 * DAY);
    [&paid, &refunded].iter().for_each(|order| await_erasure(&server, order));
    assert_eq!(server.refresh(&later)["tickets"][0]["name"], "Li Wei");

    assert_eq!(books(), before);
    assert_eq!(server.counts(GALA).sold, 1);
    server.find("Mei", form.document()).refused(404, "unknown_order");
    server.look_up(paid.id()).refused(404, "unknown_order");
    server.staff().look_up(form.id()).refused(404, "unknown_order");
    let shown = server.staff().refresh(&paid);
    assert_eq!(shown.standing(), ["paid", "100.00", "0.00"]);
    let names: Vec<_> = server.export().into_iter().map(|row| row["name"].clone()).collect();
    assert_eq!(names, ["", "", "", "Li Wei"]);
    assert!(!server.run(&["export", "invoices"]).succeeds().contains("Mei"));
    server.staff().get(&format!("/v1/orders/{}/receipts", paid.id())).is(200);
    call(&server.staff(), &paid, "invoice", json!({"title": "Mei Ltd"})).refused(409, "erased");
    server.passes_audit();

    let server = server.crash_and_restart();
    assert_eq!(server.staff().refresh(&paid).json, shown.json);
    assert_eq!(server.staff().cancel(&paid).standing(), ["cancelled", "100.00", "100.00"]);
    server.advance(2 * DAY);
    await_erasure(&server, &later);
    server.passes_audit();
}

#[test]
fn the_period_is_a_setting_and_holds_for_trains_too() {
    let site = Site::new().with_config("retention_days = 2");
    site.refuses_to_start(&["retention_days", "from 3"]);
    let site = site.with_config("retention_days = 7");
    site.write_feed(STOP_TIMES);
    let server = site.selling(&format!("{HEADER}{RAIL}rows = 2\nlayout = 'AB'"));
    assert_eq!(server.staff().get("/v1/privacy")["retention_days"], 7);
    let rides = ["A", "B"].map(|from| server.buy(&Form::ride(&run("G1"), from, "C")));
    server.advance(7 * DAY);
    // It has retired, and is erased out of the tables.
    erase(&server, &rides[0]).is(200);
    assert!(!is_erased(&server, &rides[1]));
    server.advance(2 * DAY);
    await_erasure(&server, &rides[1]);
    server.passes_audit();
}

#[test]
fn a_request_waits_while_the_order_needs_its_people_and_takes_nothing_away() {
    let server = gala(9);
    server
        .apply(&format!("{HEADER}{}", event("kettle", "delivery = true", "capacity = 1")))
        .succeeds();
    let (order, given_up) = (server.hold(&Form::new(GALA)), server.hold(&Form::new(GALA)));
    let goods = server.buy(&Form::new("kettle").with("/address", "1 Nanjing Road"));
    assert_eq!(waits_for(&server, &order), "decision");
    assert_eq!(server.pay(&order)["erasure"], "asked");
    assert_eq!(waits_for(&server, &order), "ticket");
    server.cancel(&given_up).is(200);
    assert_eq!(waits_for(&server, &given_up), "day");
    assert_eq!(waiting(&server), [order.id(), given_up.id()]);

    let server = server.crash_and_restart();
    server.advance(DAY + HOUR);
    await_erasure(&server, &given_up);
    assert_eq!(server.refresh(&order)["tickets"][0]["name"], "Li Wei");
    server.advance(days_after_the_gala(2));
    await_erasure(&server, &order);
    assert_eq!(waits_for(&server, &goods), "delivery");
    assert_eq!(waiting(&server), [goods.id()]);
    call(&server.staff(), &goods, "ship", json!({"tracking": "SF100"})).is(200);
    assert_eq!(erase(&server, &goods).is(200)["erasure"], "done");
    assert_eq!(waiting(&server), [""; 0]);
    server.passes_audit();
}

#[test]
fn only_its_buyer_its_institution_and_administrators_may_ask() {
    let server = gala(9);
    let (agency, clerk) = (server.institution("agency"), server.clerk());
    let (own, agencys) = (server.hold(&Form::new(GALA)), agency.hold(&Form::new(GALA)));
    server.advance(3 * DAY);
    for stranger in [&server.with_secret("a-wrong-guess"), &server.anonymous(), &agency] {
        erase(stranger, &own).refused(404, "unknown_order");
    }
    for staff in [clerk, server.with_key(&server.member("sales", None))] {
        erase(&staff, &own).refused(403, "forbidden");
    }
    assert!(!is_erased(&server, &own));
    erase(&server.staff(), &own).is(200);
    erase(&server.staff(), &own).is(200);
    erase(&agency, &agencys).is(200);
    assert_eq!(agency.refresh(&agencys)["erasure"], "done");
}

#[test]
fn money_that_comes_after_erasure_goes_back_and_a_bank_refund_becomes_a_task() {
    let server = gala_with(BANK, "capacity = 9");
    let (late, debited) = (server.hold(&Form::new(GALA)), server.order_by_debit(&Form::new(GALA)));
    let payment = server.confirm(&late);
    let debit = server.send_batch("debits").remove(0);
    server.advance(2 * DAY);
    erase(&server, &late).is(200);
    server.succeed(&payment);
    assert_eq!(server.staff().refresh(&late).standing(), ["expired", "100.00", "100.00"]);

    server.advance(days_after_the_gala(2));
    assert_eq!(waits_for(&server, &debited), "money");
    server.bank_answers(&[(&debit, "paid")]);
    let refund = server.send_batch("refunds").remove(0);
    server.bank_answers(&[(&refund, "paid")]);
    erase(&server.staff(), &debited).is(200);
    // The bank's references still find the order.
    assert_eq!(server.bank_answers(&[(&debit, "paid")]), "1 repeated");
    server.passes_audit();

    let server = gala_with(BANK, "capacity = 9");
    let (bought, _) = server.buy_by_debit();
    server.advance(days_after_the_gala(2));
    erase(&server, &bought).is(200);
    server.staff().cancel(&bought).is(200);
    assert_mentions(&server.staff().get("/v1/tasks").is(200).body, &[bought.id(), "by hand"]);
    server.staff().post("/v1/bank/batches", &json!({"kind": "refunds"})).is(204);
    server.passes_audit();
}

#[test]
fn a_draw_can_still_be_checked() {
    let server = gala_with("door = 'draw'\ndraw_closes = '2030-03-01T08:00'", "capacity = 2");
    let entries = [(); 4].map(|()| server.queue(&Form::new(GALA)));
    server.advance(2 * HOUR + 60);
    let record = server.get("/v1/draws/gala/record").is(200);
    // Each hold that runs out passes its place on.
    (0..3).for_each(|_| server.advance(DAY));
    server.advance(days_after_the_gala(90));
    entries.iter().for_each(|entry| await_erasure(&server, entry));
    assert_eq!(server.get("/v1/draws/gala/record").is(200)["order"], record["order"]);
    server.run(&["verify-draw", "--offer", GALA]).succeeds();
    server.passes_audit();
}

#[test]
fn an_order_whose_document_was_freed_passes_the_audit_once_erased() {
    let server = gala(5);
    let order = server.buy(&Form::new(GALA).for_people(2));
    let path = format!("/v1/desk/orders/{}/free-document", order.id());
    server.staff().post(&path, &json!({"ticket": order["tickets"][0]["ticket"]})).is(200);
    server.advance(days_after_the_gala(95));
    await_erasure(&server, &order);
    server.passes_audit();
}

#[test]
fn a_stored_form_that_is_refused_leaves_the_index() {
    let server = Site::embedded().selling_gala(1);
    let control = |what| server.staff().post(&format!("/v1/offers/{GALA}/{what}"), &json!({}));
    let indexed_orders = || -> u32 {
        server.staff().post("/v1/desk/search", &json!({"q": "Li Wei"})).is(200);
        let tables = rusqlite::Connection::open(server.site.store_file("tables.db")).unwrap();
        let query = "SELECT count(DISTINCT order_id) FROM search_keys";
        tables.query_row(query, [], |row| row.get(0)).unwrap()
    };
    control("pause").is(200);
    let forms = [(); 2].map(|()| server.queue(&Form::new(GALA)));
    assert_eq!(indexed_orders(), 2);
    control("resume").is(200);
    assert_eq!(server.decided(&forms[1])["status"], "refused");
    assert_eq!(indexed_orders(), 1);
}
