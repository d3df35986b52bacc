//! Carries out the outbox's messages, after their commit and at least once. Each destination has
//! a task of its own, on the node of the seller's writer.

mod identity;

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use onsale_engine::records::{Destination, Effect, Message, Method};
use onsale_engine::values::Serial;
use onsale_engine::{Action, Actor, Command, Outcome, StoredOrder, Target};

use crate::{Node, NodeError, SellerHandle};

const PAUSE: Duration = Duration::from_millis(200);
/// After a group of messages that all failed.
const BACK_OFF: Duration = Duration::from_secs(2);
const REFUNDS_AT_ONCE: usize = 256;

async fn report(
    seller: &SellerHandle,
    order: Serial,
    action: Action,
) -> Result<StoredOrder, NodeError> {
    let (target, actor) = (Target::Serial(order), Actor::Provider);
    Ok(seller.call(Command::OnOrder { target, actor, action }).await?.into_order())
}

impl Node {
    /// None for a refund in cash, which waits for a clerk.
    async fn send(
        &self,
        seller: &SellerHandle,
        message: Message,
    ) -> Result<Option<StoredOrder>, NodeError> {
        let action = match message.effect {
            // The test provider keeps no money, so its refunds succeed at once.
            Effect::Refund { attempt, method: Method::Test, .. } => {
                Action::RefundReturned { attempt }
            }
            Effect::Refund { method: Method::Cash, .. } => return Ok(None),
            Effect::CheckIdentity => self.check_identity(seller, message.order).await?,
        };
        report(seller, message.order, action).await.map(Some)
    }

    /// Sends an order's refunds before the call that caused them answers.
    pub(crate) async fn send_refunds(
        &self,
        seller: &SellerHandle,
        mut stored: StoredOrder,
    ) -> Result<StoredOrder, NodeError> {
        for message in stored.order.unsent_refunds().collect::<Vec<_>>() {
            stored = self.send(seller, message).await?.unwrap_or(stored);
        }
        Ok(stored)
    }

    pub(crate) fn start_outbox(self: &Arc<Node>) {
        tokio::spawn(run(
            Arc::downgrade(self),
            Destination::Refunds(Method::Test),
            REFUNDS_AT_ONCE,
        ));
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
        let mut after = Serial(0);
        while seller.is_writer()
            && seller.progress.outbox_len(destination) > 0
            && let Ok(Outcome::Outbox(messages)) =
                seller.call(Command::ReadOutbox { destination, after }).await
            && let Some(last) = messages.last()
        {
            after = last.order;
            for group in messages.chunks(at_once).take_while(|_| seller.is_writer()) {
                let sent = join_all(group.iter().map(|&message| self.send(seller, message))).await;
                if let (false, Some(Err(error))) = (sent.iter().any(Result::is_ok), sent.first()) {
                    let destination = crate::metrics::destination_name(destination);
                    tracing::warn!(destination, error = error.to_string(), "the outbox is held up");
                    tokio::time::sleep(BACK_OFF).await;
                }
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
