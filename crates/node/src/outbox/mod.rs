//! Carries out the outbox's messages, after their commit and at least once. Each destination has
//! a task of its own, on the node of the seller's writer. Those of the providers are in `payments`.

mod identity;

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use onsale_engine::records::{Destination, Message, Provider};
use onsale_engine::values::Serial;
use onsale_engine::{Action, Actor, Command, Outcome, RefundNews, StoredOrder, Target};

use crate::{Node, NodeError, SellerHandle};

const PAUSE: Duration = Duration::from_millis(200);
/// After a group of messages that all failed.
const BACK_OFF: Duration = Duration::from_secs(2);
const TEST_REFUNDS: Destination = Destination::Refunds(Provider::Test);
const REFUNDS_AT_ONCE: usize = 256;

/// Lets callers who wait for a seller's test refunds share one pass over them.
#[derive(Default)]
pub(crate) struct Passes {
    begun: AtomicU64,
    /// The number of the last pass that reached its end. It is locked during a pass.
    ended: tokio::sync::Mutex<u64>,
}

pub(crate) async fn report(
    seller: &SellerHandle,
    order: Serial,
    action: Action,
) -> Result<StoredOrder, NodeError> {
    let (target, actor) = (Target::Serial(order), Actor::Provider);
    Ok(seller.call(Command::OnOrder { target, actor, action }).await?.into_order())
}

impl SellerHandle {
    /// The next messages that are due, each with its order.
    pub(crate) async fn outbox(
        &self,
        destination: Destination,
        after: Option<Message>,
        most: u32,
    ) -> Result<Vec<(Message, StoredOrder)>, NodeError> {
        match self.call(Command::ReadOutbox { destination, after, most }).await? {
            Outcome::Outbox(page) => Ok(page),
            other => unreachable!("reading the outbox gave {other:?}"),
        }
    }
}

impl Node {
    fn is_due(&self, seller: &SellerHandle, destination: Destination) -> bool {
        let firsts = seller.progress.first_messages.lock();
        firsts.iter().any(|m| m.destination == destination && m.due <= self.clock().now())
    }

    /// The next page for a sender, which moves `after` on. None if there is no more for this node to send.
    pub(crate) async fn read_outbox(
        &self,
        seller: &SellerHandle,
        destination: Destination,
        after: &mut Option<Message>,
        most: u32,
    ) -> Option<Vec<(Message, StoredOrder)>> {
        if !self.is_due(seller, destination) || !seller.is_writer() {
            return None;
        }
        let page = seller.outbox(destination, *after, most).await.ok()?;
        *after = Some(page.last()?.0);
        Some(page)
    }

    async fn send(
        &self,
        seller: &SellerHandle,
        message: Message,
        stored: StoredOrder,
    ) -> Result<StoredOrder, NodeError> {
        let action = match message.attempt.zip(message.refund) {
            // The test provider keeps no money, so its refunds succeed at once.
            Some((attempt, index)) => {
                let round =
                    stored.order.payments[usize::from(attempt)].refunds[usize::from(index)].round;
                Action::Refund { attempt, refund: (index, round), news: RefundNews::Returned }
            }
            None => self.check_identity(self.open(seller, stored)?).await?,
        };
        report(seller, message.order, action).await
    }

    /// The test provider refunds before the call that caused it answers.
    pub(crate) async fn send_refunds(
        &self,
        seller: &SellerHandle,
        mut stored: StoredOrder,
    ) -> Result<StoredOrder, NodeError> {
        let refunds: Vec<_> =
            stored.order.messages().filter(|m| m.destination == TEST_REFUNDS).collect();
        for message in refunds {
            stored = self.send(seller, message, stored).await?;
        }
        Ok(stored)
    }

    /// The same for other orders, such as the waitlist entries that a call has filled or ended.
    /// The call has succeeded by then, so what fails here is left to the outbox's task.
    pub(crate) async fn settle_test_refunds(&self, seller: &SellerHandle) {
        if self.is_test() && self.is_due(seller, TEST_REFUNDS) {
            let _ = Box::pin(self.pass_over_test_refunds(seller)).await;
        }
    }

    async fn pass_over_test_refunds(&self, seller: &SellerHandle) -> Result<(), NodeError> {
        let passes = &seller.progress.test_refunds;
        let too_early = passes.begun.load(SeqCst);
        let mut ended = passes.ended.lock().await;
        if *ended > too_early {
            return Ok(());
        }
        let (number, mut after) = (passes.begun.fetch_add(1, SeqCst) + 1, None);
        loop {
            let page = seller.outbox(TEST_REFUNDS, after, REFUNDS_AT_ONCE as u32).await?;
            after = page.get(REFUNDS_AT_ONCE - 1).map(|&(last, _)| last);
            let sent = page.into_iter().map(|(message, stored)| self.send(seller, message, stored));
            join_all(sent).await.into_iter().try_for_each(|sent| sent.map(drop))?;
            if after.is_none() {
                *ended = number;
                return Ok(());
            }
        }
    }

    pub(crate) fn start_outbox(self: &Arc<Node>) {
        tokio::spawn(run(Arc::downgrade(self), TEST_REFUNDS, REFUNDS_AT_ONCE));
        tokio::spawn(crate::payments::start_lanes(Arc::downgrade(self)));
        if let Some(service) = &self.services.identity {
            tokio::spawn(run(
                Arc::downgrade(self),
                Destination::IdentityService,
                service.at_once(),
            ));
        }
    }

    /// Tries each of a seller's messages once. One that fails stays for the next time.
    async fn drain(&self, seller: &SellerHandle, destination: Destination, at_once: usize) {
        let mut after = None;
        while let Some(page) =
            self.read_outbox(seller, destination, &mut after, at_once as u32).await
        {
            let sent = join_all(
                page.into_iter().map(|(message, stored)| self.send(seller, message, stored)),
            )
            .await;
            if let (false, Some(Err(error))) = (sent.iter().any(Result::is_ok), sent.first()) {
                tracing::warn!(
                    destination = destination.name(),
                    error = error.to_string(),
                    "the outbox is held up"
                );
                tokio::time::sleep(BACK_OFF).await;
            }
        }
    }
}

async fn run(node: Weak<Node>, destination: Destination, at_once: usize) {
    while let Some(node) = node.upgrade() {
        join_all(node.sellers().iter().map(|seller| node.drain(seller, destination, at_once)))
            .await;
        drop(node);
        tokio::time::sleep(PAUSE).await;
    }
}
