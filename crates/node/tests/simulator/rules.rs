//! Makes up doors, caps and held-back stock, tight enough to bite.

use onsale_engine::catalog::{
    Admission, Allotment, Caps, CodeHash, Door, HeldBack, IdentifyBy, Moment, Presale, Question,
    Wave, Wholesale,
};
use onsale_engine::values::Time;

use crate::dice::Dice;
use crate::world::{DAY, HOUR};

pub const CODES: [CodeHash; 2] = [CodeHash(1), CodeHash(2)];
pub const INSTITUTIONS: [&str; 2] = ["school", "agency"];
pub const WAVES: [&str; 2] = ["second", "last"];

/// Soon after `now` for an event. A timetable has no `now`, and its runs are on sale for days.
fn moment(dice: &mut Dice, now: Option<Time>) -> Moment {
    match now {
        Some(now) => Moment::At(now.plus(dice.within(60..2 * HOUR))),
        None => Moment::FromOpening(dice.within(DAY / 2..2 * DAY) as i32),
    }
}

pub fn draw(dice: &mut Dice, now: Option<Time>) -> Door {
    Door::Draw { closes: moment(dice, now), drand: dice.percent(35) }
}

pub fn admission(dice: &mut Dice, now: Option<Time>) -> Admission {
    let question =
        Question { text: "2 + 2".into(), choices: Vec::new(), answers: vec!["4".into()] };
    Admission {
        door: match dice.within(0..10) {
            0..4 => draw(dice, now),
            4 | 5 => Door::Room { size: dice.pick(&[2, 6]) },
            _ => Door::Open,
        },
        presale: dice.percent(20).then(|| Presale {
            opens: dice.percent(40).then_some(Moment::FromOpening(-DAY as i32)),
            codes: CODES.to_vec(),
            uses: dice.pick(&[None, Some(1), Some(4)]),
        }),
        quiz: Vec::from_iter(dice.percent(20).then_some(question)),
        verified_phone: dice.percent(10),
        verified_identity: dice.percent(10),
        checks_identity: dice.percent(30),
        identify_by: match dice.percent(8) {
            true => vec![IdentifyBy::Email],
            false => Admission::default().identify_by,
        },
    }
}

pub fn caps(dice: &mut Dice) -> Caps {
    Caps {
        per_phone: dice.percent(20).then(|| dice.within(1..3)),
        unpaid_tickets: dice.pick(&[0, 7, 20]),
        unpaid_percent: dice.pick(&[5, 50]),
        strikes: dice.pick(&[0, 2, 5]),
        cool_down_seconds: dice.pick(&[600, 7200]),
        ..Caps::default()
    }
}

pub fn wholesale(dice: &mut Dice) -> Wholesale {
    Wholesale {
        max_attendees: dice.pick(&[4, 8]),
        max_total: None,
        hold_seconds: dice.percent(50).then_some(5400),
        unpaid_percent: dice.pick(&[10, 100]),
    }
}

pub fn held_back(dice: &mut Dice, now: Option<Time>) -> HeldBack {
    let mut held_back = HeldBack::default();
    if dice.percent(60) {
        return held_back;
    }
    held_back.reserve = dice.within(0..3);
    for id in &WAVES[..dice.within(0..3)] {
        let at = dice.percent(70).then(|| moment(dice, now.map(|now| now.plus(HOUR))));
        held_back.waves.push(Wave { id: (*id).into(), size: dice.within(1..3), at, price: None });
    }
    for name in &INSTITUTIONS[..dice.within(0..3)] {
        let until = dice.percent(50).then(|| moment(dice, now.map(|now| now.plus(HOUR))));
        let size = dice.within(1..5);
        held_back.allotments.push(Allotment { institution: (*name).into(), size, until });
    }
    held_back
}
