//! What a seller keeps besides orders and the catalog: small records, each under its own key.

use minicbor::{Decode, Encode};

use super::{
    BankBatch, CallOff, Counters, Cursor, Disruption, Draw, DrawPage, DrawResults, EventPage, Shift,
};
use crate::values::{Id, KeyedHash, Time};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Fact {
    #[n(0)]
    Control(#[n(0)] Control),
    #[n(1)]
    Key(#[n(0)] KeyHolder),
    /// Of the number that staff gave to someone without documents, together with their name.
    #[n(2)]
    Registration(#[n(0)] KeyedHash),
    #[n(3)]
    Pass(#[n(0)] Pass),
    #[n(4)]
    Draw(#[n(0)] Draw),
    #[n(5)]
    DrawPage(#[n(0)] DrawPage),
    #[n(6)]
    DrawResults(#[n(0)] DrawResults),
    #[n(7)]
    Events(#[n(0)] EventPage),
    #[n(8)]
    Counters(#[n(0)] Counters),
    #[n(9)]
    Cursor(#[n(0)] Cursor),
    #[n(10)]
    BankBatch(#[n(0)] BankBatch),
    #[n(11)]
    CallOff(#[n(0)] CallOff),
    #[n(12)]
    Disruption(#[n(0)] Disruption),
    #[n(13)]
    Shift(#[n(0)] Shift),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(index_only)]
pub enum FactKind {
    #[n(0)]
    Control,
    #[n(1)]
    Key,
    #[n(2)]
    Registration,
    #[n(3)]
    Pass,
    #[n(4)]
    Draw,
    #[n(5)]
    DrawPage,
    #[n(6)]
    DrawResults,
    #[n(7)]
    Events,
    #[n(8)]
    Counters,
    #[n(9)]
    Cursor,
    #[n(10)]
    BankBatch,
    #[n(11)]
    CallOff,
    #[n(12)]
    Disruption,
    #[n(13)]
    Shift,
}

impl FactKind {
    /// The tables store these.
    pub fn name(self) -> &'static str {
        match self {
            FactKind::Control => "control",
            FactKind::Key => "key",
            FactKind::Registration => "registration",
            FactKind::Pass => "pass",
            FactKind::Draw => "draw",
            FactKind::DrawPage => "draw_page",
            FactKind::DrawResults => "draw_results",
            FactKind::Events => "events",
            FactKind::Counters => "counters",
            FactKind::Cursor => "cursor",
            FactKind::BankBatch => "bank_batch",
            FactKind::CallOff => "call_off",
            FactKind::Disruption => "disruption",
            FactKind::Shift => "shift",
        }
    }

    /// Whether the tables keep it once memory has forgotten it.
    pub fn is_history(self) -> bool {
        matches!(
            self,
            FactKind::Draw
                | FactKind::DrawPage
                | FactKind::DrawResults
                | FactKind::Events
                | FactKind::Shift
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct FactKey {
    #[n(0)]
    pub kind: FactKind,
    #[n(1)]
    pub name: Id,
    #[n(2)]
    pub number: u64,
}

impl Fact {
    pub fn key(&self) -> FactKey {
        let (kind, name, number) = match self {
            Fact::Control(control) => (FactKind::Control, &control.target, 0),
            Fact::Key(holder) => (FactKind::Key, &holder.name, 0),
            Fact::Registration(person) => (FactKind::Registration, &Id::default(), person.0),
            Fact::Pass(pass) => (FactKind::Pass, &pass.offer, pass.visitor.0),
            Fact::Draw(draw) => (FactKind::Draw, &draw.offer, 0),
            Fact::DrawPage(page) => (FactKind::DrawPage, &page.offer, page.first.into()),
            Fact::DrawResults(page) => (FactKind::DrawResults, &page.offer, page.first.into()),
            Fact::Events(page) => (FactKind::Events, &Id::default(), page.last),
            Fact::Counters(_) => (FactKind::Counters, &Id::default(), 0),
            Fact::Cursor(cursor) => (FactKind::Cursor, &cursor.reader, 0),
            Fact::BankBatch(batch) => (FactKind::BankBatch, &Id::default(), batch.number.into()),
            Fact::CallOff(call_off) => (FactKind::CallOff, &call_off.offer, 0),
            Fact::Disruption(_) => (FactKind::Disruption, &Id::default(), 0),
            Fact::Shift(shift) => {
                (FactKind::Shift, &Shift::shelf_of(shift.opened_at), shift.number.into())
            }
        };
        FactKey { kind, name: name.clone(), number }
    }
}

/// What staff have done to the sale of an event, a timetable, a run or an exam.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Control {
    #[n(0)]
    pub target: Id,
    #[n(1)]
    pub paused: bool,
    #[n(2)]
    pub released: Vec<Released>,
    /// Since then it may not take place: nothing is sold, and what had not started is refunded free.
    #[n(3)]
    pub suspended_at: Option<Time>,
}

/// What staff have put on sale of one class. It only grows.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Released {
    #[n(0)]
    pub class: Id,
    #[n(1)]
    pub waves: Vec<Id>,
    #[n(2)]
    pub reserve: u32,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct KeyHolder {
    #[n(0)]
    pub name: Id,
    #[n(1)]
    pub is_clerk: bool,
    /// Of the key, which is random.
    #[cbor(n(2), with = "minicbor::bytes")]
    pub digest: [u8; 32],
}

/// A visitor's latest admission to an offer's room.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Pass {
    #[n(0)]
    pub offer: Id,
    /// Of a document or a verified phone.
    #[n(1)]
    pub visitor: KeyedHash,
    /// The batch that gave it out, which tells it from the visitor's earlier ones.
    #[n(2)]
    pub turn: u64,
    #[n(3)]
    pub expires_at: Time,
    #[n(4)]
    pub state: PassState,
    /// Where the visitor joined from.
    #[n(5)]
    pub network: KeyedHash,
    /// The valid passes that this network could have, unless it is exempt.
    #[n(6)]
    pub most: Option<u32>,
    /// The key of the presale code that it was won with, if that has limited uses.
    #[n(7)]
    pub code: Option<KeyedHash>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum PassState {
    #[n(0)]
    Valid,
    #[n(1)]
    Used,
    #[n(2)]
    Expired,
}
