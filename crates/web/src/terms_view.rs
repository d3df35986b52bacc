//! What an offer says of money, beyond its prices.

use std::collections::BTreeMap;

use onsale_engine::catalog::{FareRate, Ladder, Terms};
use onsale_engine::records::Method;
use onsale_engine::values::{Currency, Time, Zone};
use serde::Serialize;
use utoipa::ToSchema;

use crate::wire::{LocalTime, Money};

#[derive(Serialize, ToSchema)]
#[schema(as = MoneyTerms)]
pub(crate) struct TermsView<'a> {
    /// The ways in which the public can pay.
    methods: Vec<&'a str>,
    /// For each order that is not free.
    booking_fee: Money,
    /// The booking fee for each of its tickets.
    ticket_fee: Money,
    /// Without them, refunds are free until the start.
    refund_fees: Option<RefundFees>,
    /// How often a ticket can be changed.
    changes: u8,
    /// Tickets can also be changed to the other offers of this group.
    change_group: Option<&'a str>,
    /// Whether a form may have a `discount_code`.
    takes_discounts: bool,
    /// Who can have each reduced fare.
    fares: BTreeMap<&'a str, FareTerms<'a>>,
    /// Whether some fare goes by an attendee's birth date.
    asks_age: bool,
}

/// Ages are in whole years on the day of travel.
#[derive(Serialize, ToSchema)]
struct FareTerms<'a> {
    #[schema(examples("50%"))]
    pays: String,
    from_age: Option<u8>,
    under_age: Option<u8>,
    /// Empty for every class.
    classes: Vec<&'a str>,
    /// The first and last days of travel. Empty for every day.
    dates: Vec<[String; 2]>,
    /// Whether the attendee has to give a `card`.
    card: bool,
}

impl FareTerms<'_> {
    fn new(FareRate { percent, conditions, .. }: &FareRate) -> FareTerms<'_> {
        let periods = conditions.periods.iter();
        FareTerms {
            pays: format!("{percent}%"),
            from_age: conditions.from_age,
            under_age: conditions.under_age,
            classes: conditions.classes.iter().map(|class| class.as_str()).collect(),
            dates: periods.map(|&(a, b)| [a, b].map(|day| day.date().to_string())).collect(),
            card: conditions.needs_card,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct RefundFees {
    /// The earliest first. After the last, only staff can refund.
    steps: Vec<RefundStep>,
    round_to: Money,
    /// The least that a ticket's fee is, in a step that has one.
    least: Money,
}

#[derive(Serialize, ToSchema)]
struct RefundStep {
    until: LocalTime,
    /// From `until` to the start.
    until_seconds: u32,
    #[schema(examples("5%"))]
    fee: String,
}

impl RefundFees {
    fn new(ladder: &Ladder, currency: Currency, starts: Time, zone: &Zone) -> RefundFees {
        let steps = ladder.steps.iter().map(|step| RefundStep {
            until: LocalTime::at(starts.plus(-i64::from(step.until_seconds)), zone),
            until_seconds: step.until_seconds,
            fee: format!("{}%", step.fee),
        });
        let [round_to, least] = [ladder.round_to, ladder.least].map(|a| Money::of(currency, a));
        RefundFees { steps: steps.collect(), round_to, least }
    }
}

impl<'a> TermsView<'a> {
    pub fn new(terms: &'a Terms, methods: &[Method], starts: Time, zone: &Zone) -> TermsView<'a> {
        let (money, currency) = (&terms.money, terms.currency);
        let ladder = money.refund_fees.as_ref();
        TermsView {
            methods: methods.iter().map(|method| method.name()).collect(),
            booking_fee: Money::of(currency, money.fee_per_order),
            ticket_fee: Money::of(currency, money.fee_per_ticket),
            refund_fees: ladder.map(|ladder| RefundFees::new(ladder, currency, starts, zone)),
            changes: money.changes,
            change_group: money.change_group.as_deref(),
            takes_discounts: !money.discounts.is_empty(),
            fares: terms
                .fares
                .iter()
                .map(|rate| (rate.fare.name(), FareTerms::new(rate)))
                .collect(),
            asks_age: terms.asks_age(),
        }
    }
}
