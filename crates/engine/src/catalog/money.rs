//! The terms of an offer that are about money, beyond its prices.

use minicbor::{Decode, Encode};

use super::CodeHash;
use crate::values::{Amount, Id, Share, Time};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct MoneyTerms {
    /// Without one, refunds are free until the start.
    #[n(0)]
    pub refund_fees: Option<Ladder>,
    /// These two make the booking fee.
    #[n(1)]
    pub fee_per_order: Amount,
    #[n(2)]
    pub fee_per_ticket: Amount,
    /// Prices and fees include their tax.
    #[n(3)]
    pub tax: Share,
    #[n(4)]
    pub fee_tax: Share,
    /// Sorted by code, and each only once.
    #[n(5)]
    pub discounts: Vec<Discount>,
    /// For how long staff may decide about late money that finds no place. None refunds it at once.
    #[n(6)]
    pub late_review_seconds: Option<u32>,
    #[n(7)]
    pub bank: Option<BankTerms>,
    /// How often a ticket can be changed; at most [`MoneyTerms::MOST_CHANGES`].
    #[n(8)]
    pub changes: u8,
    /// Tickets can be changed within an event or a timetable, and between those of one group.
    #[n(9)]
    pub change_group: Option<Id>,
}

impl MoneyTerms {
    /// An order has room for 256 tickets.
    pub const MOST_CHANGES: u8 = 3;

    pub fn discount(&self, code: CodeHash) -> Option<&Discount> {
        self.discounts.binary_search_by_key(&code, |d| d.code).ok().map(|at| &self.discounts[at])
    }
}

impl Default for MoneyTerms {
    fn default() -> MoneyTerms {
        MoneyTerms {
            refund_fees: None,
            fee_per_order: Amount::ZERO,
            fee_per_ticket: Amount::ZERO,
            tax: Share::NONE,
            fee_tax: Share::NONE,
            discounts: Vec::new(),
            late_review_seconds: None,
            bank: None,
            changes: 1,
            change_group: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Ladder {
    /// The earliest first; at least one. After the last, only staff can refund, at its rate.
    #[n(0)]
    pub steps: Vec<Step>,
    /// A fee is the nearest multiple of this, which is at least one minor unit.
    #[n(1)]
    pub round_to: Amount,
    /// The least that a fee is, in a step that has one.
    #[n(2)]
    pub least: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Step {
    /// It applies while at least this long is left until the start.
    #[n(0)]
    pub until_seconds: u32,
    #[n(1)]
    pub fee: Share,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Discount {
    #[n(0)]
    pub code: CodeHash,
    #[n(1)]
    pub off: Off,
    /// How many live orders may have it in this event or timetable; none for any number.
    #[n(2)]
    pub uses: Option<u32>,
    #[n(3)]
    pub until: Option<Time>,
}

/// What comes off the tickets of one order together.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Off {
    #[n(0)]
    Share(#[n(0)] Share),
    #[n(1)]
    Amount(#[n(0)] Amount),
}

/// Paying by debit, which keeps places until the bank answers.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct BankTerms {
    /// The places are given up this long before the start.
    #[n(0)]
    pub cut_off_seconds: u32,
    /// Tickets that wait for the bank: of one person, on all of the seller's offers...
    #[n(1)]
    pub per_person: u32,
    /// ...and of one event or run.
    #[n(2)]
    pub per_offer: u32,
}
