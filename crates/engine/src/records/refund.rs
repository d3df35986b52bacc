//! Money on its way back out of one payment.

use minicbor::{Decode, Encode};

use crate::values::{Amount, Time};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Refund {
    #[n(0)]
    pub amount: Amount,
    #[n(1)]
    pub reason: RefundReason,
    #[n(2)]
    pub state: RefundState,
    /// When it is to be sent or asked about next or, once it is back or has failed, when that was.
    #[n(3)]
    pub at: Time,
    /// How often it has failed since it was owed, or since staff last had it sent again.
    #[n(4)]
    pub failures: u8,
    /// How many of its ids the provider has used up. It is part of the next.
    #[n(5)]
    pub round: u8,
    /// Why it last failed, for staff.
    #[n(6)]
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(flat)]
pub enum RefundState {
    #[n(0)]
    Owed,
    /// Late money, which staff may still turn into tickets.
    #[n(1)]
    Withheld,
    /// The provider has the request, and has not moved the money.
    #[n(2)]
    Accepted,
    #[n(3)]
    Batched(#[n(0)] u32),
    /// It waits for staff.
    #[n(4)]
    Failed,
    #[n(5)]
    Returned,
    /// Staff have paid it some other way.
    #[n(6)]
    ByHand,
    /// It was withheld, and has become tickets.
    #[n(7)]
    Dropped,
    /// It never went out: the bank has given its buyer the money, by taking the debit back.
    #[n(8)]
    Offset,
    /// Staff had paid it by hand, and then the provider paid it too.
    #[n(9)]
    Twice {
        #[n(0)]
        needs_staff: bool,
    },
}

impl RefundState {
    pub fn is_back(self) -> bool {
        self.is_paid_out() || matches!(self, RefundState::ByHand | RefundState::Offset)
    }

    /// Whether the provider has moved money under its id.
    pub fn is_paid_out(self) -> bool {
        matches!(self, RefundState::Returned | RefundState::Twice { .. })
    }

    pub fn is_owed(self) -> bool {
        !self.is_back() && self != RefundState::Dropped
    }

    pub fn name(self) -> &'static str {
        match self {
            RefundState::Owed => "owed",
            RefundState::Withheld => "withheld",
            RefundState::Accepted | RefundState::Batched(_) => "sent",
            RefundState::Failed => "failed",
            RefundState::Returned | RefundState::Offset | RefundState::Twice { .. } => "returned",
            RefundState::ByHand => "paid_by_hand",
            RefundState::Dropped => "dropped",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum RefundReason {
    #[n(0)]
    Cancelled,
    #[n(1)]
    LatePayment,
    #[n(2)]
    SecondPayment,
    #[n(3)]
    WrongAmount,
    #[n(4)]
    WrongCurrency,
    #[n(5)]
    Changed,
    #[n(6)]
    CalledOff,
    #[n(7)]
    Reversed,
    /// What an entry on the waitlist had prepaid and did not need.
    #[n(8)]
    Waitlist,
}

impl RefundReason {
    pub fn name(self) -> &'static str {
        match self {
            RefundReason::Cancelled => "cancelled",
            RefundReason::LatePayment => "late_payment",
            RefundReason::SecondPayment => "second_payment",
            RefundReason::WrongAmount => "wrong_amount",
            RefundReason::WrongCurrency => "wrong_currency",
            RefundReason::Changed => "changed",
            RefundReason::CalledOff => "called_off",
            RefundReason::Reversed => "payment_returned",
            RefundReason::Waitlist => "waitlist",
        }
    }

    /// The flag that staff see, for money that nobody asked to have back.
    pub fn flag(self) -> Option<&'static str> {
        let is_asked =
            matches!(self, Self::Cancelled | Self::Changed | Self::CalledOff | Self::Waitlist);
        (!is_asked).then(|| self.name())
    }
}

impl Refund {
    pub fn new(amount: Amount, reason: RefundReason, at: Time) -> Refund {
        Refund {
            amount,
            reason,
            state: RefundState::Owed,
            at,
            failures: 0,
            round: 0,
            failure: None,
        }
    }
}
