//! A hall loses more seats than one step can find others for.

use std::collections::BTreeSet;
use std::convert::identity;
use std::ops::Range;

use onsale_engine::catalog::{Catalog, Door, Event};
use onsale_engine::records::{Cause, EventKind, Status};
use onsale_engine::{Command, Refusal};

use crate::sale::{CANCEL, CONFIRM, RECEIVE, Sale, event, on};
use crate::world::grid;

const SOLD: u64 = 3000;
/// Of ten seats each. The new hall has 2500 seats, and only 500 of them were in the old one.
const OLD_ROWS: Range<u16> = 1..301;
const NEW_ROWS: Range<u16> = 251..501;

fn hall(rows: Range<u16>) -> Event {
    let mut show = event("show", Door::Open, 0);
    show.classes[0].capacity = grid(&[], rows, "ABCDEFGHJK");
    show
}

#[test]
fn a_large_rebooking_survives_a_crash_after_each_slice() {
    interrupt_a_rebooking(identity);
}

#[test]
fn a_large_rebooking_goes_on_under_another_writer_after_each_slice() {
    interrupt_a_rebooking(Sale::followed);
}

fn interrupt_a_rebooking(set_up: fn(Sale) -> Sale) {
    let mut sale = set_up(Sale::of(vec![hall(OLD_ROWS)]));
    sale.send("show", SOLD as u32);
    sale.step(&Vec::from_iter(
        (1..=SOLD).flat_map(|serial| [on(serial, CONFIRM), on(serial, RECEIVE)]),
    ));
    let before = sale.journal.orders.clone();
    let mut change = sale.server.stage(Catalog::new(vec![hall(NEW_ROWS).into()], Vec::new()));
    let Command::ChangeCatalog { rebooks, .. } = &mut change else { unreachable!() };
    *rebooks = true;
    sale.step(&[change]);

    let (mut slices, mut newcomer) = (0, None);
    while !sale.journal.disruption.is_done() {
        if slices == 1 {
            sale.server.fold(usize::MAX);
            assert_eq!(sale.findings(), [""; 0], "half a rebooking is no fault");
        }
        sale = sale.interrupt();
        if slices == 0 {
            let form = sale.form("show", Default::default());
            let answers = sale.answers(&[on(1, CANCEL), form]);
            assert_eq!(answers[0], Err(Refusal::TryAgain), "its refund may be about to be free");
            newcomer = Some(sale.order(SOLD + 1).status);
        } else {
            sale.step(&[]);
        }
        slices += 1;
    }
    assert!(slices > 1, "it should take several slices");
    assert_eq!(newcomer, Some(Status::Queued));
    assert_eq!(sale.order(SOLD + 1).extra().cause, Some(Cause::SoldOut), "holders come first");

    let (mut seats, mut refunded, mut last_moved) = (BTreeSet::new(), Vec::new(), 0);
    for (serial, was) in &before {
        let (order, old_seat) = (sale.order(serial.0), was.tickets[0].seat().unwrap());
        let told = sale
            .journal
            .events
            .iter()
            .filter(|e| e.order == *serial && e.kind == EventKind::Reseated);
        let row = |seat: &str| seat[..seat.len() - 1].parse::<u16>().unwrap();
        if NEW_ROWS.contains(&row(old_seat)) {
            assert_eq!(order, was);
        } else if order.status == Status::Paid {
            assert_eq!((told.count(), order.tickets[0].code_version), (1, 2));
            last_moved = serial.0;
        } else {
            assert_eq!(order.refunds_owed(), order.paid());
            refunded.push(serial.0);
            continue;
        }
        let seat = order.tickets[0].seat().unwrap();
        assert!(NEW_ROWS.contains(&row(seat)) && seats.insert(seat.clone()), "{seat}");
    }
    assert_eq!(seats.len(), 2500);
    assert!(last_moved < refunded[0], "the latest who lost seats get no others");
    assert_eq!(sale.findings(), [""; 0]);
}
