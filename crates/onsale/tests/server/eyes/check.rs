//! The check before a sale shows what is live, and fails only for what would stop the sale.

use super::*;

const QUIZ: &str = "[[event.quiz]]\nquestion = 'Where was the first concert?'\nanswer = 'Chengdu'";

fn check(server: &Server, id: &str) -> Reply {
    server.staff().get(&format!("/v1/offers/{id}/check")).is(200)
}

#[track_caller]
fn fact<'a>(check: &'a Reply, name: &str) -> &'a str {
    let sections = check.list("sections").iter();
    let mut facts = sections.flat_map(|section| section["facts"].as_array().unwrap());
    text(&facts.find(|fact| fact["name"] == name).expect(&check.body)["value"])
}

/// Without the alerts that depend on the machine.
fn warnings(check: &Reply) -> Vec<&str> {
    let codes = check.list("warnings").iter().map(|warning| text(&warning["code"]));
    codes.filter(|code| !matches!(*code, "low_disk" | "saturation")).collect()
}

#[test]
fn doubtful_settings_are_shown_and_warned_of_but_stop_nothing() {
    let sms = Mock::answering(200, json!({}));
    let config = format!(
        "[limits]\nexempt_networks = ['127.0.0.0/8']\n[sms]\nurl = '{}'\nper_day = 50",
        sms.url
    );
    let terms = format!(
        "{DRAW}\nhold = '5m'\nverify = ['phone']\n[event.presale]\ncodes = ['FAN-7K2M']\n{QUIZ}"
    );
    let stock = "capacity = 1000\nreserve = 100\n[[event.class.wave]]\nsize = 300\n\
                 [[event.class.allotment]]\ninstitution = 'school'\nsize = 50";
    let server = Site::new().with_config(&config).selling(&gala_catalog(&terms, stock));

    let checked = check(&server, GALA);
    for (name, value) in [
        ("mode", "test"),
        ("catalog version", "1"),
        ("payment methods", "test"),
        ("SMS gateway", "fake"),
        ("draw closes", "2030-03-01T07:00:00+08:00"),
        ("hold", "5m"),
        ("quiz questions", "1"),
        ("presale codes", "1"),
        ("standard", "550 available, 0 held, 0 sold, 450 held back"),
        ("wave 1", "300, when staff release it"),
        ("unpaid per network", "50 of standard"),
        ("exempt_networks", "127.0.0.0/8"),
    ] {
        assert_eq!(fact(&checked, name), value);
    }
    let of_server = ["test_mode", "exempt_networks", "no_trusted_proxy", "no_alert_hook"];
    let of_sale = ["short_hold", "low_sms_cap", "small_quiz"];
    let of_stock = ["manual_wave", "allotment_without_key"];
    assert_eq!(warnings(&checked), [&of_server[..], &of_sale, &of_stock].concat());
    let printed = server.run(&["check", GALA]).succeeds();
    assert_mentions(
        &printed,
        &["onsale release gala standard --wave 1", "Nothing stops the sale."],
    );
    assert!(!printed.contains("Chengdu") && !printed.contains("7K2M"), "{printed}");

    server.run(&["release", GALA, "standard", "--wave", "1"]).succeeds();
    server.issue_key(&["school"]);
    let checked = check(&server, GALA);
    assert_eq!(warnings(&checked), [&of_server[..], &of_sale].concat());
    assert_eq!(fact(&checked, "wave 1"), "300, released");
}

#[test]
fn the_fingerprint_follows_the_quiz_bank_and_nothing_else() {
    let server = Site::new().start();
    let fingerprint = |quiz: &str, stock| {
        server.apply(&gala_catalog(quiz, stock)).succeeds();
        fact(&check(&server, GALA), "quiz fingerprint").to_owned()
    };
    let first = fingerprint(QUIZ, "capacity = 5");
    assert_eq!(fingerprint(QUIZ, "capacity = 6"), first);
    assert_ne!(fingerprint(&QUIZ.replace("Chengdu", "Wuhan"), "capacity = 6"), first);
}

#[test]
fn a_pause_a_sell_out_and_the_close_stop_a_sale() {
    let server = gala(1);
    server.run(&["pause", GALA]).succeeds();
    let paused = server.run(&["check", GALA]);
    assert_mentions(paused.printed(), &["STOPS THE SALE", "onsale resume gala"]);
    paused.fails(&["paused"]);
    server.run(&["resume", GALA]).succeeds();
    server.buy(&Form::new(GALA));
    server.run(&["check", GALA]).fails(&["sold_out"]);
    server.advance(10 * DAY);
    server.run(&["check", GALA]).fails(&["closed"]);
    server.run(&["check", "opera"]).fails(&["no such offer"]);
}

#[test]
fn a_live_server_needs_a_way_to_pay_and_its_services() {
    let service = Mock::answering(200, json!({}));
    let site = Site::new().live().with_config(&format!(
        "[limits]\ntrusted_proxies = ['10.0.0.1']\n[sms]\nurl = '{0}'\n[alerts]\nurl = '{0}'",
        service.url
    ));
    let free = free_gala_catalog("verify = ['phone']");
    let server = site.selling(&free);
    let checked = check(&server, GALA);
    let facts = ["mode", "SMS gateway", "identity service"].map(|name| fact(&checked, name));
    assert_eq!((facts, warnings(&checked)), (["live", "real", "none"], vec![]));

    server.apply(&free.replace("0.00", "9.00")).succeeds();
    server.run(&["check", GALA]).fails(&["no_way_to_pay"]);
    server.clerk();
    assert_mentions(&server.run(&["check", GALA]).succeeds(), &["Only clerks can sell it"]);
    server.stop().with_config("").start().run(&["check", GALA]).fails(&["missing_service"]);
}

#[test]
fn a_timetable_is_checked_as_a_whole_or_by_run() {
    let server = railway("capacity = 10");
    server.buy(&Form::ride(&run("G1"), "A", "B"));
    let (whole, one) = (check(&server, "rail"), check(&server, &run("G1")));
    assert_eq!(fact(&whole, "runs counted"), "9");
    assert_eq!(fact(&whole, "opens"), "2030-03-02T00:00:00+08:00");
    assert_eq!(fact(&whole, "standard"), "89 available, 0 held, 1 sold, 0 held back");
    assert_eq!(fact(&one, "standard"), "9 available, 0 held, 1 sold, 0 held back");
    assert_eq!(fact(&one, "closes"), "2030-03-02T10:00:00+08:00");

    server.run(&["pause", "rail"]).succeeds();
    assert_mentions(server.run(&["check", &run("G1")]).printed(), &["`onsale resume rail`"]);
    server.run(&["resume", "rail"]).succeeds();
    server.advance(400 * DAY);
    server.run(&["check", "rail"]).fails(&["closed"]);
}

#[test]
fn a_timetable_whose_first_date_has_not_opened_is_ready() {
    let mut site = Site::new();
    site.now = Some("2029-12-01T06:00:00+08:00");
    site.write_feed(STOP_TIMES);
    let checked = check(&site.selling(&format!("{HEADER}{RAIL}capacity = 10")), "rail");
    assert_eq!(checked["ready"], true);
    assert_eq!(fact(&checked, "opens"), "2029-12-30T00:00:00+08:00");
    assert_eq!(fact(&checked, "standard"), "30 available, 0 held, 0 sold, 0 held back");
}
