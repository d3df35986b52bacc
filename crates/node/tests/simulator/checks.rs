//! The promises, checked against the journal, the published view and the tables.

use std::collections::{BTreeMap, BTreeSet};

use onsale_engine::Command;
use onsale_engine::catalog::Legs;
use onsale_engine::records::{Account, PassState, Status};
use onsale_engine::stock::{Crowd, Stretch};
use onsale_engine::values::{Id, Time};

use crate::dice::Dice;
use crate::follower::Follower;
use crate::journal::History;
use crate::model::{Listing, Model, overlap, total};
use crate::server::{Replica, Server};

pub fn after_step(
    server: &Server,
    follower: &Follower,
    model: &Model,
    journal: &History,
    dice: &mut Dice,
) {
    every_order_is_journalled(model, journal);
    money_balances(model, journal);
    let replicas = [&server.leader, &follower.replica];
    for (replica, time) in replicas.into_iter().zip([model.now, follower.time]) {
        assert_eq!(replica.writer.engine.position().time, time, "the engine's time");
        memory_has_what_is_live(replica, model, journal);
        holds_end_on_time(replica, server.folded, model);
        facts_are_published(replica, model, journal);
        crowds_are_published(replica, model);
    }
    stock_is_sound_and_published(replicas, model, dice);
}

/// Pushes and the check against other sellers hang on what an engine tells of the last batch.
pub fn news_is_told(replica: &mut Replica, journal: &History) {
    let engine = &mut replica.writer.engine;
    // A writer also names the new orders that changed within the batch.
    let changed = engine.changed().iter().filter(|&&serial| serial <= journal.earlier_serial);
    assert_eq!(BTreeSet::from_iter(changed.copied()), journal.changed, "the changed orders");
    let travellers = engine.take_travellers();
    assert!(journal.travellers.iter().all(|person| travellers.contains(person)), "a traveller");
}

pub fn previews_agree(replica: &Replica, model: &Model, commands: &[Command]) {
    for form in commands.iter().flat_map(Command::forms).filter(|form| form.is_promised) {
        assert_eq!(replica.published.preview(form, model.now), model.preview(form), "{form:?}");
    }
}

fn every_order_is_journalled(model: &Model, journal: &History) {
    assert_eq!(journal.orders.len(), model.orders.len(), "orders in the journal");
    for (journalled, known) in journal.orders.values().zip(&model.orders) {
        assert_eq!(*journalled, known.order, "the journal differs from the model");
    }
}

fn memory_has_what_is_live(replica: &Replica, model: &Model, journal: &History) {
    let engine = &replica.writer.engine;
    assert_eq!(engine.position().sequence, journal.sequence, "the last batch");
    assert_eq!(engine.catalog_version(), model.catalog_version, "the catalog's version");
    assert_eq!(engine.outbox_lengths().map(|(_, n)| n).sum::<usize>(), model.outbox().len());
    for known in &model.orders {
        let (serial, form) = (known.order.serial, known.order.keys.form);
        assert_eq!(engine.holds(serial), known.in_memory, "whether {serial:?} is in memory");
        assert!(!known.in_memory || replica.forms.may_contain(form), "{serial:?} is not known");
    }
    let in_memory = model.orders.iter().filter(|known| known.in_memory).count();
    assert_eq!(engine.orders_in_memory(), in_memory as u64, "orders in memory");
}

/// The model has ended every hold that is due. The engine must also wake for the next one.
fn holds_end_on_time(replica: &Replica, folded: u64, model: &Model) {
    let passes = model.passes.values().filter(|pass| pass.state == PassState::Valid);
    let orders = model.pending().map(|order| order.pay_by);
    let next = orders.chain(passes.map(|pass| pass.expires_at)).min().unwrap_or(Time::NEVER);
    assert!(replica.writer.engine.next_deadline(folded) <= next, "it would sleep too long");
}

fn facts_are_published(replica: &Replica, model: &Model, journal: &History) {
    let (facts, draws) = (&replica.published.facts, model.draws.values().map(|(draw, _)| draw));
    assert_eq!(Vec::from_iter(journal.draws.values()), Vec::from_iter(draws.clone()));
    for draw in draws {
        let may_be_forgotten = draw.is_decided() && model.catalog.event(&draw.offer).is_none();
        assert!(
            facts.draw(&draw.offer).map_or(may_be_forgotten, |known| known == draw),
            "{draw:?}"
        );
    }
    for ((offer, visitor), pass) in &model.passes {
        assert_eq!(facts.pass(offer, *visitor), Some(pass));
    }
    let keys = facts.key_holders().map(|holder| (holder.name.clone(), holder.clone()));
    assert_eq!(BTreeMap::from_iter(keys), model.keys);
}

fn crowds_are_published(replica: &Replica, model: &Model) {
    let mut expected = BTreeMap::<&Id, Crowd>::new();
    for order in model.all().filter(|order| order.status.is_undecided()) {
        let first = &order.tickets[0];
        let crowd = expected.entry(&first.offer).or_default();
        match (order.status, order.extra().entry) {
            (Status::Queued, None) => crowd.queued += 1,
            (Status::Queued, Some(_)) => crowd.entries += 1,
            _ => match crowd.waiting.binary_search_by_key(&&first.class, |(class, _)| class) {
                Ok(at) => crowd.waiting[at].1 += 1,
                Err(at) => crowd.waiting.insert(at, (first.class.clone(), 1)),
            },
        }
    }
    let published = replica.published.crowds().map(|(offer, crowd)| (offer, crowd.clone()));
    assert_eq!(BTreeMap::from_iter(published), expected);
}

fn money_balances(model: &Model, journal: &History) {
    let balance = |account: Account| -> i64 {
        let sign = |side: Account| i64::from(side == account);
        journal.ledger.iter().map(|e| e.amount.0 * (sign(e.credit) - sign(e.debit))).sum()
    };
    let paid = journal.orders.values().filter(|order| order.status == Status::Paid);
    let tickets: i64 = paid.map(total).sum();
    let refunds = journal.orders.values().flat_map(|order| order.refunds());
    let owed: i64 = refunds.filter(|refund| refund.state.is_owed()).map(|r| r.amount.0).sum();
    assert_eq!(model.received, tickets + model.returned + owed, "money went astray");
    assert_eq!(balance(Account::Tickets), tickets, "the ledger's tickets");
    assert_eq!(balance(Account::RefundsOwed), owed, "the ledger's refunds owed");
    assert_eq!(balance(Account::Provider), model.returned - model.received, "the provider's");
}

fn stock_is_sound_and_published(replicas: [&Replica; 2], model: &Model, dice: &mut Dice) {
    for (offer, class) in model.pools().difference(&model.outgrown) {
        let Some(listing) = Listing::find(&model.catalog, offer) else { continue };
        let Some(class) = listing.class(class) else { continue };
        let (stock, whole) = (model.stock(offer, &listing, class), 0..listing.legs());
        assert!(stock.peak(&whole) <= stock.size, "{offer} {} is oversold", class.id);
        for (index, a) in stock.taken.iter().enumerate().filter(|(_, a)| a.seat.is_some()) {
            let mut others = stock.taken[..index].iter().filter(|b| b.seat == a.seat);
            assert!(!others.any(|b| overlap(&a.span, &b.span)), "{offer} {:?} twice", a.seat);
        }
        let from = dice.within(whole.clone());
        let part = from..dice.within(from..whole.end) + 1;
        for span in [whole, part] {
            let legs = Legs { from: span.start as u16, to: span.end as u16 };
            let published = replicas.map(|Replica { published, .. }| {
                let listed = published.catalog().offer(offer).unwrap();
                let class = listed.class(&class.id).unwrap();
                published.counts(Stretch::new(offer, &listed, class, legs), model.now)
            });
            assert_eq!(published, [stock.counts(&span); 2], "{offer} {} on {span:?}", class.id);
        }
    }
}

pub fn store_is_sound(server: &Server, model: &Model) {
    let [(_, report)] = &onsale_node::audit(&server.store).expect("the store is readable")[..]
    else {
        panic!("there is one seller");
    };
    assert_eq!(report.faults, 0, "the audit found {:#?}", report.findings);
    assert_eq!(report.orders, model.orders.len() as u64, "orders audited");
    assert_eq!(report.live_tickets, model.live_tickets().count() as u64, "tickets audited");

    let tables = server.store.tables.snapshot(&server.seller).unwrap();
    let has_keys = server.folded >= server.leader.writer.engine.last_retirement();
    for known in model.orders.iter().filter(|known| !known.in_memory) {
        let (stored, form) = (model.stored(known), known.order.keys.form);
        assert_eq!(tables.order(stored.order.serial).unwrap().as_ref(), Some(&stored));
        let is_found = || tables.retired_orders(form).unwrap().contains(&stored);
        assert!(!has_keys || is_found(), "its form id does not find {stored:?}");
    }
}
