//! Requests that are small, or well within their size, and would take much memory or stop the server.

use reqwest::Method;

use crate::harness::*;

#[test]
fn an_upload_has_a_limit_of_values_and_of_depth() {
    let server = gala(5);
    let settings = |value: String| format!(r#"{{"listing": {{"settings": {{"a": {value}}}}}}}"#);
    let many = settings(format!("[{}0]", "0,".repeat(1_000_000)));
    for path in ["/v1/catalog", "/v1/catalog/folder", "/v1/catalog/listing"] {
        server.staff().send(Method::POST, path, &*many).refused(413, "too_large");
    }
    let deep = settings("[".repeat(100_000));
    let refusal = server.staff().send(Method::POST, "/v1/catalog/listing", deep);
    assert_mentions(text(&refusal.refused(400, "invalid_form")["detail"]), &["recursion limit"]);
}

#[test]
fn a_head_and_a_plain_form_have_limits() {
    let server = gala(5);
    server.send(Method::POST, "/plain/review", "a&".repeat(1001)).is(413);
    let head = server.begin("GET /v1/time", &format!("Cookie: {}", "x".repeat(40_000)));
    assert_mentions(&Client::finish(head, ""), &["HTTP/1.1 431"]);
}

#[test]
fn a_time_after_the_last_that_can_be_written_is_shown_as_the_last() {
    let terms = "sale_opens = '9999-12-01T00:00'\ndoor = 'draw'\ndraw_closes = '+1d'";
    let far = gala_catalog(terms, "capacity = 5\nwave = [{ size = 1, at = '+366d' }]");
    let server = Site::new().selling(&far.replace("2030-03-10T19:30", "9999-12-30T19:30"));
    assert_mentions(&server.offer(GALA).body, &["9999-12-31T06:00:00+08:00"]);
    server.staff().get(&format!("/v1/live/offers/{GALA}")).is(200);
}

#[test]
fn a_feed_may_run_until_the_last_day() {
    let site = Site::new();
    site.write_feed(STOP_TIMES);
    site.write("feed/calendar.txt", site.read("feed/calendar.txt").replace("20301231", "99991231"));
    let server = site.selling(&format!("{HEADER}{RAIL}capacity = 5"));
    let last = Form::ride("rail~K4~99991231", "D", "A");
    server.order(&last).refused(409, "not_on_sale");
    server.hold(&last.with("/offer", run("K4")));
}
