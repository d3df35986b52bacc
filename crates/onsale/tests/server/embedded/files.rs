//! The folder of a store: what is in it, and what happens when part of it is wrong.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn a_restart_joins_the_tables_and_the_journal_and_then_trims_it() {
    let server = gala(9);
    let (paid, held) = (server.buy(&Form::new(GALA)), server.hold(&Form::new(GALA)));
    wait_until("both are folded", || count(&server.site, TABLES, "orders") == 2);
    let (site, [cancelled, new]) =
        crash_before_folding(server, |server| [server.cancel(&paid), server.buy(&Form::new(GALA))]);
    assert_eq!(count(&site, TABLES, "orders"), 2);
    assert!(count(&site, JOURNAL, "journal") > 3);

    let server = site.start();
    for order in [&held, &cancelled, &new] {
        assert_eq!(server.refresh(order).json, order.json);
    }
    assert_eq!(server.counts(GALA), Counts { available: 7, held: 1, sold: 1 });
    wait_until("the journal is trimmed", || count(&site, JOURNAL, "journal") == 1);
    assert_eq!(count(&site, TABLES, "orders"), 3);
    server.advance(HOUR);
    assert_eq!(server.counts(GALA), Counts { available: 8, held: 0, sold: 1 });
}

#[test]
fn the_key_file_is_private_and_is_never_replaced() {
    let server = gala(9);
    let order = server.buy(&Form::new(GALA));
    let mut site = server.stop();
    let file = site.store_file("onsale.key");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let key = fs::read_to_string(&file).unwrap();
    let malformed = ["oops", "", &key[..40]].map(|content| (content.into(), "64 hexadecimal"));
    for (content, cause) in malformed.into_iter().chain([("ab".repeat(32), "not the one")]) {
        fs::write(&file, content).unwrap();
        site.refuses_to_start(&["onsale.key", cause]);
    }
    fs::remove_file(&file).unwrap();
    site.refuses_to_start(&["onsale.key", "needs its master key"]);
    site.key = Some(key);
    assert_eq!(site.start().refresh(&order).json, order.json);
    assert!(!file.exists());
}

#[test]
fn a_second_process_is_kept_out() {
    let server = gala(9);
    server.site.refuses_to_start(&["another onsale process", "store"]);
    server.buy(&Form::new(GALA));
}

#[test]
fn a_store_from_a_newer_version_is_refused() {
    for file in [JOURNAL, TABLES] {
        let site = gala(9).stop();
        let upgrade = "UPDATE refinery_schema_history SET version = version + 1000";
        site.open(file).execute_batch(upgrade).unwrap();
        site.refuses_to_start(&[file, "newer onsale"]);
        site.audit().fails(&[file, "newer onsale"]);
    }
}

#[test]
fn a_store_that_lacks_a_file_is_refused_until_it_is_restored() {
    for file in [JOURNAL, TABLES] {
        let server = gala(9);
        let order = server.buy(&Form::new(GALA));
        let site = server.stop();
        fs::rename(site.store_file(file), site.path("backup")).unwrap();
        site.refuses_to_start(&[file, "missing"]);
        site.audit().fails(&[file, "missing"]);
        fs::rename(site.path("backup"), site.store_file(file)).unwrap();
        assert_eq!(site.start().refresh(&order).json, order.json);
    }
    Site::embedded().audit().fails(&["no onsale store"]);
}

#[test]
fn a_file_from_an_older_backup_is_refused() {
    for file in [JOURNAL, TABLES] {
        let site = gala(9).stop();
        fs::copy(site.store_file(file), site.path("backup")).unwrap();
        let server = site.start();
        server.buy(&Form::new(GALA));
        server.stop();
        fs::copy(site.path("backup"), site.store_file(file)).unwrap();
        site.refuses_to_start(&["one backup"]);
        site.audit().fails(&["one backup"]);
    }
}
