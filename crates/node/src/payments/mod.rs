//! Buyers' payments: which methods there are, agreeing to one, and the way to its checkout.

mod calls;
mod lane;
mod notices;

use std::collections::BTreeSet;
use std::time::Duration;

use minicbor::{Decode, Encode};
use onsale_engine::records::{Method, Order, Payment, Phase, Provider, Sealed};
use onsale_engine::values::{Currency, PaymentId};
use onsale_engine::{Action, Actor, Refusal};
use onsale_providers::{Accounts, Link};

pub use notices::ShopAccess;

pub(crate) use lane::{Troubles, start_lanes};

use crate::{Node, NodeError, OpenOrder, SellerHandle};

/// How long a buyer's request waits for a checkout, before it is told to ask again.
const PATIENCE: Duration = Duration::from_secs(3);

/// What a payment needs to know of its buyer. It is stored only sealed, and is a stored format.
#[derive(Clone, Default, PartialEq, Encode, Decode)]
pub struct Payer {
    #[n(0)]
    pub address: Option<String>,
    #[n(1)]
    pub openid: Option<String>,
    #[n(2)]
    pub bank: Option<String>,
    /// In its canonical spelling.
    #[n(3)]
    pub account: Option<String>,
    #[n(4)]
    pub holder: Option<String>,
}

/// Where a payment stands for its buyer.
#[derive(Debug, PartialEq)]
pub enum Stage {
    /// Its method needs the payer's openid first.
    Unidentified,
    /// For its turn with the provider. The hold stands still meanwhile.
    Waiting,
    Open(Link),
    /// For the bank, the shop or the test provider to report.
    Pending,
    /// Its money has come. The order says what that bought.
    Received,
    Failed,
    Closed,
}

/// Whoever has it can see the sum and pay, and nothing else.
pub fn pay_token(order: &Order) -> String {
    format!("{:016x}", order.keys.content.within("pay").0)
}

/// Relative to the server.
pub fn pay_path(payment: PaymentId, order: &Order) -> String {
    match order.payments[usize::from(payment.attempt)].method {
        Method::Test => format!("/#pay/{payment}"),
        _ => format!("/pay/{payment}/{}", pay_token(order)),
    }
}

impl Node {
    pub(crate) fn accounts(&self, seller: &SellerHandle) -> &Accounts {
        self.services.payments.of_seller(&seller.seller.id)
    }

    /// Those of the seller whose order has this payment.
    pub fn accounts_for(&self, payment: PaymentId) -> Option<&Accounts> {
        self.seller(payment.order.seller).map(|seller| self.accounts(&seller))
    }

    /// The ways in which the public can pay a seller in a currency, but for a debit, which each
    /// offer allows or not.
    pub fn methods_of(&self, seller: &str, currency: Currency) -> Vec<Method> {
        let accounts = self.services.payments.of_seller(seller);
        let online = accounts.gateways().flat_map(|(_, gateway)| gateway.methods(currency));
        let shop = accounts.shop.as_ref().filter(|shop| shop.has_checkout()).map(|_| Method::Shop);
        online.chain(shop).chain(self.is_test().then_some(Method::Test)).collect()
    }

    /// The ways in which the public can pay for an event, a timetable or a run.
    pub fn methods(&self, offer: &str) -> Vec<Method> {
        let Ok(seller) = self.seller_of(offer) else { return Vec::new() };
        let terms =
            seller.view().inventory.catalog().terms_of(offer).map(|t| (t.currency, t.money.bank));
        let Some((currency, bank)) = terms else { return Vec::new() };
        let mut methods = self.methods_of(&seller.seller.id, currency);
        methods.extend(bank.map(|_| Method::Bank));
        methods
    }

    /// Those that anything on sale can be paid by.
    pub fn all_methods(&self) -> BTreeSet<Method> {
        let mut methods = BTreeSet::from_iter(self.is_test().then_some(Method::Test));
        for seller in self.sellers() {
            let catalog = seller.view().inventory.catalog().clone();
            let terms = catalog
                .events()
                .iter()
                .map(|event| &event.terms)
                .chain(catalog.timetables().iter().map(|t| &t.terms));
            let kinds: BTreeSet<_> =
                terms.map(|terms| (terms.currency, terms.money.bank.is_some())).collect();
            for (currency, has_bank) in kinds {
                methods.extend(self.methods_of(&seller.seller.id, currency));
                methods.extend(has_bank.then_some(Method::Bank));
            }
        }
        methods
    }

    /// None if there is nothing to keep.
    pub fn seal_payer(&self, order: &Order, payer: Payer) -> Option<Sealed> {
        (payer != Payer::default()).then(|| self.keys.seal_beside(order, &payer))
    }

    pub fn payer_of(&self, order: &Order, payment: &Payment) -> Payer {
        payment
            .payer
            .as_ref()
            .and_then(|sealed| self.keys.unseal_beside(order, sealed))
            .unwrap_or_default()
    }

    /// Asks for a payment's checkout unless that has been done, and waits a moment for it.
    pub async fn checkout(
        &self,
        id: PaymentId,
        token: &str,
        given: Payer,
    ) -> Result<(OpenOrder, Stage), NodeError> {
        let act = async |action| self.on_payment(id, Actor::Provider, action).await;
        let mut open = act(Action::Look).await?;
        let is_theirs =
            blake3::hash(pay_token(&open.order).as_bytes()) == blake3::hash(token.as_bytes());
        let payment = open
            .order
            .payments
            .get(usize::from(id.attempt))
            .filter(|_| is_theirs && !open.order.is_erased());
        let payment = payment.ok_or(Refusal::UnknownPayment)?;
        let watch = self.watch(id.order);
        if self.stage_of(id, &open.order) == Stage::Waiting && payment.phase == Phase::Agreed {
            let payer = match payment.method {
                Method::WechatH5 => Payer { address: given.address, ..Payer::default() },
                Method::WechatJsapi if given.openid.is_none() && payment.payer.is_none() => {
                    return Ok((open, Stage::Unidentified));
                }
                Method::WechatJsapi => Payer { openid: given.openid, ..Payer::default() },
                _ => Payer::default(),
            };
            let payer = self.seal_payer(&open.order, payer);
            open = act(Action::AskForCheckout { attempt: id.attempt, payer }).await?;
        }
        let until = tokio::time::Instant::now() + PATIENCE;
        while self.stage_of(id, &open.order) == Stage::Waiting
            && let Some(watch) = &watch
            && tokio::time::timeout_at(until, watch.changed()).await.is_ok()
        {
            open = act(Action::Look).await?;
        }
        let stage = self.stage_of(id, &open.order);
        Ok((open, stage))
    }

    fn stage_of(&self, id: PaymentId, order: &Order) -> Stage {
        let (payment, accounts) = (&order.payments[usize::from(id.attempt)], self.accounts_for(id));
        let provider = payment.method.provider();
        match &payment.phase {
            _ if payment.received.is_some() => Stage::Received,
            Phase::Failed | Phase::Declined => Stage::Failed,
            _ if !order.is_payable_by(payment) => Stage::Closed,
            Phase::Agreed if provider == Provider::Shop => {
                let url = accounts.and_then(|accounts| accounts.shop.as_ref()?.checkout_url(id));
                url.map_or(Stage::Pending, |url| Stage::Open(Link::Url(url)))
            }
            Phase::Agreed | Phase::Batched(_) if !provider.is_online() => Stage::Pending,
            _ => match (
                accounts.and_then(|accounts| accounts.gateway(provider)),
                order.usable_checkout(id.attempt, self.clock().now()),
            ) {
                (None, _) => Stage::Failed,
                (Some(gateway), Some(checkout)) => {
                    Stage::Open(gateway.link(payment.method, checkout))
                }
                (Some(_), None)
                    if matches!(payment.phase, Phase::Agreed | Phase::Queued { .. }) =>
                {
                    Stage::Waiting
                }
                (Some(_), None) => Stage::Closed,
            },
        }
    }

    /// Like [`Node::act_on`], for a caller that knows only the payment.
    pub async fn on_payment(
        &self,
        id: PaymentId,
        actor: Actor,
        action: Action,
    ) -> Result<OpenOrder, NodeError> {
        self.act_on(id.order, actor, action).await.map_err(|error| match error {
            NodeError::Refused(Refusal::UnknownOrder) => Refusal::UnknownPayment.into(),
            error => error,
        })
    }
}
