//! What providers and shops report unasked.

use onsale_engine::records::{Payment, Provider};
use onsale_engine::values::{OrderNumber, PaymentId, TradeId};
use onsale_engine::{Action, Actor, RefundNews, Refusal, Taken};
use onsale_providers::{Accounts, Notice};

use crate::{Node, NodeError, OpenOrder};

/// The right of a shop's token to the orders of the sellers that have that shop.
pub struct ShopAccess<'a> {
    node: &'a Node,
    token: &'a [u8],
}

impl Node {
    /// Returns once the notice is durable, or is known to be about no payment of these accounts.
    pub async fn take_notice(
        &self,
        accounts: &Accounts,
        provider: Provider,
        notice: Notice,
    ) -> Result<(), NodeError> {
        let mut only = None;
        let (id, action) = match notice {
            Notice::Paid(id, taken) => (id, Action::Receive { attempt: id.payment.attempt, taken }),
            Notice::Closed(id) => (id, Action::Closed { attempt: id.payment.attempt }),
            Notice::CheckoutClosed(id, handle) => {
                only = Some(handle);
                (id, Action::Closed { attempt: id.payment.attempt })
            }
            Notice::Refund(id @ TradeId { refund: Some(refund), .. }, news) => {
                (id, Action::Refund { attempt: id.payment.attempt, refund, news })
            }
            Notice::Refund(..) | Notice::Other => return Ok(()),
        };
        // One seller's account cannot vouch for another's money.
        let is_theirs =
            self.has_order_in(id.payment.order, |theirs| std::ptr::eq(theirs, accounts)).await;
        let actor = Actor::Notice { provider, mark: Some(id.mark) };
        let taken = match is_theirs {
            true => self.on_checkout(id.payment, only, actor, action).await,
            false => Err(Refusal::UnknownPayment.into()),
        };
        match taken {
            Err(NodeError::Refused(Refusal::UnknownPayment)) => {
                // A follower may only be behind, and then the provider has to try again.
                self.refresh().await?;
                let (provider, trade) = (provider.name(), id.to_string());
                tracing::warn!(provider, trade, "a notice is about no payment of this store");
                Ok(())
            }
            taken => taken,
        }
    }

    /// With a `handle`, it acts only if that is of the checkout that the buyer was given.
    async fn on_checkout(
        &self,
        id: PaymentId,
        handle: Option<String>,
        actor: Actor,
        action: Action,
    ) -> Result<(), NodeError> {
        if handle.is_some() {
            let order = self.on_payment(id, Actor::Provider, Action::Look).await?.order;
            let given = order.payments.get(usize::from(id.attempt)).and_then(Payment::checkout);
            if given.is_none_or(|checkout| checkout.handle != handle) {
                return Ok(());
            }
        }
        self.on_payment(id, actor, action).await.map(drop)
    }

    async fn has_order_in(
        &self,
        number: OrderNumber,
        are_right: impl Fn(&Accounts) -> bool,
    ) -> bool {
        self.seller_of_order(number).await.is_some_and(|seller| are_right(self.accounts(&seller)))
    }

    pub fn as_shop<'a>(&'a self, token: &'a [u8]) -> Option<ShopAccess<'a>> {
        let access = ShopAccess { node: self, token };
        self.services.payments.all().any(|accounts| access.opens(accounts)).then_some(access)
    }
}

impl ShopAccess<'_> {
    fn opens(&self, accounts: &Accounts) -> bool {
        accounts.shop.as_ref().is_some_and(|shop| shop.has_token(self.token))
    }

    async fn act(&self, number: OrderNumber, action: Action) -> Result<OpenOrder, NodeError> {
        if !self.node.has_order_in(number, |accounts| self.opens(accounts)).await {
            return Err(Refusal::UnknownOrder.into());
        }
        self.node
            .act_on(number, Actor::Notice { provider: Provider::Shop, mark: None }, action)
            .await
    }

    pub async fn look(&self, number: OrderNumber) -> Result<OpenOrder, NodeError> {
        self.act(number, Action::Look).await
    }

    pub async fn paid(&self, number: OrderNumber, taken: Taken) -> Result<OpenOrder, NodeError> {
        self.act(number, Action::ShopTook(taken)).await
    }

    /// The shop has paid back one refund that it owed.
    pub async fn refund_made(&self, id: TradeId) -> Result<OpenOrder, NodeError> {
        let (attempt, refund) = (id.payment.attempt, id.refund.ok_or(Refusal::UnknownPayment)?);
        self.act(id.payment.order, Action::Refund { attempt, refund, news: RefundNews::Returned })
            .await
    }

    /// The shop has paid back all of an order, so its tickets go too.
    pub async fn refunded(&self, number: OrderNumber) -> Result<OpenOrder, NodeError> {
        self.act(number, Action::ShopRefunded).await
    }
}
