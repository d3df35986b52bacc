//! Damage that SQLite itself takes for a healthy file with fewer or older rows.

use std::fs;

use super::*;

const LOG: &str = "journal.db-wal";
const PAGE_BYTES: usize = 8192;

fn change(site: &Site, file: &str, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = fs::read(site.store_file(file)).unwrap();
    change(&mut bytes);
    fs::write(site.store_file(file), &bytes).unwrap();
    bytes
}

/// Its last order is only in the journal's log.
fn crashed(server: Server) -> (Site, Reply) {
    wait_until("the catalog is folded", || {
        count(&server.site, TABLES, "sellers WHERE catalog_version = 1") == 1
    });
    crash_before_folding(server, |server| server.buy(&Form::new(GALA)))
}

#[test]
fn a_log_that_has_lost_acknowledged_orders_is_refused_and_left_as_it_is() {
    let (site, order) = crashed(gala(9).stop().start());
    let whole = fs::read(site.store_file(LOG)).unwrap();
    let harms: [fn(&mut Vec<u8>); 3] =
        [|log| log.truncate(log.len() / 2), |log| log[PAGE_BYTES * 2] ^= 1, Vec::clear];
    for harm in harms {
        let damaged = change(&site, LOG, harm);
        site.refuses_to_start(&["the journal has lost its end", "journal.heads"]);
        site.audit().fails(&["the journal has lost its end"]);
        assert!(fs::read(site.store_file(LOG)).unwrap_or_default() == damaged);
        fs::write(site.store_file(LOG), &whole).unwrap();
    }
    assert_eq!(site.start().refresh(&order).json, order.json);
}

#[test]
fn an_operator_can_go_on_without_the_batches_that_are_lost() {
    let (site, order) = crashed(gala(9));
    site.open(JOURNAL)
        .execute_batch("DELETE FROM journal WHERE id = (SELECT max(id) FROM journal)")
        .unwrap();
    site.refuses_to_start(&["may lack acknowledged orders", "delete that file"]);
    fs::remove_file(site.store_file("journal.heads")).unwrap();
    assert_eq!(site.start().status(&order), "held");
}

#[test]
fn damaged_notes_keep_no_sound_store_from_starting() {
    let (mut site, order) = crashed(gala(9));
    let harms: [fn(&mut Vec<u8>); 2] = [|notes| notes[1] ^= 1, |notes| notes.truncate(5)];
    for harm in harms {
        change(&site, "journal.heads", harm);
        let server = site.start();
        assert_eq!(server.refresh(&order).json, order.json);
        site = server.kill();
    }
}

#[test]
fn what_a_crash_left_in_the_log_is_written_again_before_anything_is_sold() {
    let (site, _) = crashed(gala(9));
    let batches_without_the_log = || {
        fs::copy(site.store_file(JOURNAL), site.store_file("copy.db")).unwrap();
        let copy = site.open("copy.db");
        copy.query_row("SELECT count(*) FROM journal", [], |row| row.get(0)).unwrap_or(0)
    };
    assert_eq!(batches_without_the_log(), 0);
    site.start().kill();
    assert!(batches_without_the_log() >= 3);
}

#[test]
fn a_page_of_orders_whose_last_write_was_lost_is_refused() {
    let server = gala(9);
    let order = server.hold(&Form::new(GALA));
    let site = server.stop();
    let older = fs::read(site.store_file(TABLES)).unwrap();
    let server = site.start();
    server.pay(&order);
    server.stop();

    let query = "SELECT rootpage FROM sqlite_schema WHERE name = 'orders'";
    let number: usize = site.open(TABLES).query_row(query, [], |row| row.get(0)).unwrap();
    let page = (number - 1) * PAGE_BYTES..number * PAGE_BYTES;
    change(&site, TABLES, |file| file[page.clone()].copy_from_slice(&older[page.clone()]));
    site.refuses_to_start(&["the live orders of `default` do not add up"]);
}

#[test]
fn the_tables_of_a_copy_that_has_sold_as_much_are_refused() {
    let (site, mut copy) = (gala(9).stop(), Site::embedded());
    copy.key = Some(site.read("store/onsale.key"));
    for file in [JOURNAL, TABLES] {
        copy.write(&format!("store/{file}"), fs::read(site.store_file(file)).unwrap());
    }
    for site in [&site, &copy] {
        let server = site.start();
        server.hold(&Form::new(GALA));
        server.stop();
    }
    fs::copy(copy.store_file(TABLES), site.store_file(TABLES)).unwrap();
    site.refuses_to_start(&["one backup"]);
}

#[test]
fn a_store_whose_files_are_both_empty_is_not_taken_for_a_new_one() {
    let site = gala(9).stop();
    for file in [JOURNAL, TABLES] {
        change(&site, file, Vec::clear);
    }
    site.refuses_to_start(&[JOURNAL, "missing or empty"]);
}

#[test]
fn a_store_that_has_lost_one_of_its_sellers_is_refused() {
    let server = gala(9);
    let opera = event("opera", "", "capacity = 1");
    server.apply(&format!("seller = 'theatre'\n{HEADER}{opera}")).succeeds();
    let site = server.stop();
    site.tamper("DELETE FROM sellers WHERE seller = 'theatre'");
    site.refuses_to_start(&["no seller with code"]);
}

#[test]
fn a_damaged_history_of_migrations_causes_no_panic() {
    let site = gala(9).stop();
    site.tamper("UPDATE refinery_schema_history SET applied_on = 'some day'");
    site.start().stop();
    site.tamper("UPDATE refinery_schema_history SET checksum = 'x'");
    site.refuses_to_start(&[TABLES, "its migrations are damaged"]);
}
