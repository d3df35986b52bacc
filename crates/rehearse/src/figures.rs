//! The results, as `--json` writes them and the report shows them.

use std::collections::BTreeMap;

use hdrhistogram::Histogram;
use serde::Serialize;

use crate::Options;
use crate::api::{Audit, Door, Status};
use crate::checks::{Check, Closing};
use crate::crowd::Kind;
use crate::play::Stage;
use crate::tally::{Move, Outcomes, Requests, Step, Stock};

#[derive(Serialize)]
pub struct Figures {
    pub passed: bool,
    pub options: Options,
    /// On the server's clock.
    pub began: String,
    pub seconds: f64,
    pub offers: Vec<PlayedOffer>,
    pub notes: Vec<String>,
    pub orders: u64,
    pub wins: u64,
    pub tickets: u64,
    pub kinds: BTreeMap<Kind, KindFigures>,
    pub all: Traffic,
    pub steps: BTreeMap<Step, Traffic>,
    pub send_lag_ms: Latency,
    pub refusals: Vec<RefusalCount>,
    pub slice_seconds: f64,
    pub timeline: Vec<Traffic>,
    pub stock: Vec<Stock>,
    pub clock_moves: Vec<Move>,
    pub checks: Vec<Check>,
    pub audit: Option<Audit>,
}

#[derive(Serialize)]
pub struct PlayedOffer {
    pub offer: String,
    pub name: String,
    pub door: Door,
    pub needs: Vec<String>,
    /// Free or held back when the rehearsal began.
    pub places: u64,
}

#[derive(Default, Serialize)]
pub struct KindFigures {
    pub people: u64,
    pub real_phones: u64,
    pub requests: u64,
    pub orders: u64,
    /// Orders that had a place at some time, paid or not.
    pub wins: u64,
    /// Orders that were paid at the end.
    pub tickets: u64,
    pub share_of_people: f64,
    pub share_of_real_phones: f64,
    pub share_of_requests: f64,
    pub share_of_wins: f64,
    pub share_of_tickets: f64,
    /// How far `share_of_wins` strays from `share_of_people` in 19 fair lotteries out of 20.
    pub sampling_error: f64,
}

#[derive(Serialize)]
pub struct Traffic {
    pub requests: u64,
    #[serde(flatten)]
    pub outcomes: Outcomes,
    pub latency_ms: Latency,
}

#[derive(Serialize)]
pub struct Latency {
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

#[derive(Serialize)]
pub struct RefusalCount {
    pub step: Step,
    pub code: String,
    pub count: u64,
}

impl Latency {
    fn of(micros: &Histogram<u64>) -> Latency {
        let [p50, p90, p99, max] =
            [0.5, 0.9, 0.99, 1.0].map(|share| micros.value_at_quantile(share) as f64 / 1000.0);
        Latency { p50, p90, p99, max }
    }
}

impl Traffic {
    fn of(Requests { outcomes, latency_micros }: &Requests) -> Traffic {
        let latency_ms = Latency::of(latency_micros);
        Traffic { requests: latency_micros.len(), outcomes: *outcomes, latency_ms }
    }
}

impl Figures {
    pub fn gather(stage: &Stage, Closing { seconds, checks, audit }: Closing) -> Figures {
        let kinds = kinds(stage);
        let tally = stage.tally.lock();
        let mut all = Requests::default();
        tally.by_step.values().for_each(|step| all.add(step));
        let refusals = tally.refusals.clone().into_iter();
        let mut refusals: Vec<_> =
            refusals.map(|((step, code), count)| RefusalCount { step, code, count }).collect();
        refusals.sort_by_key(|refusal| std::cmp::Reverse(refusal.count));
        let offers = stage.survey.sales.iter().map(|sale| &sale.offer).map(|offer| PlayedOffer {
            offer: offer.offer.clone(),
            name: offer.name.clone(),
            door: offer.door,
            needs: offer.needs.clone(),
            places: offer.classes.iter().map(|class| class.available + class.held_back).sum(),
        });
        Figures {
            passed: checks.iter().all(|check| check.passed),
            options: stage.options.clone(),
            began: stage.survey.began.to_string(),
            seconds,
            offers: offers.collect(),
            notes: stage.survey.notes.clone(),
            orders: total(&kinds, |kind| kind.orders),
            wins: total(&kinds, |kind| kind.wins),
            tickets: total(&kinds, |kind| kind.tickets),
            kinds,
            all: Traffic::of(&all),
            steps: tally.by_step.iter().map(|(step, sent)| (*step, Traffic::of(sent))).collect(),
            send_lag_ms: Latency::of(&tally.lag_micros),
            refusals,
            slice_seconds: tally.slice.as_secs_f64(),
            timeline: tally.timeline.iter().map(Traffic::of).collect(),
            stock: tally.stock.clone(),
            clock_moves: tally.moves.clone(),
            checks,
            audit,
        }
    }
}

fn total(kinds: &BTreeMap<Kind, KindFigures>, count: fn(&KindFigures) -> u64) -> u64 {
    kinds.values().map(count).sum()
}

fn kinds(stage: &Stage) -> BTreeMap<Kind, KindFigures> {
    let mut kinds = BTreeMap::<Kind, KindFigures>::new();
    for person in &stage.crowd {
        let figures = kinds.entry(person.kind).or_default();
        figures.people += 1;
        figures.real_phones += u64::from(person.kind.real_phones(&stage.options));
    }
    for (kind, requests) in &stage.tally.lock().by_kind {
        kinds.entry(*kind).or_default().requests = *requests;
    }
    for order in stage.orders.lock().values() {
        let figures = kinds.entry(order.kind).or_default();
        figures.orders += 1;
        figures.wins += u64::from(order.had_a_place);
        figures.tickets += u64::from(order.status == Status::Paid);
    }
    let (people, phones) = (total(&kinds, |k| k.people), total(&kinds, |k| k.real_phones));
    let (wins, tickets) = (total(&kinds, |k| k.wins), total(&kinds, |k| k.tickets));
    let requests = total(&kinds, |kind| kind.requests);
    for kind in kinds.values_mut() {
        kind.share_of_people = share(kind.people, people);
        kind.share_of_real_phones = share(kind.real_phones, phones);
        kind.share_of_requests = share(kind.requests, requests);
        kind.share_of_wins = share(kind.wins, wins);
        kind.share_of_tickets = share(kind.tickets, tickets);
        kind.sampling_error = sampling_error(kind.share_of_people, wins, people);
    }
    kinds
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// The 95% margin of a share among `wins` people drawn without replacement.
fn sampling_error(expected: f64, wins: u64, people: u64) -> f64 {
    let undrawn = share(people.saturating_sub(wins), people - 1);
    1.96 * (expected * (1.0 - expected) * undrawn / wins.max(1) as f64).sqrt()
}
