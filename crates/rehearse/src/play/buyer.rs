//! One identity in the crowd: who it claims to be, and how it sends a request.

use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::Stage;
use crate::api::{Offer, Time};
use crate::crowd::{Kind, Person};
use crate::server::{Answer, Call, Group};
use crate::survey::Sale;
use crate::tally::Step;

const MOST_TRIES: u32 = 6;
const IMPATIENCE: Duration = Duration::from_millis(200);
/// Someone who is told to wait longer than this gives up.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Buyer {
    pub stage: Arc<Stage>,
    person: usize,
    /// 0 is the real one.
    pub identity: u32,
    /// Which of a script's many tries this is. Any but the first is dropped at the first refusal.
    pub repeat: u32,
    pub phone_token: Option<String>,
    pub identity_token: Option<String>,
}

impl Buyer {
    pub fn new(stage: Arc<Stage>, person: usize, identity: u32) -> Buyer {
        Buyer { stage, person, identity, repeat: 0, phone_token: None, identity_token: None }
    }

    pub fn person(&self) -> &Person {
        &self.stage.crowd[self.person]
    }

    pub fn sale(&self) -> &Sale {
        &self.stage.survey.sales[self.person().sale]
    }

    /// Letters and digits that no buyer of an earlier rehearsal on this server had.
    pub fn label(&self) -> String {
        format!("{:09X}{:06}", self.stage.survey.began.0, self.person().serial + self.identity)
    }

    pub fn name(&self) -> String {
        format!("Rehearsal {}", self.person().serial + self.identity)
    }

    pub fn secret(&self) -> String {
        format!("secret-{}", self.label())
    }

    pub fn document(&self) -> Value {
        let start = if self.identity == 0 { "R" } else { "FAKE" };
        json!({"type": "passport", "number": format!("{start}{}", self.label())})
    }

    /// Where a phone must be verified, an invented one is no use, so a forger reuses its real ones.
    pub fn phone_serial(&self) -> u32 {
        let person = self.person();
        match self.sale().offer.needs_phone() {
            true => person.serial + self.identity % person.kind.real_phones(&self.stage.options),
            false => person.serial + self.identity,
        }
    }

    pub fn phone(&self) -> String {
        self.stage.survey.phone(self.phone_serial())
    }

    /// Once the sale is open to all, a code that has been used up would only be in the way.
    pub fn code(&self) -> Option<&str> {
        let offer = &self.sale().offer;
        let open_to_all = offer.presale_opens.and(offer.sale_opens);
        let is_needed = open_to_all.is_none_or(|opens| self.stage.clock.now() < opens);
        self.person().code.as_deref().filter(|_| is_needed)
    }

    pub fn never_pays(&self) -> bool {
        let kind = self.person().kind;
        kind == Kind::NonPayer || (kind == Kind::Forger && self.stage.options.hoard)
    }

    pub async fn view_offer(&self, at: Instant) -> Answer<Offer> {
        self.ask(Step::Browse, &Call::get(&self.sale().path), at).await
    }

    pub async fn next_wave(&self) -> Option<Time> {
        let own = &self.sale().offer.classes[self.person().class];
        own.next_wave_at?;
        let classes = self.view_offer(Instant::now()).await.ok()?.classes;
        classes.iter().find(|class| class.id == own.id)?.next_wave_at
    }

    /// When this buyer acts on something that happened at `instant`.
    pub fn reacting_to(&self, instant: Instant) -> Instant {
        instant + self.person().reaction
    }

    /// Sends once, at `planned` or as soon after as it can. Latency counts from `planned`.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        step: Step,
        call: &Call,
        planned: Instant,
    ) -> Answer<T> {
        let person = self.person();
        let group = match step {
            Step::Pay => Group::Payers,
            _ if person.kind.is_machine() => Group::Scripts,
            _ => Group::People,
        };
        // The timer would round a request that is already due up to its next millisecond.
        if planned > Instant::now() {
            sleep_until(planned).await;
        }
        let address = person.address(self.identity + self.repeat);
        let (sent, answer) = self.stage.server.send(group, Some(address), call).await;
        let refusal = answer.as_ref().err().map(Box::as_ref);
        self.stage.tally.lock().request(person.kind, step, [planned, sent], refusal);
        answer
    }

    /// Sends again after a 429, a 503 or silence.
    pub async fn insist<T: DeserializeOwned>(
        &self,
        step: Step,
        call: &Call,
        mut planned: Instant,
    ) -> Answer<T> {
        let mut tries_left = if self.repeat == 0 { MOST_TRIES } else { 1 };
        loop {
            let refusal = match self.ask(step, call, planned).await {
                Err(refusal) if refusal.is_passing() => refusal,
                answer => return answer,
            };
            let wait = match self.person().kind.is_impatient() {
                true => IMPATIENCE,
                false => refusal.retry_after.unwrap_or(Duration::from_secs(1)),
            };
            tries_left -= 1;
            if tries_left == 0 || wait > LONGEST_WAIT {
                return Err(refusal);
            }
            planned = self.reacting_to(Instant::now() + wait);
        }
    }
}
