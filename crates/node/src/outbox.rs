//! Carries out the outbox's messages, after their commit and at least once.

use std::sync::Weak;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use onsale_engine::records::{Effect, Message, Method};
use onsale_engine::{Action, Actor, Command, Outcome, StoredOrder, Target};

use crate::{Node, NodeError, SellerHandle};

const PAUSE: Duration = Duration::from_millis(500);

async fn send(seller: &SellerHandle, message: Message) -> Result<StoredOrder, NodeError> {
    let action = match message.effect {
        // The test provider keeps no money, so its refunds succeed at once.
        Effect::Refund { attempt, method: Method::Test, .. } => Action::RefundReturned { attempt },
    };
    let (target, actor) = (Target::Serial(message.order), Actor::Provider);
    Ok(seller.call(Command::OnOrder { target, actor, action }).await?.into_order())
}

/// Sends an order's refunds before the call that caused them answers.
pub(crate) async fn send_refunds(
    seller: &SellerHandle,
    mut stored: StoredOrder,
) -> Result<StoredOrder, NodeError> {
    for message in stored.order.unsent_refunds().collect::<Vec<_>>() {
        stored = send(seller, message).await?;
    }
    Ok(stored)
}

/// Sends what a crash or a lost connection has left behind.
pub(crate) async fn run(node: Weak<Node>) {
    while let Some(sellers) = node.upgrade().map(|node| node.sellers()) {
        for seller in sellers.iter().filter(|seller| seller.progress.outbox.load(Relaxed) > 0) {
            if let Ok(Outcome::Outbox(messages)) = seller.call(Command::ReadOutbox).await {
                for message in messages {
                    // A message that fails stays in the outbox for the next round.
                    let _ = send(seller, message).await;
                }
            }
        }
        tokio::time::sleep(PAUSE).await;
    }
}
