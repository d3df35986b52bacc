//! The facts that request threads need too. The engine and each published copy keep their own,
//! from the same changes.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use crate::records::{
    BankBatch, CallOff, Control, Cursor, Disruption, Draw, Fact, FactKey, FactKind, KeyHolder,
    Pass, PassState, Shift,
};
use crate::values::{Id, KeyedHash};

#[derive(Clone, Default)]
pub struct Facts {
    controls: HashMap<Id, Control>,
    draws: HashMap<Id, Draw>,
    keys: HashMap<[u8; 32], KeyHolder>,
    key_by_name: HashMap<Id, [u8; 32]>,
    registered: HashSet<KeyedHash>,
    rooms: HashMap<Id, Room>,
    cursors: BTreeMap<Id, Cursor>,
    batches: BTreeMap<u32, BankBatch>,
    call_offs: BTreeMap<Id, CallOff>,
    /// Each clerk's latest, by number and by clerk.
    shifts: BTreeMap<u32, Shift>,
    shift_by_clerk: HashMap<KeyedHash, u32>,
    /// The latest.
    pub disruption: Disruption,
}

#[derive(Clone, Default)]
struct Room {
    passes: HashMap<KeyedHash, Pass>,
    valid: u32,
    /// The valid ones again, by network and by presale code.
    by_key: HashMap<KeyedHash, u32>,
}

impl Room {
    fn count(&mut self, pass: &Pass, change: i32) {
        if pass.state == PassState::Valid {
            self.valid = self.valid.saturating_add_signed(change);
            for key in pass.code.into_iter().chain([pass.network]) {
                let count = self.by_key.remove(&key).unwrap_or(0).saturating_add_signed(change);
                self.by_key.extend((count > 0).then_some((key, count)));
            }
        }
    }
}

/// How many of an offer's forms are not decided.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crowd {
    pub queued: u32,
    pub entries: u32,
    /// By class.
    pub waiting: Vec<(Id, u32)>,
}

impl Facts {
    /// Replaces or, with none, forgets what is under `key`.
    pub(crate) fn set(&mut self, FactKey { kind, name, number }: &FactKey, fact: Option<&Fact>) {
        match kind {
            FactKind::Control => drop(self.controls.remove(name)),
            FactKind::Draw => drop(self.draws.remove(name)),
            FactKind::Key => drop(self.key_by_name.remove(name).map(|key| self.keys.remove(&key))),
            FactKind::Registration => drop(self.registered.remove(&KeyedHash(*number))),
            FactKind::Pass => self.remove_pass(name, KeyedHash(*number)),
            FactKind::Cursor => drop(self.cursors.remove(name)),
            FactKind::BankBatch => drop(self.batches.remove(&(*number as u32))),
            FactKind::CallOff => drop(self.call_offs.remove(name)),
            FactKind::Shift => drop(self.shifts.remove(&(*number as u32))),
            FactKind::Disruption => self.disruption = Disruption::default(),
            FactKind::DrawPage | FactKind::DrawResults | FactKind::Events | FactKind::Counters => {}
        }
        match fact {
            Some(Fact::Control(control)) => {
                drop(self.controls.insert(name.clone(), control.clone()))
            }
            Some(Fact::Draw(draw)) => drop(self.draws.insert(name.clone(), draw.clone())),
            Some(Fact::Key(holder)) => {
                self.key_by_name.insert(name.clone(), holder.digest);
                self.keys.insert(holder.digest, holder.clone());
            }
            Some(Fact::Registration(person)) => drop(self.registered.insert(*person)),
            Some(Fact::Pass(pass)) => {
                let room = self.rooms.entry_ref(name).or_default();
                room.count(pass, 1);
                room.passes.insert(pass.visitor, pass.clone());
            }
            Some(Fact::Cursor(cursor)) => drop(self.cursors.insert(name.clone(), cursor.clone())),
            Some(Fact::Shift(shift)) => {
                self.shift_by_clerk.insert(shift.clerk, shift.number);
                self.shifts.insert(shift.number, shift.clone());
            }
            Some(Fact::Disruption(job)) => self.disruption = job.clone(),
            Some(Fact::BankBatch(batch)) => drop(self.batches.insert(batch.number, *batch)),
            Some(Fact::CallOff(job)) => drop(self.call_offs.insert(name.clone(), job.clone())),
            Some(
                Fact::DrawPage(_) | Fact::DrawResults(_) | Fact::Events(_) | Fact::Counters(_),
            )
            | None => {}
        }
    }

    fn remove_pass(&mut self, offer: &Id, visitor: KeyedHash) {
        let Some(room) = self.rooms.get_mut(offer) else { return };
        room.passes.remove(&visitor).inspect(|pass| room.count(pass, -1));
        if room.passes.is_empty() {
            self.rooms.remove(offer);
        }
    }

    pub(super) fn has_controls(&self) -> bool {
        !self.controls.is_empty()
    }

    pub fn control(&self, target: &str) -> Option<&Control> {
        self.controls.get(target)
    }

    /// None until that reader of the events has begun.
    pub fn cursor(&self, reader: &str) -> Option<&Cursor> {
        self.cursors.get(reader)
    }

    /// By rising number.
    pub fn batches(&self) -> impl DoubleEndedIterator<Item = &BankBatch> {
        self.batches.values()
    }

    /// Each clerk's latest, by rising number.
    pub fn shifts(&self) -> impl DoubleEndedIterator<Item = &Shift> {
        self.shifts.values()
    }

    pub fn shift(&self, number: u32) -> Option<&Shift> {
        self.shifts.get(&number)
    }

    pub fn shift_of(&self, clerk: KeyedHash) -> Option<&Shift> {
        self.shift(*self.shift_by_clerk.get(&clerk)?)
    }

    pub fn call_off(&self, offer: &str) -> Option<&CallOff> {
        self.call_offs.get(offer)
    }

    pub fn is_called_off(&self, offer: &str) -> bool {
        self.call_offs.contains_key(offer)
    }

    pub fn draw(&self, offer: &str) -> Option<&Draw> {
        self.draws.get(offer)
    }

    /// In no order.
    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        self.draws.values()
    }

    pub fn key_holder(&self, digest: &[u8; 32]) -> Option<&KeyHolder> {
        self.keys.get(digest)
    }

    pub fn has_key(&self, name: &str) -> bool {
        self.key_by_name.contains_key(name)
    }

    /// In no order.
    pub fn key_holders(&self) -> impl Iterator<Item = &KeyHolder> {
        self.keys.values()
    }

    pub fn is_registered(&self, person: KeyedHash) -> bool {
        self.registered.contains(&person)
    }

    pub fn pass(&self, offer: &str, visitor: KeyedHash) -> Option<&Pass> {
        self.rooms.get(offer)?.passes.get(&visitor)
    }

    pub(crate) fn passes_of(&self, offer: &str, key: KeyedHash) -> u32 {
        self.rooms.get(offer).and_then(|room| room.by_key.get(&key).copied()).unwrap_or(0)
    }

    pub fn valid_passes(&self, offer: &str) -> u32 {
        self.rooms.get(offer).map_or(0, |room| room.valid)
    }
}
