//! The faults that other tests rely on really happen.

mod psql;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use onsale_testbed::{Postgres, Relay, wait_until};
use psql::psql;

#[test]
fn a_database_belongs_to_a_plain_role_on_a_server_that_syncs() {
    let database = Postgres::shared().create_database();
    let seen = psql(&database.url(), &["CREATE SCHEMA onsale", "SHOW is_superuser", "SHOW fsync"]);
    assert_eq!(seen.stdout, b"off\non\n");
    assert_eq!(database.sql("SELECT current_schema, 1 UNION ALL SELECT 'b', 2"), "onsale|1\nb|2");
}

#[test]
fn a_commit_that_is_cut_lands_and_its_sender_never_hears() {
    let database = Postgres::shared().create_database();
    let relay = Relay::to(Postgres::shared().port());
    let url = database.url_through(&[relay.port()]);
    assert!(psql(&url, &["CREATE TABLE seats (number int)"]).status.success());

    relay.cut_next_commit();
    let alone = psql(&url, &["SELECT 7", "INSERT INTO seats VALUES (1) RETURNING number"]);
    assert_eq!((alone.status.success(), &alone.stdout[..]), (false, &b"7\n"[..]));
    relay.cut_next_commit();
    let within = psql(&url, &["BEGIN", "INSERT INTO seats VALUES (2) RETURNING number", "COMMIT"]);
    assert_eq!((within.status.success(), &within.stdout[..]), (false, &b"2\n"[..]));

    assert_eq!(database.sql("SELECT number FROM public.seats"), "1\n2");
    assert_eq!((relay.commits_cut(), relay.statements()), (2, 6));
}

#[test]
fn a_relay_that_stalls_or_refuses_carries_nothing_until_it_resumes() {
    let relay = Relay::to(Postgres::shared().port());
    let url = Postgres::shared().create_database().url_through(&[relay.port()]);
    for fault in [Relay::stall, Relay::refuse] {
        fault(&relay);
        assert!(!psql(&format!("{url}?connect_timeout=2"), &["SELECT 1"]).status.success());
        relay.resume();
        assert!(psql(&url, &["SELECT 1"]).status.success());
    }
}

#[test]
fn a_standby_takes_over_from_a_killed_primary_with_tls() {
    let (primary, authority) = Postgres::with_tls();
    let database = primary.create_database();
    let standby = primary.add_standby("second");
    primary.set("synchronous_standby_names", "second");
    wait_until("it is synchronous", || {
        primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync"
    });
    let url = database.url_through(&[primary.port(), standby.port()]);
    let url = format!("{url}?sslmode=verify-full&sslrootcert={}", authority.display());
    assert!(psql(&url, &["CREATE TABLE seats AS SELECT 1"]).status.success());

    primary.freeze();
    primary.kill();
    standby.promote();
    assert_eq!(psql(&url, &["SELECT *, pg_is_in_recovery() FROM seats"]).stdout, b"1|f\n");
    primary.restart();
    assert_eq!(database.sql("TABLE public.seats"), "1");
}

#[test]
fn a_killed_test_leaves_no_server_and_no_folder() {
    const NAME: &str = "a_killed_test_leaves_no_server_and_no_folder";
    if std::env::var_os(NAME).is_some() {
        eprintln!("{}", Postgres::shared().sql("SHOW unix_socket_directories"));
        let _ = std::io::stdin().read_line(&mut String::new());
        return;
    }
    let mut victim = Command::new(std::env::current_exe().unwrap());
    victim.args([NAME, "--nocapture"]).env(NAME, "victim");
    victim.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut victim = victim.spawn().unwrap();
    let folder = BufReader::new(victim.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let lock = std::fs::read_to_string(format!("{folder}/data/postmaster.pid")).unwrap();
    let program = format!("/proc/{}/cmdline", lock.lines().next().unwrap());

    victim.kill().unwrap();
    victim.wait().unwrap();
    wait_until("the folder is gone", || !Path::new(&folder).exists());
    wait_until("the server is gone", || std::fs::read(&program).unwrap_or_default().is_empty());
}
