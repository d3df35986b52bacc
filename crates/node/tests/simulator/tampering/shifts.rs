//! Each of the audit's checks of shifts finds the records that break it.

use onsale_engine::catalog::Door;
use onsale_engine::records::{Entry, Fact, Record, Shift};
use onsale_engine::values::{Amount, KeyedHash};

use super::{Forger, finds_in};
use crate::sale::{Sale, event};

#[track_caller]
fn finds(expected: &str, forge: impl FnOnce(&mut Forger)) {
    let mut sale = Sale::of(vec![event("show", Door::Open, 5)]);
    sale.buy("show");
    finds_in(sale, &[expected], forge);
}

fn open_shift(forger: &mut Forger, number: u32, taken: i64) {
    forger.batch.push(&Record::Fact(Fact::Shift(Shift {
        number,
        clerk: KeyedHash(1),
        name: "ann".into(),
        opened_at: forger.sale.now,
        currency: forger.sale.order(1).currency,
        float: Amount::ZERO,
        taken: Amount(taken),
        paid_out: Amount::ZERO,
        closed: None,
    })));
}

#[test]
fn a_shift_that_the_ledger_does_not_bear_out_is_found() {
    finds("its cash differs", |f| open_shift(f, 1, 100));
    finds("its clerk has another open", |f| (1..3).for_each(|number| open_shift(f, number, 0)));
    finds("the ledger names it", |f| {
        let (first, index) = (f.sale.journal.ledger[0], f.sale.order(1).entries);
        f.batch.push(&Record::Entry(Entry {
            index,
            amount: Amount::ZERO,
            shift: Some(7),
            ..first
        }));
        f.record(1, |order| order.entries += 1);
    });
}
