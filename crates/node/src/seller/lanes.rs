//! Bounded queues that the writer drains in order of priority, and then of arrival.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use onsale_engine::records::Channel;
use onsale_engine::{Action, Command, Outcome};
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use crate::NodeError;

/// In forms or calls. Each lane holds a fraction of a second of work.
const LANE_LENGTH: usize = 32_768;
pub(crate) const BATCH_LENGTH: usize = 2048;
/// What each lane gets into a batch that those before it have filled, so that none starves.
const LEAST_SHARE: usize = 256;
/// A lane of new forms that has not been empty for this long is full, whatever its length.
const LONGEST_BACKLOG: Duration = Duration::from_secs(1);
/// Gathering ends with this many jobs, after a lull with no new one, or after so many waits.
const GATHERED: usize = 96;
const LULL: Duration = Duration::from_micros(700);
const MOST_WAITS: usize = 3;
const RUSH_BATCHES: u8 = 16;

pub(crate) type Reply = Result<Outcome, NodeError>;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Lane {
    /// Also cancellations, and staff.
    Payments,
    /// People who want to see their order, and networks that have been guessing secrets.
    Looks,
    Clerks,
    Institutions,
    Public,
}

impl Lane {
    pub const ALL: [Lane; 5] =
        [Lane::Payments, Lane::Looks, Lane::Clerks, Lane::Institutions, Lane::Public];

    pub fn name(self) -> &'static str {
        ["payments", "looks", "clerks", "institutions", "public"][self as usize]
    }

    pub fn of_channel(channel: Channel) -> Lane {
        match channel {
            Channel::Clerk => Lane::Clerks,
            Channel::Institution => Lane::Institutions,
            Channel::Public | Channel::Exempt => Lane::Public,
        }
    }

    pub fn of(command: &Command) -> Lane {
        match command {
            Command::Place(form) => Lane::of_channel(form.applicant.channel),
            Command::PlaceMany(forms) => {
                forms.first().map_or(Lane::Public, |form| Lane::of_channel(form.applicant.channel))
            }
            Command::Admit { .. } => Lane::Public,
            Command::Displace { .. } => Lane::Looks,
            Command::OnOrder { actor, .. } if actor.is_confined() => Lane::Looks,
            Command::OnOrder { action: Action::Look, .. }
            | Command::Find { .. }
            | Command::Travels(_) => Lane::Looks,
            _ => Lane::Payments,
        }
    }
}

pub(crate) struct Job {
    pub command: Command,
    pub reply: oneshot::Sender<Reply>,
}

pub(crate) fn weight(command: &Command) -> usize {
    match command {
        Command::Many(commands) => commands.len(),
        Command::Erase(wish) => wish.orders.len(),
        _ => command.forms().len(),
    }
    .max(1)
}

/// After a full batch, the next few are given time to gather. Outside a rush nobody waits.
#[derive(Default)]
pub(crate) struct Rush(u8);

impl Rush {
    pub fn note(&mut self, jobs: usize) {
        self.0 = if jobs >= GATHERED { RUSH_BATCHES } else { self.0.saturating_sub(1) };
    }

    pub fn gather(&self, lanes: &Lanes) {
        if self.0 > 0 {
            lanes.gather();
        }
    }
}

#[derive(Default)]
pub(crate) struct Lanes {
    queues: Mutex<Queues>,
    filled: Condvar,
}

#[derive(Default)]
struct Queues {
    lanes: [Queue; Lane::ALL.len()],
    closed: bool,
    /// How many jobs the sleeping writer wants to be woken for.
    wanted: usize,
    refusals: u64,
    /// Calls for the thread that bring no job.
    nudges: usize,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    weight: usize,
    /// When it was last empty.
    since: Option<Instant>,
}

impl Queues {
    /// A batch from the first so many lanes.
    fn take(&mut self, lanes: usize) -> Vec<Job> {
        let (mut jobs, mut room) = (Vec::with_capacity(BATCH_LENGTH.min(self.len())), BATCH_LENGTH);
        for queue in &mut self.lanes[..lanes] {
            room = room.max(LEAST_SHARE);
            while room > 0
                && let Some(job) = queue.jobs.pop_front()
            {
                queue.weight -= weight(&job.command);
                room = room.saturating_sub(weight(&job.command));
                jobs.push(job);
            }
            queue.since.take_if(|_| queue.jobs.is_empty());
        }
        jobs
    }

    fn len(&self) -> usize {
        self.lanes.iter().map(|lane| lane.weight).sum::<usize>() + self.nudges
    }
}

impl Lanes {
    /// Lets the next batch grow for as long as jobs keep coming, up to a point. A commit costs
    /// about the same for ten orders as for a hundred.
    fn gather(&self) {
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

    pub(super) fn push(
        &self,
        lane: Lane,
        command: Command,
    ) -> Result<oneshot::Receiver<Reply>, NodeError> {
        let ((reply, receiver), now) = (oneshot::channel(), Instant::now());
        let mut queues = self.queues.lock();
        let (closed, queue) = (queues.closed, &mut queues.lanes[lane as usize]);
        let is_stuck =
            lane >= Lane::Clerks && queue.since.is_some_and(|since| now - since > LONGEST_BACKLOG);
        if closed || is_stuck || queue.weight >= LANE_LENGTH {
            queues.refusals += 1;
            return Err(NodeError::Busy);
        }
        queue.since.get_or_insert(now);
        queue.weight += weight(&command);
        queue.jobs.push_back(Job { command, reply });
        let is_enough = queues.len() >= queues.wanted;
        drop(queues);
        if is_enough {
            self.filled.notify_one();
        }
        Ok(receiver)
    }

    /// Makes [`Lanes::take`] return, as a job would.
    pub fn nudge(&self) -> Result<(), NodeError> {
        let mut queues = self.queues.lock();
        if queues.closed {
            return Err(NodeError::Busy);
        }
        queues.nudges += 1;
        let is_enough = queues.len() >= queues.wanted;
        drop(queues);
        if is_enough {
            self.filled.notify_one();
        }
        Ok(())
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
        queues.nudges = 0;
        Some(queues.take(Lane::ALL.len()))
    }

    /// Whatever waits in the lanes that come before those of new forms.
    pub fn take_holders(&self) -> Vec<Job> {
        self.queues.lock().take(Lane::Clerks as usize)
    }

    /// For each lane, what waits in it and for how long it has not been empty.
    pub fn backlog(&self) -> [(usize, Duration); Lane::ALL.len()] {
        let queues = self.queues.lock();
        queues
            .lanes
            .each_ref()
            .map(|lane| (lane.weight, lane.since.map_or(Duration::ZERO, |at| at.elapsed())))
    }

    /// How often a lane has been full.
    pub fn refusals(&self) -> u64 {
        self.queues.lock().refusals
    }

    pub fn is_closed(&self) -> bool {
        self.queues.lock().closed
    }

    pub(super) fn close(&self) {
        self.queues.lock().closed = true;
        self.filled.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use onsale_engine::records::Destination;

    use super::*;

    fn numbered(number: u64) -> Command {
        Command::ReadOutbox {
            destination: Destination::IdentityService,
            after: None,
            most: number as u32,
        }
    }

    fn next_batch(lanes: &Lanes) -> Vec<u64> {
        let number = |job: Job| match job.command {
            Command::ReadOutbox { most, .. } => u64::from(most),
            other => panic!("{other:?} was never queued"),
        };
        lanes.take(Duration::ZERO).unwrap().into_iter().map(number).collect()
    }

    #[test]
    fn lanes_drain_by_priority_and_then_by_arrival() {
        let lanes = Lanes::default();
        let arrivals = [
            (Lane::Public, 5),
            (Lane::Institutions, 4),
            (Lane::Public, 6),
            (Lane::Looks, 2),
            (Lane::Clerks, 3),
            (Lane::Payments, 1),
        ];
        arrivals
            .into_iter()
            .for_each(|(lane, number)| drop(lanes.push(lane, numbered(number)).unwrap()));
        assert_eq!(next_batch(&lanes), [1, 2, 3, 4, 5, 6]);
    }

    #[test]
    fn a_flood_of_polls_keeps_out_neither_payments_nor_forms() {
        let lanes = Lanes::default();
        assert!((0..LANE_LENGTH).all(|_| lanes.push(Lane::Looks, numbered(2)).is_ok()));
        assert!(matches!(lanes.push(Lane::Looks, numbered(2)), Err(NodeError::Busy)));
        lanes.push(Lane::Public, numbered(3)).unwrap();
        lanes.push(Lane::Payments, numbered(1)).unwrap();

        let batch = next_batch(&lanes);
        assert_eq!((batch.first(), batch.last()), (Some(&1), Some(&3)));
        assert!(lanes.push(Lane::Looks, numbered(2)).is_ok());
    }

    #[test]
    fn a_stuck_writer_refuses_new_forms_but_not_payments() {
        let lanes = Lanes::default();
        for lane in [Lane::Payments, Lane::Public] {
            lanes.push(lane, numbered(0)).unwrap();
            lanes.queues.lock().lanes[lane as usize].since =
                Some(Instant::now() - 2 * LONGEST_BACKLOG);
        }
        assert!(matches!(lanes.push(Lane::Public, numbered(0)), Err(NodeError::Busy)));
        assert!(lanes.push(Lane::Payments, numbered(0)).is_ok());
        assert_eq!(lanes.refusals(), 1);
        next_batch(&lanes);
        assert!(lanes.push(Lane::Public, numbered(0)).is_ok());
    }
}
