//! What the server asks of a payment provider.
//!
//! Deadlines are in the node's time, which test mode can move. Signatures use the machine's.

use std::time::Duration;

use async_trait::async_trait;
use onsale_engine::records::{Checkout, Method};
use onsale_engine::values::{Amount, Currency, Day, Time, TradeId, Zone};
use onsale_engine::{RefundNews, Taken};
use reqwest::header::HeaderMap;

use crate::ProviderError;

/// Each call can be made again with the same arguments, and then has no second effect.
#[async_trait]
pub trait Gateway: Send + Sync {
    /// Whether its account moves no real money. Only those work in test mode, and only the others live.
    fn is_sandbox(&self) -> bool;

    fn methods(&self, currency: Currency) -> Vec<Method>;

    /// How many of these a second stay within the provider's limits, while the others are made too.
    fn pace(&self, call: Call) -> u32;

    /// The time to leave between two refunds of one payment.
    fn refund_spacing_seconds(&self) -> u32 {
        4
    }

    /// The checkout has the opening's `now` and `until`.
    async fn open(&self, opening: &Opening<'_>) -> Result<Checkout, Failure>;

    fn link(&self, method: Method, checkout: &Checkout) -> Link;

    async fn query(
        &self,
        trade: &Trade,
        checkout: &Checkout,
        now: Time,
    ) -> Result<Standing, Failure>;

    /// Gives [`Standing::Closed`] only if it is certain that it can no longer be paid.
    async fn close(
        &self,
        trade: &Trade,
        checkout: &Checkout,
        now: Time,
    ) -> Result<Standing, Failure>;

    /// Sends a refund or, if it was accepted before, asks what has become of it.
    async fn refund(&self, trade: &Trade, refund: &RefundOrder) -> Result<RefundNews, Failure>;

    /// An error if it is not signed by the provider, for this account.
    fn read_notice(&self, headers: &HeaderMap, body: &[u8]) -> Result<Notice, ProviderError>;

    /// The body that stops the provider from sending a notice again.
    fn acknowledgement(&self) -> &'static str {
        ""
    }

    /// The zone of the days that [`Gateway::statement`] takes.
    fn zone(&self) -> Zone;

    /// All the money that the provider says has moved on one day.
    async fn statement(&self, day: Day) -> Result<Vec<Movement>, Failure>;

    /// Where a buyer is sent to be identified for `method`, if it needs that. They come back to
    /// `return_url` with a `code` for [`Gateway::identify`].
    fn sign_in_url(&self, _method: Method, _return_url: &str) -> Option<String> {
        None
    }

    /// The buyer's openid.
    async fn identify(&self, _code: &str) -> Result<Option<String>, Failure> {
        Ok(None)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Open,
    Query,
    Close,
    Refund,
}

pub struct Opening<'a> {
    pub id: TradeId,
    pub method: Method,
    pub amount: Amount,
    pub currency: Currency,
    /// The seller's words for what is bought. It has nothing of the buyer's.
    pub subject: &'a str,
    pub now: Time,
    /// From 75 s to two hours after `now`.
    pub until: Time,
    pub payer: Payer<'a>,
    pub notice_url: &'a str,
    pub return_url: &'a str,
}

#[derive(Clone, Copy, Default)]
pub struct Payer<'a> {
    /// Their IP address.
    pub address: Option<&'a str>,
    pub openid: Option<&'a str>,
}

/// What takes a buyer to a checkout.
#[derive(Debug, PartialEq)]
pub enum Link {
    Url(String),
    /// The text of a code to scan.
    Qr(String),
    /// The JSON argument for WeChat's bridge.
    Jsapi(String),
}

pub struct Trade {
    pub id: TradeId,
    pub method: Method,
    /// What was taken or, until then, asked for.
    pub amount: Amount,
    pub currency: Currency,
    /// The provider's name for the money, once it is taken.
    pub reference: Option<String>,
}

pub struct RefundOrder {
    pub id: TradeId,
    pub amount: Amount,
    pub is_accepted: bool,
    /// Whether an earlier call under this id may have got through, perhaps days ago.
    pub is_retry: bool,
    pub notice_url: String,
}

#[derive(Debug, PartialEq)]
pub enum Standing {
    Open,
    Closed,
    /// With the amount and the currency that the provider states.
    Paid(Taken),
}

#[derive(Debug, PartialEq)]
pub enum Notice {
    Paid(TradeId, Taken),
    Closed(TradeId),
    /// Only the checkout with this handle is. A call whose answer was lost may have made another.
    CheckoutClosed(TradeId, String),
    Refund(TradeId, RefundNews),
    /// It is about nothing that changes an order, or about another program's trade.
    Other,
}

/// One row of a provider's records.
#[derive(Clone, Debug, PartialEq)]
pub struct Movement {
    /// As the provider has it. It is a [`TradeId`] if it is ours.
    pub id: String,
    pub is_refund: bool,
    pub amount: Amount,
    pub currency: Currency,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub error: ProviderError,
    pub retry: Retry,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    /// The same call would fail again.
    Never,
    /// It may or may not have been carried out.
    Soon,
    /// It was over the provider's rate, and was not carried out.
    After(Duration),
}

impl From<ProviderError> for Failure {
    fn from(error: ProviderError) -> Failure {
        Failure { error, retry: Retry::Soon }
    }
}
