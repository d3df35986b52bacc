//! What a follower sends to the writer in one row of the inbox, and what it gets back.

use minicbor::{Decode, Encode};
use onsale_engine::catalog::Catalog;
use onsale_engine::values::Time;
use onsale_engine::{Command, Form, Outcome, Refusal};

use super::{Errand, Told};

/// Each kind travels apart and has its own share of a batch. The writer takes them in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(index_only)]
pub(super) enum Kind {
    /// Payments, cancellations, and staff.
    #[n(0)]
    Calls,
    #[n(1)]
    Catalog,
    /// Of clerks and institutions.
    #[n(2)]
    KeyedForms,
    #[n(3)]
    Forms,
    /// They may be resends of orders that have left memory, which only a refusal brings out.
    #[n(4)]
    LateForms,
    /// Errands, and admissions to a room.
    #[n(5)]
    Visits,
}

impl Kind {
    pub const COUNT: usize = 6;

    pub fn of(command: &Command, catalog: &Catalog, now: Time) -> Kind {
        match (command, command.forms()) {
            (Command::ChangeCatalog { .. }, _) => Kind::Catalog,
            (Command::Admit { .. }, _) => Kind::Visits,
            (_, []) => Kind::Calls,
            (_, forms) if forms.iter().any(|form| catalog.has_retired(&form.wish.offer, now)) => {
                Kind::LateForms
            }
            (_, [first, ..]) if first.applicant.channel.has_key() => Kind::KeyedForms,
            _ => Kind::Forms,
        }
    }

    /// A promised parcel may be decided twice, which is safe only for a form.
    pub fn can_be_promised(self) -> bool {
        matches!(self, Kind::KeyedForms | Kind::Forms)
    }
}

#[derive(Encode, Decode)]
pub(super) struct Parcel {
    /// Promised forms are decided as of then. It also tells the writer of a move of the test clock.
    #[n(0)]
    pub sent_at: Time,
    #[n(1)]
    pub commands: Vec<Command>,
    #[n(2)]
    pub errands: Vec<Errand>,
    #[n(3)]
    pub kind: Kind,
}

/// In the order of the parcel. It is empty for one that was not carried out.
#[derive(Default, Encode, Decode)]
pub(super) struct Answer {
    #[n(0)]
    pub outcomes: Vec<Result<Outcome, Refusal>>,
    #[n(1)]
    pub told: Vec<Told>,
}

impl Parcel {
    pub fn forms(&self) -> impl Iterator<Item = &Form> {
        self.commands.iter().flat_map(Command::forms)
    }

    pub fn weight(&self) -> usize {
        self.commands.iter().map(crate::seller::weight).sum::<usize>() + self.errands.len()
    }
}
