//! Which faults a run has.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

/// Two that overlap strike in this order, so that the first still lasts when the second comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Node(NodeFault),
    Database(DatabaseFault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NodeFault {
    JumpClock,
    Restart,
    RestartSkewed,
    KillWriter,
    KillFollower,
    FreezeWriter,
    FreezeFollower,
    BlackHole,
    DropReplies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DatabaseFault {
    CutCommits,
    KillPrimary,
    FreezePrimary,
    Switchover,
    KillStandby,
    FreezeStandby,
    CancelCommits,
}

/// With their weights, which are low for the slow ones. A run begins with one of each, so the
/// main kinds come first.
const KINDS: [(Fault, u32); 16] = {
    use {DatabaseFault::*, Fault::*, NodeFault::*};
    [
        (Database(KillStandby), 1),
        (Node(RestartSkewed), 5),
        (Node(KillWriter), 21),
        (Node(JumpClock), 5),
        (Node(FreezeWriter), 15),
        (Node(BlackHole), 8),
        (Database(CutCommits), 8),
        (Database(KillPrimary), 3),
        (Node(KillFollower), 7),
        (Node(FreezeFollower), 5),
        (Database(CancelCommits), 2),
        (Node(Restart), 8),
        (Node(DropReplies), 8),
        (Database(FreezePrimary), 2),
        (Database(Switchover), 1),
        (Database(FreezeStandby), 1),
    ]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planned {
    pub fault: Fault,
    /// Whether it comes together with the one before it, if it can.
    pub overlaps: bool,
}

pub fn mixed(count: usize, dice: &mut ChaCha8Rng) -> Vec<Planned> {
    let plan = |index| match KINDS.get(index) {
        Some(&(fault, _)) => Planned { fault, overlaps: false },
        None => {
            let (fault, _) = *KINDS.choose_weighted(dice, |kind| kind.1).expect("there are kinds");
            Planned { fault, overlaps: dice.random_bool(0.25) }
        }
    };
    (0..count).map(plan).collect()
}

/// Those that leave a deposed writer alive, which is what fencing is for.
pub fn against_fencing(count: usize) -> Vec<Planned> {
    let kinds = [NodeFault::FreezeWriter, NodeFault::BlackHole].into_iter().cycle();
    kinds.map(|kind| Planned { fault: Fault::Node(kind), overlaps: false }).take(count).collect()
}

impl Fault {
    pub fn name(self) -> String {
        match self {
            Fault::Node(fault) => format!("{fault:?}"),
            Fault::Database(fault) => format!("{fault:?}"),
        }
    }
}
