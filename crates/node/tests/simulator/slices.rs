//! A draw and a queue that are too large for one step.

use std::convert::identity;

use onsale_engine::catalog::Door;
use onsale_engine::doors::lottery::{ListHasher, Lots};
use onsale_engine::records::{Cause, Draw, Status};

use crate::sale::{CANCEL, DRAW, DRAW_CLOSES, Sale, event, on, pause};

/// The most decisions that one step may make.
const SLICE: u32 = 3000;

fn draw(sale: &Sale) -> Draw {
    sale.journal.draws["final"].clone()
}

#[test]
fn a_large_draw_survives_crashes_between_its_slices_while_another_offer_sells() {
    interrupt_a_draw(identity);
}

#[test]
fn a_large_draw_goes_on_under_another_writer_after_each_slice() {
    interrupt_a_draw(Sale::followed);
}

#[test]
fn a_long_queue_is_decided_in_order_through_a_crash_and_newcomers_join_its_end() {
    interrupt_a_queue(identity);
}

#[test]
fn a_long_queue_keeps_its_order_through_a_takeover() {
    interrupt_a_queue(Sale::followed);
}

fn interrupt_a_draw(set_up: fn(Sale) -> Sale) {
    const ENTRIES: u32 = 10_000;
    const PLACES: u32 = 4000;
    let mut sale =
        set_up(Sale::of(vec![event("final", DRAW, PLACES), event("other", Door::Open, 100)]));
    let entries = sale.send("final", ENTRIES);
    sale.now = DRAW_CLOSES;

    let (mut steps, mut cancelled) = (0, None);
    while !draw(&sale).is_decided() {
        let before = draw(&sale);
        assert_eq!(sale.send("other", 1)[0].status, Status::Held);
        let after = draw(&sale);
        assert!(after.decided - before.decided <= SLICE);
        assert!(after.randomness.is_none() || before.seal.is_some(), "the seed came with the seal");
        if after.decided > PLACES && cancelled.is_none() {
            let winner = (1..).find(|&serial| sale.order(serial).status == Status::Held).unwrap();
            assert_eq!(sale.findings(), [""; 0], "half a draw is no fault");
            sale.step(&[on(winner, CANCEL)]);
            cancelled = Some(winner);
        }
        if after != before {
            // The tables hold the first slices, and the journal the rest.
            if after.decided <= SLICE {
                sale.server.fold(usize::MAX);
            }
            sale = sale.interrupt();
        }
        steps += 1;
        assert!(steps < 200, "the draw does not finish");
    }

    let codes = || entries.iter().map(|entry| entry.extra().entry.unwrap());
    let mut list = ListHasher::new("final");
    codes().for_each(|code| list.add(code));
    let drawn = Lots::new(list.finish(), &draw(&sale).randomness.unwrap()).order(codes());
    for (index, rank) in drawn.into_iter().zip(1..) {
        let order = sale.order(u64::from(index) + 1);
        let expected = match rank <= PLACES + 1 {
            _ if cancelled == Some(order.serial.0) => Status::Cancelled,
            true => Status::Held,
            false => Status::Waiting,
        };
        assert_eq!((order.extra().rank, order.status), (Some(rank), expected));
    }
    assert_eq!(sale.findings(), [""; 0]);
}

fn interrupt_a_queue(set_up: fn(Sale) -> Sale) {
    const QUEUED: u32 = 10_000;
    let offers = vec![event("show", Door::Open, QUEUED + 1), event("other", Door::Open, 100)];
    let mut sale = set_up(Sale::of(offers));
    sale.step(&[pause("show", true)]);
    sale.send("show", QUEUED);
    sale.step(&[pause("show", false)]);
    let held = |sale: &Sale| {
        (1..=QUEUED.into()).take_while(|&n| sale.order(n).status == Status::Held).count()
    };
    let first_slice = held(&sale);
    assert!((1..=SLICE as usize).contains(&first_slice));

    let mut sale = sale.interrupt();
    let newcomers = sale.send("show", 2);
    assert_eq!([newcomers[0].status, newcomers[1].status], [Status::Queued; 2]);
    assert!((1..=SLICE as usize).contains(&(held(&sale) - first_slice)));
    assert_eq!(sale.send("other", 1)[0].status, Status::Held);
    assert_eq!(sale.findings(), [""; 0], "half a queue is no fault");

    sale.finish_work();
    assert_eq!(held(&sale), QUEUED as usize);
    assert_eq!(sale.order(newcomers[0].serial.0).status, Status::Held);
    assert_eq!(sale.order(newcomers[1].serial.0).extra().cause, Some(Cause::SoldOut));
}
