//! Limits per network address.

mod budget;
mod client;

use std::time::Duration;

use onsale_engine::values::KeyedHash;
use onsale_engine::{Buyer, Refusal};
use onsale_node::NodeError;
use tokio::sync::Semaphore;

pub(crate) use client::Client;

use self::budget::Budget;
use crate::LimitsConfig;
use crate::app::App;
use crate::problem::Problem;

/// A network that has been guessing may try one order this often, and wait this long for its turn.
const GUESS_INTERVAL: Duration = Duration::from_millis(125);
const LONGEST_TURN: Duration = Duration::from_secs(2);
/// Networks that share a queue only wait for each other; their budgets stay apart.
const QUEUES: usize = 4096;

pub(crate) struct Throttles {
    /// Refusals that say something about a person, which a stranger could use to probe.
    pub personal_refusals: Budget,
    wrong_secrets: Budget,
    turns: Budget,
    /// Bounds the secrets that a network has under way, since those are not yet counted as wrong.
    queues: Box<[Semaphore]>,
}

impl Throttles {
    pub fn new(limits: &LimitsConfig) -> Throttles {
        let under_way = limits.wrong_secrets_per_minute.get() as usize;
        Throttles {
            personal_refusals: Budget::per_minute(limits.personal_refusals_per_minute),
            wrong_secrets: Budget::per_minute(limits.wrong_secrets_per_minute),
            turns: Budget::new(GUESS_INTERVAL, 1),
            queues: (0..QUEUES).map(|_| Semaphore::new(under_way)).collect(),
        }
    }
}

/// Counts as a wrong secret unless it is cleared, so that hanging up does not make a guess free.
struct Guess<'a> {
    app: &'a App,
    charged_to: Option<KeyedHash>,
}

impl Guess<'_> {
    fn clear(&mut self) {
        self.charged_to = None;
    }
}

impl Drop for Guess<'_> {
    fn drop(&mut self) {
        if let Some(network) = self.charged_to {
            self.app.throttles.wrong_secrets.spend(network, self.app.node.clock().now_ms());
        }
    }
}

/// Runs `open` as the buyer who has `secret`, and throttles guessing. `target` stands for what is
/// being opened.
///
/// Wrong secrets count against the guesser's network and never against the order, so a stranger
/// cannot lock an owner out. Once a network is over its budget even the right secret fails from
/// there, or guessing would simply go on. The exception is for a guesser's neighbours: an order
/// that was placed from that network can still be opened from it, a few times a second.
pub(crate) async fn as_buyer<T, F: Future<Output = Result<T, NodeError>>>(
    app: &App,
    client: Client,
    target: KeyedHash,
    secret: Option<String>,
    open: impl FnOnce(Buyer) -> F,
) -> Result<T, Problem> {
    let Throttles { wrong_secrets, turns, queues, .. } = &app.throttles;
    let secret = app.node.keys.secret(&secret.ok_or(Refusal::UnknownOrder)?);
    let Some(network) = client.limited() else {
        return Ok(open(Buyer { secret, confined_to: None }).await?);
    };
    let place_in_queue = queues[network.0 as usize % QUEUES].acquire().await;
    let now_ms = app.node.clock().now_ms();
    let Some(wait) = wrong_secrets.wait(network, now_ms) else {
        let mut guess = Guess { app, charged_to: Some(network) };
        let answer = open(Buyer { secret, confined_to: None }).await;
        // A wrong secret goes on to the tables, so `Busy` gives it away too.
        if !matches!(answer, Err(NodeError::Refused(Refusal::UnknownOrder) | NodeError::Busy)) {
            guess.clear();
        }
        return Ok(answer?);
    };
    drop(place_in_queue);

    let turn = network.with(target);
    let until_turn = turns.wait(turn, now_ms).unwrap_or_default();
    if until_turn > LONGEST_TURN {
        return Err(Problem::rate_limited(wait));
    }
    turns.spend(turn, now_ms);
    tokio::time::sleep(until_turn).await;
    match open(Buyer { secret, confined_to: Some(network) }).await {
        Err(NodeError::Refused(Refusal::UnknownOrder)) => Err(Problem::rate_limited(wait)),
        answer => Ok(answer?),
    }
}
