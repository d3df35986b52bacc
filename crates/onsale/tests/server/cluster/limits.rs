//! Which limits hold for the whole cluster, and which for each node.

use super::*;

/// Sends a dozen forms at once, through all nodes. Gives how many got an order.
fn race(all: &[Server; 3], form: impl Fn() -> Form + Sync, refusal: &str) -> usize {
    let outcomes = at_once(12, |index| outcome(&all[index % 3].insist(&form())));
    assert!(outcomes.iter().all(|told| told == "held" || told == refusal), "{outcomes:?}");
    all[1].passes_audit();
    outcomes.iter().filter(|told| *told == "held").count()
}

#[test]
fn stock_is_not_oversold() {
    assert_eq!(race(&gala_nodes(&site(), 5), || Form::new(GALA), "sold_out"), 5);
}

#[test]
fn one_person_gets_no_more_by_trying_every_node() {
    let all = nodes(&site(), &gala_catalog("per_person = 2", "capacity = 99"));
    assert_eq!(race(&all, || Form::new(GALA).for_mei(), "person_limit"), 2);
}

#[test]
fn one_network_holds_no_more_unpaid_by_trying_every_node() {
    let terms = "[event.limits]\nunpaid_tickets = 7";
    let all = nodes(&site(), &gala_catalog(terms, "capacity = 20"));
    assert_eq!(race(&all, || Form::new(GALA), "rate_limited"), 7);
}

#[test]
fn one_pass_makes_one_order() {
    let all = nodes(&site(), &gala_catalog("door = 'room'\nper_person = 50", "capacity = 99"));
    let form = Form::new(GALA);
    let form = form.with_pass(&all[1].join(&form));
    assert_eq!(race(&all, || form.again(), "pass_used"), 1);
}

#[test]
fn codes_sent_count_for_the_cluster_until_the_writer_changes() {
    let ([a, b, c], phone) = (gala_nodes(&site(), 1), json!("13900000001"));
    [&b, &a, &c].iter().for_each(|node| drop(node.send_code(&phone).is(200)));
    [&a, &b, &c].iter().for_each(|node| drop(node.send_code(&phone).limited("codes")));
    a.kill();
    b.send_code(&phone).is(200);
}

#[test]
fn a_code_takes_five_tries_in_all() {
    let all: [_; 3] = gala_nodes(&site(), 1);
    let [guessed, known] = ["13900000001", "13900000002"].map(|to| all[1].send_code(&json!(to)));
    for node in all.iter().cycle().take(5) {
        node.enter_code(&guessed, &json!("x")).refused(403, "sms_code_wrong");
    }
    all[2].enter_code(&guessed, &guessed["test_code"]).refused(403, "challenge_invalid");
    all[2].enter_code(&known, &known["test_code"]).is(200);
}

#[test]
fn identity_checks_count_for_the_cluster() {
    let [a, b, c] = gala_nodes(&site().with_limits("verifications_per_hour = 2"), 1);
    let verify = |node: &Server| node.verify_identity(&Form::new(GALA), None);
    verify(&b).is(200);
    verify(&a).is(200);
    verify(&c).limited("verifications");
}

#[test]
fn each_node_counts_a_networks_pace_for_itself() {
    let terms = "[event.limits]\nnetwork = { interval = '1h' }";
    for node in &nodes::<2>(&site(), &gala_catalog(terms, "capacity = 9")) {
        node.hold(&Form::new(GALA));
        node.order(&Form::new(GALA)).limited("network");
    }
}
