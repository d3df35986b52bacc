//! The API's description, its staff routes, and what only test mode has.

use serde_json::{Value, json};

use crate::harness::*;

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(references).collect(),
        Value::Object(fields) => {
            fields.values().flat_map(references).chain(fields.get("$ref").map(text)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn the_description_has_the_buyers_routes_and_every_reference_resolves() {
    let description = Site::new().start().get("/openapi.json").is(200).json;
    for path in ["orders", "orders/{id}/confirm", "orders/{id}/cancel", "offers/{id}", "journeys"] {
        assert!(description["paths"][format!("/v1/{path}")].is_object(), "{path}");
    }
    let references = references(&description);
    assert!(references.contains(&"#/components/schemas/Order"));
    for reference in references {
        assert!(description.pointer(&reference[1..]).is_some(), "{reference}");
    }
}

#[test]
fn the_description_allows_what_replies_leave_out_and_their_other_formats() {
    let description = Site::new().start().get("/openapi.json").is(200);
    for (name, schema) in description["components"]["schemas"].as_object().unwrap() {
        // No object is null, so a part that may only be whole or null must always be there.
        let parts = schema["allOf"].as_array().into_iter().flatten();
        let mut choices = parts.filter_map(|part| part["oneOf"].as_array()).flatten();
        assert!(choices.all(|choice| choice["type"] != "null"), "{name}");
    }
    let formats = |path: &str, status: &str| {
        description["paths"][path]["get"]["responses"][status]["content"].to_string()
    };
    assert_mentions(&formats("/plain/buy", "default"), &["text/html"]);
    assert_mentions(&formats("/v1/export/tickets", "200"), &["text/csv", "spreadsheetml"]);
}

#[test]
fn exactly_the_routes_that_declare_security_answer_401_before_anything_else() {
    let server = gala(5);
    let description = server.get("/openapi.json");
    for (path, operations) in description["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let is_guarded = operation["security"].is_array();
            for caller in [server.anonymous(), server.with_secret("not-the-token")] {
                let method = method.to_uppercase().parse().unwrap();
                let path = path.replace("/scripts/{name}", "/scripts/order.js");
                let reply = caller.send(method, &format!("{path}?dry_run=maybe"), "{broken");
                assert_eq!(reply.status == 401, is_guarded, "{path}: {}", reply.body);
                assert_ne!(reply["code"], "unknown_route", "{path}");
            }
        }
    }
}

#[test]
fn there_is_no_default_token() {
    for token in [None, Some("")] {
        let mut site = Site::new();
        site.admin_token = token;
        let server = site.start();
        for caller in [server.anonymous(), server.with_secret(""), server.staff()] {
            caller.get("/metrics").refused(401, "unauthorized");
        }
        server.run(&["export", "tickets"]).fails(&["ONSALE_ADMIN_TOKEN"]);
    }
}

#[test]
fn a_live_server_has_no_test_routes_and_no_test_payments() {
    let gala = event(GALA, "", "capacity = 5").replace("2030", "2999");
    let server = Site::new().live().selling(&format!("{HEADER}{gala}"));
    let order = server.hold(&Form::new(GALA));
    server.try_confirm(&order).refused(422, "unknown_method");
    for path in ["/v1/test/clock", "/v1/test/payments/any/succeed"] {
        server.staff().post(path, &json!({"advance_seconds": 1})).refused(404, "unknown_route");
    }
    assert!(!server.get("/openapi.json").body.contains("/v1/test/"));
    assert_mentions(&server.site.audit().succeeds(), &["orders 1,"]);
}

#[test]
fn the_test_clock_starts_where_it_is_told_runs_on_and_never_goes_back() {
    let server = gala(5);
    let start = server.now();
    assert!(start.to_string().starts_with("2030-02-28T22:0"), "{start}");
    wait_until("the clock ticks", || server.now() > start);
    server.advance(DAY);
    assert!(server.crash_and_restart().now().to_string().starts_with("2030-03-01T22:0"));
}

#[test]
fn health_and_metrics_tell_how_the_sale_goes() {
    let server = gala(1);
    server.hold(&Form::new(GALA));
    (0..2).for_each(|_| drop(server.order(&Form::new(GALA)).is(409)));
    assert_eq!(server.anonymous().get("/healthz").is(200)["status"], "ok");
    assert_eq!(server.metric("onsale_forms_total{outcome=\"placed\"}"), 1);
    assert_eq!(server.metric("onsale_forms_total{outcome=\"sold_out\"}"), 2);
}

#[test]
fn a_long_list_of_events_is_cut_and_can_be_searched() {
    let events: String =
        (0..130).map(|n| event(&format!("post-{n:03}"), "", "capacity = 1")).collect();
    let server = Site::new().selling(&format!("{HEADER}{events}"));
    let all = server.get("/v1/listings");
    assert_eq!((all.list("events").len(), &all["more_events"]), (100, &30.into()));
    let some = server.get("/v1/listings?q=THE+post-12");
    assert_eq!((some.list("events").len(), &some["more_events"]), (10, &0.into()));
}

#[test]
fn an_unknown_stop_is_answered_with_similar_ones() {
    let server = Server::start(&Site::embedded(), &["demo", "--listen", "127.0.0.1:0"]);
    let refusal = server.get("/v1/journeys?from=Hongqiao+Airport&to=bj&date=2030-03-02");
    assert_mentions(&refusal.refused(404, "unknown_stop").body, &["Similar", "Shanghai Hongqiao"]);
}

#[test]
fn staff_are_shown_which_node_decides() {
    let server = gala(5);
    let [own, writers] =
        [&server, server.writer()].map(|node| node.staff().get("/v1/cluster").is(200));
    assert_eq!(own["sellers"][0]["writer"], writers["node"]);
    assert_mentions(&server.run(&["status"]).succeeds(), &["default", text(&writers["node"])]);
    if server.is_follower() {
        wait_until("it has said so", || server.writer().log().contains(TOOK_OVER));
    }
}
