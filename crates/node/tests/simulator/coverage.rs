//! Counts the cases that a run has reached, so that it cannot pass idly.

use std::collections::BTreeMap;
use std::fmt::Debug;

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

/// Those that a promised form must be refused for.
const KEPT_CAUSES: &str = "NotOnSale SoldOut PersonLimit TripConflict UnpaidLimit Lapsed \
    PhoneLimit RateLimited Overloaded PassUsed PassExpired PassInvalid QuizUsed QuizInvalid CodeUsed";

/// Each must be reached on an event and on a run.
const ON_BOTH: &[&str] = &[
    "queued",
    "entered",
    "won a draw",
    "served from the line",
    "served from the queue",
    "sold from an allotment",
    "pass used",
    "told of a retiming",
];

/// Each must meet a crash, a takeover and a new catalog.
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
    "seated from the reserve",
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
    "kept for someone further ahead",
    "told where to change seats",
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

const CLUSTER_CASES: &[&str] = &[
    "promised and Held",
    "promised and Queued",
    "promised for a removed class",
    "promised for a removed train",
    "promised for a removed run",
    "promised after retirement",
    "resent and promised",
    "kept refusal resent",
    "kept refusal retired",
    "backdated past a deadline",
    "whole hold though backdated",
    "clear elsewhere",
    "busy elsewhere, with way Decide",
    "busy elsewhere, with way Queue",
    "busy elsewhere, with way Enter",
    "busy elsewhere, but refused as unpaid",
    "travel told as sold and as moved",
    "flagged travel told",
    "follower read a resend",
    "follower read a look",
    "follower read a dry run",
    "follower read a search",
    "follower read travels",
    "takeover after a failed append",
    "takeover in a sweep",
];

/// Of its variant.
fn name_of(value: &impl Debug) -> String {
    format!("{value:?}").replace("Denied(", "").split([' ', '(', ')']).next().unwrap().to_owned()
}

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
        self.note(&name_of(refusal));
    }

    pub fn note_move<T: Debug + PartialEq>(&mut self, what: &str, from: &T, to: &T) {
        if from != to {
            self.note(&format!("{what} {} to {}", name_of(from), name_of(to)));
        }
    }

    pub fn has(&self, case: &str) -> bool {
        self.0.contains_key(case)
    }

    pub fn add(&mut self, other: Coverage) {
        for (case, count) in other.0 {
            *self.0.entry(case).or_default() += count;
        }
    }

    pub fn missed(&self) -> Vec<String> {
        let cases = CASES.iter().chain(CLUSTER_CASES).copied();
        let plain = REFUSALS.split_whitespace().chain(cases).map(str::to_owned);
        let kept = KEPT_CAUSES.split(' ').map(|cause| format!("promised and refused for {cause}"));
        let causes = CAUSES.split(' ').map(|cause| format!("refused later for {cause}"));
        let kinds = ON_BOTH
            .iter()
            .flat_map(|case| ["an event", "a run"].map(|kind| format!("{case} on {kind}")));
        let stages = STAGES.iter().flat_map(|stage| {
            ["crash", "takeover", "new catalog"].map(|event| format!("{event} in {stage}"))
        });
        let required = plain.chain(kept).chain(causes).chain(kinds).chain(stages);
        required.filter(|case| !self.has(case)).collect()
    }
}
