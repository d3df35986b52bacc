//! The audit fails, and names the fault, where rows were deleted or changed.

use crate::harness::*;

/// A stopped store with two paid seats in a hall, the gala's one place paid, and a cancelled hold.
pub fn honest_store(site: Site) -> Site {
    let hall = event("hall", "", "rows = 1\nlayout = 'AB'");
    let server = site.selling(&[HEADER, &hall, &event(GALA, "", "capacity = 1")].concat());
    server.buy(&Form::new("hall"));
    server.buy(&Form::new("hall"));
    server.cancel(&server.hold(&Form::new(GALA))).is(200);
    server.buy(&Form::new(GALA));
    let site = server.stop();
    assert_mentions(&site.audit().succeeds(), &["orders 4, held or valid tickets 3"]);
    site
}

#[test]
fn deleted_rows_and_changed_columns_are_found() {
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
        ("UPDATE orders SET personal = record", "checksum"),
    ] {
        let site = honest_store(Site::new());
        site.tamper(tampering);
        site.audit().fails(&[fault]);
    }
}

#[test]
fn a_finished_order_that_its_buyer_could_not_find_is_reported() {
    let server = honest_store(Site::new()).start();
    server.advance(14 * DAY);
    let site = server.stop();
    site.audit().succeeds();
    let tampering = "DELETE FROM retired_keys WHERE hash = (SELECT min(hash) FROM retired_keys)";
    site.tamper(tampering);
    site.audit().fails(&["table `retired_keys` disagrees"]);
}

#[test]
fn a_server_does_not_load_rows_that_are_lost_or_changed() {
    let (orders, row) = ("live orders of `default`", "row of seller `default`");
    for (tampering, fault) in [
        ("DELETE FROM live_orders WHERE id = (SELECT max(id) FROM live_orders)", orders),
        ("UPDATE live_orders SET id = id - 1", orders),
        ("UPDATE facts SET live = false WHERE kind = 'control'", "live facts of `default`"),
        ("UPDATE archived_pools SET sold = sold - 1", "archived pools of `default`"),
        ("UPDATE sellers SET time = time + 1000000", row),
        ("UPDATE sellers SET last_serial = 1", row),
        ("UPDATE sellers SET catalog_blob = NULL", row),
    ] {
        let server = gala(9);
        server.buy(&Form::new(GALA));
        server.advance(14 * DAY);
        let opera = event("opera", "", "capacity = 1").replace("2030", "2031");
        server.apply(&format!("{HEADER}{opera}")).succeeds();
        server.buy(&Form::new("opera"));
        server.run(&["pause", "opera"]).succeeds();
        let site = server.stop();
        site.tamper(tampering);
        site.refuses_to_start(&[fault]);
        site.audit().fails(&[fault]);
    }
}
