//! Each of the audit's checks of doors, lines and limits finds the records that break it.

mod booking;
mod erasure;
mod gate;
mod handling;
mod money;
mod shifts;

use onsale_engine::catalog::{Allotment, Door, IdentifyBy, Wave};
use onsale_engine::doors::Applicant;
use onsale_engine::records::{
    Batch, BatchWriter, Channel, Check, Digest, Draw, DrawPage, DrawResults, EntryCode, Extra,
    Fact, FactKind, Order, Pass, PassState, Record, Status, encode_versioned,
};
use onsale_engine::values::{KeyedHash, Serial};

use crate::sale::{DRAW, DRAW_CLOSES, Sale, event};

/// Orders 1 to 4 have been drawn for two places. Orders 5 to 10 hold all of the club that is on sale.
fn sound_sale() -> Sale {
    let mut club = event("club", Door::Open, 9);
    (club.terms.caps.per_phone, club.terms.caps.unpaid_tickets) = (Some(1), 5);
    club.terms.admission.checks_identity = true;
    let held_back = &mut club.classes[0].held_back;
    held_back.reserve = 1;
    held_back.waves.push(Wave { id: "late".into(), size: 1, at: None, price: None });
    held_back.allotments.push(Allotment { institution: "school".into(), size: 1, until: None });
    let mut sale = Sale::of(vec![event("final", DRAW, 2), club]);
    sale.send("final", 4);
    let mut applicant = Applicant { channel: Channel::Public, ..Applicant::default() };
    applicant.identities.insert(IdentifyBy::Document);
    let forms: Vec<_> = (0..6).map(|_| sale.form("club", applicant.clone())).collect();
    sale.step(&forms);
    sale.now = DRAW_CLOSES;
    sale.finish_work();
    sale.server.fold(usize::MAX);
    assert_eq!(sale.findings(), [""; 0]);
    sale
}

/// Writes a batch that no engine made.
struct Forger {
    sale: Sale,
    batch: BatchWriter,
}

impl Forger {
    /// Its tickets follow its status.
    fn order(&mut self, serial: u64, change: impl FnOnce(&mut Order)) {
        self.record(serial, |order| {
            change(order);
            order.tickets.iter_mut().for_each(|ticket| ticket.state = order.status.ticket_state());
        });
    }

    fn record(&mut self, serial: u64, change: impl FnOnce(&mut Order)) {
        let mut order = self.sale.order(serial).clone();
        change(&mut order);
        self.batch.push(&Record::Order(&encode_versioned(&order)));
    }

    /// Adds order 11, like order 5 but with a form and a person of its own.
    fn newcomer(&mut self, change: impl FnOnce(&mut Order)) {
        self.order(5, |order| {
            (order.serial, order.extra) = (Serial(11), None);
            (order.keys.form, order.tickets[0].person) = (KeyedHash(1), KeyedHash(1));
            change(order);
        });
        self.batch.push(&Record::Personal(Serial(11), &[1]));
    }

    fn ranked(&self, rank: u32) -> u64 {
        (1..=4).find(|&serial| self.sale.order(serial).extra().rank == Some(rank)).unwrap()
    }

    fn fact(&mut self, kind: FactKind, change: impl FnOnce(&mut Fact)) {
        let tables = self.sale.server.store.tables.snapshot(&self.sale.server.seller).unwrap();
        let mut fact = tables.facts_of(kind, "final").unwrap().remove(0);
        change(&mut fact);
        self.batch.push(&Record::Fact(fact));
    }

    fn draw(&mut self, change: impl FnOnce(&mut Draw)) {
        let mut draw = self.sale.journal.draws["final"].clone();
        change(&mut draw);
        self.batch.push(&Record::Fact(Fact::Draw(draw)));
    }

    fn list(&mut self, change: impl FnOnce(&mut Vec<(EntryCode, Serial)>)) {
        self.fact(FactKind::DrawPage, |fact| match fact {
            Fact::DrawPage(DrawPage { entries, .. }) => change(entries),
            _ => unreachable!(),
        });
    }

    fn results(&mut self, change: impl FnOnce(&mut Vec<(u32, bool)>)) {
        self.fact(FactKind::DrawResults, |fact| match fact {
            Fact::DrawResults(DrawResults { results, .. }) => change(results),
            _ => unreachable!(),
        });
    }
}

fn extra(order: &mut Order) -> &mut Extra {
    order.extra.get_or_insert_default()
}

#[track_caller]
fn finds(expected: &str, forge: impl FnOnce(&mut Forger)) {
    finds_in(sound_sale(), &[expected], forge);
}

#[track_caller]
fn finds_in(sale: Sale, expected: &[&str], forge: impl FnOnce(&mut Forger)) {
    let mut forger = Forger { sale, batch: BatchWriter::default() };
    forge(&mut forger);
    let Forger { sale, mut batch } = forger;
    let batch =
        Batch { sequence: sale.journal.sequence + 1, bytes: batch.finish(sale.now).unwrap() };
    sale.server.store.journal.append(&sale.server.seller, &batch).unwrap();
    let findings = sale.findings();
    let is_found = |expected: &&str| findings.iter().any(|finding| finding.contains(expected));
    assert!(expected.iter().all(is_found), "{findings:#?}");
}

#[test]
fn a_draw_that_was_not_drawn_as_promised_is_found() {
    finds("committed to", |f| f.draw(|draw| draw.commitment = Digest([0; 32])));
    finds("round was out before", |f| f.draw(|draw| draw.seal.as_mut().unwrap().round = Some(1)));
    finds("list is not complete", |f| f.draw(|draw| draw.listed += 1));
    finds("not the one that was sealed", |f| f.list(|list| list[0].0 = EntryCode([0; 16])));
    finds("each order once", |f| f.list(|list| list[1] = list[0]));
    finds("left off", |f| f.list(|list| list.truncate(3)));
    finds("not in the order drawn", |f| f.results(|results| results.swap(0, 3)));
    finds("never had places", |f| f.results(|results| results[3].1 = true));
    finds("not its own", |f| f.order(1, |order| extra(order).entry = Some(EntryCode([0; 16]))));
    finds("rank is not", |f| f.order(f.ranked(4), |order| extra(order).rank = Some(3)));
    finds("in its turn", |f| f.order(f.ranked(4), |order| order.status = Status::Queued));
    finds("no record", |f| f.order(5, |order| extra(order).entry = Some(EntryCode([0; 16]))));
    finds("second entry", |f| {
        let person = f.sale.order(1).tickets[0].person;
        f.order(2, |order| order.tickets[0].person = person);
    });
}

#[test]
fn a_network_with_too_many_passes_is_found() {
    finds("has 2 passes", |f| {
        for visitor in [1, 2].map(KeyedHash) {
            let (offer, expires_at, state) = ("club".into(), f.sale.now.plus(60), PassState::Valid);
            let pass = Pass {
                offer,
                visitor,
                turn: 1,
                expires_at,
                state,
                network: KeyedHash(9),
                most: Some(1),
                code: None,
            };
            f.batch.push(&Record::Fact(Fact::Pass(pass)));
        }
    });
}

#[test]
fn places_that_passed_the_line_by_are_found() {
    finds("at rank 4, while rank 3 waits", |f| {
        f.order(f.ranked(1), |order| order.status = Status::Cancelled);
        f.order(f.ranked(4), |order| order.status = Status::Held);
    });
    finds("came later", |f| {
        f.order(f.ranked(1), |order| order.status = Status::Cancelled);
        f.newcomer(|order| order.tickets[0].offer = "final".into());
    });
}

#[test]
fn broken_limits_are_found() {
    finds("stock is 6 places, but 7", |f| f.newcomer(|_| {}));
    finds("school is 1 places, but 2", |f| {
        (5..7).for_each(|n| {
            f.order(n, |order| order.tickets[0].claims[0].allotment = Some("school".into()))
        });
    });
    finds("6 tickets unpaid, but may hold 5", |f| {
        (5..11).for_each(|n| f.order(n, |order| order.keys.network = KeyedHash(1)));
    });
    finds("2 uses, but may have 1", |f| {
        (5..7).for_each(|n| f.order(n, |order| extra(order).uses[0].key = KeyedHash(1)));
    });
}

#[test]
fn orders_in_impossible_states_are_found() {
    finds("has a seat", |f| {
        f.order(f.ranked(3), |order| order.tickets[0].claims[0].seat = Some("1A".into()))
    });
    finds("has no rank", |f| f.order(5, |order| order.status = Status::Waiting));
    finds("has not ended", |f| f.batch.push(&Record::Retired(Serial(f.ranked(3)), f.sale.now)));
    finds("should have ended", |f| f.order(f.ranked(3), |order| order.pay_by = DRAW_CLOSES));
    finds("hashes of its people", |f| f.order(f.ranked(3), |order| order.status = Status::Refused));
    finds("but stands", |f| f.order(1, |order| extra(order).check = Some(Check::Failed)));
}

#[test]
fn a_damaged_fact_is_found_even_after_it_has_left_memory() {
    let sale = sound_sale();
    let tables = rusqlite::Connection::open(sale.folder.path().join("tables.db")).unwrap();
    let damage =
        "UPDATE facts SET checksum = checksum + 1 WHERE kind = 'draw_results' AND NOT live";
    assert_eq!(tables.execute(damage, []), Ok(1));
    let error = onsale_node::audit(&sale.server.store).unwrap_err().to_string();
    assert!(error.contains("the draw_results of `final` fails its checksum"), "{error}");
}
