//! The audit finds an erasure that left something, or came too early.

use onsale_engine::records::{Erasure, Record, Status};
use onsale_engine::values::{KeyedHash, Serial};

use super::{Forger, extra, finds};

/// Order 5 is held. Of its people, this leaves only the sealed data.
fn mark_erased(forger: &mut Forger, status: Status, person: KeyedHash) {
    let at = forger.sale.now;
    forger.order(5, |order| {
        (extra(order).erasure, extra(order).uses) =
            (Some(Erasure::Done { at, mark: 1 }), Vec::new());
        let keys = &mut order.keys;
        [keys.form, keys.content, keys.secret, keys.contact, keys.network] = [KeyedHash(0); 5];
        (order.status, order.tickets[0].person) = (status, person);
    });
}

#[test]
fn an_erasure_that_is_incomplete_or_early_is_found() {
    finds("erased, but has personal data", |f| mark_erased(f, Status::Cancelled, KeyedHash(0)));
    finds("something of its people", |f| mark_erased(f, Status::Cancelled, KeyedHash(7)));
    finds("still have or await a ticket", |f| {
        mark_erased(f, Status::Held, KeyedHash(0));
        f.batch.push(&Record::Personal(Serial(5), &[]));
    });
}
