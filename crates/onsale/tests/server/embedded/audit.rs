//! The audit fails, and names the fault, where records were damaged or forged.

use onsale_engine::records::{Order, Status, TicketState, decode_versioned, encode_versioned};
use rusqlite::{Connection, params};

use super::*;
use crate::audit::honest_store;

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
    let update = "UPDATE sellers
                  SET orders_sum = orders_sum + ? - (SELECT checksum FROM orders WHERE id = ?)";
    tables.execute(update, params![checksum, id]).unwrap();
    let update = "UPDATE orders SET record = ?, checksum = ?, status = ?, total = ? WHERE id = ?";
    tables.execute(update, params![record, checksum, status, order.total().0, id]).unwrap();
    let seat = ticket.seat().map(|seat| seat.as_str());
    let update = "UPDATE tickets SET seat = ?, state = ?, price = ? WHERE order_id = ?";
    tables.execute(update, params![seat, ticket.state.name(), ticket.price.0, id]).unwrap();
}

#[test]
fn a_flipped_byte_in_an_order_or_its_personal_data_is_found() {
    for (in_record, in_personal) in [(1, 0), (0, 1)] {
        let site = honest_store(Site::embedded());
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
    let site = honest_store(Site::embedded());
    (0..2).for_each(|index| {
        forge(&site, index, |order| order.tickets[0].claims[0].seat = Some("1A".into()));
    });
    site.audit().fails(&["have one seat", "faults: 1\n"]);
}

#[test]
fn more_tickets_than_places_are_found() {
    let site = honest_store(Site::embedded());
    forge(&site, 2, |order| {
        (order.status, order.tickets[0].state) = (Status::Held, TicketState::Held)
    });
    site.audit().fails(&["2 places are taken, but there are only 1", "faults: 1\n"]);
}

#[test]
fn money_that_is_neither_ticket_nor_refund_is_found() {
    let site = honest_store(Site::embedded());
    forge(&site, 0, |order| order.tickets[0].price.0 -= 100);
    site.audit().fails(&["the money received is 100.00, but should be 99.00"]);
}
