//! Forms that are stored while their seller has no writer.

use reqwest::Method;

use super::*;

#[test]
fn a_form_without_a_writer_is_stored_and_can_be_asked_for_on_any_node() {
    let (site, form) = (site(), Form::new(GALA));
    let [a, b] = gala_nodes(&site, 5);
    let vacancy = Vacancy::begin(&site);
    let stored = a.promise(&form);
    assert_eq!(stored["total"], "100.00");
    assert_eq!(stored["tickets"][0].get("ticket"), Some(&Value::Null));
    assert_eq!(stored["tickets"][0]["name"], "Li Wei");
    assert_eq!(b.look_up(form.id()).is(200)["status"], "queued");
    b.with_secret("a-wrong-guess").look_up(form.id()).refused(404, "unknown_order");
    let cancel = format!("/v1/orders/{}/cancel", form.id());
    let too_soon = b.send(Method::POST, &cancel, "").refused(503, "overloaded");
    assert_mentions(&too_soon.body, &["no order number yet"]);
    let mut watch = b.watch(form.id(), Some(SECRET));
    assert!(watch.hears("queued")["order"].is_null());
    assert_eq!(b.metric("onsale_promised_forms{"), 1);

    vacancy.end();
    let pushed = watch.hears("held");
    assert_eq!(pushed["order"], a.verdict(&form).id());
    assert_eq!(b.pay(&b.verdict(&form))["status"], "paid");
    assert_eq!(b.metric("onsale_promised_forms{"), 0);
    b.passes_audit();
}

#[test]
fn a_stored_form_that_is_sent_again_anywhere_makes_one_order() {
    let (site, form) = (site(), Form::new(GALA));
    let all: [_; 3] = nodes(&site, &gala_catalog("per_person = 9", "capacity = 9"));
    let vacancy = Vacancy::begin(&site);
    at_once(3, |index| all[index].promise(&form));
    all[1].promise(&form);
    all[2].order(&form.for_people(2)).refused(409, "form_reused");

    vacancy.end();
    let order = all[0].verdict(&form);
    all.iter().for_each(|node| assert_eq!(node.order(&form).is(200).id(), order.id()));
    assert_eq!(all[0].export().len(), 1);
    all[0].passes_audit();
}

#[test]
fn stored_forms_are_decided_in_order_before_any_newcomer_and_keep_their_refusals() {
    let (site, mei) = (site(), Form::new(GALA).for_mei());
    let [a, b] = gala_nodes(&site, 2);
    let forms = [mei.clone(), mei.again(), Form::new(GALA), Form::new(GALA)];
    let vacancy = Vacancy::begin(&site);
    forms.iter().zip([&b, &a, &b, &a]).for_each(|(form, node)| drop(node.promise(form)));

    vacancy.end();
    assert_eq!(outcome(&a.insist(&Form::new(GALA))), "sold_out");
    let outcomes = forms.each_ref().map(|form| outcome(&b.verdict(form)));
    assert_eq!(outcomes, ["held", "person_limit", "held", "sold_out"]);

    // The seats are free again by then.
    a.advance(23 * HOUR);
    assert_eq!(b.order(&forms[3]).is(200).ending(), ["refused", "sold_out"]);
    a.passes_audit();
}

#[test]
fn two_stored_forms_with_one_pass_make_one_order() {
    let (site, form) = (site(), Form::new(GALA));
    let [a, b] = nodes(&site, &gala_catalog("door = 'room'\nper_person = 9", "capacity = 9"));
    let first = form.with_pass(&b.join(&form));
    let (second, vacancy) = (first.again(), Vacancy::begin(&site));
    b.promise(&first);
    a.promise(&second);
    vacancy.end();
    assert_eq!(a.verdict(&first)["status"], "held");
    assert_eq!(b.verdict(&second).ending(), ["refused", "pass_used"]);
    a.passes_audit();
}

/// An entry is stored two minutes before its draw closes, and a writer comes after `minutes`.
fn entry_after_waiting(minutes: i64) -> Reply {
    let (site, form) = (site(), Form::new(GALA));
    let terms = "door = 'draw'\ndraw_closes = '2030-03-01T08:00'";
    let [a, b] = nodes(&site, &gala_catalog(terms, "capacity = 1"));
    a.advance_to("07:58");
    let vacancy = Vacancy::begin(&site);
    b.promise(&form);
    pass_without_a_writer(&[&a, &b], minutes);
    vacancy.end();
    let order = b.verdict(&form);
    b.passes_audit();
    order
}

/// The call that moves the clock would wait for a writer.
fn pass_without_a_writer(all: &[&Server], minutes: i64) {
    let then = all[0].now().as_second() + minutes * 60;
    let moving = format!("UPDATE cluster SET test_clock_ms = test_clock_ms + {minutes} * 60000");
    all[0].site.database().sql(&moving);
    wait_until("the time has passed", || all.iter().all(|node| node.now().as_second() >= then));
}

#[test]
fn an_entry_that_was_stored_before_a_draw_closed_takes_part() {
    let order = entry_after_waiting(5);
    assert_eq!((text(&order["status"]), &order["draw"]["rank"]), ("held", &json!(1)));
}

#[test]
fn an_entry_that_has_waited_over_ten_minutes_gets_only_what_the_draw_has_left() {
    let order = entry_after_waiting(11);
    assert_eq!((text(&order["status"]), &order["draw"]), ("held", &Value::Null));
}

#[test]
fn the_time_to_pay_counts_from_the_decision() {
    let (site, form) = (site(), Form::new(GALA));
    let [node] = nodes(&site, &gala_catalog("hold = '5m'", "capacity = 1"));
    let vacancy = Vacancy::begin(&site);
    node.promise(&form);
    pass_without_a_writer(&[&node], 7);
    let ended_at = node.now();
    vacancy.end();
    let order = node.verdict(&form);
    assert!(time(&order["pay_by"]).duration_since(ended_at).as_mins() >= 5, "{}", order.body);
    assert_eq!(node.pay(&order)["status"], "paid");
    node.passes_audit();
}

#[test]
fn a_bulk_call_is_stored_too() {
    let site = site();
    let [a, b] = gala_nodes(&site, 2);
    let (school, forms) =
        (b.with_key(&a.issue_key(&["school"])), [(); 3].map(|()| Form::new(GALA)));
    let body: String = forms.iter().map(|form| format!("{}\n", form.0)).collect();
    let vacancy = Vacancy::begin(&site);
    let told = school.send(Method::POST, "/v1/orders/bulk", body).is(200).body;
    assert_eq!(told.lines().count(), 3);
    for line in told.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        assert_eq!(
            (&line["status"], line["order"].get("order")),
            (&json!(202), Some(&Value::Null))
        );
    }

    vacancy.end();
    assert_eq!(forms.map(|form| outcome(&school.verdict(&form))), ["held", "held", "sold_out"]);
    a.passes_audit();
}

#[test]
fn stored_forms_survive_the_death_of_every_node() {
    let (site, forms) = (site(), [Form::new(GALA), Form::new(GALA)]);
    let old: [_; 2] = gala_nodes(&site, 1);
    let vacancy = Vacancy::begin(&site);
    for (node, form) in old.into_iter().zip(&forms) {
        node.promise(form);
        node.kill();
    }
    let c = site.node("c", &[]);
    assert_eq!(c.look_up(forms[1].id()).is(200)["status"], "queued");
    vacancy.end();
    assert_eq!(forms.map(|form| outcome(&c.verdict(&form))), ["held", "sold_out"]);
    c.passes_audit();
}

#[test]
fn a_call_that_found_no_writer_gets_503_and_does_not_strike_later() {
    let site = site();
    let [a, b] = gala_nodes(&site, 1);
    let (order, vacancy) = (a.hold(&Form::new(GALA)), Vacancy::begin(&site));
    assert_eq!(b.status(&order), "held");
    b.impatient().cancel(&order).refused(503, "overloaded");
    b.await_alert("no_writer", &["Seller default"]);
    assert_eq!(b.writers(), [Value::Null]);

    let database = site.database();
    let aged = "UPDATE inbox SET posted_at = posted_at - interval '5 s' RETURNING is_promised";
    assert_eq!(database.sql(aged), "f");
    vacancy.end();
    wait_until("the call is gone", || database.sql("SELECT count(*) FROM inbox") == "0");
    assert_eq!(b.status(&order), "held");
    b.await_clearing("no_writer");
}

#[test]
fn a_writer_that_was_held_up_and_keeps_its_lease_decides_stored_forms_first() {
    let (site, stored) = (site(), Form::new(GALA));
    let [a, b] = gala_nodes(&site, 1);
    site.database().sql(
        "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
         CREATE TRIGGER no_takeover BEFORE UPDATE ON leases FOR EACH ROW
         WHEN (new.epoch <> old.epoch) EXECUTE FUNCTION skip()",
    );
    let later = Form::new(GALA).dated(a.now());
    a.signal(Signal::STOP);
    b.promise(&stored);
    let request = a.leave(&later);
    a.signal(Signal::CONT);
    assert_ne!(answer_to(request), 201);
    assert_eq!(b.verdict(&stored)["status"], "held");
}
