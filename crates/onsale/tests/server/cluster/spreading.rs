//! Sellers move between nodes as those come and go, and buyers do not notice.

use std::sync::RwLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::*;

const SELLERS: [&str; 3] = ["east", "north", "west"];

fn alone_with_three_sellers(site: &Site) -> Server {
    let node = site.node("a", &[]);
    SELLERS.iter().for_each(|seller| drop(node.apply(&catalog_of(seller, seller)).succeeds()));
    node
}

#[track_caller]
fn await_spread(node: &Client, names: [&str; 3]) {
    wait_until(&format!("the writers are {names:?}"), || {
        let mut writers = node.writers();
        writers.sort_by_key(Value::to_string);
        writers == names
    });
}

#[test]
fn newcomers_get_their_share_and_a_leavers_goes_to_the_rest() {
    let site = site();
    let a = alone_with_three_sellers(&site);
    await_spread(&a, ["a", "a", "a"]);
    let [b, c] = ["b", "c"].map(|name| site.node(name, &[]));
    await_spread(&c, ["a", "b", "c"]);
    SELLERS.iter().for_each(|seller| drop(b.buy(&Form::new(seller))));

    a.stop();
    b.kill();
    await_spread(&c, ["c", "c", "c"]);
    assert_eq!(c.export().len(), 3);
    c.passes_audit();
}

#[test]
fn status_names_the_nodes_and_each_sellers_writer() {
    let [a, b] = gala_nodes(&site(), 1);
    let told = b.run(&["status"]).succeeds();
    assert_mentions(&told, &["Nodes: a, b (asked: b)", "Seller default: writer a, epoch 1"]);
    assert_eq!([&a, &b].map(|node| node.metric("onsale_writer{")), [1, 0]);
    b.get("/v1/cluster").refused(401, "unauthorized");

    a.kill();
    b.await_writer("b");
    let told = b.run(&["status"]).succeeds();
    assert_mentions(&told, &["Nodes: b (asked: b)", "writer b, epoch 2", "0 behind"]);
}

#[test]
fn a_node_that_is_told_to_stop_hands_over_fails_its_health_check_and_goes_on_serving() {
    let [a, b] = gala_nodes(&site().with_config("drain_seconds = 60"), 5);
    a.signal(Signal::TERM);
    b.await_writer("b");
    a.get("/healthz").refused(503, "overloaded");
    assert_eq!(a.buy(&Form::new(GALA))["status"], "paid");
}

#[test]
fn nodes_restart_one_at_a_time_and_no_order_fails() {
    let site = site().exempt();
    let old = [alone_with_three_sellers(&site), site.node("b", &[]), site.node("c", &[])];
    let balancer = RwLock::new(old.iter().map(|node| node.impatient()).collect::<Vec<_>>());
    let taken = AtomicUsize::new(0);
    let buy = |seller| {
        for turn in 0.. {
            let nodes = balancer.read().unwrap();
            let Some(node) = nodes.iter().cycle().nth(turn % 6) else { break };
            let reply = node.order(&Form::new(seller));
            assert!(matches!(reply.status, 201 | 202), "{}", reply.body);
            taken.fetch_add(1, Relaxed);
        }
    };
    let new = std::thread::scope(|scope| {
        let buyers = SELLERS.map(|seller| scope.spawn(move || buy(seller)));
        let sell_some = || {
            let goal = taken.load(Relaxed) + 30;
            let has_failed = || buyers.iter().any(|buyer| buyer.is_finished());
            wait_until("more is sold", || taken.load(Relaxed) >= goal || has_failed());
        };
        let restart = |(node, name): (Server, &str)| {
            sell_some();
            balancer.write().unwrap().remove(0);
            node.stop();
            sell_some();
            let node = site.node(name, &[]);
            balancer.write().unwrap().push(node.impatient());
            node
        };
        let new: Vec<_> = old.into_iter().zip(["d", "e", "f"]).map(restart).collect();
        await_spread(&new[0], ["d", "e", "f"]);
        balancer.write().unwrap().clear();
        new
    });
    wait_until("all is decided", || site.database().sql("SELECT count(*) FROM inbox") == "0");
    let tickets = new[0].export();
    assert!(tickets.iter().all(|ticket| ticket["status"] == "held"));
    assert_eq!(tickets.len(), taken.into_inner());
    new[0].passes_audit();
}
