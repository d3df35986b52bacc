//! Counts outcomes for each seller. As a metric, it sums the sellers.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use onsale_engine::values::SellerCode;
use parking_lot::RwLock;
use prometheus_client::encoding::{EncodeMetric, MetricEncoder};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;

type Key = (Option<SellerCode>, &'static str);

#[derive(Clone, Debug, Default)]
pub struct Outcomes(Arc<RwLock<BTreeMap<Key, AtomicU64>>>);

impl Outcomes {
    /// `seller` is none for what ended before its seller was known.
    pub fn add(&self, seller: Option<SellerCode>, outcome: &'static str, count: u64) {
        if let Some(counter) = self.0.read().get(&(seller, outcome)) {
            counter.fetch_add(count, Relaxed);
            return;
        }
        self.0.write().entry((seller, outcome)).or_default().fetch_add(count, Relaxed);
    }

    pub fn of(&self, seller: Option<SellerCode>) -> Vec<(&'static str, u64)> {
        let all = self.0.read();
        let own = all.iter().filter(|((owner, _), _)| *owner == seller);
        own.map(|((_, outcome), count)| (*outcome, count.load(Relaxed))).collect()
    }

    pub fn total(&self) -> u64 {
        self.0.read().values().map(|count| count.load(Relaxed)).sum()
    }
}

impl EncodeMetric for Outcomes {
    fn encode(&self, mut encoder: MetricEncoder) -> fmt::Result {
        let mut sums = BTreeMap::<_, u64>::new();
        for ((_, outcome), count) in self.0.read().iter() {
            *sums.entry(*outcome).or_default() += count.load(Relaxed);
        }
        sums.into_iter().try_for_each(|(outcome, count)| {
            ConstCounter::new(count).encode(encoder.encode_family(&[("outcome", outcome)])?)
        })
    }

    fn metric_type(&self) -> MetricType {
        MetricType::Counter
    }
}
