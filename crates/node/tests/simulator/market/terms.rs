//! Makes up a tour and a railway with open doors, and their terms about money.

use std::sync::Arc;

use onsale_engine::catalog::{
    BankTerms, Capacity, Catalog, CodeHash, Discount, Door, Event, Ladder, Moment, MoneyTerms, Off,
    Step, Terms,
};
use onsale_engine::values::{Amount, Currency, Share, Time};

use crate::dice::Dice;
use crate::world::{self, DAY, HOUR, START};
use crate::{revisions, sale};

pub const DISCOUNTS: [CodeHash; 3] = [CodeHash(1), CodeHash(2), CodeHash(3)];

pub fn catalog(dice: &mut Dice, currency: Currency) -> Catalog {
    let events = (0..3).map(|number| Arc::new(show(dice, number, currency, START))).collect();
    let mut railway = world::railway(dice);
    railway.terms = terms(dice, currency, START);
    railway.network.trains.retain(|train| ["day", "night"].contains(&train.key.as_str()));
    for class in railway.makeups.iter_mut().flatten() {
        class.held_back = Default::default();
        class.held_back.reserve = dice.within(0..2);
    }
    Catalog::new(events, vec![Arc::new(railway)])
}

pub fn revise(dice: &mut Dice, catalog: &Catalog, currency: Currency, now: Time) -> Catalog {
    let (mut events, mut timetables) = (catalog.events().to_vec(), catalog.timetables().to_vec());
    let index = dice.pick_recent(&Vec::from_iter(0..events.len()), 3);
    match dice.within(0..10) {
        0..4 => events.push(Arc::new(show(dice, events.len(), currency, now))),
        4 => Arc::make_mut(&mut events[index]).terms.money = money(dice, now),
        5 => Arc::make_mut(&mut timetables[0]).terms.money = money(dice, now),
        6 => {
            let event = Arc::make_mut(&mut events[index]);
            event.starts = now.plus(dice.pick(&[60, HOUR, 3 * DAY]));
            event.sale_closes = event.starts;
        }
        7 => Arc::make_mut(&mut events[index]).classes[0].base_price = Amount(dice.within(0..9000)),
        _ => {
            let trains = &mut Arc::make_mut(&mut timetables[0]).network.trains;
            revisions::revise_train(dice, &mut trains[0]);
        }
    }
    Catalog::new(events, timetables)
}

fn show(dice: &mut Dice, number: usize, currency: Currency, now: Time) -> Event {
    let starts = now.plus(dice.within(6 * HOUR..4 * DAY));
    let mut classes = vec![
        world::class("standing", dice.pick(&[0, 333, 2501, 2501]), 0, Capacity::Counted(6)),
        world::class("stalls", dice.within(1..9000), 0, world::seats(dice, false)),
    ];
    classes.iter_mut().for_each(|class| class.held_back.reserve = dice.within(0..3));
    let mut terms = terms(dice, currency, now);
    if dice.percent(30) {
        terms.admission.door = Door::Draw { closes: Moment::At(now.plus(HOUR)), drand: false };
    }
    let plain = sale::event(&format!("show{number:03}"), Door::Open, 0);
    Event { terms, starts, sale_closes: starts, classes, ..plain }
}

fn terms(dice: &mut Dice, currency: Currency, now: Time) -> Terms {
    let mut terms = sale::event("plain", Door::Open, 0).terms;
    terms.admission.checks_identity = dice.percent(15);
    let (hold_seconds, per_person) = (dice.pick(&[120, 600, 600, 1800]), dice.pick(&[1, 4, 4]));
    Terms { currency, hold_seconds, per_person, money: money(dice, now), ..terms }
}

fn money(dice: &mut Dice, now: Time) -> MoneyTerms {
    let discount = |code| Discount {
        code,
        off: match dice.percent(50) {
            true => Off::Share(Share(dice.pick(&[1000, 3333, 10_000]))),
            false => Off::Amount(Amount(dice.pick(&[100, 1001, 5000]))),
        },
        uses: dice.percent(40).then_some(1),
        until: dice.percent(20).then_some(now.plus(HOUR)),
    };
    MoneyTerms {
        discounts: DISCOUNTS.map(discount).into(),
        refund_fees: dice.percent(80).then(|| ladder(dice)),
        fee_per_order: Amount(dice.pick(&[0, 200])),
        fee_per_ticket: Amount(dice.pick(&[0, 0, 33])),
        tax: Share(dice.pick(&[0, 900, 1925])),
        fee_tax: Share(dice.pick(&[0, 600])),
        late_review_seconds: dice.percent(60).then(|| dice.pick(&[900, 86_400])),
        bank: dice.percent(80).then(|| BankTerms {
            cut_off_seconds: dice.pick(&[3600, 43_200]),
            per_person: dice.pick(&[1, 4]),
            per_offer: dice.pick(&[3, 10]),
        }),
        changes: dice.pick(&[1, 2, 3, 3]),
        change_group: dice.percent(85).then(|| "tour".into()),
    }
}

fn ladder(dice: &mut Dice) -> Ladder {
    let steps = [(72, 0), (48, 500), (24, 1000), dice.pick(&[(0, 2000), (0, 10_000), (12, 5000)])];
    let steps = steps.map(|(hours, fee)| Step { until_seconds: hours * 3600, fee: Share(fee) });
    let (round_to, least) = (Amount(dice.pick(&[1, 50])), Amount(dice.pick(&[0, 200])));
    Ladder { steps: steps.into(), round_to, least }
}
