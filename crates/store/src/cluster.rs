//! What the nodes of a cluster say to each other. All of it goes through the database.
//!
//! A commit can be visible before a standby has it, and then vanish in a failover. So whatever
//! these calls bring has been confirmed by a write that waited for the standby.

use std::time::Duration;

use onsale_engine::records::Batch;

use crate::{Result, Seller};

/// A writer or node that has been silent for this long is taken to be gone.
pub const LEASE_TIME: Duration = Duration::from_secs(2);

/// Each process makes a new one.
pub type NodeId = i64;
/// Its sender makes it.
pub type ParcelId = i64;
/// Rises each time a seller's lease is taken.
pub type Epoch = i64;

pub trait Cluster: Send + Sync {
    /// The node counts as gone as soon as this is dropped or has failed.
    fn attend(&self, node: NodeId) -> Result<Box<dyn Attendance>>;

    /// None if the lease is another node's. No earlier writer can commit after this has returned.
    fn take_lease(&self, seller: &Seller, node: NodeId) -> Result<Option<Epoch>>;

    fn release_lease(&self, seller: &Seller, epoch: Epoch) -> Result<()>;

    /// Commits `commit`, if there is one, and reads the inbox. None if the lease was lost, and
    /// then nothing was written. After an error the commit may still have landed.
    fn lead(
        &self,
        lease: (&Seller, Epoch),
        commit: Option<Commit>,
        known: &[ParcelId],
    ) -> Result<Option<Vec<Listed>>>;

    fn follow(&self, seller: &Seller, asked: Following) -> Result<Followed>;

    /// Keeps other nodes from changing a catalog until it is dropped. None if one is doing so.
    fn lock_catalogs(&self) -> Result<Option<Box<dyn Send>>>;

    /// Sets the test clock to `start_ms`, or else to the database's time. It goes back neither
    /// behind `floor_ms` nor while other nodes are running.
    fn start_test_clock(&self, start_ms: Option<i64>, floor_ms: i64) -> Result<()>;

    fn advance_test_clock(&self, by_ms: i64) -> Result<()>;
}

pub trait Attendance: Send {
    /// With `report`, it also says that the node is alive, and renews its leases.
    fn survey(&mut self, report: Option<&Report>) -> Result<Survey>;
}

pub struct Report<'a> {
    pub node: &'a NodeState,
    pub leases: Vec<(&'a Seller, Epoch)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeState {
    pub id: NodeId,
    pub name: String,
    /// How much it wants leases. The highest get them all.
    pub rank: i16,
    /// How many leases it has in other databases.
    pub elsewhere: i32,
}

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// The database's clock.
    pub now_ms: i64,
    /// How far the test clock is ahead of that.
    pub test_clock_ms: i64,
    /// Those that are alive, by id.
    pub nodes: Vec<NodeState>,
    /// By the sellers' ids.
    pub leases: Vec<Lease>,
}

#[derive(Clone, Debug)]
pub struct Lease {
    pub seller: Seller,
    pub epoch: Epoch,
    /// None if it may be taken.
    pub holder: Option<NodeId>,
    /// The last batch in the journal, and in the tables.
    pub head: u64,
    pub folded: u64,
    pub has_parcels: bool,
}

/// A batch, with the parcels that it has dealt with.
pub struct Commit<'a> {
    pub batch: &'a Batch,
    pub consumed: &'a [Consumed],
}

/// A parcel that has been promised since it was read stays in the inbox, and gets no answer.
pub struct Consumed {
    pub id: ParcelId,
    pub was_promised: bool,
    pub answer: Vec<u8>,
}

/// A parcel in the inbox. Lists of them are oldest first.
#[derive(Debug)]
pub struct Listed {
    pub id: ParcelId,
    /// Whether its forms have been acknowledged to their buyers.
    pub is_promised: bool,
    pub age: Duration,
    /// None if the caller knows it.
    pub content: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Following<'a> {
    /// The last batch that the follower has.
    pub after: u64,
    pub post: &'a [(ParcelId, Vec<u8>)],
    pub promise: &'a [ParcelId],
    /// Those whose answers it waits for.
    pub awaited: &'a [ParcelId],
    /// The promised parcels that it has.
    pub known: &'a [ParcelId],
}

/// The journal and the inbox at one moment, just before what was asked for was done.
#[derive(Debug)]
pub struct Followed {
    pub head: u64,
    /// Since the writer was last heard from, or the longest time if there is none.
    pub silence: Duration,
    /// Of batch `after`, if that is still in the journal.
    pub checksum: Option<u32>,
    /// The next few.
    pub batches: Vec<Batch>,
    /// Those that came with `batches`.
    pub answers: Vec<(ParcelId, Vec<u8>)>,
    /// Which of `promise` are promised now. The others are being answered.
    pub promised_now: Vec<ParcelId>,
    pub promised: Vec<Listed>,
}

pub fn checksum_of(batch: &Batch) -> u32 {
    crc32fast::hash(&batch.bytes)
}
