//! Takes a draw from its close to its last decision, a slice at a time: list the entries, seal the
//! list, learn the randomness, and decide in the order drawn. The records say how far it has come.

use hashbrown::HashMap;

use super::lottery::{ListHasher, Lots, planned_closing, sealed_round};
use super::urn::Urn;
use crate::Engine;
use crate::command::Refusal;
use crate::line::Progress;
use crate::records::{Closing, Draw, DrawPage, DrawResults, Fact, FactKey, FactKind, Seal};
use crate::values::Id;

/// The decisions in one step. A draw goes on for seconds, and every other sale waits for each step.
const DRAW_WORK: usize = 1000;
const PAGE_ENTRIES: usize = 2048;
/// Hashing a page costs about as much as this many decisions, and listing one four times that.
const PAGE_WORK: usize = 100;

/// What is worked out from the records, and again after a restart.
#[derive(Default)]
pub(crate) struct DrawJobs(HashMap<Id, Job>);

#[derive(Default)]
struct Job {
    hasher: Option<ListHasher>,
    hashed: u32,
    sealed_in: u64,
    urn: Urn,
    cast: u32,
    drawn: u32,
}

impl Engine {
    /// Notes the draw before its first entry.
    pub(crate) fn open_draw(&mut self, offer: &Id) {
        if self.facts().draw(offer).is_none() {
            self.put_fact(Fact::Draw(Draw::new(offer.clone(), self.draw_key.commitment(offer))));
        }
    }

    /// The caller has verified `signature`.
    pub(crate) fn reveal(
        &mut self,
        offer: &str,
        round: u64,
        signature: &[u8],
    ) -> Result<(), Refusal> {
        let draw = self.facts().draw(offer).filter(|draw| draw.awaited_round() == Some(round));
        let draw = draw.ok_or(Refusal::UnknownOffer)?.clone();
        self.put_fact(Fact::Draw(Draw { randomness: Some(signature.to_vec()), ..draw }));
        Ok(())
    }

    pub(crate) fn draw_slice(&mut self) {
        let mut work = DRAW_WORK;
        for _ in 0..self.state.lines.draws_due.len() {
            let Some(offer) = self.state.lines.draws_due.next_if(work > 0) else { return };
            let mut job = self.draws.0.remove(&offer).unwrap_or_default();
            let Some(before) = self.facts().draw(&offer).filter(|d| !d.is_decided()).cloned()
            else {
                continue;
            };
            let mut draw = before.clone();
            let progress = self.advance(&mut draw, &mut job, &mut work);
            work = work.saturating_sub(1);
            if draw.is_decided() {
                self.forget_pages(&offer);
            } else if draw.closed.is_some() {
                self.draws.0.insert(offer.clone(), job);
            }
            if draw != before {
                self.put_fact(Fact::Draw(draw));
            }
            self.state.lines.draws_due.set(&offer, progress == Progress::More);
        }
    }

    fn advance(&mut self, draw: &mut Draw, job: &mut Job, work: &mut usize) -> Progress {
        let Some(closing) = draw.closed.or_else(|| self.close_if_due(draw)) else {
            return Progress::Done;
        };
        draw.closed = Some(closing);
        let Some(seal) = draw.seal else {
            self.list(draw, closing, job, work);
            return Progress::More;
        };
        // The seed comes out only once the seal is durable and public.
        if seal.round.is_none() && job.sealed_in < self.state.sequence {
            draw.randomness.get_or_insert_with(|| self.draw_key.seed(&draw.offer).to_vec());
        }
        let Some(randomness) = &draw.randomness else {
            return if seal.round.is_some() { Progress::Done } else { Progress::More };
        };
        let lots = Lots::new(seal.entries_hash, randomness);
        while let Some(page) = self.state.lines.page(&draw.offer, job.cast).filter(|_| *work > 0) {
            let entries = page.entries.iter().zip(page.first..);
            entries.for_each(|(&(code, order), index)| job.urn.add(lots.of(code), index, order));
            job.cast += page.entries.len() as u32;
            *work = work.saturating_sub(PAGE_WORK);
        }
        if self.inventory().is_paused(&draw.offer) {
            return Progress::Done;
        }
        // Places freed meanwhile are for those who were drawn earlier.
        if job.cast == draw.listed && !self.state.lines.due.contains(&draw.offer) {
            self.decide_drawn(draw, job, work);
        }
        if draw.is_decided() { Progress::Done } else { Progress::More }
    }

    /// A draw can lose its door only while it has no entries, and then closes at once.
    fn close_if_due(&mut self, draw: &Draw) -> Option<Closing> {
        let now = self.state.now;
        let offer = self.inventory().catalog().offer(&draw.offer);
        let closing = offer
            .and_then(|offer| planned_closing(&offer))
            .unwrap_or(Closing { at: now, round: None });
        if now < closing.at {
            self.state.lines.wake_at(closing.at, &draw.offer);
            return None;
        }
        Some(closing)
    }

    fn list(&mut self, draw: &mut Draw, closing: Closing, job: &mut Job, work: &mut usize) {
        let offer = &draw.offer;
        let hasher = job.hasher.get_or_insert_with(|| ListHasher::new(offer));
        while *work > 0 {
            if let Some(page) = self.state.lines.page(offer, job.hashed) {
                page.entries.iter().for_each(|&(code, _)| hasher.add(code));
                job.hashed += page.entries.len() as u32;
                *work = work.saturating_sub(page.entries.len() * PAGE_WORK / PAGE_ENTRIES + 1);
                continue;
            }
            let unlisted = self.state.lines.unlisted(offer).take(PAGE_ENTRIES);
            let code = |serial| self.state.order(serial)?.extra().entry.map(|code| (code, serial));
            let entries: Vec<_> = unlisted.filter_map(code).collect();
            if entries.is_empty() {
                let at = self.state.now;
                let round = closing.round.map(|round| sealed_round(round, at));
                draw.seal = Some(Seal { at, entries_hash: hasher.clone().finish(), round });
                job.sealed_in = self.state.sequence;
                return;
            }
            *work = work.saturating_sub(entries.len() * 4 * PAGE_WORK / PAGE_ENTRIES);
            let page = DrawPage { offer: offer.clone(), first: draw.listed, entries };
            draw.listed += page.entries.len() as u32;
            self.put_fact(Fact::DrawPage(page));
        }
    }

    fn decide_drawn(&mut self, draw: &mut Draw, job: &mut Job, work: &mut usize) {
        let (first, mut drawn) = (draw.decided, Vec::new());
        while *work > 0
            && let Some((index, serial)) = job.urn.draw()
        {
            job.drawn += 1;
            // After a restart, the first lots were decided before it.
            if job.drawn <= draw.decided {
                *work -= usize::from(job.drawn.is_multiple_of(8));
                continue;
            }
            *work -= 1;
            drawn.push((index, serial));
        }
        let mut results = Vec::with_capacity(drawn.len());
        // The orders lie all over memory, so a few are fetched together.
        for few in drawn.chunks(32) {
            few.iter().for_each(|&(_, serial)| self.state.shelf.warm(serial));
            for &(index, serial) in few {
                draw.decided += 1;
                results.push((index, self.decide_entry(serial, draw.decided)));
            }
        }
        if !results.is_empty() {
            let results =
                Fact::DrawResults(DrawResults { offer: draw.offer.clone(), first, results });
            let key = results.key();
            self.put_fact(results);
            self.forget(key);
        }
    }

    fn forget_pages(&mut self, offer: &Id) {
        for first in self.state.lines.page_numbers(offer) {
            let (kind, name) = (FactKind::DrawPage, offer.clone());
            self.forget(FactKey { kind, name, number: first.into() });
        }
    }
}
