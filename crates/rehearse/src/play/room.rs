//! Waits in a room for a pass.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::buyer::Buyer;
use super::form::put;
use crate::api::Turn;
use crate::clock::Alarm;
use crate::server::{Answer, Call, Refusal};
use crate::tally::Step;

/// After this many answers that are all the same, only the passing of time can move the line.
const POLLS_UNTIL_STILL: u32 = 2;
const STILL_SECONDS: i64 = 300;
/// Enough steps of [`STILL_SECONDS`] for unused passes and the usual holds to lapse.
const MOST_STILL_POLLS: u32 = 14;
/// A ticket keeps its place for an hour, so it is renewed a little sooner.
const TICKET_SECONDS: i64 = 3300;
const LATER: &str = "later in a waiting room";
const RETURN_GAP: Duration = Duration::from_millis(2);

impl Buyer {
    /// Gives the ticket, if the room took them.
    pub async fn join_early(&self, at: Instant) -> Option<String> {
        match self.turn(None, at).await {
            Ok(Turn::Waiting { ticket, .. }) => Some(ticket),
            Ok(Turn::Admitted { .. }) | Err(_) => None,
        }
    }

    pub async fn wait_for_pass(&self, mut ticket: Option<String>, at: Instant) -> Answer<String> {
        let (clock, mut at) = (&self.stage.clock, at);
        let (mut last_seen, mut still_polls) = (None, 0);
        loop {
            let (seen, pause) = match self.turn(ticket.take(), at).await? {
                Turn::Admitted { pass } => {
                    clock.announce_news();
                    return Ok(pass);
                }
                Turn::Waiting { ticket: newest, ahead, left, held, retry_after_ms } => {
                    ticket = Some(newest);
                    ((ahead, left, held), Duration::from_millis(retry_after_ms))
                }
            };
            still_polls = if last_seen.replace(seen) == Some(seen) { still_polls + 1 } else { 0 };
            let is_empty = matches!(seen, (_, 0, 0));
            let wave = if is_empty && self.repeat == 0 { self.next_wave().await } else { None };
            if self.repeat > 0 || (wave.is_none() && (is_empty || still_polls > MOST_STILL_POLLS)) {
                return Err(Refusal::own("left_the_room", "the buyer stopped waiting"));
            }
            at = Instant::now() + pause.min(self.stage.options.window() / 5);
            if wave.is_some() || still_polls >= POLLS_UNTIL_STILL {
                let alarm = match wave {
                    Some(wave) if wave <= clock.now().plus(TICKET_SECONDS) => {
                        Alarm::at(wave, "a wave")
                    }
                    Some(_) => Alarm::after(clock.now().plus(TICKET_SECONDS), LATER),
                    None => Alarm::after(clock.now().plus(STILL_SECONDS), LATER),
                };
                // The room forgets whoever is silent while the clock moves. Real visitors would
                // have kept asking, so these come back in the order in which they stood.
                let ahead = seen.0.unwrap_or(0);
                at = clock.watch(Some(alarm)).await.unwrap_or(at) + RETURN_GAP * ahead;
            }
        }
    }

    async fn turn(&self, ticket: Option<String>, at: Instant) -> Answer<Turn> {
        let (action, mut body) = match (&ticket, &self.phone_token) {
            (Some(ticket), _) => ("turn", json!({"ticket": ticket})),
            (None, Some(token)) => ("join", json!({"phone_token": token})),
            (None, None) => (
                "join",
                json!({"document": self.document(), "identity_token": self.identity_token}),
            ),
        };
        put(&mut body, "presale_code", self.code().filter(|_| ticket.is_none()));
        let call = Call::post(format!("v1/rooms/{}/{action}", self.sale().offer.offer), body);
        self.insist(Step::Room, &call, at).await
    }
}
