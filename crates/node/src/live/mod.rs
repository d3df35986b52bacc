//! What staff watch during a sale. It comes from the view and from counters, never from orders.

mod figures;
mod outcomes;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use onsale_engine::values::SellerCode;

pub use figures::{Figures, Scope};
pub use outcomes::Outcomes;

use crate::alerts::SellersTroubles;
use crate::{Node, Reports, SellerHandle};

/// The bounds of a batch's time double from this one on, as in the metric `batch_seconds`.
const SHORTEST_BATCH_SECONDS: f64 = 0.000_25;
const BATCH_BOUNDS: usize = 16;

/// What a node keeps for one seller.
#[derive(Default)]
pub(crate) struct Live {
    batches: [AtomicU64; BATCH_BOUNDS],
    figures: figures::Cache,
    pub troubles: SellersTroubles,
}

fn batch_bounds() -> impl Iterator<Item = f64> {
    (0..BATCH_BOUNDS).map(|index| SHORTEST_BATCH_SECONDS * f64::from(1 << index))
}

impl Live {
    pub fn note_batch(&self, time: Duration) {
        let index = batch_bounds().position(|bound| time.as_secs_f64() <= bound);
        self.batches[index.unwrap_or(BATCH_BOUNDS - 1)].fetch_add(1, Relaxed);
    }
}

/// What this node has done for one seller since it started. Only a writer does any of it.
pub struct Work {
    pub is_writer: bool,
    pub stored_forms: Vec<(&'static str, u64)>,
    pub payments: Vec<(&'static str, u64)>,
    /// Each bound in seconds, with the batches that took longer than the one before.
    pub batches: Vec<(f64, u64)>,
}

impl Node {
    pub fn work_for(&self, handle: &SellerHandle) -> Work {
        let (meters, seller) = (&self.shared.meters, Some(handle.seller.code));
        let batches = handle.progress.live.batches.iter().map(|count| count.load(Relaxed));
        Work {
            is_writer: handle.is_writer(),
            stored_forms: meters.stored_forms.of(seller),
            payments: meters.payments.of(seller),
            batches: batch_bounds().zip(batches).collect(),
        }
    }

    /// Whom a form for `offer` is counted for. Every form asks, so one seller needs no search.
    pub fn counted_for(&self, offer: &str) -> Option<SellerCode> {
        let sellers = self.shared.sellers.read();
        let lists = |handle: &SellerHandle| handle.view().inventory.catalog().lists(offer);
        let lister = sellers.iter().find(|handle| sellers.len() == 1 || lists(handle));
        lister.map(|handle| handle.seller.code)
    }

    /// It rises with each change of an order, whichever node decided that.
    pub fn events_so_far(&self) -> u64 {
        self.sellers().iter().map(|handle| handle.progress.last_event.load(Relaxed)).sum()
    }
}

impl Reports {
    pub fn keep_sellers(&mut self, keeps: impl Fn(&str) -> bool) {
        self.0.retain(|(handle, _)| keeps(&handle.seller.id));
    }
}
