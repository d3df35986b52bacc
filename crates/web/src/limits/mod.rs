//! Limits per network address.

mod budget;
mod client;

use std::time::Duration;

use onsale_engine::values::KeyedHash;
use onsale_engine::{Buyer, Refusal};
use onsale_node::NodeError;

pub(crate) use client::Client;

use self::budget::Budget;
use crate::LimitsConfig;
use crate::app::App;
use crate::problem::Problem;

/// A network that has been guessing may try one order this often, and wait this long for its turn.
const GUESS_INTERVAL: Duration = Duration::from_millis(125);
const LONGEST_TURN: Duration = Duration::from_secs(2);

pub(crate) struct Throttles {
    /// Refusals that say something about a person, which a stranger could use to probe.
    pub personal_refusals: Budget,
    wrong_secrets: Budget,
    turns: Budget,
}

impl Throttles {
    pub fn new(limits: &LimitsConfig) -> Throttles {
        Throttles {
            personal_refusals: Budget::per_minute(limits.personal_refusals_per_minute),
            wrong_secrets: Budget::per_minute(limits.wrong_secrets_per_minute),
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
    let now_ms = app.node.clock().now_ms();
    let over_budget = client.limited().and_then(|network| wrong_secrets.wait(network, now_ms));
    if let Some(wait) = over_budget {
        let turn = client.network.with(target);
        let until_turn = turns.wait(turn, now_ms).unwrap_or_default();
        if until_turn > LONGEST_TURN {
            return Err(Problem::rate_limited(wait));
        }
        turns.spend(turn, now_ms);
        tokio::time::sleep(until_turn).await;
    }
    let confined_to = over_budget.map(|_| client.network);
    match (open(Buyer { secret, confined_to }).await, over_budget) {
        (Err(NodeError::Refused(Refusal::UnknownOrder)), Some(wait)) => {
            Err(Problem::rate_limited(wait))
        }
        (Err(NodeError::Refused(Refusal::UnknownOrder)), None) => {
            client.limited().inspect(|&network| wrong_secrets.spend(network, now_ms));
            Err(Refusal::UnknownOrder.into())
        }
        (answer, _) => Ok(answer?),
    }
}
