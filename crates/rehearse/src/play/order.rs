//! Follows an order to its end: through a draw, the line after it, and paying or not.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::Acknowledged;
use super::buyer::Buyer;
use crate::api::{Order, Payment, Receipt, Status};
use crate::clock::Alarm;
use crate::crowd::Kind;
use crate::server::{Answer, Call};
use crate::tally::Step;

const POLL_MS: u64 = 500;
const LONGEST_POLL_MS: u64 = 2000;

impl Buyer {
    /// Enters the order in the books. True if nobody has seen it before.
    pub fn note(&self, order: &Order) -> bool {
        let mut orders = self.stage.orders.lock();
        let is_new = !orders.contains_key(&order.order);
        let new = Acknowledged::new(self.person().kind, order.status);
        orders.entry(order.order.clone()).or_insert(new).update(order);
        is_new
    }

    pub async fn follow(&self, mut order: Order) {
        let clock = &self.stage.clock;
        let mut draw = self.sale().offer.draw.as_ref();
        let mut has_acted = false;
        loop {
            let pause = order.retry_after_ms.unwrap_or(POLL_MS).min(LONGEST_POLL_MS);
            let soon = Instant::now() + Duration::from_millis(pause);
            let next_look = match order.status {
                Status::Queued => match draw.take() {
                    Some(draw) => clock.sleep(Alarm::at(draw.closes, "the close of a draw")).await,
                    None => soon,
                },
                Status::Waiting => {
                    let wave = self.next_wave().await.map(|wave| Alarm::at(wave, "a wave"));
                    let Some(woken) = clock.watch(wave).await else { return };
                    woken
                }
                Status::Held if !has_acted => {
                    has_acted = true;
                    self.act_on_hold(&order).await;
                    Instant::now()
                }
                Status::Paid if order.identity.as_deref() == Some("pending") => soon,
                Status::Cancelled => return clock.announce_news(),
                Status::Held | Status::Paid | Status::Expired | Status::Refused => return,
            };
            match self.look(&order, self.reacting_to(next_look)).await {
                Ok(seen) => order = seen,
                // They know that they have an order, so they keep trying.
                Err(refusal) if refusal.is_passing() => continue,
                // The closing check reports it as missing.
                Err(_) => return,
            }
            self.note(&order);
        }
    }

    async fn look(&self, order: &Order, at: Instant) -> Answer<Order> {
        let call = Call::get(format!("v1/orders/{}", order.order)).with_secret(self.secret());
        self.insist(Step::Poll, &call, at).await
    }

    async fn act_on_hold(&self, order: &Order) {
        let (kind, clock) = (self.person().kind, &self.stage.clock);
        let pay_by = order.pay_by.unwrap_or_else(|| clock.now());
        let lapse = Alarm::after(pay_by, "the end of holds");
        if self.never_pays() {
            clock.sleep(lapse).await;
            return;
        }
        let failed = match self.pay(order, (kind == Kind::LatePayer).then_some(lapse)).await {
            Ok(Status::Held) => true,
            Ok(Status::Paid) => {
                let mut orders = self.stage.orders.lock();
                orders.entry(order.order.clone()).and_modify(|seen| seen.was_paid = true);
                false
            }
            Ok(_) => false,
            // The hold has lapsed, or has been released by a failed identity check.
            Err(refusal) => refusal.code != "not_payable",
        };
        let mut tally = self.stage.tally.lock();
        tally.payments += 1;
        tally.failed_payments += u64::from(failed);
    }

    /// Nothing is sent twice here: a holder must never be turned away, not even once.
    async fn pay(&self, order: &Order, not_before: Option<Alarm>) -> Answer<Status> {
        let mut at = self.reacting_to(Instant::now());
        let payment = match order.payment.clone() {
            Some(payment) => payment,
            None => {
                let path = format!("v1/orders/{}/confirm", order.order);
                let confirm =
                    Call::post(path, json!({"method": "test"})).with_secret(self.secret());
                let Payment { payment } = self.ask(Step::Pay, &confirm, at).await?;
                at = Instant::now();
                payment
            }
        };
        if let Some(alarm) = not_before {
            at = self.reacting_to(self.stage.clock.sleep(alarm).await);
        }
        let notice = Call::post(format!("v1/test/payments/{payment}/succeed"), json!({}));
        Ok(self.ask::<Receipt>(Step::Pay, &notice, at).await?.status)
    }
}
