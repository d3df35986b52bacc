//! Counts the cases that a run has reached, so that it cannot pass idly.

use std::collections::BTreeMap;

use onsale_engine::Refusal;
use onsale_engine::records::Order;

const REFUSALS: &str = "FormExpired FormReused Throttled UnknownOffer UnknownClass RouteMissing \
    RouteOnEvent RouteNotServed TooManyAttendees AmountLimit NotOnSale SoldOut PersonLimit \
    TripConflict UnpaidLimit UnknownOrder UnknownPayment NotPayable TooLate CatalogMoved Strands \
    WrongsForms \
    DrawClosed DrawHeld NotIdentified PhoneLimit NetworkLimit CoolingDown TryAgain CashIsForClerks \
    NoRoom UnknownKey UnknownWave BeyondReserve PassRequired PassInvalid PassOfAnother PassUsed \
    PassExpired PassElsewhere \
    QuizRequired QuizInvalid QuizWrong QuizUsed CodeRequired CodeInvalid CodeUsed \
    PhoneUnverified IdentityUnverified NotRegistered";

const CAUSES: &str =
    "NotOnSale SoldOut PersonLimit TripConflict UnpaidLimit Lapsed IdentityFailed Displaced";

/// Each must be reached on an event and on a run.
const ON_BOTH: &[&str] = &[
    "queued",
    "entered",
    "won a draw",
    "served from the line",
    "served from the queue",
    "sold from an allotment",
    "pass used",
];

/// Each must meet a crash and a new catalog.
const STAGES: &[&str] =
    &["an open draw", "a sealed draw", "a wait for drand", "a revealed draw", "a line", "a queue"];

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
    "Held order cancelled",
    "Paid order cancelled",
    "Queued order cancelled",
    "Waiting order cancelled",
    "Held order cancelled for Displaced",
    "Held order cancelled for IdentityFailed",
    "Paid order cancelled for IdentityFailed",
    "Expired order cancelled for IdentityFailed",
    "identity confirmed",
    "placed in bulk",
    "sold for cash",
    "hold paid in cash",
    "cash handed back",
    "key revoked",
    "wave released",
    "reserve released",
    "room full",
    "admitted again",
    "strikes cleared by paying",
    "drand revealed",
    "draw held up by a pause",
    "dropped out after the seal",
    "served past a larger group",
    "kept for the line",
    "late payer behind others",
    "line ended by a new catalog",
    "refusal retired",
    "found",
    "retired",
    "recalled",
    "dry run",
    "claims moved to other legs",
    "claims moved to other seats",
    "finished offer kept closed",
    "clock went back",
    "append lost",
    "append landed but failed",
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

    pub fn note_on(&mut self, order: &Order, case: &str) {
        let kind = if order.tickets[0].journey.is_some() { "a run" } else { "an event" };
        self.note(&format!("{case} on {kind}"));
    }

    pub fn note_refusal(&mut self, refusal: &Refusal) {
        let text = format!("{refusal:?}").replace("Denied(", "");
        self.note(text.split([' ', '(', ')']).next().unwrap());
    }

    pub fn add(&mut self, other: Coverage) {
        for (case, count) in other.0 {
            *self.0.entry(case).or_default() += count;
        }
    }

    pub fn missed(&self) -> Vec<String> {
        let plain = REFUSALS.split_whitespace().chain(CASES.iter().copied()).map(str::to_owned);
        let causes = CAUSES.split(' ').map(|cause| format!("refused later for {cause}"));
        let kinds = ON_BOTH
            .iter()
            .flat_map(|case| ["an event", "a run"].map(|kind| format!("{case} on {kind}")));
        let stages = STAGES
            .iter()
            .flat_map(|stage| ["crash", "new catalog"].map(|event| format!("{event} in {stage}")));
        let required = plain.chain(causes).chain(kinds).chain(stages);
        required.filter(|case| !self.0.contains_key(case)).collect()
    }
}
