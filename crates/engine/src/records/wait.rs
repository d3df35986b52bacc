//! An entry on the waitlist.

use minicbor::{Decode, Encode};

use super::{Channel, Method, Order, Status, Ticket};
use crate::values::{Amount, KeyedHash, Share, Time};

/// While it waits, its order has the tickets of the dearest option.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Wait {
    /// Those that can still be filled, the favourite first. None are kept once it has ended.
    #[n(0)]
    pub options: Vec<WaitOption>,
    /// The buyer's cut-off. Each option also ends with its sale.
    #[n(1)]
    pub until: Option<Time>,
    #[n(2)]
    pub method: Method,
    /// The total of its dearest option, when it was entered.
    #[n(3)]
    pub prepay: Amount,
    /// Among the seller's entries, from 1, in the order in which they were prepaid.
    #[n(4)]
    pub turn: Option<u64>,
    /// The index of the payment. A free entry has none.
    #[n(5)]
    pub paid_by: Option<u8>,
}

/// What an entry would be filled with, at the prices that its buyer agreed to.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct WaitOption {
    #[n(0)]
    pub tickets: Vec<Ticket>,
    #[n(1)]
    pub booking_fee: Amount,
    #[n(2)]
    pub fee_tax: Share,
    /// As it was when the entry was made.
    #[n(3)]
    pub starts: Time,
}

impl WaitOption {
    pub fn total(&self) -> Amount {
        self.tickets.iter().map(|ticket| ticket.price).sum::<Amount>() + self.booking_fee
    }
}

impl Order {
    /// Its entry, while that is on the waitlist or has still to be prepaid.
    pub fn live_wait(&self) -> Option<&Wait> {
        self.extra().wait.as_deref().filter(|_| self.status == Status::Waiting)
    }

    /// Where it stands in every line that it is in. Those who missed a draw come first.
    pub fn turn(&self) -> Option<u64> {
        let of_entry = || Some(u64::from(u32::MAX) + self.live_wait()?.turn?);
        self.extra()
            .rank
            .map(u64::from)
            .or_else(of_entry)
            .filter(|_| self.status == Status::Waiting)
    }

    /// The tickets of each thing that it is in line for.
    pub fn awaited(&self) -> impl Iterator<Item = &[Ticket]> {
        let options = self.live_wait().map(|wait| &wait.options[..]);
        let own =
            (self.status == Status::Waiting && options.is_none()).then_some(&self.tickets[..]);
        own.into_iter().chain(options.into_iter().flatten().map(|option| &option.tickets[..]))
    }

    pub(crate) fn is_unpaid_entry(&self) -> bool {
        self.live_wait().is_some_and(|wait| wait.turn.is_none())
    }

    /// What its options count under until it is prepaid.
    pub(crate) fn unpaid_entry_key(&self) -> Option<KeyedHash> {
        (self.channel == Channel::Public).then(|| self.keys.network.within("(entries)"))
    }

    /// The money that is kept for it while it waits.
    pub fn prepaid(&self) -> Amount {
        let paid = self.live_wait().filter(|wait| wait.paid_by.is_some());
        paid.map_or(Amount::ZERO, |wait| wait.prepay)
    }
}
