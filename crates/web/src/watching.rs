//! What the HTTP server adds to the node's metrics and alerts.

use onsale_node::AtScrape;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use crate::app::App;

/// They are set at each scrape, so that requests pay nothing for them.
#[derive(Default)]
pub(crate) struct LoadGauges {
    connections: Gauge,
    overloaded: Gauge,
    room_percent: Gauge,
}

impl LoadGauges {
    pub fn register(registry: &mut Registry) -> LoadGauges {
        let gauges = LoadGauges::default();
        registry.register("connections", "Open connections", gauges.connections.clone());
        registry.register("overloaded", "1 while requests may be shed", gauges.overloaded.clone());
        let help = "The share of each waiting room that may be filled";
        registry.register("room_percent", help, gauges.room_percent.clone());
        gauges
    }
}

pub(crate) fn register_log(registry: &mut Registry, lost_lines: impl LostLines) {
    registry.register_collector(Box::new(AtScrape(move |encoder: &mut DescriptorEncoder| {
        let help = "Lines that were left out of the log.";
        let lost = encoder.encode_descriptor("log_lines_lost", help, None, MetricType::Counter)?;
        ConstCounter::new(lost_lines()).encode(lost)
    })));
}

/// Says how many lines have been left out of the log.
pub trait LostLines: Fn() -> u64 + Send + Sync + 'static {}

impl<F: Fn() -> u64 + Send + Sync + 'static> LostLines for F {}

impl App {
    /// It may take a while, so keep it off the request threads.
    pub fn scrape(&self) -> String {
        let LoadGauges { connections, overloaded, room_percent } = &self.load_gauges;
        connections.set(self.throttles.connections.total().into());
        overloaded.set(self.load.is_overloaded().into());
        room_percent.set(self.load.room_percent().into());
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.metrics)
            .expect("a string takes any text");
        text
    }

    /// Why the server is not keeping up, if it is not.
    pub fn saturation(&self) -> Option<String> {
        let most = self.config.limits.connections.get();
        if self.load.is_overloaded() {
            let detail = "Requests come faster than they are served, and some are shed. \
                          Put a waiting room or a draw in front.";
            Some(detail.to_owned())
        } else {
            (self.throttles.connections.total() > most).then(|| {
                format!(
                    "Over {most} connections are open, so each new one serves only one request. \
                     Raise `connections`, and the limit on open files."
                )
            })
        }
    }
}
