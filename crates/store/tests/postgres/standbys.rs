//! Nothing is acknowledged or shown that a failover could lose.

use std::thread;

use onsale_store::{Following, Store, StoreError};
use onsale_testbed::{Database, Postgres, wait_until};

use crate::support::*;

const WAITING: &str = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";

/// A primary, its synchronous standby, and a database on them.
fn pair() -> (Postgres, Postgres, Database) {
    let primary = Postgres::start(&[]);
    let database = primary.create_database();
    // Neither of these may hide a cancelled wait.
    primary.sql("ALTER ROLE onsale SET client_min_messages = error");
    primary.sql("ALTER ROLE onsale SET synchronous_commit = off");
    let standby = primary.add_standby("east");
    primary.set("synchronous_standby_names", "east");
    let is_synchronous = || primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync";
    wait_until("the standby is synchronous", is_synchronous);
    (primary, standby, database)
}

fn wait_for_hung_commits(primary: &Postgres, count: usize) {
    let hung = || primary.sql(&format!("SELECT count(*) {WAITING}")) == count.to_string();
    wait_until("commits wait for the standby", hung);
}

#[test]
fn a_cancelled_commit_is_a_failure_and_is_shown_only_once_the_standby_has_it() {
    let (primary, standby, database) = pair();
    let [writer, follower, loader] = [1, 2, 3].map(|id| Node::start(&database.url(), id));
    let epoch = writer.take_lease().unwrap();
    follower.follow(Following::default());
    standby.freeze();
    thread::scope(|scope| {
        let committing = scope.spawn(|| commit(&*writer.cluster, epoch, 1, &[]));
        wait_for_hung_commits(&primary, 1);
        primary.sql(&format!("SELECT pg_cancel_backend(pid) {WAITING}"));
        assert_says(committing.join().unwrap(), "synchronous replication");
        assert_eq!(database.sql("SELECT count(*) FROM journal"), "1", "and yet it is visible");

        let following = scope.spawn(|| follower.cluster.follow(&seller(), Following::default()));
        let loading = scope.spawn(|| loader.store.journal.read(&seller(), 1, 1));
        wait_for_hung_commits(&primary, 2);
        standby.thaw();
        assert_eq!(sequences(&following.join().unwrap().unwrap().batches), [1]);
        assert_eq!(sequences(&loading.join().unwrap().unwrap()), [1]);
    });
}

#[test]
fn a_follower_writes_when_it_brings_news_and_otherwise_seldom() {
    let server = Postgres::start(&[("autovacuum", "off")]);
    let database = server.create_database();
    let node = Node::start(&database.url(), 1);
    node.store.journal.append(&seller(), &batch(1)).unwrap();
    let writes_in_twenty = |after| {
        let count = || server.sql("SELECT txid_current()").parse::<u64>().unwrap();
        let before = count();
        (0..20).for_each(|_| drop(node.follow(Following { after, ..<_>::default() })));
        count() - before - 1
    };
    assert_eq!(writes_in_twenty(0), 20);
    assert!(writes_in_twenty(1) < 20);
    wait_until("it checks that the primary is still the primary", || writes_in_twenty(1) > 0);
}

#[test]
fn hung_commits_are_left_alone_and_do_not_pile_up() {
    let (primary, standby, database) = pair();
    let [writer, other] = [1, 2].map(|id| Node::start(&database.url(), id));
    let epoch = writer.take_lease().unwrap();
    let_leases_lapse(&database);
    standby.freeze();
    thread::scope(|scope| {
        let committing = scope.spawn(|| commit(&*writer.cluster, epoch, 1, &[]));
        wait_for_hung_commits(&primary, 1);
        assert_says(other.cluster.take_lease(&seller(), 2), "held a lock for too long");
        assert_says(committing.join().unwrap(), "no answer");
    });
    assert_says(writer.commit(epoch, 1, &[]), "waiting for the standby");
    assert_eq!(primary.sql(&format!("SELECT count(*) {WAITING}")), "1");

    standby.thaw();
    wait_for_hung_commits(&primary, 0);
    assert_eq!(writer.follow(Following::default()).head, 1);
}

#[test]
fn writing_stops_while_the_standby_is_away_or_not_synchronous() {
    let (primary, standby, database) = pair();
    let mut node = Node::start(&database.url(), 1);
    let epoch = node.take_lease().unwrap();
    let expect_refusals = |node: &mut Node, words| {
        wait_until("a survey notices", || node.attendance.survey(None).is_err());
        assert!(matches!(refusal(node.commit(epoch, 1, &[])), StoreError::Unsafe { .. }));
        assert_says(node.cluster.attend(1), words);
        assert_says(Store::connect(&database.url()), words);
        assert_eq!(node.store.tables.sellers().unwrap(), [seller()], "reading goes on");
    };
    standby.stop();
    expect_refusals(&mut node, "start a standby");

    standby.restart();
    wait_until("it is back", || node.cluster.attend(1).map(|new| node.attendance = new).is_ok());
    primary.set("synchronous_standby_names", "");
    expect_refusals(&mut node, "none is synchronous");

    standby.stop();
    wait_until("a lone database is accepted", || node.commit(epoch, 1, &[]).is_ok());
    primary.set("fsync", "off");
    assert_says(Store::connect(&database.url()), "`fsync` is off");
}

#[test]
fn a_backup_or_a_subscriber_is_not_taken_for_a_standby() {
    let server = Postgres::start(&[]);
    let database = server.create_database();
    let attach = |settings| {
        let mut session = database.session();
        session.sql(&format!("\\connect -reuse-previous=on '{settings}'\nIDENTIFY_SYSTEM"));
        session
    };
    let _others =
        ["replication=database", "replication=true application_name=pg_basebackup"].map(attach);
    assert_eq!(server.sql("SELECT count(*) FROM pg_stat_replication"), "2");
    assert!(Store::connect(&database.url()).is_ok());
    let _standby = attach("replication=true application_name=east");
    assert_says(Store::connect(&database.url()), "none is synchronous");
}

#[test]
fn a_node_finds_the_primary_among_its_hosts_and_again_after_a_failover() {
    let (primary, standby, database) = pair();
    let url = database.url_through(&[onsale_testbed::free_port(), standby.port(), primary.port()]);
    let node = Node::start(&url, 1);
    let epoch = node.take_lease().unwrap();
    assert!(node.commit(epoch, 1, &[]).unwrap());

    let standby_url = database.url_through(&[standby.port()]);
    assert_says(
        Store::connect(&standby_url),
        "it is a standby, or set to read only; name the primary",
    );
    let has_batch = |store: Store| store.journal.read(&seller(), 1, 1).unwrap().len() == 1;
    wait_until("the standby shows it", || {
        Store::connect_to_read(&standby_url).is_ok_and(has_batch)
    });

    standby.set("synchronous_standby_names", "");
    standby.promote();
    wait_until("the old primary is alone", || primary.sql("TABLE pg_stat_replication").is_empty());
    let old_first = Node::start(&database.url_through(&[primary.port(), standby.port()]), 2);
    assert!(old_first.commit(epoch, 2, &[]).unwrap());

    primary.freeze();
    // The first call fails unless its connection was idle for long enough to be checked.
    assert!(node.commit(epoch, 3, &[]).or_else(|_| node.commit(epoch, 3, &[])).unwrap());
    assert_eq!(standby.copy_of(&database).sql("SELECT count(*) FROM journal"), "3");
}
