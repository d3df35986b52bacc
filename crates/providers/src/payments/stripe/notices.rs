//! The events that Stripe posts to the webhook endpoint.

use std::time::UNIX_EPOCH;

use aws_lc_rs::hmac;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde_json::Value;

use super::refunds::Refund;
use super::sessions::Session;
use super::{Stripe, trade_id};
use crate::{Notice, ProviderError, Standing};

/// Stripe signs each delivery anew, so an older one is a replay.
const TOLERANCE_SECONDS: u64 = 300;

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    livemode: bool,
    #[serde(default)]
    data: Value,
}

impl Stripe {
    /// While a secret is being replaced, there is a signature for the old and for the new.
    pub(super) fn verify(&self, headers: &HeaderMap, body: &[u8]) -> Result<(), ProviderError> {
        let header = headers.get("stripe-signature").and_then(|value| value.to_str().ok());
        let values = |name| {
            header
                .unwrap_or_default()
                .split(',')
                .filter_map(move |part| part.trim().strip_prefix(name))
        };
        let time = values("t=").next().unwrap_or_default();
        let expected = hmac::sign(&self.webhook_key, &[time.as_bytes(), b".", body].concat());
        let is_expected = |given: Vec<u8>| {
            aws_lc_rs::constant_time::verify_slices_are_equal(&given, expected.as_ref()).is_ok()
        };
        if !values("v1=").flat_map(hex::decode).any(is_expected) {
            return Err(self.endpoint.error("the notice is not signed with `webhook_secret`"));
        }
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        if !time.parse().is_ok_and(|signed| now.saturating_sub(signed) <= TOLERANCE_SECONDS) {
            let problem = format!(
                "the notice was signed over {TOLERANCE_SECONDS} s ago; check this machine's clock"
            );
            return Err(self.endpoint.error(problem));
        }
        Ok(())
    }

    pub(super) fn read_event(&self, body: &[u8]) -> Result<Notice, ProviderError> {
        let Event { kind, livemode, data } =
            serde_json::from_slice(body).map_err(|_| self.unreadable())?;
        if livemode != self.has_live_key {
            return Err(self.endpoint.error(
                "of `secret_key` and `webhook_secret`, one is live and the other a sandbox's",
            ));
        }
        if kind.starts_with("refund.") || kind == "charge.refund.updated" {
            let refund = Refund::deserialize(&data["object"]).map_err(|_| self.unreadable())?;
            return Ok(trade_id(&refund.metadata)
                .map_or(Notice::Other, |id| Notice::Refund(id, refund.news())));
        }
        if !kind.starts_with("checkout.session.") {
            return Ok(Notice::Other);
        }
        let session = Session::deserialize(&data["object"]).map_err(|_| self.unreadable())?;
        let Some(id) = trade_id(&session.metadata) else { return Ok(Notice::Other) };
        Ok(match self.standing(&session)? {
            Standing::Paid(taken) => Notice::Paid(id, taken),
            Standing::Open if kind != "checkout.session.async_payment_failed" => Notice::Other,
            Standing::Open | Standing::Closed => Notice::CheckoutClosed(id, session.id),
        })
    }
}
