//! What a provider's own records should have of an order.

use onsale_engine::records::{Payment, Provider, Refund, RefundState};
use onsale_engine::values::{Amount, Currency, Time, TradeId};

use super::Books;

/// Money that came in through a provider, or went back through it.
#[derive(Clone, Copy)]
pub struct Booked {
    /// For a debit that the bank took back, the debit's.
    pub id: TradeId,
    pub provider: Provider,
    pub is_refund: bool,
    pub amount: Amount,
    pub currency: Currency,
    /// When the server learnt of it.
    pub at: Time,
    /// It moved between then and `at`.
    pub earliest: Time,
}

impl Books<'_> {
    pub fn movements(&self) -> Vec<Booked> {
        let (order, mut movements) = (self.order, Vec::new());
        for (payment, attempt) in order.payments.iter().zip(0..) {
            let Some((amount, received_at)) = payment.received.zip(payment.received_at) else {
                continue;
            };
            let provider = payment.method.provider();
            let booked = |refund, is_refund, amount, at, earliest| Booked {
                id: order.trade_id(self.number.seller, attempt, refund),
                provider,
                is_refund,
                amount,
                currency: payment.currency.unwrap_or(order.currency),
                at,
                // Cash is booked as it crosses the counter.
                earliest: if provider == Provider::Cash { at } else { earliest },
            };
            movements.push(booked(None, false, amount, received_at, order.placed_at));
            movements.extend(paid_out(payment).map(|(refund, index)| {
                booked(Some(index), true, refund.amount, refund.at, received_at)
            }));
            let reversal = payment.reversal;
            movements
                .extend(reversal.map(|back| booked(None, true, amount, back.at, order.placed_at)));
        }
        movements
    }
}

/// When the bank takes a debit back, that settles the refunds which had not gone out. So they are
/// marked as returned at that moment, though they moved no money of their own.
fn paid_out(payment: &Payment) -> impl Iterator<Item = (&Refund, u8)> {
    let reversal = payment.reversal;
    let may_be_settled = move |refund: &Refund| {
        refund.state == RefundState::Returned && reversal.is_some_and(|back| back.at == refund.at)
    };
    let shortfall = reversal.map_or(Amount::ZERO, |back| back.shortfall);
    let mut also_out = shortfall - payment.refunds_that(|refund| !may_be_settled(refund));
    payment.refunds.iter().zip(0..).filter(move |(refund, _)| {
        if !may_be_settled(refund) {
            return refund.state == RefundState::Returned;
        }
        let was_out = refund.amount <= also_out;
        also_out = if was_out { also_out - refund.amount } else { also_out };
        was_out
    })
}
