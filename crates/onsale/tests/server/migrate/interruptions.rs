//! However a move is cut short, and whoever turns up, two copies never sell.

use onsale_store::Store;
use onsale_testbed::Relay;

use super::*;

const UNFINISHED: [&str; 2] = ["unfinished copy", "again"];

fn behind_relay(home: &Home) -> (Home, Relay) {
    let relay = Relay::to(Postgres::shared().port());
    let address = home.site.database().url_through(&[relay.port()]);
    (Home { site: home.site.with_url(&address), address }, relay)
}

/// PostgreSQL takes a moment to notice that a client has gone.
fn wait_until_unlocked(home: &Home) {
    let locks = "SELECT count(*) FROM pg_locks JOIN pg_database ON oid = database
                 WHERE locktype = 'advisory' AND datname = current_database()";
    wait_until("no lock is held", || home.site.database().sql(locks) == "0");
}

#[test]
fn after_a_break_in_the_copying_only_the_source_sells_and_the_move_starts_over() {
    for kind in KINDS {
        let ((source, order), (target, relay)) =
            (kind().after_a_sale(), behind_relay(&Home::database()));
        relay.cut_next_commit_of("COPY \"orders\"");
        source.move_to(&target).fails(&["connection"]);
        wait_until_unlocked(&target);
        target.site.refuses_to_start(&UNFINISHED);
        target.reopen(&["--abandon-copy"]).fails(&UNFINISHED);
        Home::folder().after_a_sale().0.move_to(&target).fails(&UNFINISHED);
        source.sells_on_after(&order);

        assert_mentions(&source.move_to(&target).succeeds(), &["orders 2,"]);
        target.sells_on_after(&order);
    }
}

#[test]
fn after_a_break_as_the_source_is_closed_the_next_run_opens_the_target() {
    for target in KINDS.map(|kind| kind()) {
        let (source, order) = Home::database().after_a_sale();
        let (source, relay) = behind_relay(&source);
        relay.cut_next_commit_of("ADD CONSTRAINT");
        source.move_to(&target).fails(&["run this command again"]);
        wait_until_unlocked(&source);
        source.site.refuses_to_start(&["has moved to"]);
        target.site.refuses_to_start(&UNFINISHED);

        assert_mentions(&source.move_to(&target).succeeds(), &["Finished the move"]);
        target.sells_on_after(&order);
    }
}

#[test]
fn no_server_can_start_on_either_side_during_a_move() {
    for (kind, refusal) in KINDS.into_iter().zip(["another onsale process", "onsale migrate"]) {
        let ((source, order), target) = (kind().after_a_sale(), Home::database());
        Store::connect(&target.address).unwrap();
        let mut gate = target.site.database().session();
        gate.sql(
            "CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql
                 AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END';
             CREATE TRIGGER wait AFTER INSERT ON tickets EXECUTE FUNCTION wait();
             SELECT pg_advisory_lock(7)",
        );
        let operator = Home { site: Site::embedded(), ..source.clone() };
        std::thread::scope(|scope| {
            let moving = scope.spawn(|| operator.move_to(&target));
            let waiting = "SELECT count(*) FROM pg_locks WHERE objid = 7 AND NOT granted";
            wait_until("the last table is being copied", || gate.sql(waiting) == "1");
            source.site.refuses_to_start(&[refusal]);
            target.site.refuses_to_start(&["onsale migrate"]);
            drop(gate);
            moving.join().unwrap().succeeds();
        });
        target.sells_on_after(&order);
    }
}

#[test]
fn a_node_that_was_cut_off_during_the_move_sells_nothing_when_it_is_back() {
    let ((source, order), target) = (Home::database().after_a_sale(), Home::folder());
    let (distant, relay) = behind_relay(&source);
    let node = distant.site.node("distant", &[]);
    node.buy(&Form::new(GALA));
    let form = Form::new(GALA).dated(node.now());
    relay.refuse();
    wait_until_unlocked(&source);
    source.move_to(&target).succeeds();

    let sql = |sql| source.site.database().try_sql(sql);
    let batches = sql("SELECT max(id) FROM journal");
    relay.resume();
    let reply = node.impatient().try_post("/v1/orders", &form);
    assert!(reply.as_ref().is_none_or(|reply| reply.status == 503), "{reply:?}");
    assert_eq!(sql("SELECT max(id) FROM journal"), batches);
    // Nor would one that never looked at the mark.
    for write in [
        "SELECT take_lease('default', 1, 2000)",
        "INSERT INTO inbox (id, seller, content) VALUES (1, 'default', '')",
    ] {
        assert_mentions(&sql(write).unwrap_err(), &["closed_by_onsale_migrate"]);
    }
    target.sells_on_after(&order);
}
