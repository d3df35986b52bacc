//! Limits per network address.

mod budget;
mod client;
mod throttle;

use std::time::Duration;

use onsale_engine::values::KeyedHash;
use onsale_engine::{Buyer, Refusal};
use onsale_node::NodeError;

pub(crate) use client::Client;

use self::budget::Budget;
use self::throttle::Throttle;
use crate::LimitsConfig;
use crate::app::App;
use crate::problem::Problem;

/// A network that has been guessing may try one order this often, and wait this long for its turn.
const GUESS_INTERVAL: Duration = Duration::from_millis(125);
const LONGEST_TURN: Duration = Duration::from_secs(2);

pub(crate) struct Throttles {
    /// Refusals that say something about a person, which a stranger could use to probe.
    pub personal_refusals: Throttle,
    wrong_secrets: Throttle,
    turns: Budget,
}

impl Throttles {
    pub fn new(limits: &LimitsConfig) -> Throttles {
        Throttles {
            personal_refusals: Throttle::per_minute(limits.personal_refusals_per_minute),
            wrong_secrets: Throttle::per_minute(limits.wrong_secrets_per_minute),
            turns: Budget::new(GUESS_INTERVAL, 1),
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
    let Throttles { wrong_secrets, turns, .. } = &app.throttles;
    let secret = app.node.keys.secret(&secret.ok_or(Refusal::UnknownOrder)?);
    let attempt = wrong_secrets.attempt(client, app.node.clock()).await?;
    let Some(wait) = attempt.wait() else {
        let answer = open(Buyer { secret, confined_to: None }).await;
        // A wrong secret goes on to the tables, so `Busy` gives it away too.
        if matches!(answer, Err(NodeError::Refused(Refusal::UnknownOrder) | NodeError::Busy)) {
            attempt.fail();
        }
        return Ok(answer?);
    };

    let (turn, now_ms) = (client.network.with(target), app.node.clock().now_ms());
    let until_turn = turns.wait(turn, now_ms).unwrap_or_default();
    if until_turn > LONGEST_TURN {
        return Err(Problem::rate_limited(wait));
    }
    turns.spend(turn, now_ms);
    tokio::time::sleep(until_turn).await;
    match open(Buyer { secret, confined_to: Some(client.network) }).await {
        Err(NodeError::Refused(Refusal::UnknownOrder)) => Err(Problem::rate_limited(wait)),
        answer => Ok(answer?),
    }
}
