//! The audit finds one person on two sellers' trains, once the server has had time to flag it.

use onsale_engine::catalog::{Access, Capacity, Catalog, Door};
use onsale_engine::records::{Batch, BatchWriter, Record, Status, encode_versioned};
use onsale_engine::values::{Id, KeyedHash, OrderNumber, Serial};
use onsale_engine::{Action, Command, Route};

use crate::dice::Dice;
use crate::sale::{CONFIRM, HOLD_SECONDS, RECEIVE, Sale, event, on, pause};
use crate::workload::run_id;
use crate::world::{self, DAY, HOUR, START};

/// In how many seconds both sellers have to sell before a flag is missed.
const GRACE: u32 = 900;

/// Both sellers have the same timetable.
fn catalog() -> Catalog {
    let (show, mut railway) = (event("show", Door::Open, 9999), world::railway(&mut Dice::new(0)));
    railway.terms = show.terms.clone();
    railway.makeups[0] = vec![world::class("standing", 100, 0, Capacity::Counted(99))];
    let day = &mut railway.network.trains[0];
    day.trips.iter_mut().for_each(|trip| trip.access.fill(Access::Both));
    day.calls.iter_mut().for_each(|call| call.departs = call.arrives);
    Catalog::new(vec![show.into()], vec![railway.into()])
}

fn tomorrow() -> Id {
    run_id("day", world::local_day(START).plus(1))
}

/// Gives the order's serial.
fn book(sale: &mut Sale, person: u64, [from, to]: [&str; 2]) -> u64 {
    let mut command = sale.form(&tomorrow(), Default::default());
    let form = &mut command.forms_mut()[0];
    form.wish.route = Some(Route { from: from.into(), to: to.into(), train: None });
    form.people[0] = KeyedHash(person);
    sale.step(&[command]);
    sale.journal.orders.len() as u64
}

fn pay(sale: &mut Sale, serial: u64) -> u64 {
    sale.step(&[on(serial, CONFIRM)]);
    receive(sale, serial);
    serial
}

fn receive(sale: &mut Sale, serial: u64) {
    sale.step(&[on(serial, RECEIVE)]);
    assert_eq!(sale.order(serial).status, Status::Paid);
}

fn buy(sale: &mut Sale, person: u64, stops: [&str; 2]) -> u64 {
    let serial = book(sale, person, stops);
    pay(sale, serial)
}

fn sell_for(sale: &mut Sale, seconds: u32) {
    for _ in 0..seconds {
        sale.now = sale.now.plus(1);
        sale.send("show", 1);
    }
}

#[test]
fn an_overlap_between_sellers_is_a_fault_once_both_have_gone_on_selling_without_a_flag() {
    let [racer, changer, late_payer, queuer] = [1, 2, 3, 4];
    let mut north = Sale::with(catalog());
    let mut south = north.rival("south", catalog());
    let raced = [buy(&mut north, racer, ["s0", "s3"]), buy(&mut south, racer, ["s2", "s4"])];
    buy(&mut north, changer, ["s0", "s3"]);
    buy(&mut south, changer, ["s3", "s4"]);
    let unpaid = book(&mut north, late_payer, ["s0", "s4"]);
    north.step(&[on(unpaid, CONFIRM), pause("rail", true)]);
    let queued = book(&mut north, queuer, ["s0", "s4"]);
    for person in [late_payer, queuer] {
        buy(&mut south, person, ["s0", "s4"]);
    }

    for sale in [&mut north, &mut south] {
        sale.now = sale.now.plus(HOLD_SECONDS);
        sale.step(&[Command::KeepTime]);
    }
    assert_eq!(north.findings(), [""; 0], "a stop or a test clock gives no time to flag");
    sell_for(&mut north, GRACE);
    sell_for(&mut south, GRACE - 1);
    assert_eq!(north.findings(), [""; 0], "one seller has not shown that it had time");

    sell_for(&mut south, 1);
    let [first, second] = [(&north, raced[0]), (&south, raced[1])]
        .map(|(sale, n)| OrderNumber { seller: sale.server.seller.code, serial: Serial(n) });
    let unflagged = |order, other| {
        format!("order {order}: it overlaps another seller's order {other}, but has no flag")
    };
    assert_eq!(north.findings(), [unflagged(first, second), unflagged(second, first)]);
    north.step(&[on(raced[0], Action::FlagConflict)]);
    assert_eq!(north.findings(), [unflagged(second, first)]);
    south.step(&[on(raced[1], Action::FlagConflict)]);
    assert_eq!(north.findings(), [""; 0]);

    north.step(&[pause("rail", false)]);
    pay(&mut north, queued);
    receive(&mut north, unpaid);
    assert_eq!(north.findings(), [""; 0], "these orders are old, but their places are new");

    let mut tampered = south.order(raced[1]).clone();
    tampered.extra.as_mut().unwrap().has_conflict = false;
    let mut batch = BatchWriter::default();
    batch.push(&Record::Order(&encode_versioned(&tampered)));
    let bytes = batch.finish(south.now).unwrap();
    let batch = Batch { sequence: south.journal.sequence + 1, bytes };
    south.server.store.journal.append(&south.server.seller, &batch).unwrap();
    assert_eq!(north.findings(), [unflagged(second, first)]);

    north.now = START.plus(DAY + 12 * HOUR);
    north.step(&[Command::KeepTime]);
    assert_eq!(north.findings(), [""; 0], "nobody can act on a journey that is over");
}
