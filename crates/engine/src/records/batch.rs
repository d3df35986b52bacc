//! A row of the journal: the time, then the new version of each record that changed.

use minicbor::{Decode, Decoder, Encode};

use super::format::{FormatError, check_version, write, write_versioned};
use super::{Entry, Fact, FactKey};
use crate::values::{Id, Serial, Time};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum Record<'a> {
    /// An encoded [`super::Order`]. Memory, the journal and the tables keep the same bytes.
    #[n(0)]
    Order(#[cbor(b(0), with = "minicbor::bytes")] &'a [u8]),
    /// An order's personal data, sealed before it reached the engine. It is empty for a refused
    /// form and an erased order.
    #[n(1)]
    Personal(#[n(0)] Serial, #[cbor(b(1), with = "minicbor::bytes")] &'a [u8]),
    #[n(2)]
    Entry(#[n(0)] Entry),

    #[n(5)]
    Catalog(#[n(0)] Activation),
    /// The order leaves memory. It stays in the tables. With when its last offer ended.
    #[n(6)]
    Retired(#[n(0)] Serial, #[n(1)] Time),
    #[n(7)]
    Archived(#[n(0)] Archived),
    #[n(8)]
    Fact(#[n(0)] Fact),
    /// The fact leaves memory and, unless it is history, the tables.
    #[n(9)]
    Forget(#[n(0)] FactKey),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
#[cbor(transparent)]
pub struct BlobHash(#[cbor(n(0), with = "minicbor::bytes")] pub [u8; 32]);

/// Makes a stored catalog the current one.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Activation {
    #[n(0)]
    pub version: u64,
    #[n(1)]
    pub blob: BlobHash,
    /// The last order that was taken under an earlier catalog.
    #[n(2)]
    pub after: Option<Serial>,
}

/// How many tickets of a finished event have left memory: valid ones by pool, and released ones.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Archived {
    #[n(0)]
    pub offer: Id,
    #[n(1)]
    pub pool: Id,
    #[n(2)]
    pub sold: u32,
}

impl Archived {
    /// Stands for a pool, and counts the event's released tickets. No class has such an id.
    pub const RELEASED: &str = "(released)";
}

#[derive(Clone, Debug)]
pub struct Batch {
    /// From 1, without gaps, for each seller.
    pub sequence: u64,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct BatchWriter {
    records: Vec<u8>,
    /// Whether to write a batch even if it has no records.
    time_matters: bool,
}

impl BatchWriter {
    pub fn push(&mut self, record: &Record) {
        write(record, &mut self.records);
    }

    pub fn bytes_written(&self) -> usize {
        self.records.len()
    }

    pub(crate) fn keep_time(&mut self) {
        self.time_matters = true;
    }

    pub fn finish(&mut self, now: Time) -> Option<Vec<u8>> {
        if !std::mem::take(&mut self.time_matters) && self.records.is_empty() {
            return None;
        }
        let mut bytes = Vec::with_capacity(self.records.len() + 10);
        write_versioned(&now, &mut bytes);
        bytes.append(&mut self.records);
        Some(bytes)
    }
}

pub struct BatchReader<'a> {
    pub time: Time,
    decoder: Decoder<'a>,
}

impl<'a> BatchReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<BatchReader<'a>, FormatError> {
        let mut decoder = Decoder::new(check_version(bytes)?);
        Ok(BatchReader { time: decoder.decode()?, decoder })
    }
}

impl<'a> Iterator for BatchReader<'a> {
    type Item = Result<Record<'a>, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        let more = self.decoder.position() < self.decoder.input().len();
        more.then(|| Ok(self.decoder.decode()?))
    }
}
