//! Everyone has the fare of their age and the price of the moment, and an entry pays no more.

use std::collections::BTreeMap;

use onsale_engine::Wish;
use onsale_engine::catalog::{Class, Fare};
use onsale_engine::records::{Status, Ticket, WaitOption};
use onsale_engine::values::{Amount, Serial, Time};

use super::Turn;
use crate::coverage::Coverage;
use crate::season::book::Want;
use crate::season::programme::{CHILDREN_UNDER, INFANTS_UNDER, SENIORS_FROM};
use crate::world;

/// None if someone names a fare that is not theirs.
pub fn by_age(wish: &Wish, starts: Time) -> Option<Vec<Fare>> {
    let day = world::local_day(starts).date();
    let age = |attendee| {
        let born = wish.person(attendee).born?.date();
        let is_early = (day.month(), day.day()) < (born.month(), born.day());
        Some((day.year() - born.year()) as u8 - u8::from(is_early))
    };
    let is_under = |attendee, years| age(attendee).is_some_and(|age| age < years);
    let fare = |(attendee, &named)| match named {
        Fare::Adult if is_under(attendee, CHILDREN_UNDER) => Some(Fare::Child),
        Fare::Child => is_under(attendee, CHILDREN_UNDER).then_some(named),
        Fare::Infant => is_under(attendee, INFANTS_UNDER).then_some(named),
        Fare::Senior => (age(attendee) >= Some(SENIORS_FROM)).then_some(named),
        Fare::Student => wish.person(attendee).has_card.then_some(named),
        _ => Some(named),
    };
    let mut fares: Vec<_> = wish.fares.iter().enumerate().map(fare).collect::<Option<_>>()?;
    let adults = (0..fares.len()).filter(|&at| !is_under(at, 18)).count();
    let laps = adults.checked_sub(fares.iter().filter(|&&fare| fare == Fare::Infant).count())?;
    let small =
        (0..fares.len()).filter(|&at| wish.fares[at] == Fare::Adult && is_under(at, INFANTS_UNDER));
    small.take(laps).for_each(|at| fares[at] = Fare::Infant);
    Some(fares)
}

pub fn are_as_listed(turn: &Turn, coverage: &mut Coverage) {
    let (order, wish) = (turn.order, &turn.form.wish);
    if turn.earlier.is_some() {
        return;
    } else if let Some(prices) = &wish.extra().imported {
        return assert!(order.tickets.iter().map(|t| &t.price).eq(prices), "{order:#?}");
    }
    let options = order.extra().wait.iter().flat_map(|wait| &wait.options);
    for party in order.rides().chain(options.map(|option| &option.tickets[..])) {
        let want = Want::of(turn.catalog, order, party, turn.now).expect("it is in the catalog");
        let fares = Vec::from_iter(party.iter().map(|ticket| ticket.fare));
        assert_eq!(
            Some(&fares),
            by_age(wish, want.listing.starts(&want.span)).as_ref(),
            "{:#?}",
            turn.form
        );
        coverage.note_if(fares[..] != wish.fares[..], "fare found by age");

        let wave = want.class.held_back.waves.iter().rfind(|wave| want.is_out(wave));
        let base_price = wave.and_then(|wave| wave.price).unwrap_or(want.class.base_price);
        let class = Class { base_price, ..want.class.clone() };
        for ticket in party {
            assert_eq!(
                ticket.price,
                want.listing.price(&class, &want.span, ticket.fare),
                "{order:#?}"
            );
        }
        coverage.note_if(wave.is_some(), "priced by a wave");
        let listed = want.listing.table_price(&class, &want.span);
        coverage.note_if(listed.is_some(), "priced by a table");
    }
}

pub fn entry_pays_as_agreed(turn: &Turn, agreed: &mut BTreeMap<Serial, Vec<WaitOption>>) {
    let order = turn.order;
    let Some(wait) = &order.extra().wait else { return };
    let options = agreed.entry(order.serial).or_insert_with(|| wait.options.clone());
    let kept = order.paid() - order.refunded() - order.refunds_owed();
    match order.status {
        Status::Waiting => {
            let dearest = options.iter().map(WaitOption::total).max().unwrap();
            let is_enough = wait.options.iter().all(|option| option.total() <= wait.prepay);
            assert!(is_enough && wait.prepay <= dearest, "its prepayment: {order:#?}");
            assert_eq!(
                kept,
                if wait.turn.is_some() { wait.prepay } else { Amount::ZERO },
                "{order:#?}"
            );
        }
        _ if turn.earlier.is_none_or(|earlier| earlier.status != Status::Waiting) => {}
        Status::Paid => {
            let option =
                options.iter().find(|option| option.tickets[0].is_beside(&order.tickets[0]));
            let option = option.unwrap_or_else(|| panic!("it never asked for this: {order:#?}"));
            let bought = |t: &Ticket| (t.person, t.fare, t.price);
            assert!(
                order.tickets.iter().map(bought).eq(option.tickets.iter().map(bought)),
                "{order:#?}"
            );
            assert_eq!(kept, option.total(), "it should have the rest back: {order:#?}");
        }
        _ => assert_eq!((kept, order.live_tickets().count()), (Amount::ZERO, 0), "{order:#?}"),
    }
}
