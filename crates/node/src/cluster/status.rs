//! The cluster as this node last saw it.

use std::sync::atomic::Ordering::Relaxed;

use onsale_engine::values::Id;
use onsale_store::Epoch;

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
}

impl Node {
    /// An embedded node is a cluster of one.
    pub fn cluster_status(&self) -> ClusterStatus {
        let node = &self.shared.identity.membership.name;
        let status = |handle: &SellerHandle| {
            let (seller, applied) = (handle.seller.id.clone(), handle.progress.head.load(Relaxed));
            let lease = handle.peer.as_ref().and_then(|peer| peer.lease.lock().clone());
            let Some((lease, outpost)) = lease.zip(handle.database.outpost.as_ref()) else {
                let writer = handle.is_writer().then(|| node.clone());
                return SellerStatus { seller, writer, epoch: 0, head: applied, applied };
            };
            let nodes = outpost.nodes.lock();
            let writer = nodes
                .iter()
                .find(|node| Some(node.id) == lease.holder)
                .map(|node| node.name.clone());
            SellerStatus {
                seller,
                writer,
                epoch: lease.epoch,
                head: lease.head.max(applied),
                applied,
            }
        };
        let mut nodes: Vec<_> = match &self.shared.databases[0].outpost {
            Some(outpost) => outpost.nodes.lock().iter().map(|node| node.name.clone()).collect(),
            None => vec![node.clone()],
        };
        nodes.sort();
        let mut sellers: Vec<_> = self.sellers().iter().map(|handle| status(handle)).collect();
        sellers.sort_by(|a, b| a.seller.cmp(&b.seller));
        ClusterStatus { node: node.clone(), nodes, sellers }
    }
}
