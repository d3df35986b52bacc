//! Repeats each draw from its list and its randomness, and compares that with what was decided.

use std::collections::BTreeMap;

use super::{Findings, Report, Scene};
use crate::doors::lottery::{ListHasher, Lots, commitment_to, round_is_due};
use crate::records::{Draw, EntryCode, Fact, FactKind, Order, Status};
use crate::values::{Id, KeyedHash, Serial};

#[derive(Default)]
pub(super) struct DrawAudit(BTreeMap<Id, Entries>);

#[derive(Default)]
struct Entries {
    /// By rising serial.
    orders: Vec<Entrant>,
    people: Vec<(KeyedHash, Serial)>,
}

struct Entrant {
    order: Serial,
    code: EntryCode,
    rank: Option<u32>,
    status: Status,
    /// Withdrawn or refused, which can happen at any stage.
    dropped_out: bool,
}

/// An entry's place in the order drawn, from 1, and whether the results say that it won at once.
type Decision = (u32, bool);

impl DrawAudit {
    pub fn add(&mut self, order: &Order) {
        let (extra, status) = (order.extra(), order.status);
        let Some(code) = extra.entry else { return };
        let entries = self.0.entry(order.tickets[0].offer.clone()).or_default();
        let dropped_out = extra.withdrawn || status == Status::Refused;
        let entrant = Entrant { order: order.serial, code, rank: extra.rank, status, dropped_out };
        entries.orders.push(entrant);
        if !dropped_out && !order.is_erased() {
            entries.people.extend(order.tickets.iter().map(|ticket| (ticket.person, order.serial)));
        }
    }

    pub fn finish(&mut self, scene: &Scene, report: &mut Report) -> Findings {
        let mut findings = Vec::new();
        for fact in scene.facts.values() {
            let Fact::Draw(draw) = fact else { continue };
            let mut fault =
                |what: &str| report.fault(format!("the draw of {}: {what}", draw.offer));
            let list = check_list(draw, scene, &mut fault);
            let decisions = check_results(draw, &list, scene, &mut fault);
            let mut entries = self.0.remove(&draw.offer).unwrap_or_default();
            entries.check_people(&mut findings);
            entries.compare(draw, &list, &decisions, &mut findings);
        }
        for offer in self.0.keys() {
            report.fault(format!("the draw of {offer}: it has entries, but no record"));
        }
        findings
    }
}

fn check_list(
    draw: &Draw,
    scene: &Scene,
    fault: &mut impl FnMut(&str),
) -> Vec<(EntryCode, Serial)> {
    let (mut list, mut has_gap) = (Vec::new(), false);
    for fact in scene.facts_of(FactKind::DrawPage, &draw.offer) {
        let Fact::DrawPage(page) = fact else { continue };
        has_gap |= page.first as usize != list.len();
        list.extend_from_slice(&page.entries);
    }
    if has_gap || list.len() != draw.listed as usize {
        fault("its list is not complete");
    }
    if !list.is_sorted_by(|a, b| a.1 < b.1) {
        fault("its list does not have each order once, in order of arrival");
    }
    let Some(seal) = draw.seal else { return list };
    let mut hasher = ListHasher::new(&draw.offer);
    list.iter().for_each(|&(code, _)| hasher.add(code));
    if hasher.finish() != seal.entries_hash {
        fault("its list is not the one that was sealed");
    }
    match (seal.round, &draw.randomness) {
        (None, Some(seed)) if commitment_to(seed) != draw.commitment => {
            fault("its seed is not the one that it was committed to");
        }
        (Some(round), _) if round_is_due(round) <= seal.at => {
            fault("its drand round was out before its list was sealed");
        }
        _ => {}
    }
    list
}

/// What should have been decided so far, for each entry of `list`.
fn check_results(
    draw: &Draw,
    list: &[(EntryCode, Serial)],
    scene: &Scene,
    fault: &mut impl FnMut(&str),
) -> Vec<Option<Decision>> {
    let lots = draw.seal.zip(draw.randomness.as_ref());
    let lots = lots.map(|(seal, randomness)| Lots::new(seal.entries_hash, randomness));
    let mut drawn = lots.map_or(Vec::new(), |lots| lots.order(list.iter().map(|entry| entry.0)));
    drawn.truncate(draw.decided as usize);
    let mut results = Vec::new();
    for fact in scene.facts_of(FactKind::DrawResults, &draw.offer) {
        let Fact::DrawResults(page) = fact else { continue };
        results.extend_from_slice(&page.results);
    }
    if drawn.len() != draw.decided as usize || !results.iter().map(|(index, _)| index).eq(&drawn) {
        fault("its results are not in the order drawn");
    }
    let mut decisions = vec![None; list.len()];
    for (at, &index) in drawn.iter().enumerate() {
        decisions[index as usize] = Some((at as u32 + 1, results.get(at) == Some(&(index, true))));
    }
    decisions
}

impl Entries {
    fn check_people(&mut self, findings: &mut Findings) {
        self.people.sort_unstable();
        self.people.dedup();
        let twice = self.people.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        findings
            .extend(twice.map(|pair| (pair[1].1, "it is one person's second entry".to_owned())));
    }

    fn compare(
        &self,
        draw: &Draw,
        list: &[(EntryCode, Serial)],
        decisions: &[Option<Decision>],
        findings: &mut Findings,
    ) {
        for &(code, order) in list {
            let at = self.orders.binary_search_by_key(&order, |entrant| entrant.order);
            if !at.is_ok_and(|at| self.orders[at].code == code) {
                findings.push((
                    order,
                    format!("the draw of {} lists it under a code that is not its own", draw.offer),
                ));
            }
        }
        for &Entrant { order, rank, status, dropped_out, .. } in &self.orders {
            let index = list.binary_search_by_key(&order, |entry| entry.1).ok();
            let (drawn, won) = index.and_then(|index| decisions[index]).unzip();
            let fault = if index.is_none() && draw.seal.is_some() && !dropped_out {
                "it was left off its draw's list"
            } else if rank != drawn && (rank.is_some() || !dropped_out) {
                "its rank is not the one that was drawn"
            } else if !dropped_out && (status == Status::Queued) != drawn.is_none() {
                "it was not decided in its turn of the draw"
            } else if won == Some(true) && (dropped_out || status == Status::Waiting) {
                "its draw's results say that it won, but it never had places"
            } else {
                continue;
            };
            findings.push((order, fault.to_owned()));
        }
    }
}
