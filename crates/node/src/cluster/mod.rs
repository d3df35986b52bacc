//! A node among others. For each seller it is the writer, if it holds the lease, or else a
//! follower. For each database a scout keeps watch, so that idle sellers cost next to nothing.

mod balance;
mod errand;
mod follow;
mod inbox;
mod lead;
mod member;
mod parcel;
mod peer;
mod relay;
mod rounds;
mod scout;
mod status;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use futures_util::future::join_all;
use onsale_store::{NodeId, NodeState};
use parking_lot::Mutex;

pub use status::{ClusterStatus, SellerStatus};

pub(crate) use errand::{Errand, Told};
pub(crate) use member::Member;
pub(crate) use peer::{LONGEST_STALL, Peer};
pub(crate) use scout::{Outpost, Scout};

use crate::keys::random_number;
use crate::{Node, NodeError, SellerHandle};

/// How a node presents itself to the others.
pub struct Membership {
    pub name: String,
    /// If not, it takes leases only while no node that does is alive.
    pub prefers_writing: bool,
}

pub(crate) struct Identity {
    pub id: NodeId,
    membership: Membership,
    is_leaving: AtomicBool,
    /// When it last gave up a lease for the sake of an even spread.
    evened_at: Mutex<Option<Instant>>,
}

impl Identity {
    pub fn new(membership: Membership) -> Identity {
        let (is_leaving, evened_at) = Default::default();
        Identity { id: (random_number() >> 1) as NodeId, membership, is_leaving, evened_at }
    }

    /// A node that cannot serve all its sellers is the last to get a lease.
    fn state(&self, is_fit: bool, elsewhere: usize) -> NodeState {
        let rank = if self.is_leaving.load(Relaxed) || !is_fit {
            0
        } else {
            1 + i16::from(self.membership.prefers_writing)
        };
        NodeState {
            id: self.id,
            name: self.membership.name.clone(),
            rank,
            elsewhere: elsewhere as i32,
        }
    }
}

impl Node {
    pub fn is_clustered(&self) -> bool {
        self.shared.databases[0].outpost.is_some()
    }

    /// Hands its leases to the other nodes, if there are any, and goes on serving.
    pub fn give_notice(&self) {
        self.shared.identity.is_leaving.store(true, Relaxed);
    }

    /// Returns once this node shows all that any node had acknowledged before the call. All who
    /// wait share the same few queries. One database that fails does not cut the others short.
    pub async fn refresh(&self) -> Result<(), NodeError> {
        self.refresh_among(None).await
    }

    /// For those sellers only, or for all, including any that are new.
    pub(crate) async fn refresh_among(
        &self,
        sellers: Option<&[Arc<SellerHandle>]>,
    ) -> Result<(), NodeError> {
        let each = self.shared.databases.iter().map(async |database| {
            let wanted = || {
                self.shared.sellers_in(database).filter(|seller| {
                    sellers.is_none_or(|few| few.iter().any(|one| Arc::ptr_eq(one, seller)))
                })
            };
            if sellers.is_some() && wanted().next().is_none() {
                return Ok(());
            }
            let Some(outpost) = &database.outpost else { return Ok(()) };
            outpost.survey_again().await?;
            let behind: Vec<_> = wanted().filter(|s| s.may_be_behind()).collect();
            join_all(behind.iter().map(|seller| seller.refresh())).await.into_iter().collect()
        });
        join_all(each).await.into_iter().collect()
    }

    /// Like [`Node::refresh`], for a caller that can also do with what is in memory.
    pub async fn try_refresh(&self) {
        if self.is_clustered() {
            let _ = tokio::time::timeout(LONGEST_STALL, self.refresh()).await;
        }
    }
}
