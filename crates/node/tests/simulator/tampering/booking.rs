//! Each of the audit's checks of waitlists, journeys, bounds and exams finds the records that break it.

use onsale_engine::catalog::{Access, Capacity, Catalog, Door, Fare, Quota, Shared};
use onsale_engine::records::{Application, Desk, Method, Order, Shipment, Status, Wait};
use onsale_engine::values::{Amount, Share};
use onsale_engine::{Route, Waitlist};

use super::{Forger, extra, finds_in};
use crate::dice::Dice;
use crate::sale::{CANCEL, CONFIRM, RECEIVE, Sale, event};
use crate::workload::run_id;
use crate::world::{self, START, class};

const CANCELLED: u64 = 1;
const PAID: u64 = 2;
const FILLED: u64 = 3;
const WAITING: u64 = 4;
const ON_TOUR: u64 = 5;
const SHORT_TRIP: u64 = 6;
const LONG_TRIP: u64 = 7;

fn catalog() -> Catalog {
    let (mut monday, mut railway) =
        (event("monday", Door::Open, 9), world::railway(&mut Dice::new(0)));
    railway.terms = monday.terms.clone();
    railway.makeups[0] = vec![class("standing", 100, 0, Capacity::Counted(2))];
    let quota = Quota { size: 1, from: None, to: None, least: Share::ALL, until: None };
    railway.makeups[0][0].held_back.quotas.push(quota);
    railway.network.trains[0].trips.iter_mut().for_each(|trip| trip.access.fill(Access::Both));

    (monday.terms.per_person, monday.terms.booking.limit_group) = (1, Some("tour".into()));
    let mut tuesday = event("tuesday", Door::Open, 9);
    tuesday.terms = monday.terms.clone();
    tuesday.classes.push(class("box", 100, 0, Capacity::Counted(1)));
    tuesday.classes[1].bounds.kept_for = Some("sponsor".into());
    monday.classes.push(class("balcony", 100, 0, Capacity::Counted(9)));
    let hall =
        Shared { id: "hall".into(), size: 2, classes: vec!["standing".into(), "balcony".into()] };
    monday.classes.iter_mut().for_each(|class| class.bounds.shared.push(hall.clone()));
    Catalog::new(vec![monday.into(), tuesday.into()], vec![railway.into()])
}

fn sound_sale() -> Sale {
    let mut sale = Sale::with(catalog());
    assert_eq!([sale.hold("monday"), sale.buy("monday")], [CANCELLED, PAID]);
    for serial in [FILLED, WAITING] {
        let mut form = sale.form("monday", Default::default());
        let waitlist = Waitlist { method: Method::Test, until: None, options: Vec::new() };
        form.forms_mut()[0].wish.extra_mut().waitlist = Some(waitlist);
        sale.step(&[form]);
        sale.act(serial, [RECEIVE]);
    }
    sale.act(CANCELLED, [CANCEL]);
    assert_eq!(sale.hold("tuesday"), ON_TOUR);
    for (serial, to) in [(SHORT_TRIP, "s3"), (LONG_TRIP, "s4")] {
        let mut form =
            sale.form(&run_id("day", world::local_day(START).plus(1)), Default::default());
        form.forms_mut()[0].wish.route =
            Some(Route { from: "s0".into(), to: to.into(), train: None });
        sale.step(&[form]);
        sale.act(serial, [CONFIRM, RECEIVE]);
    }
    assert_eq!([FILLED, WAITING].map(|n| sale.order(n).status), [Status::Paid, Status::Waiting]);
    assert_eq!(sale.findings(), [""; 0]);
    sale
}

#[track_caller]
fn finds(expected: &str, forge: impl FnOnce(&mut Forger)) {
    finds_in(sound_sale(), &[expected], forge);
}

fn wait(order: &mut Order) -> &mut Wait {
    extra(order).wait.as_mut().unwrap()
}

fn move_to(order: &mut Order, class: &str) {
    (order.tickets[0].class, order.tickets[0].claims[0].pool) = (class.into(), class.into());
}

#[test]
fn an_entry_that_is_wronged_or_favoured_is_found() {
    finds("someone before it waits", |f| {
        f.record(FILLED, |order| wait(order).turn = Some(2));
        f.record(WAITING, |order| wait(order).turn = Some(1));
    });
    finds("turn on the waitlist is not its own", |f| {
        f.record(WAITING, |order| wait(order).turn = Some(1))
    });
    finds("without its prepayment", |f| f.record(WAITING, |order| wait(order).paid_by = None));
    finds("prepays less", |f| {
        f.record(WAITING, |order| wait(order).options[0].booking_fee = Amount(1))
    });
    finds("another price", |f| f.record(FILLED, |order| order.tickets[0].price = Amount(101)));
    finds("options do not fit", |f| f.record(WAITING, |order| wait(order).options.clear()));
}

#[test]
fn places_beyond_a_bound_are_found() {
    finds("hall is 2 places, but 3", |f| {
        f.order(CANCELLED, |order| {
            order.status = Status::Held;
            move_to(order, "balcony");
        })
    });
    finds("a quota leaves 1 places to other trips, but they have 2", |f| {
        let claims = f.sale.order(SHORT_TRIP).tickets[0].claims.clone();
        f.record(LONG_TRIP, |order| order.tickets[0].claims = claims);
    });
    finds("2 tickets in its group, but may have 1", |f| {
        let person = f.sale.order(PAID).tickets[0].person;
        f.record(ON_TOUR, |order| order.tickets[0].person = person);
    });
    finds("kept for somebody else", |f| f.record(ON_TOUR, |order| move_to(order, "box")));
}

#[test]
fn a_journey_that_is_not_whole_is_found() {
    finds("gap on the way", |f| {
        f.record(SHORT_TRIP, |order| {
            let claims = &mut order.tickets[0].claims;
            claims.push(claims[0].clone());
        })
    });
    finds("lacks a ticket", |f| {
        f.record(SHORT_TRIP, |order| {
            let mut onward = order.tickets[0].clone();
            onward.extra.get_or_insert_default().onward = Some((2, 0));
            order.tickets.push(onward);
        })
    });
    finds("infant has no adult", |f| f.record(PAID, |order| order.tickets[0].fare = Fare::Infant));
}

#[test]
fn stages_that_were_skipped_are_found() {
    finds("is no application", |f| f.order(ON_TOUR, |order| order.status = Status::Submitted));
    finds("paid before its review", |f| f.order(PAID, |order| order.status = Status::Submitted));
    finds("shipped, but never paid", |f| {
        f.record(ON_TOUR, |order| {
            extra(order).shipment = Some(Shipment { at: START, tracking: None })
        })
    });
    let expected = ["desk does not exist", "somebody else has its desk", "waived, but charged"];
    finds_in(sound_sale(), &expected, |f| {
        let desk = Some(Desk { room: "gym".into(), number: 1 });
        let application = Application { desk, fee_is_waived: true, ..Application::default() };
        for serial in [PAID, FILLED] {
            f.record(serial, |order| extra(order).application = Some(application.clone().into()));
        }
    });
}
