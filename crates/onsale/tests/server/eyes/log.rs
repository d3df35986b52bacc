//! What the log has, what it never has, and that it holds nothing up.

use super::*;

fn json_lines(site: &Site) -> Vec<Value> {
    site.log().lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

fn in_json(site: Site) -> Server {
    in_shell(site, "exec \"$@\" --log-format json")
}

fn column<'a>(lines: &'a [Value], field: &str) -> Vec<&'a str> {
    lines.iter().filter_map(|line| line[field].as_str()).collect()
}

#[test]
fn staff_actions_and_draw_stages_are_logged_without_anything_personal() {
    let server = in_json(Site::new());
    let terms = format!("{DRAW}\nverify = ['phone']");
    server.apply(&gala_catalog(&terms, "capacity = 5\nreserve = 2")).succeeds();
    let key = server.issue_key(&["agency"]);
    let form = Form::new(GALA).for_mei().with("/attendees/0/name", "Ouyang Meilin");
    let form = server.with_verified_phone(&form);
    let identity = server.verify_identity(&form, Some("test-owner")).is(200);
    server.queue(&form);
    server.order(&form.again()).is(409);
    let number = server.run(&["register", "Sima Guang", "--born", "1950-01-31"]).succeeds();
    server.run(&["pause", GALA]).succeeds();
    server.run(&["resume", GALA]).succeeds();
    server.run(&["release", GALA, "standard", "--reserve", "1"]).succeeds();
    server.run(&["release", GALA, "standard", "--reserve", "9"]).fails(&["reserve"]);
    server.run(&["key", "revoke", "agency"]).succeeds();
    server.advance(HOUR);
    server.run(&["displace", "passport", "MEI12345"]).succeeds();

    let metrics = server.staff().get("/metrics").body;
    let site = server.stop();
    let lines = json_lines(&site);
    assert_eq!(
        column(&lines, "action"),
        [
            "POST /v1/catalog",
            "POST /v1/keys",
            "POST /v1/people",
            "POST /v1/offers/{id}/pause",
            "POST /v1/offers/{id}/resume",
            "POST /v1/offers/{id}/release class=standard reserve=1",
            "POST /v1/offers/{id}/release class=standard reserve=9",
            "POST /v1/keys/revoke",
            "POST /v1/test/clock",
            "POST /v1/identities/displace displaced=1"
        ]
    );
    assert_eq!(column(&lines, "stage"), ["open", "closed", "sealed", "deciding", "decided"]);

    let shown = site.log() + &metrics;
    let people = ["Ouyang", "Li Wei", "Sima", "1950-01-31", "MEI12345", number.trim()];
    let tokens = [text(&form.0["phone_token"]), text(&identity["identity_token"])];
    let others = [&text(form.phone())[3..], form.id(), SECRET, ADMIN_TOKEN, &key];
    for private in people.into_iter().chain(tokens).chain(others) {
        assert!(!shown.contains(private), "{private} is in {shown}");
    }
}

#[test]
fn a_flood_of_one_failure_gets_ten_lines_and_the_rest_are_counted() {
    let gateway = Mock::answering(500, json!({}));
    let url = format!("{}/hidden-path", gateway.url);
    let config = format!("[sms]\nurl = '{url}'\ntoken = 'hidden-token'\nuse_in_test_mode = true");
    let server = in_json(Site::new().with_config(&config));
    (0..25).for_each(|_| drop(server.send_code(Form::new(GALA).phone()).is(503)));
    let lost = server.metric("onsale_log_lines_lost_total");

    let site = server.stop();
    let lines = json_lines(&site);
    let errors = column(&lines, "error");
    assert_eq!((errors.len(), lost), (10, 15));
    assert_mentions(errors[0], &["[sms]", "500"]);
    let log = site.log();
    assert!(!log.contains("hidden") && !log.contains("+86"), "{log}");
}

#[test]
fn a_log_that_nobody_reads_holds_up_neither_the_sale_nor_the_stop() {
    // The pipe stays open, and is filled before the server starts.
    let script = "mkfifo pipe$$ && exec 3<>pipe$$ && \
                  { dd if=/dev/zero of=pipe$$ bs=1 oflag=nonblock; exec \"$@\" 2>&3; }";
    let server = in_shell(Site::new(), script);
    server.apply(&gala_catalog(DRAW, "capacity = 5")).succeeds();
    let entry = server.queue(&Form::new(GALA));
    server.advance(HOUR);
    assert_eq!(server.pay(&entry)["status"], "paid");
    assert!(!server.stop().log().contains("draw"));
}
