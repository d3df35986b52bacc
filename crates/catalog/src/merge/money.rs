//! Describes the terms about money. Discount codes are only counted.

use onsale_engine::catalog::{Ladder, MoneyTerms, Terms};
use onsale_engine::values::{Amount, Currency};

use super::listing::or_none;
use crate::words::{duration, grouped};

/// By their names in the catalog file, with their values as people read them.
pub fn money_settings(&Terms { ref money, currency, .. }: &Terms) -> Vec<(&'static str, String)> {
    let MoneyTerms { refund_fees, late_review_seconds, bank, .. } = money;
    let late = late_review_seconds.map(|seconds| format!("staff (for {})", duration(seconds)));
    let bank = bank.map(|bank| {
        let [person, offer] = [bank.per_person, bank.per_offer].map(|most| grouped(most as usize));
        let cut_off = duration(bank.cut_off_seconds);
        format!("until {cut_off} before, {person} a person, {offer} an offer")
    });
    vec![
        ("booking_fee", currency.format(money.fee_per_order).to_string()),
        ("ticket_fee", currency.format(money.fee_per_ticket).to_string()),
        ("tax", format!("{}%", money.tax)),
        ("fee_tax", format!("{}%", money.fee_tax)),
        ("discounts", grouped(money.discounts.len())),
        ("refund_fees", or_none(refund_fees.as_ref().map(|fees| ladder(fees, currency)))),
        ("changes", money.changes.to_string()),
        ("change_group", or_none(money.change_group.as_ref())),
        ("late_payments", late.unwrap_or_else(|| "refund".to_owned())),
        ("bank", or_none(bank)),
    ]
}

/// Like `0% until 8d before, 20% until the start, rounded to 0.50, at least 2.00`.
fn ladder(Ladder { steps, round_to, least }: &Ladder, currency: Currency) -> String {
    let steps = steps.iter().map(|step| match step.until_seconds {
        0 => format!("{}% until the start", step.fee),
        left => format!("{}% until {} before", step.fee, duration(left)),
    });
    let mut parts: Vec<_> = steps.collect();
    parts.extend(
        (*round_to > Amount(1)).then(|| format!("rounded to {}", currency.format(*round_to))),
    );
    parts.extend((*least > Amount::ZERO).then(|| format!("at least {}", currency.format(*least))));
    parts.join(", ")
}
