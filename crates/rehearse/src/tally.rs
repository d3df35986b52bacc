//! What was sent and answered, in memory that does not grow with the number of requests.

use std::collections::BTreeMap;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;
use tokio::time::Instant;

use crate::crowd::Kind;
use crate::server::Refusal;

/// At this many, neighbouring slices of the timeline are merged.
const MOST_SLICES: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Browse,
    Verify,
    Room,
    Quiz,
    Form,
    Poll,
    Pay,
}

impl Step {
    pub fn title(self) -> &'static str {
        match self {
            Step::Browse => "Viewing the offer",
            Step::Verify => "Proving a phone or identity",
            Step::Room => "Waiting room",
            Step::Quiz => "Quiz",
            Step::Form => "Form",
            Step::Poll => "Looking at an order",
            Step::Pay => "Payment",
        }
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Outcomes {
    pub served: u64,
    pub refused: u64,
    pub limited: u64,
    pub shed: u64,
    pub failed: u64,
}

impl Outcomes {
    fn count(&mut self, refusal: Option<&Refusal>) {
        *match refusal.map(|refusal| refusal.status) {
            None => &mut self.served,
            Some(429) => &mut self.limited,
            Some(503) => &mut self.shed,
            Some(400..500) => &mut self.refused,
            Some(_) => &mut self.failed,
        } += 1;
    }

    fn add(&mut self, other: Outcomes) {
        self.served += other.served;
        self.refused += other.refused;
        self.limited += other.limited;
        self.shed += other.shed;
        self.failed += other.failed;
    }
}

/// Some of the requests: those of one step, or of one slice of time.
#[derive(Clone)]
pub struct Requests {
    pub outcomes: Outcomes,
    pub latency_micros: Histogram<u64>,
}

impl Default for Requests {
    fn default() -> Requests {
        Requests { outcomes: Outcomes::default(), latency_micros: histogram() }
    }
}

impl Requests {
    pub fn add(&mut self, other: &Requests) {
        self.outcomes.add(other.outcomes);
        self.latency_micros += &other.latency_micros;
    }
}

fn histogram() -> Histogram<u64> {
    Histogram::new(2).expect("two significant digits are allowed")
}

fn record(histogram: &mut Histogram<u64>, time: Duration) {
    histogram.record(time.as_micros() as u64).expect("the histogram grows as needed");
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Stock {
    pub second: f64,
    pub sold: u64,
    pub held: u64,
    pub available: u64,
    pub held_back: u64,
}

#[derive(Clone, Serialize)]
pub struct Move {
    pub second: f64,
    pub by_seconds: i64,
    pub to: &'static str,
}

pub struct Tally {
    pub began: Instant,
    pub slice: Duration,
    /// By the time at which each request was planned.
    pub timeline: Vec<Requests>,
    pub by_step: BTreeMap<Step, Requests>,
    pub by_kind: BTreeMap<Kind, u64>,
    pub refusals: BTreeMap<(Step, String), u64>,
    /// From the planned send to the real one: the part of latency spent in this process.
    pub lag_micros: Histogram<u64>,
    pub stock: Vec<Stock>,
    pub moves: Vec<Move>,
    pub payments: u64,
    pub failed_payments: u64,
    pub doubled_forms: u64,
}

impl Tally {
    pub fn new() -> Tally {
        Tally {
            began: Instant::now(),
            slice: Duration::from_millis(100),
            timeline: Vec::new(),
            by_step: BTreeMap::new(),
            by_kind: BTreeMap::new(),
            refusals: BTreeMap::new(),
            lag_micros: histogram(),
            stock: Vec::new(),
            moves: Vec::new(),
            payments: 0,
            failed_payments: 0,
            doubled_forms: 0,
        }
    }

    pub fn second(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    /// Counts a request that has just ended.
    pub fn request(
        &mut self,
        kind: Kind,
        step: Step,
        [planned, sent]: [Instant; 2],
        refusal: Option<&Refusal>,
    ) {
        let (latency, slice) = (planned.elapsed(), self.slice_at(planned));
        for requests in [&mut self.timeline[slice], self.by_step.entry(step).or_default()] {
            requests.outcomes.count(refusal);
            record(&mut requests.latency_micros, latency);
        }
        record(&mut self.lag_micros, sent - planned);
        *self.by_kind.entry(kind).or_default() += 1;
        if let Some(Refusal { code, limit, .. }) = refusal {
            let code = limit.as_ref().map_or(code.clone(), |limit| format!("{code}: {limit}"));
            *self.refusals.entry((step, code)).or_default() += 1;
        }
    }

    fn slice_at(&mut self, planned: Instant) -> usize {
        while planned - self.began >= self.slice * MOST_SLICES as u32 {
            let merged = self.timeline.chunks(2).map(|pair| {
                let mut merged = Requests::default();
                pair.iter().for_each(|half| merged.add(half));
                merged
            });
            self.timeline = merged.collect();
            self.slice *= 2;
        }
        let index = ((planned - self.began).as_nanos() / self.slice.as_nanos()) as usize;
        self.timeline.resize_with(self.timeline.len().max(index + 1), Requests::default);
        index
    }
}
