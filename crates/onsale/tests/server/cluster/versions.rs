//! A node that is too old for what is stored says so and stops.

use rustix::process::{WaitId, WaitIdOptions, waitid};

use super::*;

#[track_caller]
fn ends_with_error(node: Server, words: &[&str]) {
    let mut ending = None;
    wait_until("the node ends", || {
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        ending = waitid(WaitId::Pid(node.pid()), peek).unwrap();
        ending.is_some()
    });
    assert_eq!(ending.unwrap().exit_status(), Some(1), "{}", node.log());
    assert_mentions(node.log().lines().last().unwrap(), words);
}

#[test]
fn a_newer_schema_lets_no_old_node_start_and_stops_those_that_cannot_read_it() {
    let site = site();
    let [a, b] = gala_nodes(&site, 5);
    let database = site.database();
    database.sql(
        "INSERT INTO refinery_schema_history
         SELECT version + 1, 'newer', applied_on, checksum FROM refinery_schema_history
         ORDER BY version DESC LIMIT 1",
    );
    site.refuses_to_start(&["newer onsale", "upgrade"]);
    b.buy(&Form::new(GALA));

    database.sql(
        "UPDATE cluster SET oldest_schema = (SELECT max(version) FROM refinery_schema_history)",
    );
    for node in [a, b] {
        ends_with_error(node, &["newer onsale", "upgrade"]);
    }
}

#[test]
fn a_record_of_a_newer_format_stops_every_node_and_lets_none_start() {
    let site = site();
    let [a, b] = gala_nodes(&site, 5);
    // As a newer node would: it takes over, and appends a batch that begins with its version.
    site.database().sql(&format!(
        "BEGIN;
         UPDATE leases SET holder = NULL, epoch = epoch + 1;
         INSERT INTO journal (id, seller, checksum, batch)
         SELECT max(id) + 1, 'default', {}, '\\x63' FROM journal;
         COMMIT",
        crc32fast::hash(&[99])
    ));
    for node in [a, b] {
        ends_with_error(node, &["format 99", "upgrade"]);
    }
    site.refuses_to_start(&["format 99", "upgrade"]);
}
