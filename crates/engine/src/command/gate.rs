//! What gates send, and why they are refused.

use minicbor::{Decode, Encode};

use crate::records::GateFault;
use crate::values::{Id, KeyedHash, Serial, Time};

/// What a gate lets people in for.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Checkpoint {
    #[n(0)]
    pub offers: Vec<Id>,
    /// For runs. The station, for a stop that belongs to one.
    #[n(1)]
    pub station: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Scan {
    /// The same when it is sent again.
    #[n(0)]
    pub id: KeyedHash,
    #[n(1)]
    pub gate: Id,
    #[n(2)]
    pub checkpoint: Checkpoint,
    /// Set if the gate has let the person in already, by itself.
    #[n(3)]
    pub offline_at: Option<Time>,
}

/// What a signed code says of its ticket, beside which one it is.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Issue {
    #[n(0)]
    pub version: u16,
    /// A store that is restored from a backup gives some order numbers out again.
    #[n(1)]
    pub mark: u16,
}

/// `ticket` is an index. Each can be sent again without effect.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum GateAction {
    #[n(0)]
    Scan {
        #[n(0)]
        ticket: u8,
        /// None if its holder showed their document.
        #[n(1)]
        issue: Option<Issue>,
        #[n(2)]
        scan: Box<Scan>,
    },
    #[n(1)]
    Reissue {
        #[n(0)]
        ticket: u8,
        /// The version of the code that is to stop working.
        #[n(1)]
        replaces: Option<u16>,
    },
    /// Staff have seen to the conflict of this scan.
    #[n(2)]
    Dismiss(#[n(0)] KeyedHash),
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum GateRefusal {
    #[n(0)]
    TurnedAway {
        #[n(0)]
        order: Serial,
        #[n(1)]
        ticket: u8,
        #[n(2)]
        fault: GateFault,
    },
    /// Nothing goes by this code or document.
    #[n(1)]
    NoTicket,
    /// It cannot be refunded, changed or reissued, since it has admitted somebody.
    #[n(2)]
    TicketUsed,
    #[n(3)]
    ReissueLimit {
        #[n(0)]
        most: u8,
    },
}

impl From<GateRefusal> for super::Refusal {
    fn from(refusal: GateRefusal) -> super::Refusal {
        super::Refusal::Gate(refusal)
    }
}
