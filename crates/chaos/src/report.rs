//! The figures of a run.

use std::collections::BTreeMap;

use crate::faults::Struck;
use crate::faults::plan::{Fault, NodeFault};
use crate::history::{Ask, Call, History, Micros, SECOND, Story};
use crate::reply::{Reply, Status};

/// What must have happened for the checks to have had something to check.
const ESSENTIALS: [(&str, Happened); 6] = [
    ("got seats", |story| story.grants().any(|(_, order)| !order.seats.is_empty())),
    ("sold out", |story| was_refused(story, "sold_out")),
    ("over the limit per person", |story| was_refused(story, "person_limit")),
    ("paid", |story| story.grants().any(|(_, order)| order.status == Status::Paid)),
    ("refunded", |story| story.grants().any(|(_, order)| order.refunded > 0)),
    ("expired", |story| story.grants().any(|(_, order)| order.status == Status::Expired)),
];

type Happened = fn(&Story) -> bool;

fn was_refused(story: &Story, code: &str) -> bool {
    story.calls.iter().any(|call| matches!(&call.reply, Reply::Refused(its) if its == code))
}

pub fn never_happened(history: &History) -> impl Iterator<Item = &'static str> {
    let missing = ESSENTIALS.into_iter().filter(|(_, is_so)| !history.stories.iter().any(is_so));
    missing.map(|(name, _)| name)
}

pub fn print(history: &History, struck: &[Struck]) {
    let overlapping = struck.iter().filter(|struck| !struck.is_alone).count();
    println!("\nFaults: {}, of which {overlapping} in pairs", struck.len());
    print_counts(struck.iter().map(|struck| struck.fault.name()));

    println!("\nForms: {}", history.stories.len());
    for (name, is_so) in ESSENTIALS {
        println!("{:8} {name}", history.stories.iter().filter(|story| is_so(story)).count());
    }

    println!("\nCalls: {}", calls(history).count());
    print_counts(calls(history).map(|call| match (call.http_status, &call.reply) {
        (Some(status), Reply::Refused(code)) => format!("{status} {code}"),
        (Some(status), _) => status.to_string(),
        (None, _) => "no reply".to_owned(),
    }));

    println!("\nFrom a writer's fault to its seller's next decision:");
    for kind in [NodeFault::KillWriter, NodeFault::FreezeWriter].map(Fault::Node) {
        for (is_alone, company) in [(true, "alone"), (false, "in a pair")] {
            let alike = struck.iter().filter(|it| it.fault == kind && it.is_alone == is_alone);
            let mut gaps: Vec<Gap> = alike.flat_map(|struck| gaps(history, struck)).collect();
            gaps.sort_by_key(|gap| gap.length);
            let Some(worst) = gaps.last() else { continue };
            let seconds = |gap: &Gap| gap.length as f64 / SECOND as f64;
            println!(
                "{:8} {} {company}: median {:.2} s, worst {:.2} s; \
                 the other nodes answered {} of {} forms with 5xx",
                gaps.len(),
                kind.name(),
                seconds(&gaps[gaps.len() / 2]),
                seconds(worst),
                gaps.iter().map(|gap| gap.refused).sum::<usize>(),
                gaps.iter().map(|gap| gap.sent).sum::<usize>(),
            );
        }
    }
}

fn calls(history: &History) -> impl Iterator<Item = &Call> {
    history.stories.iter().flat_map(|story| &story.calls)
}

fn print_counts(names: impl Iterator<Item = String>) {
    let mut counts = BTreeMap::<String, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts.iter().for_each(|(name, count)| println!("{count:8} {name}"));
}

/// A time in which a seller was not seen to decide, with the forms that other nodes got then.
struct Gap {
    length: Micros,
    sent: usize,
    refused: usize,
}

fn gaps<'a>(history: &'a History, struck: &'a Struck) -> impl Iterator<Item = Gap> + 'a {
    struck.sellers.iter().filter_map(|&seller| {
        // An older form may have been decided before the fault.
        let is_new = |story: &&Story| {
            story.form.seller == seller && story.first_start(&Ask::Place) > Some(struck.at)
        };
        let end = history.stories.iter().filter(is_new).filter_map(Story::decided_by).min()?;
        let sent: Vec<&Call> = calls(history)
            .filter(|call| call.ask == Ask::Place && Some(call.node) != struck.node)
            .filter(|call| struck.at < call.end && call.start < end)
            .collect();
        let refused = sent.iter().filter(|call| call.http_status >= Some(500)).count();
        Some(Gap { length: end - struck.at, sent: sent.len(), refused })
    })
}
