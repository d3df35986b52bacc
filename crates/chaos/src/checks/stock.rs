//! Who certainly had which seats when, and whether that was too much.

use std::collections::{BTreeMap, BTreeSet};

use super::CLOCK_SLACK;
use crate::history::{Ask, History, Micros, Story, show_time};
use crate::reply::Status;
use crate::sale::{Form, PER_PERSON};

/// A time in which an order certainly had its seats.
#[derive(Clone, Copy)]
struct Tenure<'a> {
    form: &'a Form,
    seats: &'a [String],
    from: Micros,
    until: Micros,
}

/// Holding and having paid are two tenures, since the hold may have expired between them.
fn tenure(story: &Story, status: Status) -> Option<Tenure<'_>> {
    let sightings = story.sightings().filter(|(_, order)| order.status == status);
    let (first, order) = sightings.clone().min_by_key(|(call, _)| call.end)?;
    let last_seen = sightings.map(|(call, _)| call.start).max()?;
    let cancelled = story.first_start(&Ask::Cancel).unwrap_or(Micros::MAX);
    let could_end = match status {
        Status::Held => cancelled.min(order.pay_by? - CLOCK_SLACK),
        _ if story.final_order().is_some_and(|last| last.status == status) => Micros::MAX,
        _ => cancelled,
    };
    let (from, until) = (first.end, could_end.max(last_seen));
    (from < until).then_some(Tenure { form: &story.form, seats: &order.seats, from, until })
}

/// Goes through the tenures of each seat or person of an offer. `judge` gets each as it begins,
/// with those of other forms that are running then.
fn sweep<'a>(
    history: &'a History,
    names: impl Fn(&Tenure<'a>) -> &'a [String],
    judge: impl Fn(&Form, BTreeMap<&str, &Form>) -> Option<String>,
) -> Vec<String> {
    let mut tenures = BTreeMap::<(&str, &str), Vec<Tenure>>::new();
    for story in &history.stories {
        for tenure in [Status::Held, Status::Paid].into_iter().filter_map(|s| tenure(story, s)) {
            for name in names(&tenure) {
                tenures.entry((&story.form.offer, name)).or_default().push(tenure);
            }
        }
    }
    let mut breaches = Vec::new();
    for ((offer, name), mut tenures) in tenures {
        tenures.sort_by_key(|tenure| tenure.from);
        let mut running = Vec::<Tenure>::new();
        for tenure in tenures {
            running.retain(|other| tenure.from < other.until);
            let others = running.iter().map(|other| (other.form.id.as_str(), other.form));
            let others = others.filter(|(id, _)| *id != tenure.form.id).collect();
            if let Some(others) = judge(tenure.form, others) {
                let (id, at) = (&tenure.form.id, show_time(tenure.from));
                breaches.push(format!("{name} of {offer}: {id} and {others} at {at}"));
            }
            running.push(tenure);
        }
    }
    breaches
}

pub fn seats_given_twice(history: &History) -> Vec<String> {
    let rival = |form: &Form, others: BTreeMap<&str, &Form>| {
        others.values().find(|other| other.shares_a_leg_with(form)).map(|other| other.id.clone())
    };
    let mut breaches = sweep(history, |tenure| tenure.seats, rival);
    breaches.extend(history.stories.iter().filter_map(|story| {
        let repeats = |seats: &[String]| seats.iter().collect::<BTreeSet<_>>().len() < seats.len();
        let (call, _) = story.grants().find(|(_, order)| repeats(&order.seats))?;
        Some(format!("{}: {call}", story.form.id))
    }));
    breaches
}

pub fn people_over_their_limit(history: &History) -> Vec<String> {
    let too_many = |_: &Form, others: BTreeMap<&str, &Form>| {
        (others.len() >= PER_PERSON).then(|| others.into_keys().collect::<Vec<_>>().join(", "))
    };
    sweep(history, |tenure| &tenure.form.passports, too_many)
}
