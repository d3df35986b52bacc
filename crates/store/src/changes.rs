//! The net effect of a stretch of the journal.

use std::collections::BTreeMap;

use onsale_engine::records::{
    Activation, Batch, BatchReader, Entry, Fact, FactKey, FactKind, Record, serial_of_order,
};
use onsale_engine::stock::PoolKey;
use onsale_engine::values::{Serial, Time};
use onsale_engine::{Position, StateError};

use crate::{Result, checksum_of};

const ORDERS_PER_PAGE: u64 = 32;

pub struct Changes<'a> {
    pub after: Position,
    pub until: Position,
    /// Of the last batch, if there is one.
    pub(crate) batch_checksum: Option<u32>,
    pub orders: BTreeMap<Serial, OrderChange<'a>>,
    pub entries: Vec<Entry>,

    pub activation: Option<Activation>,
    pub archived: BTreeMap<PoolKey, u32>,
    pub facts: BTreeMap<FactKey, FactChange>,
}

#[derive(Default)]
pub struct FactChange {
    /// None if it was only forgotten.
    pub fact: Option<Fact>,
    pub is_live: bool,
}

#[derive(Default)]
pub struct OrderChange<'a> {
    pub record: Option<&'a [u8]>,
    pub sealed: Option<&'a [u8]>,
    /// If it has left memory: when its last offer ended.
    pub retired: Option<Time>,
}

impl<'a> Changes<'a> {
    pub fn of(after: Position, batches: &'a [Batch]) -> Result<Changes<'a>> {
        let (orders, entries, activation, archived, facts) = Default::default();
        let batch_checksum = batches.last().map(checksum_of);
        let mut changes = Changes {
            after,
            until: after,
            batch_checksum,
            orders,
            entries,
            activation,
            archived,
            facts,
        };
        for batch in batches {
            let (after, found) = (changes.until.sequence, batch.sequence);
            if found != after + 1 {
                return Err(StateError::Gap { after, found }.into());
            }
            let records = BatchReader::new(&batch.bytes)?;
            (changes.until.sequence, changes.until.time) = (found, records.time);
            for record in records {
                changes.add(record?)?;
            }
        }
        Ok(changes)
    }

    /// About how many pages of earlier orders folding this would write again.
    pub fn pages_revisited(&self) -> usize {
        let earlier = self.orders.range(..=self.after.last_serial);
        let mut pages: Vec<_> = earlier.map(|(serial, _)| serial.0 / ORDERS_PER_PAGE).collect();
        pages.dedup();
        pages.len()
    }

    fn add(&mut self, record: Record<'a>) -> Result<()> {
        match record {
            Record::Order(bytes) => {
                let serial = serial_of_order(bytes)?;
                self.until.last_serial = self.until.last_serial.max(serial);
                let change = self.orders.entry(serial).or_default();
                (change.record, change.retired) = (Some(bytes), None);
            }
            Record::Personal(serial, bytes) => {
                self.orders.entry(serial).or_default().sealed = Some(bytes);
            }
            Record::Retired(serial, ended) => {
                self.orders.entry(serial).or_default().retired = Some(ended)
            }
            Record::Entry(entry) => self.entries.push(entry),

            Record::Fact(fact) => {
                let key = fact.key();
                let is_live = key.kind != FactKind::Events;
                self.facts.insert(key, FactChange { fact: Some(fact), is_live });
            }
            Record::Forget(key) => self.facts.entry(key).or_default().is_live = false,
            Record::Catalog(activation) => self.activation = Some(activation),
            Record::Archived(archived) => {
                let key = PoolKey { offer: archived.offer, pool: archived.pool };
                self.archived.insert(key, archived.sold);
            }
        }
        Ok(())
    }
}
