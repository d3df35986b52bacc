//! The access log.

use super::*;

/// Oldest first.
fn lines(reader: &Client, query: &str) -> Vec<String> {
    let log = reader.get(&format!("/v1/staff/log?{query}")).is(200);
    let line = |line: &Value| {
        let [member, action, subject] = ["member", "action", "subject"].map(|at| text(&line[at]));
        format!("{member}: {action} [{subject}] {}", line["status"])
    };
    log.list("lines").iter().rev().map(line).collect()
}

#[test]
fn actions_refusals_and_views_are_logged_by_name_and_without_anything_personal() {
    let server = two_sellers();
    let form = Form::new("east-gala").for_mei();
    let order = server.buy(&form);
    server.hire("ann", "finance", None);
    let ann = server.signed_in("ann");
    ann.get("/v1/tasks").is(200);
    ann.look_up(form.id()).is(200);
    ann.post("/v1/offers/west-gala/pause", &json!({})).is(403);
    ann.post(&format!("/v1/orders/{}/ship", form.id()), &json!({})).is(403);
    ann.post(&format!("/v1/orders/{}/cancel", form.id()), &json!({"waive_fee": true})).is(200);
    server.try_password(PASSWORD.replace(' ', "-").as_str(), "ann").is(403);

    let server = server.crash_and_restart();
    let number = order.id();
    let on_order = [
        format!("ann: VIEW /v1/orders/{{id}} [{number}] 200"),
        format!("ann: POST /v1/orders/{{id}}/cancel waive_fee [{number}] 200"),
    ];
    assert_eq!(
        lines(&server.staff(), "member=Ann"),
        [
            "ann: POST /v1/staff/choose-password [] 200",
            "ann: POST /v1/staff/sign-in [] 200",
            &on_order[0],
            "ann: POST /v1/offers/{id}/pause [west-gala] 403",
            "ann: POST /v1/orders/{id}/ship [] 403",
            &on_order[1],
        ]
    );
    assert_eq!(lines(&server.staff(), &format!("subject={}", number.to_lowercase())), on_order);
    let [east, west] = ["east", "west"].map(|seller| server.acting("administrator", Some(seller)));
    assert_eq!(lines(&east, "member=ann"), on_order);
    assert!(lines(&west, "member=ann").is_empty());
    west.get("/v1/staff/log?seller=east").refused(403, "other_seller");

    server.try_password("ann", "a wrong guess").is(403);
    wait_until("it is logged", || {
        lines(&server.staff(), "limit=1") == ["ann: POST /v1/staff/sign-in [] 403"]
    });
    let shown = server.staff().get("/v1/staff/log").body + &server.site.log();
    for private in [form.id(), "MEI12345", "station", "wrong guess", "osa_", "oss_", "osl_"] {
        assert!(!shown.contains(private), "{private} is in {shown}");
    }
}

#[test]
fn the_pages_of_the_log_have_each_line_once() {
    let server = gala(5);
    at_once(9, |_| server.staff().post("/v1/offers/gala/resume", &json!({})).is(200));
    let (mut query, mut sizes) = (String::new(), Vec::new());
    loop {
        let page = server.staff().get(&format!("/v1/staff/log?limit=5{query}")).is(200);
        sizes.push(page.list("lines").len());
        let Some(next) = page["next"].as_u64() else { break };
        query = format!("&before={next}");
    }
    assert_eq!(sizes, [5, 5]);
    server.staff().get("/v1/staff/log?limit=0").refused(422, "invalid_form");
}
