//! Gates that are online.

use super::*;

#[test]
fn of_two_gates_that_scan_one_code_at_once_one_admits_and_may_resend() {
    let server = gala(5);
    let (gate, order) = (Gate::of_gala(&server), server.buy(&Form::new(GALA)));
    let [code] = codes(&server, &order);
    let gates = ["北门", "South"].map(|name| gate.with("gate", name).with("scan", new_id()));
    let answers = at_once(2, |index| gates[index].scan(&code));
    let winner = answers.iter().position(|answer| answer["result"] == "admitted").unwrap();
    let (won, lost) = (&answers[winner], &answers[1 - winner]);
    assert_eq!(lost["result"], "used");
    assert_eq!(lost["ticket"]["used_gate"], gates[winner].place["gate"]);
    assert_eq!(lost["ticket"]["used_at"], won["ticket"]["used_at"]);
    assert!(text(&lost["ticket"]["used_at"]).starts_with("2030-03-01T06:0"));

    server.advance(HOUR);
    assert_eq!(gates[winner].scan(&code).body, won.body);
    assert_eq!(gates[1 - winner].result(&code), "used");

    let server = server.crash_and_restart();
    assert_eq!(Gate::of_gala(&server).result(&code), "used");
    for field in ["used_at", "used_gate"] {
        assert_eq!(server.refresh(&order)["tickets"][0][field], won["ticket"][field]);
        assert_eq!(server.export()[0][field], won["ticket"][field]);
    }
    server.passes_audit();
}

#[test]
fn a_ticket_admits_only_to_its_own_train_day_and_station() {
    let server = railway("capacity = 5");
    let (gate, g1) = (Gate::of_gala(&server), run("G1"));
    let [code] = codes(&server, &server.buy(&Form::ride(&g1, "B", "D")));
    assert_eq!(gate.at(&g1, "A").result(&code), "wrong_station");
    assert_eq!(gate.at(&g1, "C").result(&code), "wrong_station");
    assert_eq!(gate.at("rail~G1~20300301", "B").result(&code), "wrong_day");
    let refused = gate.at(&run("K3"), "A").scan(&code);
    assert_eq!([&refused["result"], &refused["ticket"]["from_name"]], ["wrong_train", "Baoding"]);
    let both = gate.at(&g1, "B").with("offers", ["rail~G1~20300301", &g1]);
    assert_eq!(both.result(&code), "admitted");

    let slip = |gate: Gate| gate.with("code", &*code).send();
    assert_eq!(slip(gate.with("offers", [&*g1])).refused(422, "invalid_form")["field"], "station");
    assert_eq!(slip(gate.at(&run("K3"), "B")).refused(422, "invalid_form")["field"], "station");
    slip(gate.at("rail~G9~20300302", "B")).refused(404, "unknown_offer");
}

#[test]
fn refusals_name_their_cause() {
    let shows =
        ["gala", "play", "fair"].map(|id| event(id, "change_group = 'all'", "capacity = 9"));
    let server = Site::new().selling(&format!("{HEADER}{}", shows.concat()));
    let gate = Gate::of_gala(&server);
    let orders = [GALA, GALA, GALA, "play", "fair"].map(|offer| server.buy(&Form::new(offer)));
    let [[refunded], [changed], [late], [of_play], [of_fair]] =
        orders.each_ref().map(|order| codes(&server, order));
    server.cancel(&orders[0]).is(200);
    call(&server, &orders[1], "change", json!({"offer": "play", "class": "standard"})).is(200);
    let results = [&refunded, &changed, &of_play].map(|code| gate.result(code));
    assert_eq!(results, ["refunded", "changed", "wrong_event"]);
    let ([new], at_play) = (codes(&server, &orders[1]), gate.with("offers", ["play"]));
    assert_eq!(at_play.result(&new), "admitted");

    let unpaid = Form::new(GALA);
    server.hold(&unpaid);
    assert_eq!(gate.show(unpaid.document().clone())["result"], "unpaid");
    server.staff().post("/v1/offers/play/suspend", &json!({})).is(200);
    assert_eq!(at_play.result(&of_play), "suspended");
    server.staff().post("/v1/offers/fair/call-off", &json!({})).is(200);
    assert_eq!(gate.with("offers", ["fair"]).result(&of_fair), "called_off");
    server.advance(20 * DAY);
    assert_eq!(Gate::of_gala(&server).result(&late), "over");
    server.passes_audit();
}

#[test]
fn a_used_ticket_is_refunded_only_by_staff_and_changed_by_nobody() {
    let server = railway("capacity = 5");
    let order = server.buy(&Form::ride(&run("G1"), "A", "D").for_people(2));
    let ([used, _], gate) = (codes(&server, &order), Gate::of_gala(&server).at(&run("G1"), "A"));
    assert_eq!(gate.result(&used), "admitted");
    let change = json!({"offer": run("K3"), "class": "standard", "from": "A", "to": "D"});
    call(&server, &order, "change", change.clone()).refused(409, "ticket_used");
    call(&server.staff(), &order, "change", change).refused(409, "ticket_used");
    call(&server, &order, "cancel/quote", json!({})).refused(409, "ticket_used");
    server.cancel(&order).refused(409, "ticket_used");
    call(&server, &order, "cancel", json!({"tickets": [ticket(&order, 1)]})).is(200);
    assert_eq!(server.staff().cancel(&order).is(200).standing(), ["cancelled", "310.00", "310.00"]);
    server.passes_audit();
}

#[test]
fn a_document_in_any_spelling_admits_its_tickets_one_at_a_time() {
    let server = gala_with("per_person = 3", "capacity = 9");
    let gate = Gate::of_gala(&server);
    let form = || Form::new(GALA).carrying("resident_id", "11010519491231002X");
    let orders = [(); 3].map(|()| server.buy(&form()));
    let first = gate.with("scan", new_id());
    let spellings = [
        (&first, json!({"type": "resident_id", "number": "110105 19491231 002x"}), 0),
        (&first, json!({"type": "resident_id", "number": "110105 19491231 002x"}), 0),
        (&gate, json!({"number": "110105491231002"}), 1),
        (&gate, json!({"type": "passport", "number": "１１０１０５１９４９１２３１００２×"}), 2),
    ];
    for (gate, document, order) in spellings {
        let answer = gate.show(document);
        assert_eq!(answer["result"], "admitted");
        assert_eq!(answer["ticket"]["ticket"], ticket(&orders[order], 0));
    }
    assert_eq!(gate.show(form().document().clone())["result"], "used");
    for number in ["E99999999", "?"] {
        assert_eq!(gate.show(json!({"number": number}))["result"], "no_ticket");
    }
    let mistyped = json!({"type": "resident_id", "number": "110105194912310021"});
    gate.with("document", mistyped).send().refused(422, "invalid_form");
}

#[test]
fn a_gate_needs_its_role_its_seller_and_a_sound_request() {
    let server = gala(5);
    server
        .apply(&format!("seller = 'east'\n{HEADER}{}", event("play", "", "capacity = 5")))
        .succeeds();
    let [code] = codes(&server, &server.buy(&Form::new(GALA)));
    let gate = Gate::of_gala(&server).with("code", &*code);
    let held_by = |client| Gate { client, ..gate.clone() };
    let member = |role, seller| held_by(server.with_secret(&server.member(role, seller)));
    held_by(server.anonymous()).send().refused(401, "unauthorized");
    member("finance", None).send().refused(403, "forbidden");
    let east = member("gate", Some("east"));
    assert!(matches!(east.send().status, 403 | 404));
    assert!(matches!(east.client.get("/v1/gate/list?offer=gala").status, 403 | 404));
    assert_eq!(east.with("offers", ["play"]).result(&code), "other_seller");
    east.with("offers", ["play", GALA]).send().refused(404, "unknown_offer");

    for (field, value) in [
        ("scan", json!("short")),
        ("gate", json!(" ")),
        ("gate", json!("g".repeat(41))),
        ("offers", json!([])),
        ("offers", json!(vec![GALA; 21])),
        ("station", json!("A")),
        ("code", Value::Null),
    ] {
        assert_eq!(gate.with(field, value).send().refused(422, "invalid_form")["field"], field);
    }
    assert_eq!(member("clerk", Some("default")).result(&code), "admitted");
}

#[test]
fn a_gate_is_offered_the_events_ahead_and_its_stations_departures() {
    let server = railway("capacity = 5");
    let tonight = event("tonight", "", "capacity = 5").replace("03-10", "03-01");
    server.apply(&format!("{}{tonight}", gala_catalog("", "capacity = 5"))).succeeds();
    let lines = |query: &str, list: &str, fields: &[&str]| {
        let board = Gate::of_gala(&server).client.get(&format!("/v1/gate/offers{query}")).is(200);
        let line = |one: &Value| Value::from_iter(fields.iter().map(|&field| one[field].clone()));
        Value::from_iter(board.list(list).iter().map(line))
    };
    let events = || lines("", "events", &["offer", "is_today"]);
    assert_eq!(events(), json!([["tonight", true], [GALA, false]]));
    assert_eq!(lines("", "stations", &["station"]), json!([["A"], ["B"], ["C"], ["D"]]));
    server.advance_to("10:45");
    assert_eq!(
        lines("?station=A", "departures", &["offer", "train", "to_name", "has_left"]),
        json!([
            ["rail~G1~20300301", "G1/G2", "Dezhou", true],
            [run("K3"), "K3", "Dezhou", false],
            [run("G1"), "G1/G2", "Dezhou", false],
        ])
    );
    server.advance(DAY);
    assert_eq!(events(), json!([[GALA, false]]));
}
