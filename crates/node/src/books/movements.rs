//! What a provider's own records should have of an order.

use onsale_engine::records::Provider;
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
            let paid_out = payment.refunds.iter().zip(0..).filter(|(r, _)| r.state.is_paid_out());
            movements.extend(paid_out.map(|(refund, index)| {
                booked(Some(index), true, refund.amount, refund.at, received_at)
            }));
            let reversal = payment.reversal;
            movements
                .extend(reversal.map(|back| booked(None, true, amount, back.at, order.placed_at)));
        }
        movements
    }
}
