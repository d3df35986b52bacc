//! A follower that has followed for long, or through half a sweep, is fit to take over.

use onsale_engine::Command;
use onsale_engine::catalog::Door;
use onsale_engine::doors::room::{Origin, Visitor};
use onsale_engine::records::{PassState, Status};
use onsale_engine::values::{KeyedHash, Time};

use crate::sale::{CANCEL, HOLD_SECONDS, Sale, event, on};
use crate::world::{DAY, HOUR};

const PASS_SECONDS: i64 = HOUR / 4;

fn admit(person: u64) -> Command {
    let origin = Origin { network: KeyedHash(1), is_exempt: true };
    let visitor = Visitor { person: KeyedHash(person), after_turn: 0, code: None, origin };
    Command::Admit { offer: "club".into(), visitor, percent: 100 }
}

fn followers_deadline(sale: &Sale) -> Time {
    sale.follower.as_ref().unwrap().replica.writer.engine.next_deadline(u64::MAX)
}

#[test]
fn a_follower_keeps_only_the_deadlines_to_come_and_meets_them_when_it_takes_over() {
    let offers = vec![event("show", Door::Open, 9), event("club", Door::Room { size: 9 }, 9)];
    let mut sale = Sale::of(offers).followed();
    for round in 0..3 {
        let holds = sale.send("show", 2);
        sale.step(&[on(holds[0].serial.0, CANCEL), admit(round)]);
        for seconds in [HOLD_SECONDS.into(), PASS_SECONDS, HOUR] {
            sale.now = sale.now.plus(seconds);
            sale.finish_work();
            assert!(sale.now < followers_deadline(&sale), "it kept a deadline that was met");
        }
    }

    let (start, hold) = (sale.now, sale.send("show", 1).remove(0));
    sale.step(&[admit(7)]);
    let reminder = hold.pay_by.plus(-i64::from(HOLD_SECONDS / 3));
    assert_eq!(followers_deadline(&sale), reminder);
    let mut sale = sale.hand_over();
    let mut states_after = |seconds: i64| {
        sale.now = start.plus(seconds);
        sale.finish_work();
        let pass = sale.server.leader.published.facts.pass("club", KeyedHash(7));
        (sale.order(hold.serial.0).status, pass.unwrap().state)
    };
    assert_eq!(states_after(i64::from(HOLD_SECONDS) - 1), (Status::Held, PassState::Valid));
    assert_eq!(states_after(HOLD_SECONDS.into()), (Status::Expired, PassState::Valid));
    assert_eq!(states_after(PASS_SECONDS - 1), (Status::Expired, PassState::Valid));
    assert_eq!(states_after(PASS_SECONDS), (Status::Expired, PassState::Expired));
}

#[test]
fn passes_that_the_writer_had_no_time_to_end_are_ended_by_its_follower() {
    const PASSES: u32 = 2500;
    let mut sale = Sale::of(vec![event("club", Door::Room { size: PASSES }, PASSES)]).followed();
    let valid = |sale: &Sale| {
        let facts = &sale.server.leader.published.facts;
        let passes = (0..PASSES).filter_map(|person| facts.pass("club", KeyedHash(person.into())));
        passes.filter(|pass| pass.state == PassState::Valid).count()
    };
    sale.step(&Vec::from_iter((0..PASSES.into()).map(admit)));
    sale.now = sale.now.plus(PASS_SECONDS);
    sale.step(&[]);
    assert!((1..PASSES as usize).contains(&valid(&sale)), "one step should end only some");

    let mut sale = sale.hand_over();
    sale.finish_work();
    assert_eq!(valid(&sale), 0);
}

#[test]
fn a_sweep_that_a_takeover_cuts_short_is_finished_the_next_night() {
    const HOLDS: u32 = 10_000;
    let mut sale = Sale::of(vec![event("show", Door::Open, HOLDS)]).followed();
    let in_memory = |sale: &Sale| sale.server.leader.writer.engine.orders_in_memory();
    sale.send("show", HOLDS);
    sale.now = sale.now.plus(HOLD_SECONDS);
    sale.finish_work();
    sale.server.fold(usize::MAX);
    sale.now = sale.now.plus(4 * DAY);
    sale.step(&[]);
    assert!((1..HOLDS.into()).contains(&in_memory(&sale)), "one step should retire only some");

    let mut sale = sale.hand_over();
    sale.server.fold(usize::MAX);
    sale.now = sale.now.plus(DAY);
    sale.finish_work();
    assert_eq!(in_memory(&sale), 0);
    assert_eq!(sale.findings(), [""; 0]);
}
