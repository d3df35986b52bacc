//! A budget of failures for each network, which attempts made at the same moment cannot outrun.

use std::num::NonZeroU32;
use std::time::Duration;

use onsale_engine::values::KeyedHash;
use onsale_node::{Budget, Clock, NodeError, Rate};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::MINUTE;

/// Networks that share a queue only wait for each other; their budgets stay apart.
const QUEUES: usize = 4096;
const LONGEST_QUEUE: Duration = Duration::from_secs(2);

pub(crate) struct Throttle {
    budget: Budget,
    rate: Rate,
    /// Bounds the attempts that a network has under way, since those are not yet counted.
    queues: Box<[Semaphore]>,
}

/// It lasts until its outcome is known.
pub(crate) struct Attempt<'a> {
    throttle: &'a Throttle,
    clock: &'a Clock,
    /// None for an exempt network.
    network: Option<KeyedHash>,
    wait: Option<Duration>,
    _under_way: Option<SemaphorePermit<'a>>,
}

impl Throttle {
    pub fn per_minute(failures: NonZeroU32) -> Throttle {
        let queues = (0..QUEUES).map(|_| Semaphore::new(failures.get() as usize)).collect();
        Throttle { budget: Budget::default(), rate: Rate::of(failures.get(), MINUTE), queues }
    }

    pub async fn attempt<'a>(
        &'a self,
        network: Option<KeyedHash>,
        clock: &'a Clock,
    ) -> Result<Attempt<'a>, NodeError> {
        let (mut wait, mut under_way) = (None, None);
        if let Some(network) = network {
            let queue = &self.queues[network.0 as usize % QUEUES];
            let permit = match queue.try_acquire() {
                Ok(permit) => permit,
                Err(_) => {
                    let turn = Box::pin(tokio::time::timeout(LONGEST_QUEUE, queue.acquire())).await;
                    turn.ok().and_then(Result::ok).ok_or(NodeError::Busy)?
                }
            };
            wait = self.budget.wait(network, self.rate, clock.now_ms());
            under_way = wait.is_none().then_some(permit);
        }
        Ok(Attempt { throttle: self, clock, network, wait, _under_way: under_way })
    }
}

impl Attempt<'_> {
    /// If the network is over its budget, for how much longer.
    pub fn wait(&self) -> Option<Duration> {
        self.wait
    }

    pub fn fail(&self) {
        self.network.inspect(|&network| {
            self.throttle.budget.spend(network, self.throttle.rate, self.clock.now_ms())
        });
    }
}
