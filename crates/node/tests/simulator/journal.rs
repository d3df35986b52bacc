//! A journal whose appends fail on demand, and a plain copy of all that has landed in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use onsale_engine::records::{
    Activation, Batch, BatchReader, Disruption, Draw, Entry, Event, Fact, Order, Record,
    decode_versioned,
};
use onsale_engine::values::{Id, KeyedHash, Serial, Time};
use onsale_store::{Journal, Result, Seller, StoreError};
use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    BeforeLanding,
    AfterLanding,
}

pub struct FaultyJournal {
    pub real: Arc<dyn Journal>,
    pub fault: Mutex<Option<Fault>>,
    pub landed: Mutex<Option<Batch>>,
}

impl Journal for FaultyJournal {
    fn append(&self, seller: &Seller, batch: &Batch) -> Result<()> {
        let fault = *self.fault.lock();
        if fault != Some(Fault::BeforeLanding) {
            self.real.append(seller, batch).expect("the real journal takes every batch");
            *self.landed.lock() = Some(batch.clone());
        }
        fault.map_or(Ok(()), |fault| {
            Err(StoreError::File { path: "journal".into(), cause: format!("{fault:?}") })
        })
    }

    fn read(&self, seller: &Seller, first: u64, enough_bytes: usize) -> Result<Vec<Batch>> {
        self.real.read(seller, first, enough_bytes)
    }

    fn trim(&self, seller: &Seller, keep_from: u64) -> Result<bool> {
        self.real.trim(seller, keep_from)
    }

    fn is_empty(&self) -> Result<bool> {
        self.real.is_empty()
    }

    fn check_room(&self) -> Result<()> {
        self.real.check_room()
    }

    fn settle(&self) -> Result<()> {
        self.real.settle()
    }
}

#[derive(Default)]
pub struct History {
    pub sequence: u64,
    pub time: Time,
    pub orders: BTreeMap<Serial, Order>,
    /// The orders that the last batch wrote, each after the version that it replaced.
    pub versions: Vec<(Option<Order>, Order)>,
    /// How often any order has changed.
    pub order_changes: usize,
    pub ledger: Vec<Entry>,
    pub events: Vec<Event>,
    pub activation: Option<Activation>,
    pub disruption: Disruption,
    pub draws: BTreeMap<Id, Draw>,
    /// The draws that made decisions in the last batch, in order.
    pub drawn: Vec<Id>,
    /// The last order before the last batch.
    pub earlier_serial: Serial,
    /// The orders of earlier batches that the last one wrote again.
    pub changed: BTreeSet<Serial>,
    /// Who got a place on a train in the last batch.
    pub travellers: Vec<KeyedHash>,
    /// The orders that ever had personal data.
    pub personal: BTreeSet<Serial>,
    /// What each order has of it now.
    pub sealed: BTreeMap<Serial, Vec<u8>>,
}

impl History {
    /// Returns the orders that retired in `batch`.
    pub fn add(&mut self, batch: &Batch) -> Vec<Serial> {
        let records = BatchReader::new(&batch.bytes).unwrap();
        assert_eq!(batch.sequence, self.sequence + 1, "the journal has a gap");
        assert!(records.time >= self.time, "the journal's time went back");
        (self.sequence, self.time) = (batch.sequence, records.time);
        (self.drawn, self.changed, self.travellers, self.versions) = Default::default();
        self.earlier_serial = Serial(self.orders.len() as u64);
        let mut retired = Vec::new();
        for record in records {
            match record.unwrap() {
                Record::Order(bytes) => {
                    let order: Order = decode_versioned(bytes).unwrap();
                    self.changed
                        .extend(Some(order.serial).filter(|&serial| serial <= self.earlier_serial));
                    let earlier = self.orders.get(&order.serial);
                    if earlier.is_none_or(|earlier| earlier.live_tickets().count() == 0) {
                        let riders = order.live_tickets().filter(|ticket| ticket.journey.is_some());
                        self.travellers.extend(riders.map(|ticket| ticket.person));
                    }
                    self.order_changes += usize::from(earlier != Some(&order));
                    self.versions.push((self.orders.insert(order.serial, order.clone()), order));
                }
                Record::Personal(serial, sealed) => {
                    self.personal.extend(sealed.first().map(|_| serial));
                    self.sealed.insert(serial, sealed.to_vec());
                }
                Record::Entry(entry) => self.ledger.push(entry),
                Record::Retired(serial, _) => retired.push(serial),
                Record::Catalog(activation) => self.activation = Some(activation),
                Record::Fact(Fact::Draw(draw)) => drop(self.draws.insert(draw.offer.clone(), draw)),
                Record::Fact(Fact::Disruption(job)) => self.disruption = job,
                Record::Fact(Fact::DrawResults(results)) => self.drawn.push(results.offer),
                Record::Fact(Fact::Events(page)) => {
                    self.events.extend(page.events);
                    assert_eq!(
                        (page.last, page.at),
                        (self.events.len() as u64, self.time),
                        "the events have a gap"
                    );
                }
                _ => {}
            }
        }
        retired
    }
}
