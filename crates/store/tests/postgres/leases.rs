//! One writer for each seller, whoever dies or freezes.

use std::time::Duration;

use onsale_store::{Following, StoreError};
use onsale_testbed::{Postgres, Relay};

use crate::support::*;

#[test]
fn an_old_writer_can_commit_nothing_after_a_takeover() {
    let database = database();
    let [mut old, new] = [1, -2].map(|id| Node::start(&database.url(), id));
    let old_epoch = old.take_lease().unwrap();
    assert!(old.commit(old_epoch, 1, &[]).unwrap());
    hold_time(&database);
    assert_eq!(new.take_lease(), None);

    let_leases_lapse(&database);
    let new_epoch = new.take_lease().unwrap();
    assert!(!old.commit(old_epoch, 2, &[]).unwrap());
    assert!(old.cluster.lead((&seller(), old_epoch), None, &[]).unwrap().is_none());
    assert_says(old.store.journal.append(&seller(), &batch(2)), "a node has served it");
    old.cluster.release_lease(&seller(), old_epoch).unwrap();
    hold_time(&database);
    let lease = old.report(Some(old_epoch)).unwrap().leases.remove(0);
    assert_eq!((lease.holder, lease.epoch, lease.head), (Some(-2), new_epoch, 1));

    assert!(!new.commit(new_epoch, 3, &[]).unwrap(), "that would leave a gap");
    assert!(new.commit(new_epoch, 2, &[]).unwrap());
    assert_eq!(sequences(&new.store.journal.read(&seller(), 1, usize::MAX).unwrap()), [1, 2]);
}

#[test]
fn a_writer_that_froze_with_the_lease_locked_is_thrown_out() {
    let database = database();
    let [mut old, new] = [1, 2].map(|id| Node::start(&database.url(), id));
    let epoch = old.take_lease().unwrap();
    let_leases_lapse(&database);
    let append = format!("SELECT append('default', {epoch}, 1, 1, 0, '', '{{}}', '{{}}', '{{}}')");
    let frozen = Frozen::after(&database, &append);
    assert_eq!(old.report(Some(epoch)).unwrap().leases[0].holder, None, "a survey never waits");

    assert_eq!(new.take_lease(), Some(epoch + 1));
    assert!(!frozen.wake());
    assert!(new.store.journal.is_empty().unwrap());
}

#[test]
fn a_node_that_has_gone_or_let_go_loses_its_lease_at_once() {
    let database = database();
    let [mut first, mut second, third] = [1, 2, 3].map(|id| Node::start(&database.url(), id));
    first.take_lease().unwrap();
    first.report(None).unwrap();
    hold_time(&database);
    let survey = second.report(None).unwrap();
    assert_eq!(survey.nodes, [first.state.clone(), second.state.clone()]);
    assert_eq!(survey.leases[0].holder, Some(1));
    assert_eq!(second.follow(Following::default()).silence, Duration::ZERO);

    drop(first);
    let survey = second.attendance.survey(None).unwrap();
    assert_eq!((survey.nodes, survey.leases[0].holder), (vec![second.state.clone()], None));
    assert_eq!(second.follow(Following::default()).silence, Duration::MAX);

    let epoch = second.take_lease().unwrap();
    hold_time(&database);
    second.cluster.release_lease(&seller(), epoch).unwrap();
    assert!(!second.commit(epoch, 1, &[]).unwrap());
    assert_eq!(third.take_lease(), Some(epoch + 2));
}

#[test]
fn a_report_renews_only_the_leases_that_it_lists() {
    let database = database();
    let mut node = Node::start(&database.url(), 1);
    let epoch = node.take_lease().unwrap();
    let_leases_lapse(&database);
    database.sql("INSERT INTO nodes VALUES (9, 'long gone', 0, 0, now() - interval '1 day')");
    assert_eq!(node.report(None).unwrap().leases[0].holder, None);
    assert_eq!(node.report(Some(epoch - 1)).unwrap().leases[0].holder, None);
    assert_eq!(node.report(Some(epoch)).unwrap().leases[0].holder, Some(1));
    assert_eq!(database.sql("SELECT id FROM nodes"), "1");
}

#[test]
fn a_node_attends_again_before_the_server_has_noticed_that_it_left() {
    let database = database();
    let mut node = Node::start(&database.url(), -5_000_000_000);
    let mut again = node.cluster.attend(node.state.id).unwrap();
    assert!(node.report(None).is_err());
    assert!(again.survey(None).is_ok());
}

#[test]
fn a_commit_whose_reply_is_lost_is_a_failure_though_it_landed() {
    let (database, relay) = (database(), Relay::to(Postgres::shared().port()));
    let node = Node::start(&database.url_through(&[relay.port()]), 1);
    let epoch = node.take_lease().unwrap();
    assert!(node.commit(epoch, 1, &[]).unwrap());
    node.follow(Following::default());
    let before = relay.statements();
    assert!(node.commit(epoch, 2, &[]).unwrap());
    node.post(7);
    assert_eq!(relay.statements() - before, 2);

    relay.cut_next_commit_of("append(");
    let error = refusal(node.commit(epoch, 3, &[]));
    assert!(matches!(error, StoreError::Database { .. }));
    assert_eq!(error.public_cause(), "the database is away");
    assert_eq!(node.follow(Following::default()).head, 3);
}

#[test]
fn one_node_at_a_time_may_change_catalogs() {
    let database = database();
    let [first, second] = [1, 2].map(|id| Node::start(&database.url(), id));
    let lock = first.cluster.lock_catalogs().unwrap().unwrap();
    assert!(second.cluster.lock_catalogs().unwrap().is_none());
    // A request's handler may be what drops it.
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async { drop(lock) });
    assert!(second.cluster.lock_catalogs().unwrap().is_some());
}

#[test]
fn the_test_clock_goes_back_only_when_no_node_is_running() {
    const DAY_MS: i64 = 86_400_000;
    let database = database();
    let mut node = Node::start(&database.url(), 1);
    let day = |node: &mut Node| {
        let survey = node.attendance.survey(None).unwrap();
        (survey.now_ms + survey.test_clock_ms) / DAY_MS
    };
    node.cluster.start_test_clock(Some(100 * DAY_MS), 0).unwrap();
    node.cluster.advance_test_clock(2 * DAY_MS).unwrap();
    assert_eq!(day(&mut node), 102);
    node.cluster.start_test_clock(Some(50 * DAY_MS), 0).unwrap();
    assert_eq!(day(&mut node), 50);

    node.report(None).unwrap();
    hold_time(&database);
    node.cluster.start_test_clock(Some(40 * DAY_MS), 0).unwrap();
    assert_eq!(day(&mut node), 50);
    node.cluster.start_test_clock(Some(60 * DAY_MS), 0).unwrap();
    assert_eq!(day(&mut node), 60);
    node.cluster.start_test_clock(Some(0), 70 * DAY_MS).unwrap();
    assert_eq!(day(&mut node), 70);
    node.cluster.start_test_clock(None, 0).unwrap();
    assert_eq!(node.attendance.survey(None).unwrap().test_clock_ms, 0);
}
