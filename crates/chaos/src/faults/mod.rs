//! Breaks the cluster, one or two faults at a time. It has to sell again while a fault lasts, and
//! on every node once that is healed.

mod database;
mod node;
pub mod plan;

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use plan::{Fault, NodeFault, Planned};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::cluster::{Cluster, NODES};
use crate::crowd::Crowd;
use crate::history::Micros;
use crate::recorder::{Recorder, now};
use crate::sale::SELLERS;

/// A fault and its victim, which is the database if it is no node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Blow {
    fault: Fault,
    node: Option<usize>,
}

impl fmt::Display for Blow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fault.name())?;
        self.node.map_or(Ok(()), |node| write!(f, " at node {node}"))
    }
}

/// A fault that has happened.
pub struct Struck {
    pub fault: Fault,
    pub at: Micros,
    pub node: Option<usize>,
    /// Those whose writer that node was.
    pub sellers: Vec<&'static str>,
    pub is_alone: bool,
}

/// What a fault leaves to be healed.
struct Wound {
    lasts_ms: Range<u64>,
    /// Whether its node cannot sell meanwhile.
    is_disabling: bool,
    heal: Heal,
}

type Heal = Box<dyn FnOnce(&mut Cluster) -> Result<()>>;

impl Wound {
    fn new(lasts_ms: Range<u64>, heal: impl FnOnce(&mut Cluster) -> Result<()> + 'static) -> Wound {
        Wound { lasts_ms, is_disabling: true, heal: Box::new(heal) }
    }

    fn none() -> Wound {
        Wound { is_disabling: false, ..Wound::new(0..1, |_| Ok(())) }
    }
}

pub struct Saboteur<'a> {
    pub cluster: &'a mut Cluster,
    pub crowd: &'a Crowd,
    pub recorder: &'a Recorder,
    pub dice: ChaCha8Rng,
    pub struck: Vec<Struck>,
}

impl Saboteur<'_> {
    /// Stops at the first fault that the cluster does not get over.
    pub fn carry_out(&mut self, plan: Vec<Planned>) -> Result<()> {
        let mut plan = VecDeque::from(plan);
        while let Some(first) = plan.pop_front() {
            sleep(Duration::from_millis(self.dice.random_range(300..1000)));
            let second = plan.front().filter(|second| second.overlaps).map(|second| second.fault);
            if [Some(first.fault), second].into_iter().flatten().any(database::needs_all_members) {
                self.cluster.patroni.wait_until_healthy();
            }
            let writers = self.cluster.writers_known_to(0)?;
            let first = self.aim(first.fault, &writers, None).expect("some node fits each fault");
            let second = second.and_then(|fault| self.aim(fault, &writers, Some(first)));
            plan.pop_front_if(|_| second.is_some());
            let mut round: Vec<Blow> = [first].into_iter().chain(second).collect();
            round.sort();

            let names = round.iter().map(Blow::to_string).collect::<Vec<_>>().join(" and ");
            let start = Instant::now();
            self.inflict(&round, &writers).with_context(|| format!("after {names}"))?;
            eprintln!("{:4} {names}: {:.1?}", self.struck.len(), start.elapsed());
        }
        Ok(())
    }

    /// None if `other` has taken the only victim that fits.
    fn aim(&mut self, fault: Fault, writers: &[usize], other: Option<Blow>) -> Option<Blow> {
        use NodeFault::*;
        let nodes = (0..NODES).map(Some);
        let mut victims: Vec<_> = match fault {
            Fault::Database(_) => vec![None],
            Fault::Node(KillWriter | FreezeWriter | JumpClock | BlackHole) => {
                writers.iter().copied().map(Some).collect()
            }
            Fault::Node(KillFollower | FreezeFollower) => {
                nodes.filter(|&node| writers.iter().all(|&writer| Some(writer) != node)).collect()
            }
            Fault::Node(Restart | RestartSkewed | DropReplies) => nodes.collect(),
        };
        victims.retain(|&victim| other.is_none_or(|other| other.node != victim));
        victims.choose(&mut self.dice).map(|&node| Blow { fault, node })
    }

    fn inflict(&mut self, round: &[Blow], writers: &[usize]) -> Result<()> {
        let (mut able, mut cures) = (Vec::from_iter(0..NODES), Vec::new());
        let survived = round.iter().try_for_each(|&blow @ Blow { fault, node }| {
            self.recorder.note(&blow.to_string());
            let at = now();
            let wound = match fault {
                Fault::Node(fault) => {
                    node::strike(fault, node.expect("a victim"), self.cluster, &mut self.dice)?
                }
                Fault::Database(fault) => database::strike(fault, self.cluster)?,
            };
            let written = SELLERS.into_iter().zip(writers).filter(|&(_, &by)| Some(by) == node);
            let sellers = written.map(|(seller, _)| seller).collect();
            let is_alone = round.len() == 1;
            self.struck.push(Struck { fault, at, node, sellers, is_alone });
            able.retain(|&other| !wound.is_disabling || Some(other) != node);
            let lasts = Duration::from_millis(self.dice.random_range(wound.lasts_ms));
            cures.push((Instant::now() + lasts, blow, wound.heal));
            anyhow::Ok(())
        });
        let survived = survived.and_then(|()| self.crowd.wait_until_selling(&able));

        // Also after a failure, so that the history can still be completed and checked.
        cures.sort_by_key(|(due, ..)| *due);
        for (due, blow, heal) in cures {
            sleep(due.saturating_duration_since(Instant::now()));
            self.recorder.note(&format!("healing {blow}"));
            heal(self.cluster)?;
        }
        let recovered = survived.and_then(|()| self.crowd.wait_until_all_sell());
        self.cluster.nodes.iter_mut().try_for_each(|node| node.check_alive())?;
        recovered
    }
}
