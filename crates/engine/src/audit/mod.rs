//! Rechecks stock, people, money, draws and lines from stored records alone. It shares no index
//! with the state: it collects plain lists, sorts them, and looks at neighbours.

mod booking;
mod bounds;
mod consent;
mod deadlines;
mod draws;
mod erasure;
mod gate;
mod handling;
mod held_back;
mod limits;
mod lines;
mod money;
mod order;
mod passes;
mod rivals;
mod shifts;
mod stock;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::money::Totals;
pub use self::rivals::RivalAudit;

use self::bounds::BoundsAudit;
use self::deadlines::DeadlineAudit;
use self::draws::DrawAudit;
use self::held_back::HeldBackAudit;
use self::limits::LimitAudit;
use self::lines::LineAudit;
use self::money::MoneyAudit;
use self::shifts::ShiftAudit;
use self::stock::StockAudit;
use crate::catalog::{Catalog, Offer};
use crate::records::{Disruption, Entry, Fact, FactKey, FactKind, Order, Ticket};
use crate::stock::PoolKey;
use crate::values::{Currency, Id, KeyedHash, OrderNumber, SellerCode, Serial, Time};

/// The findings that are kept word for word. The rest are only counted.
const MOST_TOLD: usize = 100;

#[derive(Debug, Default)]
pub struct Report {
    pub orders: u64,
    pub live_tickets: u64,
    pub entries: u64,
    pub money: BTreeMap<Currency, Totals>,
    pub faults: u64,
    /// The first faults, in words.
    pub findings: Vec<String>,
}

impl Report {
    pub fn fault(&mut self, finding: String) {
        self.faults += 1;
        if self.findings.len() < MOST_TOLD {
            self.findings.push(finding);
        }
    }
}

/// What the orders are judged against.
pub struct Scene {
    pub catalog: Arc<Catalog>,
    /// The last order that was taken under an earlier catalog, if that is known.
    pub after: Option<Serial>,
    /// The time of the last batch.
    pub now: Time,
    /// With those that have left memory.
    pub facts: BTreeMap<FactKey, Fact>,
}

impl Scene {
    fn is_current(&self, order: &Order) -> bool {
        self.after.is_some_and(|after| order.serial > after)
    }

    /// The offer of `ticket`, unless it is over.
    fn open_offer(&self, ticket: &Ticket) -> Option<Offer<'_>> {
        self.catalog.offer(&ticket.offer).filter(|offer| self.now < offer.ends())
    }

    fn disruption(&self) -> Disruption {
        match self.facts_of(FactKind::Disruption, "").next() {
            Some(Fact::Disruption(job)) => job.clone(),
            _ => Disruption::default(),
        }
    }

    /// By rising number.
    fn facts_of(&self, kind: FactKind, name: &str) -> impl Iterator<Item = &Fact> + use<'_> {
        let key = |number| FactKey { kind, name: Id::from(name), number };
        self.facts.range(key(0)..=key(u64::MAX)).map(|(_, fact)| fact)
    }
}

type Findings = Vec<(Serial, String)>;

pub struct Auditor {
    seller: SellerCode,
    pub scene: Scene,
    bounds: BoundsAudit,
    deadlines: DeadlineAudit,
    draws: DrawAudit,
    held_back: HeldBackAudit,
    limits: LimitAudit,
    lines: LineAudit,
    money: MoneyAudit,
    shifts: ShiftAudit,
    stock: StockAudit,
    forms: Vec<(KeyedHash, Serial)>,
    previous: Serial,
    pub report: Report,
}

impl Auditor {
    pub fn new(seller: SellerCode, scene: Scene) -> Auditor {
        let stock = StockAudit::new(scene.catalog.clone(), scene.now, scene.disruption());
        let (deadlines, draws, held_back, limits, lines, money, forms, previous, report) =
            Default::default();
        Auditor {
            seller,
            scene,
            bounds: BoundsAudit::default(),
            deadlines,
            draws,
            held_back,
            limits,
            lines,
            money,
            shifts: ShiftAudit::default(),
            stock,
            forms,
            previous,
            report,
        }
    }

    pub fn fault(&mut self, order: Serial, finding: impl std::fmt::Display) {
        let number = OrderNumber { seller: self.seller, serial: order };
        self.report.fault(format!("order {number}: {finding}"));
    }

    /// Takes every order, by rising serial, with its ledger entries.
    pub fn order(&mut self, order: &Order, retired: bool, entries: &[Entry]) {
        self.expect_next(order.serial);
        if order.tickets.is_empty() {
            return self.fault(order.serial, "it has no tickets");
        }
        // The content counts too, since the id of a retired order may come again on another form.
        // A refused form may come again too, once its refusal has left memory.
        if order.has_people() {
            self.forms.push((order.keys.form.with(order.keys.content), order.serial));
        }
        self.report.orders += 1;
        self.report.live_tickets += order.live_tickets().count() as u64;
        self.report.entries += entries.len() as u64;
        let mut findings = self.money.add(order, entries, &mut self.report);
        findings.extend(order::check(order, retired, &self.scene));
        findings.extend(self.stock.add(order, retired));
        findings.extend(gate::check(order).map(str::to_owned));
        findings.extend(booking::check(order, &self.scene).map(str::to_owned));
        findings.extend(consent::check(order, &self.scene).map(str::to_owned));
        findings.extend(handling::check(order).map(str::to_owned));
        findings.extend(erasure::check(order, &self.scene).map(str::to_owned));
        self.bounds.add(order, &self.scene);
        self.deadlines.add(order, &self.scene);
        self.draws.add(order);
        self.shifts.add(entries);
        self.lines.add(order, &self.scene);
        self.held_back.add(order, &self.scene);
        if let Some(offer) = self.scene.open_offer(&order.tickets[0]) {
            self.limits.add(order, &offer, &self.scene);
        }
        findings.into_iter().for_each(|finding| self.fault(order.serial, finding));
    }

    fn expect_next(&mut self, serial: Serial) {
        let expected = Serial(self.previous.0 + 1);
        if serial > expected {
            self.fault(expected, format!("missing ({} in a row)", serial.0 - expected.0));
        }
        self.previous = serial;
    }

    pub fn finish(mut self, last_serial: Serial, archived: &BTreeMap<PoolKey, u32>) -> Report {
        if self.previous > last_serial {
            self.fault(self.previous, "its number has not been given out yet");
        }
        self.expect_next(Serial(last_serial.0 + 1));
        let mut forms = std::mem::take(&mut self.forms);
        forms.sort_unstable();
        for pair in forms.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.fault(pair[1].1, "its form made an earlier order too");
        }
        let mut findings = self.draws.finish(&self.scene, &mut self.report);
        findings.extend(self.deadlines.finish(self.report.orders));
        findings.extend(self.limits.finish());
        findings.extend(self.bounds.finish(&mut self.report));
        let counters = self
            .scene
            .facts_of(FactKind::Counters, "")
            .find_map(|fact| if let Fact::Counters(c) = fact { Some(*c) } else { None });
        findings.extend(self.lines.finish(counters.unwrap_or_default()));
        findings.sort();
        findings.into_iter().for_each(|(order, finding)| self.fault(order, finding));
        let batches = self
            .scene
            .facts_of(FactKind::BankBatch, "")
            .filter_map(|fact| if let Fact::BankBatch(b) = fact { Some(*b) } else { None });
        self.money.finish(
            counters.unwrap_or_default(),
            &batches.collect::<Vec<_>>(),
            &mut self.report,
        );
        self.shifts.finish(&self.scene, &mut self.report);
        passes::check(&self.scene, &mut self.report);
        self.held_back.finish(&self.scene, &mut self.report);
        let number = |serial| OrderNumber { seller: self.seller, serial };
        self.stock.finish(archived, number, &mut self.report);
        self.report
    }
}
