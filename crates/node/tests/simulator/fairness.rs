//! Over many draws, coming early is worth nothing.

use onsale_engine::records::Status;

use crate::sale::{DRAW, DRAW_CLOSES, Sale, event};

#[test]
fn an_early_entry_wins_as_often_as_a_late_one() {
    const DRAWS: usize = 500;
    const ENTRIES: usize = 10;
    let ids: Vec<_> = (0..DRAWS).map(|number| format!("show{number}")).collect();
    let mut sale = Sale::of(ids.iter().map(|id| event(id, DRAW, 3)).collect());
    for _ in 0..ENTRIES {
        let forms: Vec<_> = ids.iter().map(|id| sale.form(id, Default::default())).collect();
        sale.step(&forms);
        sale.now = sale.now.plus(1);
    }
    sale.now = DRAW_CLOSES;
    sale.finish_work();

    let statuses: Vec<_> = sale.journal.orders.values().map(|order| order.status).collect();
    let winners = |arrival: &[Status]| arrival.iter().filter(|&&s| s == Status::Held).count();
    let wins: Vec<_> = statuses.chunks(DRAWS).map(winners).collect();
    assert_eq!(wins.iter().sum::<usize>(), 3 * DRAWS);
    // Each place in the order of arrival expects 150 wins, with a standard deviation of 10.
    assert!(wins.iter().all(|wins| (115..=185).contains(wins)), "{wins:?}");
    // The early half expects 750, with a standard deviation of 17.
    assert!((695..=805).contains(&wins[..ENTRIES / 2].iter().sum::<usize>()), "{wins:?}");
}
