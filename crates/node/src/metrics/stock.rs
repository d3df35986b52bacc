//! The gauges of stock and crowds. However large the catalog, their number and cost are bounded.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use onsale_engine::catalog::Offer;
use onsale_engine::values::{Id, Time};
use parking_lot::Mutex;
use prometheus_client::encoding::DescriptorEncoder;

use super::gauges;
use crate::census::{Census, ClassStock, shown_runs};
use crate::{Node, SellerHandle};

/// For each seller. The other classes are summed under [`THE_REST`].
const MOST_CLASSES: usize = 250;
const THE_REST: &str = "*";
/// A census is used again for a second for each so many offers in it.
const OFFERS_PER_SECOND: u64 = 2500;

type Gauge = (&'static str, &'static str, fn(&Census) -> u64);

const CROWDS: [Gauge; 4] = [
    ("queued_forms", "Forms that wait for a paused sale.", |census| census.queued_forms),
    ("draw_entries", "Entries that wait for a draw.", |census| census.draw_entries),
    ("waiting_orders", "Orders in line for freed places.", |census| census.waiting_orders),
    ("valid_passes", "Passes of waiting rooms that can be used.", |census| census.valid_passes),
];

/// By seller, each with the end of its use.
#[derive(Default)]
pub(super) struct StockGauges(Mutex<BTreeMap<Id, (Census, Instant)>>);

fn census(handle: &SellerHandle, now: Time) -> (Census, Instant) {
    let catalog = handle.view().inventory.catalog().clone();
    let runs = catalog.timetables().iter().flat_map(|timetable| shown_runs(timetable, now));
    let events = catalog.events().iter().map(|event| Offer::Event(event));
    let mut census = Census::of(handle, runs.chain(events.filter(|e| now < e.ends())), now);

    if census.classes.len() > MOST_CLASSES {
        // The sort is stable, so among idle classes the same ones stay.
        census.classes.sort_by_key(|class| Reverse((class.held, class.sold)));
        let mut rest = ClassStock::new(THE_REST.into(), THE_REST.into());
        census.classes.drain(MOST_CLASSES..).for_each(|class| rest.add(class.counts()));
        census.classes.push(rest);
        census.classes.shrink_to_fit();
    }
    let until = Instant::now() + Duration::from_secs(census.offers / OFFERS_PER_SECOND);
    (census, until)
}

impl StockGauges {
    pub fn encode(&self, node: &Node, encoder: &mut DescriptorEncoder) -> fmt::Result {
        let mut sellers = self.0.lock();
        sellers.retain(|_, (_, until)| Instant::now() < *until);
        for handle in node.sellers() {
            let seller = sellers.entry(handle.seller.id.clone());
            seller.or_insert_with(|| census(&handle, node.clock().now()));
        }
        let each = || sellers.iter().map(|(id, (census, _))| (id.as_str(), census));
        for (name, help, read) in CROWDS {
            let samples = each().map(|(id, census)| ([id], read(census)));
            gauges(encoder, (name, help), ["seller"], samples)?;
        }
        let classes = each().flat_map(|(id, census)| census.classes.iter().map(move |c| (id, c)));
        let samples = classes.flat_map(|(seller, stock)| {
            let states = ["available", "held", "sold", "held_back"].into_iter().zip(stock.counts());
            states.map(move |(state, count)| {
                ([seller, stock.listing.as_str(), stock.class.as_str(), state], count)
            })
        });
        let stock = ("stock", "The places of events and timetables that are not over.");
        gauges(encoder, stock, ["seller", "listing", "class", "state"], samples)
    }
}
