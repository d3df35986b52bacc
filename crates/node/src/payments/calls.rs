//! Makes the call that a message asks for, and tells the engine what came of it.

use std::time::Duration;

use onsale_engine::records::{Message, Order, RefundState};
use onsale_engine::values::Time;
use onsale_engine::{Action, RefundNews};
use onsale_providers::{Call, Failure, Opening, Payer, RefundOrder, Retry, Standing, Trade};

use super::lane::Lane;
use super::pay_path;
use crate::Node;
use crate::outbox::report;

/// The pauses between the tries at one checkout. Its buyer is waiting, and can choose another method.
const OPENING_PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
const POLL_SECONDS: u32 = 30;
/// While places wait for the answer.
const CLOSING_SECONDS: u32 = 3;
const REFUND_POLL_SECONDS: u32 = 300;

/// What to tell the engine or, if there is nothing, for how many seconds to leave the message.
type Next = Result<Action, u32>;

impl Lane {
    /// Gives the seconds for which the message is then left alone.
    pub(super) async fn carry_out(&self, node: &Node, message: Message, order: Order) -> u32 {
        let attempt = message.attempt.expect("a provider's message is about a payment");
        let payment = &order.payments[usize::from(attempt)];
        let trade = Trade {
            id: order.trade_id(self.seller.seller.code, attempt, None),
            method: payment.method,
            amount: payment.received.unwrap_or(payment.asked),
            currency: payment.currency.unwrap_or(order.currency),
            reference: payment.reference.clone(),
        };
        let next = match message.refund {
            Some(index) => self.refund(node, &order, &trade, index).await,
            None if self.call == Call::Open => self.open(node, &order, &trade).await,
            None => self.settle(node, &order, &trade).await,
        };
        match next {
            // If that fails, the message is still there, and its call is safe to repeat.
            Ok(action) => {
                report(&self.seller, message.order, action).await.map_or(1, |_| CLOSING_SECONDS)
            }
            Err(seconds) => seconds,
        }
    }

    fn notice_url(&self, node: &Node) -> String {
        node.services.payments.notice_url(node.accounts(&self.seller), self.provider)
    }

    async fn open(&self, node: &Node, order: &Order, trade: &Trade) -> Next {
        let (attempt, now) = (trade.id.payment.attempt, node.clock().now());
        let Some(until) = order.checkout_deadline(attempt, now) else {
            return Ok(Action::Opened { attempt, checkout: None });
        };
        let payer = node.payer_of(order, &order.payments[usize::from(attempt)]);
        let bought = order.change_tickets().next().map_or(&order.tickets[0], |(ticket, _)| ticket);
        let name = self
            .seller
            .view()
            .inventory
            .catalog()
            .offer(&bought.offer)
            .map(|offer| offer.name().to_owned());
        let opening = Opening {
            id: trade.id,
            method: trade.method,
            amount: trade.amount,
            currency: trade.currency,
            subject: &format!("{} {}", trade.id.payment.order, name.unwrap_or_default()),
            now,
            until,
            payer: Payer { address: payer.address.as_deref(), openid: payer.openid.as_deref() },
            notice_url: &self.notice_url(node),
            return_url: &format!(
                "{}{}/done",
                node.services.payments.public_url,
                pay_path(trade.id.payment, order)
            ),
        };
        let mut pauses = OPENING_PAUSES.into_iter();
        loop {
            match (self.note(node, self.gateway.open(&opening).await), pauses.next()) {
                (Ok(checkout), _) => {
                    return Ok(Action::Opened { attempt, checkout: Some(Box::new(checkout)) });
                }
                // That is our pacing, so the buyer keeps their place.
                (Err(Failure { retry: Retry::After(_), .. }), _) => return Err(0),
                (Err(Failure { retry: Retry::Soon, .. }), Some(pause)) => {
                    tokio::time::sleep(pause).await
                }
                (Err(_), _) => return Ok(Action::Opened { attempt, checkout: None }),
            }
            self.await_pace(node).await;
        }
    }

    /// Asks about an open checkout or, once it is not wanted or its time is up, closes it.
    async fn settle(&self, node: &Node, order: &Order, trade: &Trade) -> Next {
        let (attempt, now) = (trade.id.payment.attempt, node.clock().now());
        let checkout = order.payments[usize::from(attempt)]
            .checkout()
            .expect("its message says that it is open");
        let standing = match self.call == Call::Close || checkout.until <= now {
            true => self.gateway.close(trade, checkout, now).await,
            false => self.gateway.query(trade, checkout, now).await,
        };
        match self.note(node, standing) {
            Ok(Standing::Paid(taken)) => Ok(Action::Receive { attempt, taken }),
            Ok(Standing::Closed) => Ok(Action::Closed { attempt }),
            _ if order.bill().closing_until.is_some() => Err(CLOSING_SECONDS),
            _ => Err(poll_pause(checkout.until, now)),
        }
    }

    async fn refund(&self, node: &Node, order: &Order, trade: &Trade, index: u8) -> Next {
        let attempt = trade.id.payment.attempt;
        let refund = &order.payments[usize::from(attempt)].refunds[usize::from(index)];
        let is_accepted = refund.state == RefundState::Accepted;
        let id = order.trade_id(self.seller.seller.code, attempt, Some(index));
        // After a long outage, a call may have got through that was never noted.
        let is_retry = refund.failure.is_some() || refund.at.plus(3600) < node.clock().now();
        let request = RefundOrder {
            id,
            amount: refund.amount,
            is_accepted,
            is_retry,
            notice_url: self.notice_url(node),
        };
        let news = match self.note(node, self.gateway.refund(trade, &request).await) {
            Ok(RefundNews::Accepted) | Err(_) if is_accepted => return Err(REFUND_POLL_SECONDS),
            Err(Failure { retry: Retry::After(_), .. }) => return Err(0),
            Err(Failure { error, .. }) => {
                RefundNews::Failed { cause: error.to_string(), is_final: false }
            }
            Ok(news) => news,
        };
        Ok(Action::Refund { attempt, refund: (index, refund.round), news })
    }
}

/// A provider that has been silent about a checkout for long is asked ever more seldom.
fn poll_pause(until: Time, now: Time) -> u32 {
    ((now.0 - until.0) / 10).clamp(POLL_SECONDS.into(), 3600) as u32
}
