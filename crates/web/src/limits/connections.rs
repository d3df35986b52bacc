//! Counts open connections, in all and for each network.

use std::collections::HashMap;

use onsale_engine::values::KeyedHash;
use parking_lot::Mutex;

#[derive(Default)]
pub(crate) struct Connections(Mutex<(u32, HashMap<KeyedHash, u32>)>);

/// Counts for as long as it lives.
pub(crate) struct Connection<'a> {
    all: &'a Connections,
    network: Option<KeyedHash>,
    /// How many others were open when it came.
    pub others: u32,
}

impl Connections {
    pub fn total(&self) -> u32 {
        self.0.lock().0
    }

    /// None if `network` has `most` already.
    pub fn open(&self, network: Option<KeyedHash>, most: u32) -> Option<Connection<'_>> {
        let (total, by_network) = &mut *self.0.lock();
        if let Some(network) = network {
            *Some(by_network.entry(network).or_default()).filter(|open| **open < most)? += 1;
        }
        *total += 1;
        Some(Connection { all: self, network, others: *total - 1 })
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        let (total, by_network) = &mut *self.all.0.lock();
        *total -= 1;
        if let Some(network) = self.network
            && let Some(open) = by_network.get_mut(&network)
        {
            *open -= 1;
            if *open == 0 {
                by_network.remove(&network);
            }
        }
    }
}
