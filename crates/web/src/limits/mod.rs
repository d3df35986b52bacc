//! Limits on how often a network, a document or a phone may ask.

mod client;
mod connections;
mod names;
mod pace;
mod throttle;
mod uploads;
mod verification;

use std::time::Duration;

use onsale_engine::values::KeyedHash;
use onsale_engine::{Buyer, Refusal};
use onsale_node::{Budget, Clock, NodeError, Rate};
use tokio::sync::Semaphore;

pub(crate) use client::{Client, Peer};
pub(crate) use connections::Connection;
pub(crate) use names::Limit;
pub(crate) use pace::check_pace;
pub(crate) use uploads::{count_upload, turn_to_store};
pub(crate) use verification::{
    QUIZ_TRIES, check_identity_call, check_mailing, check_recovery_try, check_sending, check_try,
    codes_per_day,
};

use self::connections::Connections;
use self::throttle::Throttle;
use crate::LimitsConfig;
use crate::app::App;
use crate::load::Traffic;
use crate::problem::Problem;

/// A network that has been guessing may try one order this often, and wait this long for its turn.
const GUESSES: Rate = Rate::of(1, Duration::from_millis(125));
const LONGEST_TURN: Duration = Duration::from_secs(2);

const MINUTE: Duration = Duration::from_secs(60);
/// This many seconds' worth of requests may come at once.
const BURST_SECONDS: u32 = 10;

pub(crate) struct Throttles {
    /// Refusals that say something about a person, which a stranger could use to probe.
    pub personal_refusals: Throttle,
    wrong_secrets: Throttle,
    turns: Budget,
    requests: Budget,
    request_rate: Rate,
    paces: Budget,
    uploads: Budget,
    storing: Semaphore,

    /// At one question.
    pub tries: Budget,
    pub connections: Connections,
    pub bulk_calls: Connections,
}

impl Throttles {
    pub fn new(limits: &LimitsConfig) -> Throttles {
        let burst = limits.requests_per_second.get().saturating_mul(BURST_SECONDS);
        let (turns, requests, paces, tries, connections, bulk_calls) = Default::default();
        Throttles {
            personal_refusals: Throttle::per_minute(limits.personal_refusals_per_minute),
            wrong_secrets: Throttle::per_minute(limits.wrong_secrets_per_minute),
            request_rate: Rate::of(burst, Duration::from_secs(BURST_SECONDS.into())),
            turns,
            requests,
            paces,
            uploads: Budget::default(),
            storing: Semaphore::new(uploads::STORED_AT_ONCE),
            tries,
            connections,
            bulk_calls,
        }
    }

    /// Each kind of traffic has its own count, so a neighbour's refreshing keeps nobody from paying.
    fn request_key(client: Client, traffic: Traffic) -> Option<KeyedHash> {
        let network = client.limited().filter(|_| traffic != Traffic::Vital)?;
        Some(network.with(KeyedHash(traffic as u64)))
    }

    pub fn count_request(
        &self,
        client: Client,
        traffic: Traffic,
        clock: &Clock,
    ) -> Result<(), Problem> {
        let Some(key) = Throttles::request_key(client, traffic) else { return Ok(()) };
        self.requests
            .take(key, self.request_rate, clock.now_ms())
            .map_err(|wait| Problem::rate_limited(Limit::Requests, wait))
    }

    /// Whether the network has used up nearly all of its burst.
    pub fn is_over_rate(&self, client: Client, traffic: Traffic, clock: &Clock) -> bool {
        let a_second_ago = clock.now_ms() - 1000;
        Throttles::request_key(client, traffic)
            .is_some_and(|key| self.requests.wait(key, self.request_rate, a_second_ago).is_some())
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
    target: impl FnOnce() -> KeyedHash,
    secret: Option<String>,
    open: impl FnOnce(Buyer) -> F,
) -> Result<T, Problem> {
    let Throttles { wrong_secrets, turns, .. } = &app.throttles;
    let secret = app.node.keys.secret(&secret.ok_or(Refusal::UnknownOrder)?);
    let attempt = wrong_secrets.attempt(client.limited(), app.node.clock()).await?;
    let Some(wait) = attempt.wait() else {
        let answer = open(Buyer { secret, confined_to: None }).await;
        // A wrong secret goes on to the tables, so their being busy gives it away too.
        if matches!(answer, Err(NodeError::Refused(Refusal::UnknownOrder) | NodeError::TablesBusy))
        {
            attempt.fail();
        }
        return Ok(answer?);
    };

    let (turn, now_ms) = (client.network.with(target()), app.node.clock().now_ms());
    let until_turn = turns.wait(turn, GUESSES, now_ms).unwrap_or_default();
    if until_turn > LONGEST_TURN {
        return Err(Problem::rate_limited(Limit::Secrets, wait));
    }
    turns.spend(turn, GUESSES, now_ms);
    Box::pin(tokio::time::sleep(until_turn)).await;
    match Box::pin(open(Buyer { secret, confined_to: Some(client.network) })).await {
        Err(NodeError::Refused(Refusal::UnknownOrder)) => {
            Err(Problem::rate_limited(Limit::Secrets, wait))
        }
        answer => Ok(answer?),
    }
}
