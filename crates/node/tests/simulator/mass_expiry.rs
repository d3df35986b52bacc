//! More holds end at once than one step releases.

use onsale_engine::Action;
use onsale_engine::catalog::{Door, Event};
use onsale_engine::records::{RefundReason, Status};
use onsale_engine::stock::Stretch;

use crate::sale::{CONFIRM, HOLD_SECONDS, RECEIVE, Sale, event, on};
use crate::world::START;

const HOLDS: u32 = 7000;

#[test]
fn a_mass_expiry_takes_several_steps_but_no_order_looks_held_meanwhile() {
    interrupt_a_mass_expiry(std::convert::identity);
}

#[test]
fn a_follower_that_takes_over_in_a_mass_expiry_ends_the_rest() {
    interrupt_a_mass_expiry(Sale::followed);
}

fn interrupt_a_mass_expiry(set_up: fn(Sale) -> Sale) {
    let due = START.plus(HOLD_SECONDS);
    // The sale closes as the holds end, so a late payer cannot be seated again.
    let show = Event { sale_closes: due, ..event("show", Door::Open, HOLDS) };
    let mut sale = set_up(Sale::of(vec![show]));
    let held = |sale: &Sale| {
        let inventory = &sale.server.leader.published;
        let show = inventory.catalog().offer("show").unwrap();
        inventory
            .counts(Stretch::new("show", &show, &show.classes()[0], show.all_legs()), sale.now)
            .held
    };
    // Whichever end a slice starts from, it leaves the middle.
    let middle = u64::from(HOLDS / 2);
    sale.send("show", HOLDS);
    sale.now = due.plus(-1);
    sale.step(&[on(middle, CONFIRM)]);
    assert_eq!(held(&sale), HOLDS);

    sale.now = due;
    let payment = on(middle, RECEIVE);
    let answers = sale.step(&[payment, on(middle + 1, Action::Look)]);
    let orders: Vec<_> = answers.into_iter().map(|answer| answer.into_order().order).collect();
    assert!(held(&sale) > HOLDS / 2, "the first slice should not have reached these orders");
    assert_eq!([orders[0].status, orders[1].status], [Status::Expired; 2]);
    assert_eq!(orders[0].payments[0].refunds.first().unwrap().reason, RefundReason::LatePayment);
    assert_eq!(sale.findings(), [""; 0], "a backlog is no fault");

    let mut sale = sale.interrupt();
    assert!(sale.finish_work() > 1, "the rest should take more than one slice");
    assert_eq!(held(&sale), 0);
    assert_eq!(sale.findings(), [""; 0]);
}
