//! Only the writer's node sends the outbox.

use super::*;

fn checking<const N: usize>(service: &Mock) -> [Server; N] {
    let url = &service.url;
    let config =
        format!("[identity]\nurl = '{url}'\nuse_in_test_mode = true\ntimeout_seconds = 60");
    nodes(&site().with_config(&config), &gala_catalog("check_identity = true", "capacity = 9"))
}

#[track_caller]
fn passes(node: &Client, order: &Reply) {
    wait_until("the check has passed", || node.refresh(order)["identity"] == "passed");
}

#[test]
fn each_message_is_sent_by_one_node() {
    let service = Mock::stalling();
    let all: [_; 3] = checking(&service);
    let orders = at_once(9, |index| all[index % 3].hold(&Form::new(GALA)));
    // Every node has the unanswered messages meanwhile, and time to send them too.
    wait_until("the service is called", || !service.calls().is_empty());
    all.iter().for_each(|node| drop(node.export()));
    service.answer(200, json!({"result": "match"}));
    orders.iter().for_each(|order| passes(&all[2], order));
    assert_eq!(service.calls().len(), 9);
}

#[test]
fn the_next_writer_sends_what_the_last_one_left() {
    let service = Mock::stalling();
    let [a, b] = checking(&service);
    let order = b.hold(&Form::new(GALA));
    wait_until("the service is called", || !service.calls().is_empty());
    a.kill();
    service.answer(200, json!({"result": "match"}));
    passes(&b, &order);
    assert_eq!(service.calls().len(), 2);
    b.passes_audit();
}
