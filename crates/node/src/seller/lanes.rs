//! Bounded queues that the writer drains in order of priority.

use std::collections::VecDeque;
use std::time::Duration;

use onsale_engine::{Command, Outcome};
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use crate::NodeError;

/// Each lane holds a fraction of a second of work.
const LANE_LENGTH: usize = 32_768;
const BATCH_LENGTH: usize = 2048;
/// Gathering ends with this many jobs, after a lull with no new one, or after so many waits.
pub(super) const GATHERED: usize = 96;
const LULL: Duration = Duration::from_micros(700);
const MOST_WAITS: usize = 3;

pub(super) type Reply = Result<Outcome, NodeError>;

pub(super) struct Job {
    pub command: Command,
    pub reply: oneshot::Sender<Reply>,
}

#[derive(Default)]
pub(super) struct Lanes {
    queues: Mutex<Queues>,
    filled: Condvar,
}

#[derive(Default)]
struct Queues {
    /// Payments, people who have an order, and staff.
    holders: VecDeque<Job>,
    /// New forms, and networks that have been guessing secrets.
    public: VecDeque<Job>,
    closed: bool,
    /// How many jobs the sleeping writer wants to be woken for.
    wanted: usize,
}

impl Queues {
    fn len(&self) -> usize {
        self.holders.len() + self.public.len()
    }
}

impl Lanes {
    /// Lets the next batch grow for as long as jobs keep coming, up to a point. A commit costs
    /// about the same for ten orders as for a hundred.
    pub fn gather(&self) {
        let mut queues = self.queues.lock();
        queues.wanted = GATHERED;
        for _ in 0..MOST_WAITS {
            let before = queues.len();
            if before >= GATHERED || queues.closed {
                break;
            }
            self.filled.wait_for(&mut queues, LULL);
            if queues.len() == before {
                break;
            }
        }
        queues.wanted = 0;
    }

    pub fn push(&self, command: Command) -> Result<oneshot::Receiver<Reply>, NodeError> {
        let (reply, receiver) = oneshot::channel();
        let mut guard = self.queues.lock();
        let Queues { holders, public, closed, .. } = &mut *guard;
        let lane = match &command {
            Command::Place(_) => public,
            Command::OnOrder { actor, .. } if actor.is_confined() => public,
            Command::Find { buyer, .. } if buyer.confined_to.is_some() => public,
            _ => holders,
        };
        if *closed || lane.len() >= LANE_LENGTH {
            return Err(NodeError::Busy);
        }
        lane.push_back(Job { command, reply });
        let is_enough = guard.len() >= guard.wanted;
        drop(guard);
        if is_enough {
            self.filled.notify_one();
        }
        Ok(receiver)
    }

    /// The next batch, which is empty if nothing came within `patience`. None once the lanes are
    /// closed and drained.
    pub fn take(&self, patience: Duration) -> Option<Vec<Job>> {
        let mut queues = self.queues.lock();
        if queues.len() == 0 && !queues.closed && !patience.is_zero() {
            self.filled.wait_for(&mut queues, patience);
        }
        if queues.len() == 0 && queues.closed {
            return None;
        }
        let Queues { holders, public, .. } = &mut *queues;
        let mut jobs = Vec::with_capacity(BATCH_LENGTH.min(holders.len() + public.len()));
        for lane in [holders, public] {
            jobs.extend(lane.drain(..lane.len().min(BATCH_LENGTH - jobs.len())));
        }
        Some(jobs)
    }

    pub fn close(&self) {
        self.queues.lock().closed = true;
        self.filled.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_lane_refuses_until_the_writer_has_taken_a_batch() {
        let lanes = Lanes::default();
        assert!((0..LANE_LENGTH).all(|_| lanes.push(Command::KeepTime).is_ok()));
        assert!(matches!(lanes.push(Command::KeepTime), Err(NodeError::Busy)));
        assert_eq!(lanes.take(Duration::ZERO).unwrap().len(), BATCH_LENGTH);
        assert!(lanes.push(Command::KeepTime).is_ok());
    }
}
