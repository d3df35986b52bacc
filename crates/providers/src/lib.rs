//! Calls to outside services. This crate knows no state, no storage and no rule of a sale.
//!
//! Each call is made once: whether and when to try again is the caller's decision.

mod alerts;
mod drand;
mod endpoint;
mod error;
mod identity;
mod mail;
mod payments;
mod sms;
mod undelivered;
mod webhook;

pub use alerts::{AlertConfig, AlertHook};
pub use drand::{DRAND_CHAIN, Drand, DrandConfig, verify_beacon};
pub use error::ProviderError;
pub use identity::{IdentityConfig, IdentityService, Person, Verdict};
pub use mail::{Mail, MailConfig, Mailer};
pub use payments::*;
pub use sms::{SmsConfig, SmsGateway, SmsMessage, SmsMessages, is_in_reach};
pub use undelivered::{Setback, Undelivered};
pub use webhook::{EventBody, EventData, Webhook, WebhookConfig};
