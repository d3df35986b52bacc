//! Numbers the stops and trains of all timetables in one series each, and lists who calls where.

use onsale_engine::catalog::{Catalog, Network, Stop};
use onsale_engine::values::Zone;

/// A train's calls at some stops.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub train: u32,
    pub first_call: u16,
    pub last_call: u16,
}

/// The numbers of a timetable's first stop and first train.
#[derive(Clone, Copy, Default)]
pub(super) struct Base {
    pub stop: u32,
    pub train: u32,
}

#[derive(Clone, Default)]
struct Node {
    parent: Option<u32>,
    children: Vec<u32>,
    /// One for each call, in train order.
    visits: Vec<Visit>,
    /// Calls here and at its children.
    traffic: u32,
}

pub(super) struct StopIndex {
    /// One for each timetable, and one for the end.
    pub bases: Vec<Base>,
    nodes: Vec<Node>,
}

impl StopIndex {
    pub fn new(catalog: &Catalog) -> StopIndex {
        let (mut base, mut bases, mut nodes) = (Base::default(), Vec::new(), Vec::new());
        for network in catalog.timetables().iter().map(|timetable| &timetable.network) {
            nodes.resize(nodes.len() + network.stops.len(), Node::default());
            let own = &mut nodes[base.stop as usize..];
            for (train, number) in network.trains.iter().zip(base.train..) {
                for (call, index) in train.calls.iter().zip(0..) {
                    let visit = Visit { train: number, first_call: index, last_call: index };
                    own[call.stop as usize].visits.push(visit);
                }
            }
            for (index, stop) in network.stops.iter().enumerate() {
                let calls = own[index].visits.len() as u32;
                own[index].traffic += calls;
                if let Some(parent) = stop.parent {
                    own[index].parent = Some(base.stop + parent);
                    own[parent as usize].children.push(base.stop + index as u32);
                    own[parent as usize].traffic += calls;
                }
            }
            bases.push(base);
            base =
                Base { stop: nodes.len() as u32, train: base.train + network.trains.len() as u32 };
        }
        bases.push(base);
        StopIndex { bases, nodes }
    }

    /// Its network, and its index there.
    fn locate<'a>(&self, catalog: &'a Catalog, stop: u32) -> (&'a Network, u32) {
        let timetable = self.bases.partition_point(|base| base.stop <= stop) - 1;
        (&catalog.timetables()[timetable].network, stop - self.bases[timetable].stop)
    }

    pub fn stop<'a>(&self, catalog: &'a Catalog, stop: u32) -> &'a Stop {
        let (network, stop) = self.locate(catalog, stop);
        &network.stops[stop as usize]
    }

    pub fn zone<'a>(&self, catalog: &'a Catalog, stop: u32) -> &'a Zone {
        let (network, stop) = self.locate(catalog, stop);
        network.zone_at(stop)
    }

    pub fn with_children(&self, stop: u32) -> impl Iterator<Item = u32> {
        std::iter::once(stop).chain(self.nodes[stop as usize].children.iter().copied())
    }

    pub fn station(&self, stop: u32) -> u32 {
        self.nodes[stop as usize].parent.unwrap_or(stop)
    }

    pub fn traffic(&self, stop: u32) -> u32 {
        self.nodes[stop as usize].traffic
    }

    /// One visit for each train that calls at any of `stops`, in train order.
    pub fn visits(&self, stops: &[u32]) -> Box<[Visit]> {
        let calls = stops.iter().flat_map(|&stop| &self.nodes[stop as usize].visits);
        let mut calls: Vec<Visit> = calls.copied().collect();
        calls.sort_unstable_by_key(|visit| (visit.train, visit.first_call));
        let span =
            |calls: &[Visit]| Visit { last_call: calls[calls.len() - 1].last_call, ..calls[0] };
        calls.chunk_by(|a, b| a.train == b.train).map(span).collect()
    }
}
