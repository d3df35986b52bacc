//! Gates that decide by themselves, and report later.

use super::*;

fn offline(server: &Server, field: &str, value: &str) -> Value {
    json!({"scan": new_id(), "at": server.now().to_string(), field: value})
}

fn conflicts(client: &Client) -> Vec<Value> {
    client.get("/v1/gate/conflicts").is(200).list("conflicts").to_vec()
}

#[test]
fn a_ticket_refunded_after_a_sync_and_scanned_offline_is_recorded_and_flagged() {
    let server = gala(5);
    let (gate, order) = (Gate::of_gala(&server), server.buy(&Form::new(GALA)));
    let [code] = codes(&server, &order);
    assert_eq!(gate.list()["tickets"][0]["refusal"], Value::Null);
    server.cancel(&order).is(200);

    let scans = [offline(&server, "code", &code)];
    let uploaded = gate.upload(scans.clone()).is(200);
    let conflict = &uploaded["conflicts"][0];
    assert_eq!(uploaded["recorded"], 1);
    assert_eq!([&conflict["cause"], &conflict["gate"]], ["refunded", "North"]);
    assert_eq!(gate.upload(scans).is(200).body, uploaded.body);
    assert_eq!(server.refresh(&order)["tickets"][0]["used_at"], conflict["at"]);
    assert_eq!(gate.list()["tickets"][0]["refusal"], "refunded");
    assert_eq!(gate.result(&code), "refunded");

    // It waits for a person, also after the event.
    server.advance(20 * DAY);
    let server = server.crash_and_restart();
    assert_eq!(conflicts(&server.staff()), std::slice::from_ref(conflict));
    let path = format!("/v1/gate/conflicts/{}/dismiss", text(&conflict["conflict"]));
    Gate::of_gala(&server).client.post(&path, &json!({})).refused(403, "forbidden");
    for _ in 0..2 {
        server.staff().post(&path, &json!({})).is(200);
    }
    assert!(conflicts(&server.staff()).is_empty());
    server.passes_audit();
}

#[test]
fn offline_scans_conflict_only_where_an_online_gate_would_have_refused() {
    let server = gala(9);
    server
        .apply(&format!("seller = 'east'\n{HEADER}{}", event("play", "", "capacity = 5")))
        .succeeds();
    let (gate, order) = (Gate::of_gala(&server), server.buy(&Form::new(GALA).for_people(5)));
    let [fine, twice, reissued, unanswered, _] = codes(&server, &order);
    assert_eq!(gate.with("gate", "South").result(&twice), "admitted");
    call(&server, &order, "reissue", json!({"ticket": ticket(&order, 2)})).is(200);
    let lost = offline(&server, "code", &unanswered);
    gate.with("scan", lost["scan"].clone()).scan(&unanswered);

    let mut scans =
        Vec::from([&*fine, &twice, &reissued, "1"].map(|c| offline(&server, "code", c)));
    scans.extend([lost, offline(&server, "ticket", ticket(&order, 4))]);
    scans[0]["at"] = "2031-01-01T00:00:00Z".into();
    let uploaded = gate.upload(scans.clone()).is(200);
    let told = |one: &Value| json!([one["ticket"], one["cause"], one["used_gate"]]);
    assert_eq!(
        Value::from_iter(uploaded.list("conflicts").iter().map(told)),
        json!([[ticket(&order, 1), "used", "South"], [ticket(&order, 2), "old_code", null]])
    );
    assert_eq!(uploaded["recorded"], 5);
    assert_eq!(uploaded["unknown"], json!([{"scan": scans[3]["scan"], "cause": "bad_code"}]));
    assert_eq!(conflicts(&gate.client), uploaded.list("conflicts"));
    assert!(conflicts(&server.with_secret(&server.member("sales", Some("east")))).is_empty());

    let now = codes::<5>(&server, &order);
    assert_eq!(now.map(|code| gate.result(&code)), ["used"; 5]);
    assert!(time(&server.refresh(&order)["tickets"][0]["used_at"]) <= server.now());
    gate.upload(vec![scans[0].clone(); 201]).refused(422, "invalid_form");
    scans[1]["at"] = "yesterday".into();
    assert_eq!(gate.upload(scans).refused(422, "invalid_form")["field"], "scans[1].at");
    server.passes_audit();
}

#[test]
fn a_gate_that_reports_days_later_still_has_its_scans_recorded() {
    let server = gala(30);
    let orders = [(); 20].map(|()| server.buy(&Form::new(GALA)));
    let scans = orders.each_ref().map(|one| offline(&server, "code", &codes::<1>(&server, one)[0]));
    server.advance(20 * DAY);
    assert_eq!(server.writer().metric("onsale_orders_in_memory"), 0);
    let uploaded = Gate::of_gala(&server).upload(scans).is(200);
    assert_eq!((&uploaded["recorded"], uploaded.list("conflicts")), (&json!(20), &[][..]));
    assert!(server.export().iter().all(|row| row["used_at"].starts_with("2030-03-01")));
    server.passes_audit();
}

#[test]
fn the_list_has_the_tickets_for_its_gate_and_nothing_about_people() {
    let server = railway("coaches = 1\nrows = 2\nlayout = 'AB'");
    let gate = Gate::of_gala(&server).at(&run("G1"), "A");
    let order = server.buy(&Form::ride(&run("G1"), "A", "B").for_mei());
    server.buy(&Form::ride(&run("G1"), "B", "D"));
    server.buy(&Form::ride(&run("K3"), "A", "D"));
    server.hold(&Form::ride(&run("G1"), "A", "D"));
    let [code] = codes(&server, &order);
    gate.scan(&code);

    let list = gate.list();
    let [row] = list.list("tickets") else { panic!("{}", list.body) };
    assert_eq!([&row["ticket"], &row["seat"]], [ticket(&order, 0), order.seats()[0]]);
    assert_eq!([&row["refusal"], &row["used_gate"]], ["used", "North"]);
    for secret in ["mei", &code[40..]] {
        assert!(!list.body.to_lowercase().contains(secret), "{}", list.body);
    }
    assert_ne!(gate.at(&run("G1"), "B").list()["place"], list["place"]);
    server.staff().post(&format!("/v1/offers/{}/suspend", run("G1")), &json!({})).is(200);
    assert_eq!(gate.list()["shut"], "suspended");
}

#[test]
fn a_long_list_comes_in_pages() {
    let free = gala_catalog("", "capacity = 2010").replace("100.00", "0.00");
    let server = Site::new().exempt().selling(&free);
    at_once(10, |_| (0..201).for_each(|_| drop(server.hold(&Form::new(GALA)))));
    let gate = Gate::of_gala(&server);
    let first = gate.list();
    let rest = gate.client.get(&format!("/v1/gate/list?offer=gala&after={}", first["next"]));
    assert_eq!([&first, &rest].map(|page| page.list("tickets").len()), [2000, 10]);
    assert!(text(&rest["tickets"][0]["ticket"]).ends_with("2001-1") && rest["next"].is_null());
}

#[test]
fn erasure_waits_for_the_gates_and_a_forgotten_conflict_holds_nothing_up() {
    let server = gala(5);
    let (gate, order) = (Gate::of_gala(&server), server.buy(&Form::new(GALA)));
    let [code] = codes(&server, &order);
    server.cancel(&order).is(200);
    server.advance(2 * DAY);
    assert_eq!(call(&server, &order, "erase", json!({})).is(202)["waits_for"], "ticket");
    assert_eq!(gate.list()["tickets"][0]["refusal"], "refunded");
    gate.upload([offline(&server, "code", &code)]).is(200);

    wait_until("the order is erased", || {
        server.advance(20 * DAY);
        server.staff().refresh(&order).json["erasure"] == "done"
    });
    assert!(conflicts(&server.staff()).is_empty());
    let late = gate.upload([offline(&server, "code", &code)]).is(200);
    assert_eq!(late["unknown"][0]["cause"], "no_ticket");
    server.passes_audit();
}
