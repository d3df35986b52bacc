//! Requests that are malformed, too large or too slow.

use reqwest::Method;
use serde_json::json;

use crate::harness::*;

#[test]
fn a_faulty_form_names_its_field() {
    let server = gala(5);
    let form = Form::new(GALA).for_people(2);
    for (pointer, value, field) in [
        ("/form_id", json!("f".repeat(15)), "form_id"),
        ("/form_id", json!("f".repeat(65)), "form_id"),
        ("/form_id", json!("sixteen or more but spaced"), "form_id"),
        ("/issued_at", json!("2030-03-01T06:00"), "issued_at"),
        ("/secret", json!("密".repeat(7)), "secret"),
        ("/secret", json!("s".repeat(129)), "secret"),
        ("/class", json!("balcony"), "class"),
        ("/offer", json!(7), "offer"),
        ("/from", json!("A"), "to"),
        ("/colour", json!("red"), "colour"),
        ("/contact", json!({"name": "Li Wei"}), "contact.phone"),
        ("/contact", json!({"phone": "13800138000"}), "contact.name"),
        ("/contact/phone", json!("call me"), "contact.phone"),
        ("/contact/email", json!("li@"), "contact.email"),
        ("/contact/sex", json!("yes"), "contact.sex"),
        ("/attendees", json!([]), "attendees"),
        ("/attendees/1/name", json!(" "), "attendees[1].name"),
        ("/attendees/1/fare", json!("pet"), "attendees[1].fare"),
        ("/attendees/1/document/type", json!("library_card"), "attendees[1].document.type"),
        ("/attendees/1/document/number", json!("E123"), "attendees[1].document.number"),
        ("/attendees/1/document/number", json!(12_345_678), "attendees[1].document.number"),
    ] {
        let refusal = server.order(&form.with(pointer, value)).refused(422, "invalid_form");
        assert_eq!(refusal["field"], field, "{}", refusal.body);
    }
    assert_eq!(server.counts(GALA).available, 5);
    server.hold(&form.with("/form_id", "f".repeat(64)).with("/secret", "密".repeat(128)));
}

#[test]
fn a_body_that_is_not_a_form_says_why() {
    let server = gala(5);
    for (body, cause) in [
        (&b"{\"form_id\":\n oops"[..], "line 2"),
        (b"", "not JSON"),
        (b"\xff\xfe{}", "not UTF-8"),
        (b"17", "not as expected"),
    ] {
        let refusal = server.send(Method::POST, "/v1/orders", body).refused(400, "invalid_form");
        assert_mentions(text(&refusal["detail"]), &[cause]);
    }
    server.send(Method::POST, "/v1/orders", "[".repeat(30_000)).refused(422, "invalid_form");
}

#[test]
fn an_oversize_body_is_refused_before_it_has_all_arrived() {
    let server = gala(5);
    server.send(Method::POST, "/v1/orders", " ".repeat(100_000)).refused(413, "too_large");
    let declared = Client::finish(server.begin_form("Content-Length: 9000000000"), "");
    assert_mentions(&declared, &["HTTP/1.1 413", "too_large"]);
    let chunks = format!("1000\r\n{}\r\n", " ".repeat(0x1000)).repeat(12);
    let chunked = Client::finish(server.begin_form("Transfer-Encoding: chunked"), &chunks);
    assert_mentions(&chunked, &["HTTP/1.1 413", "too_large"]);
}

#[test]
fn a_body_that_stalls_is_cut_off_and_holds_nobody_up() {
    let server = gala(5);
    let stalled = server.begin_form("Content-Length: 300");
    server.hold(&Form::new(GALA));
    assert_mentions(&Client::finish(stalled, "{"), &["HTTP/1.1 408", "too_slow"]);
}

#[test]
fn unknown_routes_and_faulty_queries_get_problems() {
    let server = railway("capacity = 5");
    server.get("/v2/orders").refused(404, "unknown_route");
    server.send(Method::DELETE, "/v1/orders", "").refused(405, "wrong_method");
    server.get("/v1/orders/%ff").refused(400, "invalid_form");
    server.post("/v1/test/payments/nothing/succeed", &json!({})).refused(404, "unknown_payment");
    for (query, field) in [("from=A&date=2030-03-02", "to"), ("from=A&to=B&date=soon", "date")] {
        let refusal = server.get(&format!("/v1/journeys?{query}")).refused(422, "invalid_form");
        assert_eq!(refusal["field"], field);
    }
}

#[test]
fn dates_at_the_ends_of_time_do_not_stop_the_server() {
    let server = railway("capacity = 5");
    for date in ["0000-01-01", "0001-01-01", "1000-01-01", "9999-12-30", "9999-12-31"] {
        let offer = format!("rail~K4~{}", date.replace('-', ""));
        let dated = format!("{date}T23:59:59Z");
        server.order(&Form::ride(&offer, "D", "A")).refused(404, "unknown_offer");
        server.get(&format!("/v1/offers/{offer}")).refused(404, "unknown_offer");
        server.order(&Form::ride(&run("K4"), "D", "A").with("/issued_at", dated)).is(422);
        let found = server.get(&format!("/v1/journeys?from=D&to=A&date={date}"));
        assert!(found["field"] == "date" || found.list("journeys").is_empty());
    }
}
