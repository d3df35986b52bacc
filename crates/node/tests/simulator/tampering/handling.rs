//! Each of the audit's checks of the order desk finds the records that break it.

use onsale_engine::catalog::Door;
use onsale_engine::records::{Channel, Deed, Handled, Handling, Order};
use onsale_engine::{Action, Refusal, Service, ServiceRefusal};

use super::{extra, finds_in};
use crate::sale::{Sale, event, on};
use crate::world::{DAY, START};

fn sound_sale() -> Sale {
    let mut sale = Sale::of(vec![event("show", Door::Open, 5)]);
    sale.buy("show");
    sale
}

#[track_caller]
fn finds(expected: &str, deeds: &[Deed], change: impl FnOnce(&mut Order)) {
    finds_in(sound_sale(), &[expected], |forger| {
        forger.record(1, |order| {
            let steps =
                deeds.iter().map(|deed| Handled { at: START, deed: deed.clone() }).collect();
            let handling =
                Handling { count: deeds.len() as u32, steps, is_conflict_settled: false };
            extra(order).handling = Some(Box::new(handling));
            change(order);
        })
    });
}

#[test]
fn a_step_at_the_desk_that_broke_its_rule_is_found() {
    let moved = Deed::Reseated { ticket: 0, from: "1A".into(), to: "1B".into() };
    finds("without a word", &[moved], |_| {});
    finds("document that was freed", &[Deed::DocumentFreed { ticket: 0 }], |_| {});
    finds("resent too often", &[const { Deed::Resent }; 6], |_| {});
    finds("secret was recovered", &[Deed::Recovered], |order| order.channel = Channel::Institution);
    finds("is not whole", &[], |order| extra(order).handling.as_mut().unwrap().count = 1);
    finds("conflict that it lacks", &[], |order| {
        extra(order).handling.as_mut().unwrap().is_conflict_settled = true
    });
}

#[test]
fn resends_are_counted_by_the_day_and_the_history_stays_short() {
    let mut sale = sound_sale();
    for _ in 0..8 {
        let answers = sale.answers(&vec![on(1, Action::Service(Service::Resend)); 6]);
        assert_eq!(answers.iter().filter(|answer| answer.is_ok()).count(), 5);
        assert_eq!(answers[5], Err(Refusal::Service(ServiceRefusal::ResendLimit)));
        sale.now = sale.now.plus(DAY);
    }
    let Handling { count, steps, .. } = sale.order(1).handling();
    assert_eq!((*count, steps.len()), (40, Handling::MOST_STEPS));
    assert_eq!(sale.findings(), [""; 0]);
}
