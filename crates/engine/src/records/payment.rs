//! An attempt to pay, and the refunds out of it.

use minicbor::{Decode, Encode};

use super::Refund;
use crate::values::{Amount, Currency, Time};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Payment {
    #[n(0)]
    pub method: Method,
    /// What the provider has reported as taken.
    #[n(1)]
    pub received: Option<Amount>,
    #[n(2)]
    pub refunds: Vec<Refund>,
    #[n(3)]
    pub asked: Amount,
    /// The number of the change that it pays for, or 0 for the purchase.
    #[n(4)]
    pub change: u8,
    #[n(5)]
    pub phase: Phase,
    #[n(6)]
    pub received_at: Option<Time>,
    /// Among the seller's, from 1. Only money that bought tickets has one.
    #[n(7)]
    pub receipt: Option<u64>,
    /// The provider's name for the money.
    #[n(8)]
    pub reference: Option<String>,
    /// A bank account, or what the provider has to be told of the buyer.
    #[n(9)]
    pub payer: Option<Sealed>,
    /// Of `received` and the refunds, if it is not the order's.
    #[n(10)]
    pub currency: Option<Currency>,
    #[n(11)]
    pub reversal: Option<Reversal>,
}

/// Personal data that the engine keeps and cannot read.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
#[cbor(transparent)]
pub struct Sealed(#[cbor(n(0), with = "minicbor::bytes")] pub Vec<u8>);

/// How far a payment has come. Money is taken in any phase.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub enum Phase {
    #[n(0)]
    Agreed,
    /// Its buyer waits for us to ask the provider for a checkout.
    #[n(1)]
    Queued {
        #[n(0)]
        since: Time,
        /// What was left of the hold then.
        #[n(1)]
        seconds_left: u32,
    },
    /// Only now can its buyer reach the provider's checkout.
    #[n(2)]
    Open(#[n(0)] Box<Checkout>),
    /// It has gone to the bank in the batch of this number.
    #[n(3)]
    Batched(#[n(0)] u32),
    #[n(4)]
    Closed,
    /// The provider gave no checkout.
    #[n(5)]
    Failed,
    /// The bank did not take the money.
    #[n(6)]
    Declined,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Checkout {
    #[n(0)]
    pub opened_at: Time,
    /// The provider's deadline. The hold lasts at least as long.
    #[n(1)]
    pub until: Time,
    /// What takes the buyer there. Its provider knows what it means.
    #[n(2)]
    pub link: String,
    #[n(3)]
    pub link_until: Time,
    /// The provider's name for it, if it has one.
    #[n(4)]
    pub handle: Option<String>,
}

/// The bank has taken a debit back.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Reversal {
    /// What had been refunded by then, so that the buyer has it twice.
    #[n(0)]
    pub shortfall: Amount,
    #[n(1)]
    pub at: Time,
    #[n(2)]
    pub needs_staff: bool,
    /// Whether its tickets may have been used.
    #[cbor(n(3), default)]
    pub is_after_start: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(index_only)]
pub enum Method {
    #[n(0)]
    Test,
    #[n(1)]
    Cash,
    #[n(2)]
    Alipay,
    #[n(3)]
    AlipayMobile,
    #[n(4)]
    Wechat,
    #[n(5)]
    WechatH5,
    #[n(6)]
    WechatJsapi,
    #[n(7)]
    Stripe,
    #[n(8)]
    Shop,
    #[n(9)]
    Bank,
    /// It was taken by the system that sold the ticket before. No buyer can choose it.
    #[n(10)]
    Imported,
}

/// Who keeps the money.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(index_only)]
pub enum Provider {
    #[n(0)]
    Test,
    #[n(1)]
    Cash,
    #[n(2)]
    Alipay,
    #[n(3)]
    Wechat,
    #[n(4)]
    Stripe,
    #[n(5)]
    Shop,
    #[n(6)]
    Bank,
    #[n(7)]
    Imported,
}

impl Method {
    /// Those that a buyer or a clerk can choose.
    pub const ALL: [Method; 10] = {
        use Method::*;
        [Test, Cash, Alipay, AlipayMobile, Wechat, WechatH5, WechatJsapi, Stripe, Shop, Bank]
    };

    pub fn name(self) -> &'static str {
        match self {
            Method::AlipayMobile => "alipay_mobile",
            Method::WechatH5 => "wechat_h5",
            Method::WechatJsapi => "wechat_jsapi",
            _ => self.provider().name(),
        }
    }

    pub fn provider(self) -> Provider {
        match self {
            Method::Test => Provider::Test,
            Method::Cash => Provider::Cash,
            Method::Alipay | Method::AlipayMobile => Provider::Alipay,
            Method::Wechat | Method::WechatH5 | Method::WechatJsapi => Provider::Wechat,
            Method::Stripe => Provider::Stripe,
            Method::Shop => Provider::Shop,
            Method::Bank => Provider::Bank,
            Method::Imported => Provider::Imported,
        }
    }
}

impl Provider {
    pub const ALL: [Provider; 8] = {
        use Provider::*;
        [Test, Cash, Alipay, Wechat, Stripe, Shop, Bank, Imported]
    };

    pub fn name(self) -> &'static str {
        ["test", "cash", "alipay", "wechat", "stripe", "shop", "bank", "imported"][self as usize]
    }

    /// Whether the server calls it, to open and close checkouts and to refund.
    pub fn is_online(self) -> bool {
        matches!(self, Provider::Alipay | Provider::Wechat | Provider::Stripe)
    }
}

impl Payment {
    pub fn new(method: Method, asked: Amount, change: u8) -> Payment {
        Payment {
            method,
            received: None,
            refunds: Vec::new(),
            asked,
            change,
            phase: Phase::Agreed,
            received_at: None,
            receipt: None,
            reference: None,
            payer: None,
            currency: None,
            reversal: None,
        }
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        if let Phase::Open(checkout) = &self.phase { Some(checkout) } else { None }
    }
}
