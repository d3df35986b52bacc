//! What buyers ask for: mostly something that exists.

use onsale_engine::values::{Day, Id, Time};
use onsale_engine::{Route, Wish};

use crate::dice::Dice;
use crate::model::{Listing, Model};
use crate::world;

pub fn run_id(train: &str, day: Day) -> Id {
    format!("rail~{train}~{}", day.date().strftime("%Y%m%d")).into()
}

pub fn wish(dice: &mut Dice, model: &Model, now: Time) -> Wish {
    let offer: Id = if dice.percent(35) {
        dice.pick_recent(model.catalog.events(), 3).id.clone()
    } else {
        let day = world::local_day(now).plus(dice.pick(&[-1, 0, 0, 0, 1, 1, 1, 1, 2, 3]));
        run_id(dice.pick(&world::TRAINS), day)
    };
    let listing = Listing::find(&model.catalog, &offer).filter(|_| dice.percent(98));
    let class = listing.map_or("royal".into(), |listing| dice.pick(listing.classes).id);
    Wish { route: route(dice, model, &offer), offer, class, fares: Default::default(), extra: None }
}

pub fn route(dice: &mut Dice, model: &Model, offer: &str) -> Option<Route> {
    let Some(run) = Listing::find(&model.catalog, offer)?.run else {
        return dice.percent(2).then(|| Route { from: "s0".into(), to: "s1".into(), train: None });
    };
    let calls = &run.train.calls;
    let from = dice.within(0..calls.len() - 1);
    let to = dice.within(from + 1..calls.len());
    let [from, to] = [from, to].map(|call| {
        let stop = if dice.percent(4) { world::STATION } else { calls[call].stop };
        run.stops[stop as usize].id.clone()
    });
    let train = dice.percent(30).then(|| dice.pick(&Vec::from_iter(&run.train.trips)).name.clone());
    dice.percent(98).then_some(Route { from, to, train })
}
