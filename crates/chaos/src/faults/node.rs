//! The faults of one node.

use std::ops::Range;

use anyhow::{Result, ensure};
use onsale_testbed::Relay;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rustix::process::Signal;

use super::Wound;
use super::plan::NodeFault;
use crate::cluster::Cluster;
use crate::wait::keep_trying;

/// A lease lasts two seconds.
const PAST_THE_LEASE_MS: Range<u64> = 2500..4000;
const DOWN_MS: Range<u64> = 0..1000;
const MOST_SKEW_HOURS: i64 = 8;
const DROPPED_REPLIES: u64 = 5;

pub fn strike(
    fault: NodeFault,
    victim: usize,
    cluster: &mut Cluster,
    dice: &mut ChaCha8Rng,
) -> Result<Wound> {
    let node = &mut cluster.nodes[victim];
    let skew = dice.random_range(1..=MOST_SKEW_HOURS) * if dice.random() { 1 } else { -1 };
    let start = move |cluster: &mut Cluster| cluster.nodes[victim].start();
    Ok(match fault {
        NodeFault::KillWriter | NodeFault::KillFollower => {
            node.kill()?;
            Wound::new(DOWN_MS, start)
        }
        NodeFault::FreezeWriter | NodeFault::FreezeFollower => {
            node.signal(Signal::STOP)?;
            Wound::new(PAST_THE_LEASE_MS, move |cluster| cluster.nodes[victim].signal(Signal::CONT))
        }
        NodeFault::Restart => {
            node.stop()?;
            Wound::new(DOWN_MS, start)
        }
        NodeFault::RestartSkewed => {
            node.stop()?;
            node.set_clock(skew)?;
            Wound::new(DOWN_MS, move |cluster| {
                start(cluster)?;
                cluster.wait_for_skew(victim, skew)
            })
        }
        // Further ahead than it has been, since only that can be seen from outside; then back.
        NodeFault::JumpClock => {
            node.set_clock(MOST_SKEW_HOURS + 1)?;
            cluster.wait_for_skew(victim, MOST_SKEW_HOURS + 1)?;
            let back = Wound::new(500..1500, move |cluster| cluster.nodes[victim].set_clock(skew));
            Wound { is_disabling: false, ..back }
        }
        NodeFault::BlackHole => {
            node.relays.iter().for_each(Relay::stall);
            Wound::new(PAST_THE_LEASE_MS, move |cluster| {
                cluster.nodes[victim].relays.iter().for_each(Relay::resume);
                Ok(())
            })
        }
        NodeFault::DropReplies => {
            let relay = &node.relays[cluster.patroni.primary()];
            for _ in 0..DROPPED_REPLIES {
                let before = relay.commits_cut();
                // Writers and followers both name it in each exchange.
                relay.cut_next_commit_of("inbox");
                keep_trying(|| {
                    ensure!(relay.commits_cut() > before, "the node says nothing to the primary");
                    Ok(())
                })?;
            }
            Wound::none()
        }
    })
}
