//! What reconciling has compared, and what it has found.

use onsale_engine::records::Provider;
use onsale_engine::values::{Amount, Currency, Day, OrderNumber, Time};

use crate::Booked;

/// Of one account with a provider, or of one statement file.
pub struct Reconciled {
    pub provider: Provider,
    /// The seller, if the account or the file is only theirs.
    pub owner: Option<String>,
    /// The first and the last.
    pub days: (Day, Day),
    /// Why nothing was compared, if that is so.
    pub not_checked: Option<String>,
    pub matched: u64,
    /// Refunds that the provider lists, and has yet to confirm.
    pub pending: u64,
    pub differences: Vec<Difference>,
}

pub struct Difference {
    pub kind: DifferenceKind,
    pub order: Option<OrderNumber>,
    /// It has at least one of these two.
    pub stated: Option<Stated>,
    pub booked: Option<Booked>,
    pub detail: String,
}

/// One row of a provider's records.
#[derive(Clone)]
pub struct Stated {
    pub id: String,
    pub is_refund: bool,
    pub amount: Amount,
    pub currency: Currency,
    pub place: StatedAt,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StatedAt {
    Time(Time),
    Line(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DifferenceKind {
    OnlyAtProvider,
    OnlyInLedger,
    OtherAmount,
    OtherCurrency,
    Twice,
    UnknownRefund,
    Foreign,
    /// The records that could have it were not to be had.
    NotChecked,
}

impl DifferenceKind {
    pub fn name(self) -> &'static str {
        match self {
            DifferenceKind::OnlyAtProvider => "only_at_provider",
            DifferenceKind::OnlyInLedger => "only_in_ledger",
            DifferenceKind::OtherAmount => "other_amount",
            DifferenceKind::OtherCurrency => "other_currency",
            DifferenceKind::Twice => "twice_at_provider",
            DifferenceKind::UnknownRefund => "unknown_refund",
            DifferenceKind::Foreign => "foreign_trade",
            DifferenceKind::NotChecked => "not_checked",
        }
    }
}

impl Reconciled {
    pub(super) fn new(provider: Provider, owner: Option<String>, days: (Day, Day)) -> Reconciled {
        let differences = Vec::new();
        Reconciled { provider, owner, days, not_checked: None, matched: 0, pending: 0, differences }
    }

    /// Both are about the same money.
    pub(super) fn pair(&mut self, stated: Stated, booked: Booked) {
        let (kind, detail) = if stated.currency != booked.currency {
            (DifferenceKind::OtherCurrency, "the provider has it in another currency")
        } else if stated.amount != booked.amount {
            (DifferenceKind::OtherAmount, "the provider has another amount")
        } else {
            return self.matched += 1;
        };
        self.note(kind, Some(stated), Some(booked), detail);
    }

    pub(super) fn note(
        &mut self,
        kind: DifferenceKind,
        stated: Option<Stated>,
        booked: Option<Booked>,
        detail: impl Into<String>,
    ) {
        let order = booked.map(|booked| booked.id.payment.order);
        self.differences.push(Difference { kind, order, stated, booked, detail: detail.into() });
    }

    /// `order` is the one that the row names, if this server has it.
    pub(super) fn note_unbooked(
        &mut self,
        kind: DifferenceKind,
        stated: Stated,
        order: Option<OrderNumber>,
        detail: impl Into<String>,
    ) {
        let (stated, detail) = (Some(stated), detail.into());
        self.differences.push(Difference { kind, order, stated, booked: None, detail });
    }
}
