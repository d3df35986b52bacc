//! Fares, discounts and fees, as pure functions.

use crate::catalog::{
    Class, CodeHash, Fare, Ladder, Legs, MoneyTerms, Off, Offer, Run, listing_of,
};
use crate::records::{Bill, Order, Ticket, places_for};
use crate::stock::{Inventory, Stretch};
use crate::values::{Amount, Share, Time};

impl Inventory {
    /// What an adult pays now. None if the class is not sold between these stations. The part that
    /// goes by distance is rounded to the currency's step, halves up.
    pub fn full_price(&self, stretch: Stretch, now: Time) -> Option<Amount> {
        let (Stretch { offer, class, legs, .. }, base) = (stretch, self.base_price(stretch, now));
        let Some(run) = offer.run() else { return Some(base) };
        let listed = listed_price(run, class, legs);
        if listed.is_some() || class.tariff.table_only {
            return listed;
        }
        let (metres, bands) = (offer.metres(legs), &class.tariff.bands);
        let band = bands.iter().rfind(|band| band.over_metres < metres).or(bands.first());
        let by_band = band.map_or(Amount::ZERO, |band| {
            let beyond =
                i128::from(band.thousandths_per_km) * i128::from(metres - band.over_metres);
            Amount(((i128::from(band.thousandths) * 1000 + beyond + 500_000) / 1_000_000) as i64)
        });
        let by_distance = class.price_per_km.scaled(metres, 1000) + by_band;
        Some(match class.tariff.round_to {
            Some(unit) => (base + by_distance).rounded(unit),
            None => base + by_distance.rounded(offer.terms().currency.step()),
        })
    }

    pub fn price(&self, stretch: Stretch, fare: Fare, now: Time) -> Option<Amount> {
        self.full_price(stretch, now).map(|full| reduced(stretch.offer, stretch.class, full, fare))
    }
}

/// A stop's own price comes before its station's, and this way before the way back.
fn listed_price(run: &Run, class: &Class, legs: Legs) -> Option<Amount> {
    let table = &run.timetable.fare_tables[class.tariff.table? as usize];
    let [from, to] = [legs.from, legs.to].map(|call| {
        let stop = run.call(call).stop;
        [stop, run.stop(call).parent.unwrap_or(stop)]
    });
    let pairs = || from.into_iter().flat_map(|from| to.map(|to| (from, to)));
    pairs().chain(pairs().map(|(from, to)| (to, from))).find_map(|pair| table.get(pair))
}

/// What `fare` pays of `full`, rounded as the class's prices are, halves up.
pub fn reduced(offer: &Offer, class: &Class, full: Amount, fare: Fare) -> Amount {
    match offer.terms().fares.iter().find(|rate| rate.fare == fare && rate.percent < 100) {
        Some(rate) => {
            let unit = class.tariff.round_to.unwrap_or(offer.terms().currency.step());
            Share(u16::from(rate.percent) * 100).of(full, unit)
        }
        None => full,
    }
}

/// Takes the discount off a new order's tickets, and adds its booking fee. `terms` are those of
/// its first ride, and the discount is only for that event or timetable.
pub(crate) fn write_bill(order: &mut Order, terms: &MoneyTerms, code: Option<CodeHash>) {
    if let Some(discount) = code.and_then(|code| terms.discount(code)) {
        let (first, step) = (order.tickets[0].offer.clone(), order.currency.step());
        let is_covered = |ticket: &Ticket| listing_of(&ticket.offer) == listing_of(&first);
        let mut prices = order.tickets.iter().filter(|t| is_covered(t)).map(|t| t.price).sum();
        let mut off = match discount.off {
            Off::Share(share) => share.of(prices, step),
            Off::Amount(amount) => amount.min(prices),
        };
        // Each takes its share of what is left, so that the shares add up exactly.
        for ticket in order.tickets.iter_mut().filter(|t| is_covered(t)) {
            let beyond_the_rest = off - (prices - ticket.price);
            let discount = off.part(ticket.price, prices, step);
            let discount = discount.max(beyond_the_rest).min(ticket.price);
            (off, prices) = (off - discount, prices - ticket.price);
            take_off(ticket, discount);
        }
    }
    let per_ticket = terms.fee_per_ticket.scaled(places_for(&order.tickets) as u32, 1);
    let is_free = order.tickets.iter().all(|ticket| ticket.price == Amount::ZERO);
    let booking_fee = if is_free { Amount::ZERO } else { terms.fee_per_order + per_ticket };
    if booking_fee > Amount::ZERO || terms.fee_tax != Share::NONE {
        order.bill =
            Some(Box::new(Bill { booking_fee, fee_tax: terms.fee_tax, ..Bill::default() }));
    }
}

pub(crate) fn take_off(ticket: &mut Ticket, discount: Amount) {
    if discount > Amount::ZERO {
        ticket.price = ticket.price - discount;
        ticket.extra_mut().discount = discount;
    }
}

pub(crate) fn write_terms(ticket: &mut Ticket, terms: &MoneyTerms) {
    if terms.tax != Share::NONE || terms.refund_fees.is_some() {
        let extra = ticket.extra_mut();
        (extra.tax, extra.ladder) = (terms.tax, terms.refund_fees.clone());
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
            share => share.of(amount, self.round_to).max(self.least).min(amount),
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
