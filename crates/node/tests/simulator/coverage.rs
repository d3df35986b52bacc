//! Counts the cases that a run has reached, so that it cannot pass idly.

use std::collections::BTreeMap;

use onsale_engine::Refusal;

const REFUSALS: &str = "FormExpired FormReused Throttled UnknownOffer UnknownClass RouteMissing \
    RouteOnEvent RouteNotServed TooManyAttendees AmountLimit NotOnSale SoldOut PersonLimit \
    TripConflict UnpaidLimit UnknownOrder UnknownPayment NotPayable TooLate CatalogMoved Strands";

const CASES: &[&str] = &[
    "placed",
    "placed for free",
    "placed at a reduced fare",
    "resent",
    "resent after retirement",
    "seated side by side",
    "seated across the aisle",
    "seated in one coach",
    "seated apart",
    "seated past leg 64",
    "seated past seat 64",
    "seated at a second visit",
    "seat reused on other legs",
    "expired",
    "paid on time",
    "paid late and seated",
    "notice repeated",
    "refund for Cancelled",
    "refund for LatePayment",
    "refund for SecondPayment",
    "refund for WrongAmount",
    "refund returned",
    "hold cancelled",
    "found",
    "retired",
    "recalled",
    "catalog changed",
    "dry run",
    "claims moved to other legs",
    "claims moved to other seats",
    "finished offer kept closed",
    "clock went back",
    "append lost",
    "append landed but failed",
    "crash",
    "partial fold",
    "audit",
];

#[derive(Debug, Default)]
pub struct Coverage(BTreeMap<String, u64>);

impl Coverage {
    pub fn note(&mut self, case: &str) {
        self.note_if(true, case);
    }

    pub fn note_if(&mut self, reached: bool, case: &str) {
        if reached {
            *self.0.entry(case.to_owned()).or_default() += 1;
        }
    }

    pub fn note_refusal(&mut self, refusal: &Refusal) {
        let text = format!("{refusal:?}");
        self.note(text.split([' ', '(']).next().unwrap());
    }

    pub fn add(&mut self, other: Coverage) {
        for (case, count) in other.0 {
            *self.0.entry(case).or_default() += count;
        }
    }

    pub fn assert_complete(&self) {
        let required = REFUSALS.split_whitespace().chain(CASES.iter().copied());
        let missed: Vec<_> = required.filter(|&case| !self.0.contains_key(case)).collect();
        assert!(missed.is_empty(), "the run never reached {missed:?}");
    }
}
