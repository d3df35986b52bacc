//! No series of changes gets more money back than a refund would have.

use super::*;

/// An order for a box at 300.00, on the day of the gala. Refunding it costs 60.00.
fn on_the_day(catalog: &str) -> (Server, Reply) {
    let server = Site::new().selling(catalog);
    let order = server.buy(&Form::new(GALA).with("/class", "box"));
    go_to(&server, "10T12:00:00");
    assert_eq!(quote(&server, &order), ["60.00", "240.00"]);
    (server, order)
}

#[test]
fn the_fee_is_the_same_after_any_changes_to_a_later_date() {
    let catalog = tour_catalog(&format!("{LADDER}changes = 3"), "");
    for classes in [
        &["box"][..],
        &["standard"],
        &["standing"],
        &["box", "standard", "standing"],
        &["standing", "box", "standard"],
    ] {
        let (server, order) = on_the_day(&catalog);
        for class in classes {
            if !change(&server, &order, &to(ENCORE, class)).is(200)["change_due"].is_null() {
                server.pay(&order);
            }
        }
        let ended = server.cancel(&order).is(200);
        assert_eq!([&ended["fees"], &ended["refund_due"]], ["60.00", "0.00"], "{classes:?}");
        server.passes_audit();
    }
}

#[test]
fn money_back_from_a_cheaper_ticket_pays_its_fee_also_by_way_of_a_later_date() {
    let (server, order) = on_the_day(&tour_catalog(&format!("{LADDER}changes = 2"), ""));
    let cheaper = || call(&server, &order, "change/quote", &to(ENCORE, "standard")).is(200);
    let direct = cheaper();
    assert_eq!([&direct["fee"], &direct["due"]], ["40.00", "-160.00"]);
    change(&server, &order, &to(ENCORE, "box")).is(200);
    assert_eq!(cheaper()["due"], "-160.00");
}

#[test]
fn the_fee_follows_a_ticket_to_an_offer_that_has_none() {
    let catalog = tour_catalog("#ladder", "").replacen("#ladder", LADDER, 1);
    let (server, order) = on_the_day(&catalog);
    change(&server, &order, &to(ENCORE, "box")).is(200);
    assert_eq!(server.cancel(&order).standing(), ["cancelled", "300.00", "240.00"]);
    server.passes_audit();
}

#[test]
fn a_change_begun_under_a_low_fee_and_left_unpaid_locks_nothing_in() {
    let server = tour(LADDER);
    let order = server.buy(&Form::new(GALA));
    go_to(&server, "02T19:25:00");
    change(&server, &order, &to(ENCORE, "box")).is(200);
    go_to(&server, "02T19:31:00");
    assert_eq!(server.cancel(&order).standing(), ["cancelled", "100.00", "95.00"]);
    server.passes_audit();
}

#[test]
fn boarding_further_down_the_line_does_not_lower_the_fee() {
    let site = Site::new();
    site.write_feed(STOP_TIMES);
    let rail = RAIL.replace("presale_days", &format!("{LADDER}presale_days"));
    let server = site.selling(&format!("{HEADER}{rail}capacity = 5"));
    let order = server.buy(&Form::ride(&run("G1"), "A", "B"));
    server.advance_to("09:00");
    assert_eq!(quote(&server, &order), ["11.00", "44.00"]);
    let later = with(to(&run("G1"), "standard"), json!({"from": "C", "to": "D"}));
    change(&server, &order, &later).is(200);
    assert_eq!(server.cancel(&order).standing(), ["cancelled", "55.00", "44.00"]);
    server.passes_audit();
}

#[test]
fn a_ticket_that_can_no_longer_be_refunded_cannot_be_changed() {
    let server = tour("refund_fees.steps = [{ until = '2d', fee = '0%' }]");
    let order = server.buy(&Form::new(GALA));
    go_to(&server, "09T12:00:00");
    change(&server, &order, &to(ENCORE, "standard")).refused(409, "too_late");

    // Nor can one be used first, and its change paid for afterwards.
    server.apply(&tour_catalog("", "")).succeeds();
    go_to(&server, "10T19:25:00");
    let begun = change(&server, &order, &to(ENCORE, "box")).is(200);
    assert_eq!(begun["pay_by"], "2030-03-10T19:30:00+08:00");
    let payment = server.confirm(&order);
    go_to(&server, "10T19:31:00");
    server.succeed(&payment);
    assert_eq!(server.refresh(&order)["tickets"], order["tickets"]);
    change(&server.staff(), &order, &to(ENCORE, "standard")).refused(409, "too_late");
    server.passes_audit();
}

#[test]
fn a_discount_on_a_dear_ticket_does_not_buy_a_cheap_one() {
    let server = tour("discounts = [{ code = 'HALF', off = '50%' }]");
    let buy =
        |class| server.buy(&Form::new(GALA).with("/class", class).with("/discount_code", "HALF"));
    let down = change(&server, &buy("box"), &to(GALA, "standard")).is(200);
    assert_eq!((down.standing(), text(&down["total"])), (["paid", "150.00", "100.00"], "50.00"));
    // Nor does it grow.
    assert_eq!(change(&server, &buy("standard"), &to(GALA, "box")).is(200)["change_due"], "200.00");
    server.passes_audit();
}
