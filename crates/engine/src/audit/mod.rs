//! Rechecks stock, people and money from stored records alone. It shares no index with the
//! state: it collects plain lists, sorts them, and looks at neighbours.

mod money;
mod stock;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::stock::StockAudit;
use crate::catalog::Catalog;
use crate::records::{Entry, Message, Order, Status};
use crate::stock::PoolKey;
use crate::values::{KeyedHash, OrderNumber, SellerCode, Serial, Time};

/// The findings that are kept word for word. The rest are only counted.
const MOST_TOLD: usize = 100;

#[derive(Debug, Default)]
pub struct Report {
    pub orders: u64,
    pub live_tickets: u64,
    pub entries: u64,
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

pub struct Auditor {
    seller: SellerCode,
    stock: StockAudit,
    forms: Vec<(KeyedHash, Serial)>,
    previous: Serial,
    pub report: Report,
}

impl Auditor {
    /// `now` is the time of the last batch.
    pub fn new(seller: SellerCode, catalog: Arc<Catalog>, now: Time) -> Auditor {
        let (stock, report) = (StockAudit::new(catalog, now), Report::default());
        Auditor { seller, stock, forms: Vec::new(), previous: Serial(0), report }
    }

    pub fn fault(&mut self, order: Serial, finding: impl std::fmt::Display) {
        let number = OrderNumber { seller: self.seller, serial: order };
        self.report.fault(format!("order {number}: {finding}"));
    }

    /// Takes every order, by rising serial, with its ledger entries and unsent messages.
    pub fn order(&mut self, order: &Order, retired: bool, entries: &[Entry], outbox: &[Message]) {
        self.expect_next(order.serial);
        // The content counts too, since the id of a retired order may come again on another form.
        // A refused form may come again too, once its refusal has left memory.
        if order.status != Status::Refused {
            self.forms.push((order.keys.form.with(order.keys.content), order.serial));
        }
        self.report.orders += 1;
        self.report.live_tickets += order.live_tickets().count() as u64;
        self.report.entries += entries.len() as u64;
        let mut findings = money::check(order, entries, outbox);
        findings.extend(self.stock.add(order, retired));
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
        let number = |serial| OrderNumber { seller: self.seller, serial };
        self.stock.finish(archived, number, &mut self.report);
        self.report
    }
}
