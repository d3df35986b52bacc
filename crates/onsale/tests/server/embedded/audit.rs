//! The audit fails, and names the fault, on a store that was tampered with.

use onsale_engine::records::{Order, Status, TicketState, decode_versioned, encode_versioned};
use rusqlite::{Connection, params};

use super::*;

/// A stopped store with two paid seats in a hall, the gala's one place paid, and a cancelled hold.
fn honest_store() -> Site {
    let hall = event("hall", "", "rows = 1\nlayout = 'AB'");
    let server =
        Site::embedded().selling(&[HEADER, &hall, &event(GALA, "", "capacity = 1")].concat());
    server.buy(&Form::new("hall"));
    server.buy(&Form::new("hall"));
    server.cancel(&server.hold(&Form::new(GALA))).is(200);
    server.buy(&Form::new(GALA));
    let site = server.stop();
    assert_mentions(&site.audit().succeeds(), &["orders 4, held or valid tickets 3"]);
    site
}

/// The row id, record and personal data of the order that was placed `index`th, from 0.
fn stored_order(tables: &Connection, index: u32) -> (i64, Vec<u8>, Vec<u8>) {
    let query = "SELECT id, record, personal FROM orders ORDER BY id LIMIT 1 OFFSET ?";
    tables.query_row(query, [index], |row| row.try_into()).unwrap()
}

/// Changes an order as a faulty engine would have: its checksum and plain columns all agree.
fn forge(site: &Site, index: u32, change: impl FnOnce(&mut Order)) {
    let tables = site.open(TABLES);
    let (id, record, personal) = stored_order(&tables, index);
    let mut order: Order = decode_versioned(&record).unwrap();
    change(&mut order);
    let (record, ticket) = (encode_versioned(&order), &order.tickets[0]);
    let (checksum, status) =
        (crc32fast::hash(&[&record[..], &personal].concat()), order.status.name());
    let update = "UPDATE orders SET record = ?, checksum = ?, status = ?, total = ? WHERE id = ?";
    tables.execute(update, params![record, checksum, status, order.total().0, id]).unwrap();
    let seat = ticket.seat().map(|seat| seat.as_str());
    let update = "UPDATE tickets SET seat = ?, state = ?, price = ? WHERE order_id = ?";
    tables.execute(update, params![seat, ticket.state.name(), ticket.price.0, id]).unwrap();
}

#[test]
fn deleted_rows_and_changed_columns_are_found() {
    let site = honest_store();
    std::fs::copy(site.store_file(TABLES), site.path("backup")).unwrap();
    for (tampering, fault) in [
        ("DELETE FROM orders WHERE id = (SELECT min(id) FROM orders)", "missing"),
        ("DELETE FROM orders WHERE id = (SELECT max(id) FROM orders)", "missing"),
        ("DELETE FROM tickets WHERE seat = '1A'", "table `tickets` disagrees"),
        ("DELETE FROM ledger WHERE order_id = (SELECT min(id) FROM orders)", "ledger entries"),
        ("DELETE FROM live_orders", "has left memory"),
        ("DELETE FROM blobs", "catalog version 1"),
        ("DELETE FROM sellers", "no seller"),
        ("UPDATE orders SET paid = 1 WHERE status = 'cancelled'", "table `orders` disagrees"),
        ("UPDATE tickets SET seat = '1A' WHERE seat = '1B'", "table `tickets` disagrees"),
        ("UPDATE ledger SET amount = amount + 1", "table `ledger` disagrees"),
        ("UPDATE orders SET personal = x''", "checksum"),
    ] {
        site.open(TABLES).execute_batch(tampering).unwrap();
        site.audit().fails(&[fault]);
        std::fs::copy(site.path("backup"), site.store_file(TABLES)).unwrap();
    }
    site.audit().succeeds();
}

#[test]
fn a_flipped_byte_in_an_order_or_its_personal_data_is_found() {
    for (in_record, in_personal) in [(1, 0), (0, 1)] {
        let site = honest_store();
        let tables = site.open(TABLES);
        let (id, mut record, mut personal) = stored_order(&tables, 1);
        record[10] ^= in_record;
        personal[10] ^= in_personal;
        let update = "UPDATE orders SET record = ?, personal = ? WHERE id = ?";
        tables.execute(update, params![record, personal, id]).unwrap();
        site.audit().fails(&["checksum"]);
        site.refuses_to_start(&["checksum"]);
    }
}

#[test]
fn a_finished_order_that_its_buyer_could_not_find_is_reported() {
    let server = honest_store().start();
    server.advance(14 * DAY);
    let site = server.stop();
    site.audit().succeeds();
    let tampering = "DELETE FROM retired_keys WHERE hash = (SELECT min(hash) FROM retired_keys)";
    site.open(TABLES).execute_batch(tampering).unwrap();
    site.audit().fails(&["table `retired_keys` disagrees"]);
}

#[test]
fn a_gap_or_a_changed_batch_in_the_journal_is_found() {
    let last_but_one = "WHERE id = (SELECT max(id) - 1 FROM journal)";
    for (tampering, fault) in
        [("DELETE FROM journal", "gap"), ("UPDATE journal SET batch = x'0100'", "checksum")]
    {
        let (site, _) = crash_before_folding(gala(9), |server| server.buy(&Form::new(GALA)));
        site.audit().succeeds();
        site.open(JOURNAL).execute_batch(&format!("{tampering} {last_but_one}")).unwrap();
        site.audit().fails(&[fault]);
        site.refuses_to_start(&[fault]);
    }
}

#[test]
fn two_orders_for_one_seat_are_found() {
    let site = honest_store();
    (0..2).for_each(|index| {
        forge(&site, index, |order| order.tickets[0].claims[0].seat = Some("1A".into()));
    });
    site.audit().fails(&["have one seat", "faults: 1\n"]);
}

#[test]
fn more_tickets_than_places_are_found() {
    let site = honest_store();
    forge(&site, 2, |order| {
        (order.status, order.tickets[0].state) = (Status::Held, TicketState::Held)
    });
    site.audit().fails(&["2 places are taken, but there are only 1", "faults: 1\n"]);
}

#[test]
fn money_that_is_neither_ticket_nor_refund_is_found() {
    let site = honest_store();
    forge(&site, 0, |order| order.tickets[0].price.0 -= 100);
    site.audit().fails(&["the money received is 100.00, but should be 99.00"]);
}
