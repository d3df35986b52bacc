//! A clerk's time at the counter, with the cash that went through their hands.

use minicbor::{Decode, Encode};

use crate::values::{Amount, Currency, Id, KeyedHash, Time};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Shift {
    /// Among the seller's, from 1. Its ledger entries have it.
    #[n(0)]
    pub number: u32,
    /// What the clerk's orders have for a network.
    #[n(1)]
    pub clerk: KeyedHash,
    #[n(2)]
    pub name: Id,
    #[n(3)]
    pub opened_at: Time,
    #[n(4)]
    pub currency: Currency,
    /// What was in the drawer at the start.
    #[n(5)]
    pub float: Amount,
    #[n(6)]
    pub taken: Amount,
    #[n(7)]
    pub paid_out: Amount,
    /// When it was cashed up, and what was counted.
    #[n(8)]
    pub closed: Option<(Time, Amount)>,
}

impl Shift {
    /// What should be in the drawer.
    pub fn expected(&self) -> Amount {
        self.float + self.taken - self.paid_out
    }

    /// The tables keep shifts under the UTC day on which they began, so a day's are read alone.
    pub fn shelf_of(time: Time) -> Id {
        time.0.div_euclid(86_400).to_string().into()
    }
}
