//! The ledger's entries, and the batches that go to the bank.

use minicbor::{Decode, Encode};

use super::Provider;
use crate::values::{Amount, Currency, Serial, Time};

/// One movement of money between two accounts. Entries are never changed.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Entry {
    #[n(0)]
    pub order: Serial,
    /// Its index among the order's entries.
    #[n(1)]
    pub index: u16,
    /// The payment's index and its provider, if either account is [`Account::Provider`].
    #[n(2)]
    pub payment: Option<(u8, Provider)>,
    #[n(3)]
    pub at: Time,
    #[n(4)]
    pub debit: Account,
    #[n(5)]
    pub credit: Account,
    #[n(6)]
    pub amount: Amount,
    #[n(7)]
    pub currency: Currency,
    /// For cash that a clerk took or paid out in one.
    #[n(8)]
    pub shift: Option<u32>,
}

/// Tickets and fees are without their tax.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(index_only)]
pub enum Account {
    /// What a payment provider keeps for the seller.
    #[n(0)]
    Provider,
    #[n(1)]
    Tickets,
    #[n(2)]
    RefundsOwed,
    #[n(3)]
    TicketTax,
    #[n(4)]
    BookingFees,
    #[n(5)]
    RefundFees,
    #[n(6)]
    FeeTax,
    /// Wherever staff take the money for a refund that no provider makes.
    #[n(7)]
    ByHand,
    /// What buyers owe, because they have had a refund twice.
    #[n(8)]
    Receivable,
    /// What entries on the waitlist have paid ahead.
    #[n(9)]
    Prepaid,
}

impl Account {
    /// Whether it holds what the seller has charged and keeps, or the tax on that.
    pub fn is_kept(self) -> bool {
        use Account::*;
        matches!(self, Tickets | TicketTax | BookingFees | RefundFees | FeeTax)
    }

    pub fn name(self) -> &'static str {
        match self {
            Account::Provider => "provider",
            Account::Tickets => "tickets",
            Account::RefundsOwed => "refunds_owed",
            Account::TicketTax => "ticket_tax",
            Account::BookingFees => "booking_fees",
            Account::RefundFees => "refund_fees",
            Account::FeeTax => "fee_tax",
            Account::ByHand => "by_hand",
            Account::Receivable => "receivable",
            Account::Prepaid => "prepaid",
        }
    }
}

/// The payments and refunds in it have its number.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct BankBatch {
    /// Among the seller's, from 1.
    #[n(0)]
    pub number: u32,
    #[n(1)]
    pub kind: BatchKind,
    #[n(2)]
    pub currency: Currency,
    #[n(3)]
    pub made_at: Time,
    #[n(4)]
    pub count: u32,
    #[n(5)]
    pub total: Amount,
    /// Until then more may be added, so it has no file.
    #[n(6)]
    pub is_complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(index_only)]
pub enum BatchKind {
    #[n(0)]
    Debits,
    #[n(1)]
    Refunds,
}
