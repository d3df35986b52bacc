//! What the public may know of a draw, and drand's part in it.

use std::collections::BTreeMap;
use std::sync::Weak;
use std::time::Duration;

use onsale_engine::doors::lottery::{planned_closing, round_is_due};
use onsale_engine::records::{Closing, Draw, EntryCode, Fact, FactKind};
use onsale_engine::values::{Id, Zone};
use onsale_engine::{Command, Refusal};

use crate::{Node, NodeError, SellerHandle, View};

const PAUSE: Duration = Duration::from_millis(500);

/// A draw at any stage, also before its first entry.
pub struct DrawSummary {
    pub draw: Draw,
    /// As it happened or, until then, as the catalog has it.
    pub closing: Closing,
    pub entries: u32,
    pub zone: Zone,
}

pub struct DrawRecord {
    pub entries: Vec<EntryCode>,
    /// Empty until all are decided: each entry's index, and whether it got places at once.
    pub results: Vec<(u32, bool)>,
}

impl Node {
    /// From memory, which forgets a draw along with its orders.
    pub fn live_draw(&self, view: &View, id: &str) -> Option<DrawSummary> {
        let (inventory, now) = (&view.inventory, self.clock().now());
        let draw = inventory.facts.draw(id).cloned();
        let offer = inventory.catalog().offer(id).filter(|offer| now < offer.retires());
        let planned = offer.and_then(|offer| planned_closing(&offer));
        let closing = draw.as_ref().and_then(|draw| draw.closed).or(planned)?;
        let draw = draw.unwrap_or_else(|| Draw::new(id.into(), self.keys.draw_key.commitment(id)));
        let unlisted = inventory.crowd(id).map_or(0, |crowd| crowd.entries);
        let entries = if draw.seal.is_some() { draw.listed } else { unlisted };
        let zone = offer.map_or(Zone::UTC, |offer| offer.first_zone().clone());
        Some(DrawSummary { draw, closing, entries, zone })
    }

    pub async fn draw(&self, id: &str) -> Result<DrawSummary, NodeError> {
        let seller = self.seller_of(id)?;
        if let Some(summary) = self.live_draw(&seller.view(), id) {
            return Ok(summary);
        } else if !seller.view().inventory.catalog().has_retired(id, self.clock().now()) {
            return Err(Refusal::NoDraw.into());
        }
        let (name, mut past) = (Id::from(id), None);
        for fact in self.read_tables(&seller, move |t| t.facts_of(FactKind::Draw, &name)).await? {
            if let Fact::Draw(draw) = fact {
                let (entries, zone) = (draw.listed, Zone::UTC);
                past = draw.closed.map(|closing| DrawSummary { draw, closing, entries, zone });
            }
        }
        Ok(past.ok_or(Refusal::NoDraw)?)
    }

    /// `summary` is that of a draw that has been sealed.
    pub async fn draw_record(&self, summary: DrawSummary) -> Result<DrawRecord, NodeError> {
        let seller = self.seller_of(&summary.draw.offer)?;
        seller.await_tables().await?;
        self.read_tables(&seller, move |tables| {
            let (mut entries, mut results) = (Vec::new(), Vec::new());
            let is_decided = summary.draw.is_decided();
            for kind in
                [FactKind::DrawPage].into_iter().chain(is_decided.then_some(FactKind::DrawResults))
            {
                for fact in tables.facts_of(kind, &summary.draw.offer)? {
                    match fact {
                        Fact::DrawPage(page) => entries.extend(page.entries.iter().map(|e| e.0)),
                        Fact::DrawResults(page) => results.extend(page.results),
                        _ => {}
                    }
                }
            }
            Ok(DrawRecord { entries, results })
        })
        .await
    }

    /// Fetches the rounds that draws are waiting for. Returns the last failure.
    pub(crate) async fn fetch_beacons(
        &self,
        of: fn(&SellerHandle) -> bool,
    ) -> Result<(), NodeError> {
        let (now, mut failure) = (self.clock().now(), Ok(()));
        for seller in self.sellers().into_iter().filter(|seller| of(seller)) {
            let mut awaited = BTreeMap::<u64, Vec<Id>>::new();
            for draw in seller.view().inventory.facts.draws() {
                if let Some(round) =
                    draw.awaited_round().filter(|&round| round_is_due(round) <= now)
                {
                    awaited.entry(round).or_default().push(draw.offer.clone());
                }
            }
            for (round, offers) in awaited {
                let signature = match self.services.drand.signature(round).await {
                    Ok(signature) => signature,
                    Err(error) => {
                        failure = Err(error.into());
                        continue;
                    }
                };
                let reveal = |offer| {
                    seller.call(Command::Reveal { offer, round, signature: signature.clone() })
                };
                // One that fails is still waiting next time.
                futures_util::future::join_all(offers.into_iter().map(reveal)).await;
            }
        }
        failure
    }
}

pub(crate) async fn run(node: Weak<Node>) {
    let mut was_failing = false;
    while let Some(node) = node.upgrade() {
        let fetched = node.fetch_beacons(SellerHandle::is_writer).await;
        if let (false, Err(error)) =
            (std::mem::replace(&mut was_failing, fetched.is_err()), fetched)
        {
            tracing::warn!(error = error.to_string(), "a draw is waiting for drand");
        }
        drop(node);
        tokio::time::sleep(if was_failing { 6 * PAUSE } else { PAUSE }).await;
    }
}
