//! What a code is, who gets it, and how it is replaced.

use super::*;

#[test]
fn only_valid_tickets_have_codes_and_only_for_whoever_may_open_the_order() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA).for_people(2));
    let [] = codes(&server, &order);
    server.pay(&order);
    let [first, second] = codes(&server, &order);
    assert!(first.len() == 200 && first.bytes().all(|b| b.is_ascii_digit()) && first != second);
    assert!(!server.refresh(&order).body.contains(&first));

    let shown = tickets(&server.staff(), &order).is(200);
    assert_eq!(shown.headers["cache-control"], "no-store");
    let one = &shown["tickets"][0];
    assert_eq!([&one["code"], &one["name"], &one["offer_name"]], [&*first, "Li Wei", "The gala"]);
    assert!(text(&one["qr"]).starts_with("data:image/svg+xml;base64,"));
    tickets(&server.with_secret("somebody-else"), &order).refused(404, "unknown_order");
    tickets(&Gate::of_gala(&server).client, &order).refused(403, "forbidden");

    call(&server, &order, "cancel", json!({"tickets": [ticket(&order, 0)]})).is(200);
    let server = server.crash_and_restart();
    assert_eq!(codes(&server, &order), [second]);
}

#[test]
fn a_code_that_was_altered_or_comes_from_another_server_is_refused() {
    let (server, other) = (gala(5), gala(5));
    let gate = Gate::of_gala(&server);
    let [code] = codes(&server, &server.buy(&Form::new(GALA)));
    let [foreign] = codes(&other, &other.buy(&Form::new(GALA)));
    let altered = (10..200)
        .step_by(19)
        .map(|at| format!("{}{}{}", &code[..at], (code.as_bytes()[at] + 1) % 10, &code[at + 1..]));
    let odd = [foreign, String::new(), code[1..].into(), "9".repeat(200), "票".repeat(200)];
    for wrong in altered.chain(odd) {
        assert_eq!(gate.result(&wrong), "bad_code", "{wrong}");
    }
    // As an input method types it.
    let wide = code.chars().map(|digit| char::from_u32(digit as u32 + 0xfee0).unwrap());
    assert_eq!(gate.result(&format!(" {}\r\n", String::from_iter(wide))), "admitted");
}

#[test]
fn a_ticket_from_test_mode_fails_at_a_live_gate() {
    let (test, live) = (gala(5), Site::new().live().selling(&free_gala_catalog("")));
    let [of_test] = codes(&test, &test.buy(&Form::new(GALA)));
    let [real] = codes(&live, &live.hold(&Form::new(GALA)));
    let gate = Gate::of_gala(&live);
    assert_eq!([gate.result(&of_test), gate.result(&real)], ["test_code", "admitted"]);
}

#[test]
fn reissuing_one_ticket_of_a_group_stops_only_that_old_code() {
    let server = gala(5);
    let (gate, order) = (Gate::of_gala(&server), server.buy(&Form::new(GALA).for_people(3)));
    let [first, lost, third] = codes(&server, &order);
    let wish = json!({"ticket": ticket(&order, 1)});
    let reissued = call(&server, &order, "reissue", wish.clone()).is(200);
    assert_eq!(call(&server, &order, "reissue", wish.clone()).is(200).body, reissued.body);

    let [same, new, also_same] = codes(&server, &order);
    assert_eq!([&same, &also_same], [&first, &third]);
    assert_eq!(reissued["tickets"][1]["code"], new);
    let results = [&lost, &first, &new, &third].map(|code| gate.result(code));
    assert_eq!(results, ["old_code", "admitted", "admitted", "admitted"]);

    server.advance(61);
    for client in [&*server, &server.staff()] {
        call(client, &order, "reissue", wish.clone()).refused(409, "ticket_used");
    }
    assert_eq!(gate.result(&new), "used");
    server.passes_audit();
}

#[test]
fn a_reissue_that_names_its_code_is_done_once_and_buyers_have_ten() {
    let server = gala(5);
    let (order, other) = (server.buy(&Form::new(GALA)), server.buy(&Form::new(GALA)));
    let reissue = |client: &Client, issue: u32| {
        call(client, &order, "reissue", json!({"ticket": ticket(&order, 0), "issue": issue}))
    };
    for issue in 1..=10 {
        assert_eq!(reissue(&server, issue).is(200)["tickets"][0]["issue"], issue + 1);
    }
    server.advance(HOUR);
    assert_eq!(reissue(&server, 10).is(200)["tickets"][0]["issue"], 11);
    reissue(&server, 11).refused(409, "reissue_limit");
    reissue(&server, 12).refused(422, "invalid_form");
    reissue(&server.staff(), 11).is(200);
    let of_other = json!({"ticket": ticket(&other, 0)});
    call(&server, &order, "reissue", of_other.clone()).refused(422, "invalid_form");
    server.cancel(&other).is(200);
    call(&server, &other, "reissue", of_other).is(409);
}
