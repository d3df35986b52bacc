//! The node's figures: what the writers count, and what is read at the moment of a scrape.

mod lag;
mod stock;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use onsale_engine::News;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeGaugeValue};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub(crate) use lag::Lag;

use self::stock::StockGauges;
use crate::seller::{Lane, Progress};
use crate::{Alert, Node, Outcomes, SellerHandle};

/// What the writers add to.
pub(crate) struct Meters {
    batch_seconds: Histogram,
    pub commit_seconds: Histogram,
    pub stored_forms: Outcomes,
    pub payments: Outcomes,
    conflicts: Counter,
}

impl Default for Meters {
    fn default() -> Meters {
        let seconds = || Histogram::new(exponential_buckets(0.000_25, 2.0, 13));
        let (stored_forms, payments, conflicts) = Default::default();
        Meters {
            batch_seconds: seconds(),
            commit_seconds: seconds(),
            stored_forms,
            payments,
            conflicts,
        }
    }
}

impl Meters {
    pub fn time_batch(&self, handle: &SellerHandle, time: Duration) {
        self.batch_seconds.observe(time.as_secs_f64());
        handle.progress.live.note_batch(time);
    }

    /// Counts and logs a step that is durable.
    pub fn tell(&self, handle: &SellerHandle, news: &News) {
        for (family, tally) in
            [(&self.stored_forms, &news.stored_forms), (&self.payments, &news.payments)]
        {
            for &(outcome, count) in &tally.0 {
                family.add(Some(handle.seller.code), outcome, count);
            }
        }
        handle.progress.late_payments.fetch_add(news.late_payments, Relaxed);
        handle.progress.wrong_payments.fetch_add(news.wrong_payments, Relaxed);
        if news.conflicts > 0 {
            self.conflicts.inc_by(news.conflicts);
            handle.progress.conflicts.fetch_add(news.conflicts, Relaxed);
        }
        for &(ref offer, stage, listed) in &news.draws {
            let entries = (!matches!(stage, "open" | "closed")).then_some(listed);
            tracing::info!(offer = offer.as_str(), stage, entries, "a draw has moved on");
        }
    }
}

/// A collector that is only a function.
pub struct AtScrape<F>(pub F);

impl<F> fmt::Debug for AtScrape<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AtScrape")
    }
}

impl<F: Fn(&mut DescriptorEncoder) -> fmt::Result + Send + Sync + 'static> Collector
    for AtScrape<F>
{
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        self.0(&mut encoder)
    }
}

pub(crate) fn gauges<'a, const LABELS: usize>(
    encoder: &mut DescriptorEncoder,
    (name, help): (&str, &str),
    labels: [&str; LABELS],
    samples: impl IntoIterator<Item = ([&'a str; LABELS], impl EncodeGaugeValue)>,
) -> fmt::Result {
    let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
    samples.into_iter().try_for_each(|(values, value)| {
        let labels: Vec<_> = labels.into_iter().zip(values).collect();
        family.encode_family(&labels)?.encode_gauge(&value)
    })
}

type Gauge = (&'static str, &'static str, fn(&Progress) -> u64);

const GAUGES: [Gauge; 4] = [
    ("orders_in_memory", "Orders that have not retired.", |p| p.orders_in_memory.load(Relaxed)),
    ("journal_head", "The last batch that this node has.", |p| p.head.load(Relaxed)),
    ("journal_folded", "The last batch in the tables.", |p| p.folded.load(Relaxed)),
    ("unfolded_bytes", "Journal that the tables do not have yet.", Progress::unfolded_bytes),
];

fn encode_sellers(node: &Node, encoder: &mut DescriptorEncoder) -> fmt::Result {
    let sellers = node.sellers();
    let each = || sellers.iter().map(|handle| (handle.seller.id.as_str(), handle));
    for (name, help, read) in GAUGES {
        let samples = each().map(|(id, handle)| ([id], read(&handle.progress)));
        gauges(encoder, (name, help), ["seller"], samples)?;
    }

    let lag = ("folding_lag_seconds", "The age of the oldest batch that the tables do not have.");
    let ages = each().map(|(id, handle)| ([id], handle.progress.lag.lock().age().as_secs_f64()));
    gauges(encoder, lag, ["seller"], ages)?;

    let lanes = ("lane_length", "Forms and calls that wait for the writer.");
    let lengths = each().flat_map(|(id, handle)| {
        let lanes = Lane::ALL.into_iter().zip(handle.lanes.backlog());
        lanes.map(move |(lane, (length, _))| ([id, lane.name()], length))
    });
    gauges(encoder, lanes, ["seller", "lane"], lengths)?;

    let outbox = ("outbox_messages", "Messages that are still to be sent.");
    let mut lengths = std::collections::BTreeMap::<(&str, String), usize>::new();
    for (id, handle) in each() {
        for (destination, length) in handle.progress.outbox.lock().iter() {
            *lengths.entry((id, destination.name())).or_default() += length;
        }
    }
    let lengths = lengths.iter().map(|((id, name), length)| ([*id, name.as_str()], *length));
    gauges(encoder, outbox, ["seller", "destination"], lengths)
}

fn encode_cluster(node: &Node, encoder: &mut DescriptorEncoder) -> fmt::Result {
    let sellers = node.sellers();
    let each = || sellers.iter().map(|handle| ([handle.seller.id.as_str()], handle));
    let writers = each().map(|(id, handle)| (id, u32::from(handle.is_writer())));
    gauges(encoder, ("writer", "1 if this node decides for the seller."), ["seller"], writers)?;
    let peers = || each().filter_map(|(id, handle)| Some((id, handle.peer.as_ref()?)));
    let lag = (
        "follower_lag_seconds",
        "For how long this node has known of a batch that it does not have.",
    );
    gauges(
        encoder,
        lag,
        ["seller"],
        peers().map(|(id, peer)| (id, peer.lag.lock().age().as_secs_f64())),
    )?;
    let promised = ("promised_forms", "Forms that were answered 202, and wait in the inbox.");
    gauges(
        encoder,
        promised,
        ["seller"],
        peers().map(|(id, peer)| (id, peer.promised_forms() as u64)),
    )?;
    let databases = node.shared.databases.iter().filter(|database| database.outpost.is_some());
    let states =
        databases.map(|database| ([database.name()], u32::from(database.absence().is_none())));
    gauges(
        encoder,
        ("database_up", "1 while this node can use the database."),
        ["database"],
        states,
    )
}

fn encode_node(node: &Node, encoder: &mut DescriptorEncoder) -> fmt::Result {
    let firing = node.alerts();
    let is_firing = |alert| u32::from(firing.iter().any(|firing| firing.alert == alert));
    let alerts = Alert::ALL.map(|alert| ([alert.name()], is_firing(alert)));
    gauges(encoder, ("alert", "1 while the alert is firing."), ["name"], alerts)?;

    let Some(disk) = *node.shared.databases[0].folding.disk.lock() else { return Ok(()) };
    let help = "What is free on the store's disk.";
    let mut free = encoder.encode_descriptor("disk_free_bytes", help, None, MetricType::Gauge)?;
    free.encode_gauge(&disk.free_bytes)
}

impl Node {
    /// A scrape may have to count a large catalog, so keep it off the request threads.
    pub fn register_metrics(self: &Arc<Node>, registry: &mut Registry) {
        let Meters { batch_seconds, commit_seconds, stored_forms, payments, conflicts } =
            &self.shared.meters;
        let help = "Time to decide and commit one batch";
        registry.register("batch_seconds", help, batch_seconds.clone());
        registry.register(
            "commit_seconds",
            "Time to put one batch on disk",
            commit_seconds.clone(),
        );
        registry.register("stored_forms", "Stored forms by their outcome", stored_forms.clone());
        registry.register("payments", "Money received, by its outcome", payments.clone());
        registry.register(
            "trip_conflicts",
            "Orders flagged for overlapping another seller's",
            conflicts.clone(),
        );
        self.register_reader_metrics(registry);
        let (node, stock) = (self.clone(), StockGauges::default());
        registry.register_collector(Box::new(AtScrape(move |encoder: &mut DescriptorEncoder| {
            encode_sellers(&node, encoder)?;
            encode_node(&node, encoder)?;
            encode_cluster(&node, encoder)?;
            stock.encode(&node, encoder)
        })));
    }
}
