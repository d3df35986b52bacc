//! The cluster as this node last saw it.

use std::sync::atomic::Ordering::Relaxed;

use onsale_engine::values::Id;
use onsale_store::{Epoch, Lease};

use crate::{Node, SellerHandle};

pub struct ClusterStatus {
    pub node: String,
    pub nodes: Vec<String>,
    pub sellers: Vec<SellerStatus>,
}

pub struct SellerStatus {
    pub seller: Id,
    pub writer: Option<String>,
    pub epoch: Epoch,
    /// The last batch in the journal, and in this node's memory.
    pub head: u64,
    pub applied: u64,
    pub promised: usize,
    /// Why it takes no new forms here. The rest may then be out of date.
    pub trouble: Option<String>,
}

impl Node {
    /// An embedded node is a cluster of one.
    pub fn cluster_status(&self) -> ClusterStatus {
        let node = &self.shared.identity.membership.name;
        let status = |handle: &SellerHandle| {
            let (peer, applied) = (handle.peer.as_ref(), handle.progress.head.load(Relaxed));
            let lease = peer.and_then(|peer| peer.lease.lock().clone());
            let holder = |lease: &Lease| {
                handle
                    .database
                    .nodes()
                    .into_iter()
                    .find(|node| Some(node.id) == lease.holder)
                    .map(|node| node.name)
            };
            SellerStatus {
                seller: handle.seller.id.clone(),
                writer: lease
                    .as_ref()
                    .map_or_else(|| handle.is_writer().then(|| node.clone()), holder),
                epoch: lease.as_ref().map_or(0, |lease| lease.epoch),
                head: lease.map_or(0, |lease| lease.head).max(applied),
                applied,
                promised: peer.map_or(0, |peer| peer.promised_forms()),
                trouble: handle.shedding().map(|cause| cause.to_string()),
            }
        };
        let mut nodes: Vec<_> =
            self.shared.databases[0].nodes().into_iter().map(|node| node.name).collect();
        nodes.extend((!self.is_clustered()).then(|| node.clone()));
        nodes.sort();
        let mut sellers: Vec<_> = self.sellers().iter().map(|handle| status(handle)).collect();
        sellers.sort_by(|a, b| a.seller.cmp(&b.seller));
        ClusterStatus { node: node.clone(), nodes, sellers }
    }
}
