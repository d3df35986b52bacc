//! Fares, discounts and fees, as pure functions.

use crate::catalog::{Class, CodeHash, Fare, Ladder, Legs, MoneyTerms, Off, Offer};
use crate::records::{Bill, Order, Ticket, TicketExtra};
use crate::values::{Amount, Share};

/// What one ticket costs. The distance part and then the reduction are each rounded to the
/// currency's smallest unit, halves up.
pub fn price(offer: &Offer, class: &Class, legs: Legs, fare: Fare) -> Amount {
    let full = class.base_price + class.price_per_km.scaled(offer.metres(legs), 1000);
    match offer.terms().fares.iter().find(|rate| rate.fare == fare) {
        Some(rate) => full.scaled(rate.percent.into(), 100),
        None => full,
    }
}

/// Takes the discount off a new order's tickets, and adds its booking fee and its terms.
pub(crate) fn write_bill(order: &mut Order, terms: &MoneyTerms, code: Option<CodeHash>) {
    let mut prices = order.total();
    let mut off = match code.and_then(|code| terms.discount(code)).map(|discount| discount.off) {
        Some(Off::Share(share)) => share.of(prices),
        Some(Off::Amount(amount)) => amount.min(prices),
        None => Amount::ZERO,
    };
    let is_free = off == prices;
    // Each takes its share of what is left, so that the shares add up exactly.
    for ticket in &mut order.tickets {
        let discount = off.part(ticket.price, prices);
        (off, prices) = (off - discount, prices - ticket.price);
        write_terms(ticket, terms, discount);
    }
    let per_ticket = terms.fee_per_ticket.scaled(order.tickets.len() as u32, 1);
    let booking_fee = if is_free { Amount::ZERO } else { terms.fee_per_order + per_ticket };
    if booking_fee > Amount::ZERO || terms.fee_tax != Share::NONE {
        order.bill =
            Some(Box::new(Bill { booking_fee, fee_tax: terms.fee_tax, ..Bill::default() }));
    }
}

pub(crate) fn write_terms(ticket: &mut Ticket, terms: &MoneyTerms, discount: Amount) {
    if discount > Amount::ZERO || terms.tax != Share::NONE || terms.refund_fees.is_some() {
        let (tax, ladder) = (terms.tax, terms.refund_fees.clone());
        ticket.price = ticket.price - discount;
        ticket.extra =
            Some(Box::new(TicketExtra { discount, tax, ladder, ..TicketExtra::default() }));
    }
}

impl Ladder {
    pub fn is_open(&self, seconds_left: i64) -> bool {
        self.steps.iter().any(|step| seconds_left >= step.until_seconds.into())
    }

    /// What it costs to have `amount` back. It is never more than that.
    pub fn fee(&self, amount: Amount, seconds_left: i64) -> Amount {
        let step = self.steps.iter().find(|step| seconds_left >= step.until_seconds.into());
        match step.or(self.steps.last()).map_or(Share::NONE, |step| step.fee) {
            Share::NONE => Amount::ZERO,
            Share::ALL => amount,
            share => share.of_rounded(amount, self.round_to).max(self.least).min(amount),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Step;

    #[test]
    fn the_railways_ladder_rounds_to_half_a_yuan_and_takes_at_least_two() {
        let steps = [(192, 0), (48, 500), (24, 1000), (0, 2000)]
            .map(|(hours, fee)| Step { until_seconds: hours * 3600, fee: Share(fee) });
        let ladder = Ladder { steps: steps.into(), round_to: Amount(50), least: Amount(200) };
        let fee = |fen, seconds| ladder.fee(Amount(fen), seconds).0;
        let hours = [192 * 3600, 192 * 3600 - 1, 48 * 3600, 48 * 3600 - 1, 24 * 3600, 1];
        assert_eq!(hours.map(|left| fee(55_300, left)), [0, 2750, 2750, 5550, 5550, 11_050]);
        // 5% of these is 27.2495 and 27.25, and only one rounding tells them apart.
        assert_eq!([54_499, 54_500].map(|fen| fee(fen, 48 * 3600)), [2700, 2750]);
        assert_eq!([1000, 150, 0].map(|fen| fee(fen, 48 * 3600)), [200, 150, 0]);
    }
}
