//! A buyer's story, from before the opening until they have an order or give up.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::Instant;

use super::buyer::Buyer;
use crate::api::{Door, Order, Time};
use crate::clock::Alarm;
use crate::crowd::Kind;
use crate::server::Answer;

const EARLY_SECONDS: i64 = 300;
/// How often someone comes back for a later wave, or for holds that may lapse.
const MOST_RETURNS: u32 = 10;
const RELOADS: u32 = 8;
const SCRIPT_TRIES_AT_ONCE: usize = 4;

impl Buyer {
    pub async fn visit(mut self) {
        let order = self.seek_order().await;
        if let Some(order) = order {
            self.follow(order).await;
        }
        self.stage.bar.inc(1);
    }

    async fn seek_order(&mut self) -> Option<Order> {
        let stage = self.stage.clone();
        let (clock, offer) = (&stage.clock, &self.sale().offer);
        let opening =
            |time: Option<Time>| time.unwrap_or(stage.survey.began).max(stage.survey.began);
        let for_all = opening(offer.sale_opens);
        let presale = offer.presale_opens.filter(|_| self.person().code.is_some());
        let opens = opening(presale.or(offer.sale_opens));

        let has_room = offer.door == Door::Room;
        let mut ticket = None;
        if has_room || offer.needs_phone() || offer.needs("identity_token") {
            let eve =
                clock.sleep(Alarm::at(opens.plus(-EARLY_SECONDS), "just before a sale")).await;
            // A forger whose identity is refused here would be refused at the sale too.
            if self.gather_proofs(eve + self.arrives()).await.is_err() {
                stage.bar.inc(1);
                return None;
            }
            let is_early = self.arrives() < stage.options.window() / stage.options.bursts;
            if has_room && is_early && clock.now() < opens {
                ticket = self.join_early(eve + self.arrives()).await;
            }
        }

        let mut start = clock.sleep(Alarm::at(opens, "an opening")).await + self.arrives();
        match self.person().kind {
            Kind::Refresher => stage.spawn(self.clone().reload(start)),
            Kind::Script => stage.spawn(self.clone().flood(start)),
            _ => {}
        }
        if !self.person().kind.is_machine() {
            let _ = self.view_offer(start).await;
            // The form is on its way whether or not the page came quickly.
            start = self.reacting_to(start);
        }
        let mut answer = self.try_to_buy(0, ticket, start).await;
        stage.bar.inc(1);

        for round in 1..=MOST_RETURNS {
            let Err(refusal) = &answer else { break };
            let lapse = refusal.may_return_at.filter(|_| self.person().kind.is_impatient());
            let alarm = match (refusal.next_wave_at, lapse) {
                _ if round == 1 && opens < for_all => Alarm::at(for_all, "an opening"),
                (Some(wave), _) => Alarm::at(wave, "a wave"),
                (None, Some(lapse)) => Alarm::after(lapse, "the end of holds"),
                (None, None) => break,
            };
            let back = clock.sleep(alarm).await + self.arrives() / 4;
            answer = self.try_to_buy(round, None, self.reacting_to(back)).await;
        }
        answer.ok().filter(|order| self.note(order))
    }

    /// A forger sends all its identities within the first tenth of the window.
    fn arrives(&self) -> Duration {
        let options = &self.stage.options;
        self.person().arrives + options.window() / 10 * self.identity / options.forger_identities
    }

    async fn try_to_buy(&self, round: u32, ticket: Option<String>, at: Instant) -> Answer<Order> {
        if self.sale().offer.door != Door::Room {
            return self.send_form(round, None, at).await;
        }
        let pass = self.wait_for_pass(ticket, at).await?;
        self.send_form(round, Some(pass), self.reacting_to(Instant::now())).await
    }

    async fn reload(self, start: Instant) {
        for count in 1..=RELOADS {
            let planned = start + self.person().reaction / 2 * count;
            let _ = self.view_offer(planned).await;
        }
    }

    /// A script's further tries, each a new form or a new tab, spread evenly over the window.
    async fn flood(self, start: Instant) {
        let (tries, window) = (self.stage.options.script_requests, self.stage.options.window());
        let one_try = |repeat| {
            let mut buyer = self.clone();
            buyer.repeat = repeat;
            async move {
                let order = buyer.try_to_buy(0, None, start + window * repeat / tries).await;
                if let Some(order) = order.ok().filter(|order| buyer.note(order)) {
                    buyer.repeat = 0;
                    buyer.stage.clone().spawn(async move { buyer.follow(order).await });
                }
            }
        };
        stream::iter(1..tries).for_each_concurrent(SCRIPT_TRIES_AT_ONCE, one_try).await;
    }
}
