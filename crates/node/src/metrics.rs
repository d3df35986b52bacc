//! The node's own figures, read at the moment of a scrape.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use crate::Node;
use crate::node::Shared;
use crate::seller::{Lane, Progress};

type Gauge = (&'static str, &'static str, fn(&Progress) -> u64);

const GAUGES: [Gauge; 5] = [
    ("orders_in_memory", "Orders that have not retired.", |p| p.orders_in_memory.load(Relaxed)),
    ("journal_head", "The last batch in the journal.", |p| p.head.load(Relaxed)),
    ("journal_folded", "The last batch in the tables.", |p| p.folded.load(Relaxed)),
    ("unfolded_bytes", "Journal that the tables do not have yet.", Progress::unfolded_bytes),
    ("outbox_messages", "Messages that are still to be sent.", |p| {
        p.outbox.lock().iter().map(|lane| lane.1 as u64).sum()
    }),
];

struct SellerGauges(Arc<Shared>);

impl std::fmt::Debug for SellerGauges {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("SellerGauges")
    }
}

impl Collector for SellerGauges {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        for (name, help, read) in GAUGES {
            let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
            for handle in self.0.sellers() {
                let labels = [("seller", handle.seller.id.as_str())];
                ConstGauge::new(read(&handle.progress) as i64)
                    .encode(family.encode_family(&labels)?)?;
            }
        }
        let help = "Forms and calls that wait for the writer.";
        let mut family = encoder.encode_descriptor("lane_length", help, None, MetricType::Gauge)?;
        for handle in self.0.sellers() {
            for (lane, (length, _)) in Lane::ALL.into_iter().zip(handle.lanes.backlog()) {
                let labels = [("seller", handle.seller.id.as_str()), ("lane", lane.name())];
                ConstGauge::new(length as i64).encode(family.encode_family(&labels)?)?;
            }
        }
        Ok(())
    }
}

impl Node {
    pub fn register_metrics(&self, registry: &mut Registry) {
        let help = "Time to decide and commit one batch";
        registry.register("batch_seconds", help, self.shared.batch_seconds.clone());
        registry.register_collector(Box::new(SellerGauges(self.shared.clone())));
    }
}
