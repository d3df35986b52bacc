//! Has the writer erase what is due, a slice at a time, and then clears the store of what is left.
//!
//! The tables list the orders that are still to be erased, so the work goes on after any crash and
//! on whichever node is the writer.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use onsale_engine::values::SellerCode;
use onsale_engine::{Command, ERASURE_SLICE, Erase};
use onsale_store::{Store, UNSCRUBBED};

use crate::threads::{blocking, detached};
use crate::{Node, NodeError, SellerHandle};

const PAUSE: Duration = Duration::from_secs(1);
const AFTER_FAILURE: Duration = Duration::from_secs(30);
/// Buyers have the writer to themselves between two slices.
const BETWEEN_SLICES: Duration = Duration::from_millis(20);
/// With this much unfolded, there is a rush. Waiting for the tables would take its processors.
const RUSH_BYTES: u64 = 1 << 20;
/// Scrubbing reads whole files, so it rests this many times as long as it has worked.
const REST: u32 = 10;

#[derive(Default)]
struct Rounds {
    /// The hour and the last retirement at the last round. Nothing falls due but by one of these.
    last: Option<(i64, u64)>,
    rests_until: Option<Instant>,
}

pub(crate) async fn run(node: Weak<Node>) {
    let mut all = HashMap::<SellerCode, Rounds>::new();
    loop {
        tokio::time::sleep(PAUSE).await;
        let Some(node) = node.upgrade() else { return };
        for seller in node.sellers() {
            let rounds = all.entry(seller.seller.code).or_default();
            let is_resting = rounds.rests_until.is_some_and(|until| Instant::now() < until);
            let is_busy =
                seller.progress.unfolded_bytes() > RUSH_BYTES || seller.shedding().is_some();
            if is_resting || is_busy || !seller.is_writer() {
                continue;
            }
            if let Err(error) = rounds.go(&node, &seller).await {
                let (seller, error) = (seller.seller.id.as_str(), error.to_string());
                tracing::warn!(seller, error, "erasing personal data has to wait");
                rounds.rests_until = Some(Instant::now() + AFTER_FAILURE);
            }
        }
    }
}

impl Rounds {
    async fn go(&mut self, node: &Node, seller: &Arc<SellerHandle>) -> Result<(), NodeError> {
        let last_retirement = seller.progress.last_retirement.load(Relaxed);
        let round = Some((node.clock().now().0 / 3600, last_retirement));
        if self.last != round {
            erase_due(node, seller).await?;
        } else if seller.peer.is_some() {
            // A database is tidied only once a round.
            return Ok(());
        }
        let started = Instant::now();
        scrub(seller).await?;
        (self.last, self.rests_until) = (round, Some(Instant::now() + started.elapsed() * REST));
        Ok(())
    }
}

async fn erase_due(node: &Node, seller: &SellerHandle) -> Result<(), NodeError> {
    let ended_by = Some(node.clock().now().plus(-i64::from(node.retention_days) * 86_400));
    let mut after = None;
    while seller.is_writer() {
        let slice = node.read_tables(seller, move |tables| {
            let due = tables.retained(after, ended_by, ERASURE_SLICE)?;
            let serials: Vec<_> = due.iter().map(|retained| retained.order).collect();
            Ok((due.last().copied(), tables.orders_in(&serials)?))
        });
        let (Some(last), stored) = slice.await? else { break };
        let mut wish = Erase { orders: Vec::new(), ended_by, registrations: Vec::new() };
        for stored in &stored {
            // Data that is damaged has to go all the same.
            let personal = node.keys.unseal(stored).unwrap_or_default();
            wish.orders.push(stored.order.serial);
            wish.registrations.extend(node.registered(stored.order.serial, &personal));
        }
        seller.erase(wish).await?;
        after = Some(last);
        tokio::time::sleep(BETWEEN_SLICES).await;
    }
    if after.is_some() { seller.await_tables().await } else { Ok(()) }
}

/// Folding marks a seller that has had an erasure. The mark stays until the files are clean.
async fn scrub(seller: &Arc<SellerHandle>) -> Result<(), NodeError> {
    let (tables, id) = (seller.database.store.tables.clone(), seller.seller.id.clone());
    let Some(mark) = blocking(move || Ok(tables.entry(UNSCRUBBED, &id)?)).await? else {
        return Ok(());
    };
    // The journal keeps its last batch, which could still have the people.
    seller.call(Command::KeepTime).await?;
    seller.await_tables().await?;
    let seller = seller.clone();
    detached("scrubber", move || {
        let Store { journal, tables, .. } = &seller.database.store;
        if journal.scrub()? && tables.scrub()? {
            tables.swap_entry(UNSCRUBBED, &seller.seller.id, Some(&mark), None)?;
            tracing::info!(seller = seller.seller.id.as_str(), "personal data has been erased");
        }
        Ok(())
    })
    .await
}
