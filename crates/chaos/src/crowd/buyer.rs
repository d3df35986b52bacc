//! What buyers do. Each step gives None when the buyer has no more to do, or is sent away.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rand::RngExt;

use super::visitor::Visitor;
use crate::history::Ask;
use crate::reply::{Reply, Status};
use crate::sale::HOLD;

const HOLD_MS: u64 = HOLD as u64 / 1000;
const MOMENT_MS: u64 = 100;

impl Visitor {
    pub(super) async fn buy(mut self) -> Option<()> {
        self.get_a_hold().await?;
        self.pause(0..500).await?;
        match self.dice.random_range(0..100) {
            0..15 => self.watch_it_expire().await,
            15..30 => self.ask(Ask::Cancel).await.map(drop),
            30..45 => self.pay(HOLD_MS - 1500..HOLD_MS + 1500).await,
            _ => self.pay(0..500).await,
        }
    }

    async fn get_a_hold(&mut self) -> Option<()> {
        if self.dice.random_bool(0.1) {
            let (one, other) = (self.another_node(), self.another_node());
            tokio::join!(self.call(one, Ask::Place), self.call(other, Ask::Place));
        }
        let mut status = self.ask(Ask::Place).await?.status()?;
        while status == Status::Queued {
            self.pause(200..600).await?;
            let ask = if self.dice.random_bool(0.2) { Ask::Place } else { Ask::Look };
            status = self.insist(ask).await?.status()?;
        }
        self.sometimes(0.2, Ask::Place).await?;
        (status == Status::Held).then_some(())
    }

    async fn watch_it_expire(&mut self) -> Option<()> {
        while self.insist(Ask::Look).await?.status()? == Status::Held {
            self.pause(500..2000).await?;
        }
        self.sometimes(0.3, Ask::Place).await
    }

    /// Pays once or twice, keeps the tickets for a while, and gives them back for others to buy.
    async fn pay(&mut self, delay_ms: Range<u64>) -> Option<()> {
        let mut payments = Vec::new();
        for _ in 0..if self.dice.random_bool(0.15) { 2 } else { 1 } {
            if let Reply::Payment(payment) = self.ask(Ask::Confirm).await? {
                payments.push(payment);
            }
        }
        let first = payments.first()?.clone();
        self.pause(delay_ms).await?;
        self.sometimes(0.05, Ask::Cancel).await?;
        for payment in payments {
            self.ask(Ask::Pay(payment.clone())).await?;
            self.sometimes(0.3, Ask::Pay(payment)).await?;
        }
        let kept_ms = if self.dice.random_bool(0.03) { 10_000..40_000 } else { 500..4000 };
        self.pause(kept_ms).await?;
        self.sometimes(0.1, Ask::Place).await?;
        self.ask(Ask::Cancel).await?;
        self.sometimes(0.1, Ask::Pay(first)).await
    }

    async fn sometimes(&mut self, chance: f64, ask: Ask) -> Option<()> {
        if self.dice.random_bool(chance) { self.ask(ask).await.map(drop) } else { Some(()) }
    }

    /// Gets an answer, and at once looks whether another node knows of it.
    async fn ask(&mut self, ask: Ask) -> Option<Reply> {
        let reply = self.insist(ask).await?;
        self.insist(Ask::Look).await?;
        Some(reply)
    }

    /// Goes from node to node until one answers.
    async fn insist(&mut self, ask: Ask) -> Option<Reply> {
        let mut longest_ms = MOMENT_MS;
        loop {
            let node = self.another_node();
            let reply = self.call(node, ask.clone()).await;
            if reply.is_definite() {
                return Some(reply);
            }
            self.pause(0..longest_ms).await?;
            longest_ms = (2 * longest_ms).min(2000);
        }
    }

    async fn pause(&mut self, range_ms: Range<u64>) -> Option<()> {
        let mut left_ms = self.dice.random_range(range_ms);
        while !self.street.is_closed.load(Relaxed) {
            if left_ms == 0 {
                return Some(());
            }
            let step_ms = left_ms.min(5 * MOMENT_MS);
            tokio::time::sleep(Duration::from_millis(step_ms)).await;
            left_ms -= step_ms;
        }
        None
    }
}
