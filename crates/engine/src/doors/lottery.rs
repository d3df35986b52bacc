//! The arithmetic of a draw, which anyone can repeat. Everything hashed is text, so that
//! `sha256sum` can check it too. Published records depend on all of it, so it never changes.

use std::fmt::{self, Display};

use sha2::{Digest as _, Sha256};

use crate::catalog::{Door, Offer};
use crate::records::{Closing, Digest, EntryCode};
use crate::values::Time;

/// Of drand's quicknet: when its first round was due, and the seconds between two.
const GENESIS: i64 = 1_692_803_367;
const PERIOD: i64 = 3;
/// The announced round is due this long after the draw closes.
const NOTICE_SECONDS: i64 = 60;
/// The hash of the list is public for at least this long before its round is due.
const LEAST_NOTICE_SECONDS: i64 = 15;

/// What the seeds of a store's draws derive from. Nobody outside may know it.
#[derive(Clone, Copy, Default)]
pub struct DrawKey(pub [u8; 32]);

impl DrawKey {
    pub(crate) fn seed(&self, offer: &str) -> [u8; 32] {
        // The length keeps one offer's seed from being extended into another's.
        let length = (offer.len() as u64).to_be_bytes();
        Sha256::new_with_prefix(self.0).chain_update(length).chain_update(offer).finalize().into()
    }

    pub fn commitment(&self, offer: &str) -> Digest {
        commitment_to(&self.seed(offer))
    }
}

pub fn commitment_to(seed: &[u8]) -> Digest {
    Digest(Sha256::digest(hex::encode(seed)).into())
}

impl EntryCode {
    /// The entrant makes the form id, so the server cannot pass one entry off as two people's.
    pub fn of(form_id: &str) -> EntryCode {
        EntryCode(*Sha256::digest(form_id).first_chunk().expect("a digest has 32 bytes"))
    }

    pub fn parse(text: &str) -> Option<EntryCode> {
        hex::FromHex::from_hex(text).ok().map(EntryCode)
    }

    fn digits(self) -> [u8; 32] {
        let mut digits = [0; 32];
        hex::encode_to_slice(self.0, &mut digits).expect("two digits a byte");
        digits
    }
}

impl Display for EntryCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::str::from_utf8(&self.digits()).expect("digits are ASCII"))
    }
}

impl Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Hashes the offer's id and then each entry, a line each.
#[derive(Clone)]
pub struct ListHasher(Sha256);

impl ListHasher {
    pub fn new(offer: &str) -> ListHasher {
        ListHasher(Sha256::new_with_prefix(offer).chain_update("\n"))
    }

    pub fn add(&mut self, entry: EntryCode) {
        self.0.update(entry.digits());
        self.0.update("\n");
    }

    pub fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

/// Gives each entry its lot. The lowest goes first, and of equal ones the earlier in the list.
#[derive(Clone)]
pub struct Lots(Sha256);

impl Lots {
    pub fn new(entries_hash: Digest, randomness: &[u8]) -> Lots {
        let mixed = Sha256::digest(format!("{entries_hash}{}", hex::encode(randomness)));
        Lots(Sha256::new_with_prefix(hex::encode(mixed)))
    }

    pub fn of(&self, entry: EntryCode) -> u64 {
        let digest = self.0.clone().chain_update(entry.digits()).finalize();
        u64::from_be_bytes(*digest.first_chunk().expect("a digest has 32 bytes"))
    }

    /// The indexes of `entries`, in the order drawn.
    pub fn order(&self, entries: impl Iterator<Item = EntryCode>) -> Vec<u32> {
        let mut lots: Vec<(u64, u32)> = entries.map(|entry| self.of(entry)).zip(0..).collect();
        lots.sort_unstable();
        lots.into_iter().map(|(_, index)| index).collect()
    }
}

pub fn round_is_due(round: u64) -> Time {
    let periods = i64::try_from(round).unwrap_or(i64::MAX) - 1;
    Time(GENESIS).plus(periods.saturating_mul(PERIOD))
}

/// How the catalog has an offer's draw closing, if it has one.
pub fn planned_closing(offer: &Offer) -> Option<Closing> {
    let Door::Draw { drand, .. } = offer.terms().admission.door else { return None };
    offer.draw_closes().map(|at| Closing { at, round: drand.then(|| announced_round(at)) })
}

pub fn announced_round(closes: Time) -> u64 {
    let since_genesis = (closes.plus(NOTICE_SECONDS).0 - GENESIS).max(0) as u64;
    since_genesis.div_ceil(PERIOD as u64) + 1
}

/// The round for a list that is sealed at `now`.
pub fn sealed_round(announced: u64, now: Time) -> u64 {
    let is_in_time = now.plus(LEAST_NOTICE_SECONDS) <= round_is_due(announced);
    if is_in_time { announced } else { announced_round(now) }
}
