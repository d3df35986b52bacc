//! A standby takes the primary's place.

use super::*;

#[test]
fn nodes_find_the_promoted_standby_with_all_that_they_acknowledged() {
    let (Pair { primary, standby, site }, stored) = (Pair::start(), Form::new(GALA));
    let [a, b] = gala_nodes(&site, 3);
    let paid = b.buy(&Form::new(GALA));
    Vacancy::begin(&site);
    b.promise(&stored);

    primary.kill();
    standby.promote();
    standby.copy_of(site.database()).sql("DROP FUNCTION skip CASCADE");
    assert_eq!(outcome(&b.insist(&Form::new(GALA))), "held");
    assert_eq!(outcome(&a.insist(&Form::new(GALA))), "sold_out");
    assert_eq!(a.verdict(&stored)["status"], "held");
    assert_eq!(a.status(&paid), "paid");
    a.passes_audit();
}

#[test]
fn a_commit_that_the_standby_never_got_is_neither_acknowledged_nor_shown() {
    let (Pair { primary, standby, site }, lost) = (Pair::start(), Form::new(GALA));
    let [a, b] = gala_nodes(&site, 2);
    let kept = b.hold(&Form::new(GALA));
    let head = || site.database().sql("SELECT head_of(code) FROM leases");
    let (before, mut gate) = (head(), Gate::on(&site, "journal"));
    let request = a.leave(&lost.dated(a.now()));
    let committer = gate.await_arrival();
    standby.freeze();
    gate.open();
    let cancel = format!(
        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity
         WHERE pid = {committer} AND wait_event = 'SyncRep'"
    );
    wait_until("the commit's wait is cancelled", || primary.sql(&cancel) == "t");
    wait_until("the primary shows it", || head() != before);

    assert_eq!(answer_to(request), 503);
    for node in [&b, &a] {
        assert_ne!(node.impatient().look_up(lost.id()).status, 200);
        assert_eq!(node.counts(GALA).held, 1);
    }

    primary.kill();
    standby.kill();
    standby.restart();
    standby.promote();
    assert_eq!(outcome(&b.insist(&Form::new(GALA))), "held");
    assert_eq!(outcome(&a.insist(&lost)), "sold_out");
    b.look_up(lost.id()).refused(404, "unknown_order");
    assert_eq!(b.status(&kept), "held");
    b.passes_audit();
}

#[test]
fn nodes_whose_last_batches_have_vanished_go_back_to_what_the_database_has() {
    let Pair { primary, standby, site } = Pair::start();
    let [a, b] = gala_nodes(&site, 2);
    let (kept, lost) = (b.hold(&Form::new(GALA)), Form::new(GALA));
    // The operator lets the primary sell alone, and later promotes the standby all the same.
    standby.stop();
    primary.set("synchronous_standby_names", "");
    assert_eq!(outcome(&b.insist(&lost)), "held");
    primary.kill();
    standby.restart();
    standby.promote();

    for node in [&a, &b] {
        await_held(node, 1);
        wait_until("it is forgotten", || node.look_up(lost.id()).status == 404);
    }
    assert_eq!(outcome(&b.insist(&Form::new(GALA))), "held");
    assert_eq!(b.status(&kept), "held");
    b.passes_audit();
}
