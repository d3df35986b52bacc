//! Nodes that do only a part of the work.

use reqwest::Method;

use super::*;

#[test]
fn a_sale_runs_on_four_nodes_with_one_role_each() {
    let site = site();
    let all = ["writer", "buy", "payments", "console"].map(|is| site.node(is, &["--roles", is]));
    let [writer, buy, payments, console] = &all;
    console.apply(&gala_catalog("", "capacity = 5")).succeeds();
    console.await_writer("writer");
    let order = buy.hold(&Form::new(GALA));
    buy.with_key(&console.issue_key(&["school"])).hold(&Form::new(GALA));
    let payment = buy.confirm(&order);

    let notice = format!("/v1/test/payments/{payment}/succeed");
    for node in [writer, buy, console] {
        let refusal = node.anonymous().send(Method::POST, &notice, "").refused(421, "wrong_role");
        assert_mentions(&refusal.body, &["`payments`"]);
    }
    for node in [writer, buy, payments] {
        node.staff().cancel(&order).refused(421, "wrong_role");
        node.run(&["pause", GALA]).fails(&["`console`"]);
    }
    for node in [writer, payments] {
        node.order(&Form::new(GALA)).refused(421, "wrong_role");
        node.get("/").refused(421, "wrong_role");
    }
    console.order(&Form::new(GALA)).refused(401, "unauthorized");
    assert_eq!(buy.status(&order), "held");

    payments.succeed(&payment);
    assert_eq!(console.export().iter().filter(|row| row["status"] == "paid").count(), 1);
    let everywhere = "/healthz /metrics /openapi.json /v1/alerts /v1/cluster /v1/time";
    for (node, path) in all.iter().flat_map(|node| everywhere.split(' ').map(move |p| (node, p))) {
        node.staff().get(path).is(200);
    }
}

#[test]
fn a_node_without_the_role_writes_only_while_none_with_it_is_alive() {
    let site = site();
    let front = site.node("front", &["--roles", "buy,payments,console"]);
    front.apply(&gala_catalog("", "capacity = 5")).succeeds();
    front.await_writer("front");
    let back = site.node("back", &["--roles", "writer"]);
    front.await_writer("back");
    front.buy(&Form::new(GALA));
    back.kill();
    front.await_writer("front");
    front.buy(&Form::new(GALA));
}
