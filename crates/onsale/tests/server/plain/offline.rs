//! The offline form's file, and which routes other origins may call.

use reqwest::Method;

use super::*;

const ALLOW: &str = "access-control-allow-origin";

#[test]
fn the_file_has_the_address_and_the_offer_and_is_the_same_for_everybody() {
    let site = Site::new().with_config("public_url = 'https://tickets.example.org'");
    site.write_feed(STOP_TIMES);
    let server = site.selling(&format!("{HEADER}[shop]\nname = '</script>'\n{RAIL}capacity = 5"));
    let address = format!("/offline?offer={}&from=A&to=C", run("G1"));
    let file = server.get(&address).is(200);
    assert_eq!(
        file.headers["content-disposition"],
        "attachment; filename=\"form-rail-G1-20300302.html\""
    );
    assert_mentions(
        &file.body,
        &["connect-src https://tickets.example.org;", "\"to_name\":\"Cangzhou\""],
    );
    assert_eq!(file.body.matches("</script>").count(), 2);
    assert!(file.body.len() < 30_000, "{}", file.body.len());
    server.advance(60);
    assert_eq!(server.get(&address).body, file.body);
    server.get(&format!("/offline?offer={}", run("G1"))).is(422);
}

#[test]
fn only_buyers_routes_allow_other_origins_and_none_with_credentials() {
    let server = gala(5);
    let (description, mut shared) = (server.get("/openapi.json"), Vec::new());
    let stranger = server.anonymous().with_header("origin", "null");
    for (pattern, operations) in description["paths"].as_object().unwrap() {
        let parts = pattern
            .split('/')
            .map(|part| if part.starts_with('{') { "0123456789abcdef" } else { part });
        let path = parts.collect::<Vec<_>>().join("/");
        for (method, operation) in operations.as_object().unwrap() {
            let method = method.to_uppercase();
            let asking = stranger.with_header("access-control-request-method", &method);
            let preflight = asking.send(Method::OPTIONS, &path, "");
            let reply = stranger.send(method.parse().unwrap(), &path, "{broken");
            let is_shared = reply.headers.contains_key(ALLOW);
            assert_eq!(preflight.headers.contains_key(ALLOW), is_shared, "{method} {pattern}");
            assert!(!(is_shared && operation["security"].is_array()), "{method} {pattern}");
            for reply in [&preflight, &reply] {
                assert!(!reply.headers.contains_key("access-control-allow-credentials"));
            }
            if is_shared {
                assert_eq!(preflight.status, 204);
                let allowed = &preflight.headers["access-control-allow-headers"];
                assert_eq!(allowed, "authorization, content-type, prefer");
                assert_eq!(reply.headers["access-control-expose-headers"], "retry-after");
                shared.push(pattern.as_str());
            }
        }
    }
    shared.sort_unstable();
    let expected = "/v1/journeys /v1/listings /v1/offers/{id} /v1/orders /v1/orders/find \
        /v1/orders/{id} /v1/orders/{id}/cancel /v1/orders/{id}/cancel/quote /v1/orders/{id}/confirm \
        /v1/orders/{id}/tickets /v1/stops /v1/test/payments/{payment}/succeed /v1/time";
    assert_eq!(shared, expected.split(' ').collect::<Vec<_>>());
    assert_eq!(stranger.hold(&Form::new(GALA)).headers[ALLOW], "*");
    assert!(!server.hold(&Form::new(GALA)).headers.contains_key(ALLOW));
}
