//! Where the crowd finds the nodes.

use std::sync::Arc;

use parking_lot::Mutex;

use super::NODES;

#[derive(Clone, Default)]
pub struct Addresses(Arc<Mutex<[Option<String>; NODES]>>);

impl Addresses {
    /// None while it has no process.
    pub fn of(&self, node: usize) -> Option<String> {
        self.0.lock()[node].clone()
    }

    pub(super) fn set(&self, node: usize, url: Option<String>) {
        self.0.lock()[node] = url;
    }
}
