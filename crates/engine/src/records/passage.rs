//! What has happened to a ticket at gates.

use minicbor::{Decode, Encode};

use super::{Order, Ticket};
use crate::values::{Id, KeyedHash, Time};

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct GateLog {
    /// In the order in which they became known.
    #[n(0)]
    pub passages: Vec<Passage>,
    /// How often a new code was asked for, and when last.
    #[n(1)]
    pub reissued: Option<(u8, Time)>,
}

/// Somebody was let through.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Passage {
    /// Of the id that the gate gave its scan.
    #[n(0)]
    pub scan: KeyedHash,
    #[n(1)]
    pub at: Time,
    /// What staff call the gate.
    #[n(2)]
    pub gate: Id,
    #[n(3)]
    pub was_offline: bool,
    /// Why the gate would have refused, had it been online.
    #[n(4)]
    pub conflict: Option<GateFault>,
    /// Set until staff have seen to its conflict.
    #[n(5)]
    pub needs_staff: bool,
}

/// Why a ticket does not admit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum GateFault {
    #[n(0)]
    Used,
    #[n(1)]
    Refunded,
    #[n(2)]
    Changed,
    /// It has been reissued or reseated since this code was made.
    #[n(3)]
    OldCode,
    #[n(4)]
    CalledOff,
    #[n(5)]
    Suspended,
    #[n(6)]
    Unpaid,
    #[n(7)]
    WrongEvent,
    #[n(8)]
    WrongTrain,
    #[n(9)]
    WrongDay,
    #[n(10)]
    WrongStation,
    /// Its event or run ended long ago.
    #[n(11)]
    Over,
}

impl GateFault {
    pub fn name(self) -> &'static str {
        match self {
            GateFault::Used => "used",
            GateFault::Refunded => "refunded",
            GateFault::Changed => "changed",
            GateFault::OldCode => "old_code",
            GateFault::CalledOff => "called_off",
            GateFault::Suspended => "suspended",
            GateFault::Unpaid => "unpaid",
            GateFault::WrongEvent => "wrong_event",
            GateFault::WrongTrain => "wrong_train",
            GateFault::WrongDay => "wrong_day",
            GateFault::WrongStation => "wrong_station",
            GateFault::Over => "over",
        }
    }

    pub fn is_wrong_place(self) -> bool {
        use GateFault::*;
        matches!(self, WrongEvent | WrongTrain | WrongDay | WrongStation)
    }
}

impl Passage {
    /// A gate that let somebody in where the ticket is not for has not used it up.
    pub fn uses_ticket(&self) -> bool {
        self.conflict.is_none_or(|fault| !fault.is_wrong_place() && fault != GateFault::Unpaid)
    }
}

impl Ticket {
    pub fn passages(&self) -> &[Passage] {
        self.extra().gate.as_ref().map_or(&[], |log| &log.passages)
    }

    pub fn passage(&self, scan: KeyedHash) -> Option<&Passage> {
        self.passages().iter().find(|passage| passage.scan == scan)
    }

    /// The passage that used it up.
    pub fn used(&self) -> Option<&Passage> {
        self.passages().iter().find(|passage| passage.uses_ticket())
    }

    /// Where it boards, if it is for a train.
    pub fn station(&self) -> Option<&Id> {
        self.calls().map(|(from, _)| &from.stop)
    }

    pub(crate) fn gate_log(&mut self) -> &mut GateLog {
        self.extra_mut().gate.get_or_insert_default()
    }
}

impl Order {
    pub(crate) fn passages_mut(&mut self) -> impl Iterator<Item = &mut Passage> {
        let logs = self.tickets.iter_mut().filter_map(|t| t.extra.as_mut()?.gate.as_mut());
        logs.flat_map(|log| &mut log.passages)
    }

    /// The passages that wait for staff, each with the index of its ticket.
    pub fn gate_conflicts(&self) -> impl Iterator<Item = (usize, &Passage)> {
        self.tickets.iter().enumerate().flat_map(|(index, ticket)| {
            ticket.passages().iter().filter(|one| one.needs_staff).map(move |one| (index, one))
        })
    }
}
