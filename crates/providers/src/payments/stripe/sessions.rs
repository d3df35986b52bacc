//! Checkout Sessions. None ends by itself within half an hour, so a shorter hold expires its own.

use onsale_engine::Taken;
use onsale_engine::records::Checkout;
use serde::Deserialize;

use super::api::{Kind, encode};
use super::{Metadata, Stripe, units};
use crate::{Failure, Opening, ProviderError, Retry, Standing};

const SESSIONS: &str = "/v1/checkout/sessions";
/// Stripe counts its 30 minutes from when a request arrives. The rest is for retries and clocks.
const SHORTEST_SECONDS: u32 = 35 * 60;
const LONGEST_NAME: usize = 250;

#[derive(Deserialize)]
pub(super) struct Session {
    pub id: String,
    pub metadata: Option<Metadata>,
    url: Option<String>,
    status: Option<String>,
    payment_status: String,
    amount_total: Option<i64>,
    currency: Option<String>,
    payment_intent: Option<String>,
}

impl Stripe {
    pub(super) async fn create_session(&self, opening: &Opening<'_>) -> Result<Checkout, Failure> {
        let &Opening { now, until, currency, return_url, .. } = opening;
        let amount = units::to_stripe(opening.amount, currency)
            .map_err(|error| Failure { error, retry: Retry::Never })?;
        let (id, name) = (
            opening.id.to_string(),
            String::from_iter(opening.subject.trim().chars().take(LONGEST_NAME)),
        );
        let form = encode(&[
            ("mode", "payment"),
            // With many other methods, the money comes days after the checkout is complete.
            ("allowed_payment_method_types[0]", "card"),
            ("adaptive_pricing[enabled]", "false"),
            ("line_items[0][quantity]", "1"),
            ("line_items[0][price_data][currency]", &currency.code().to_ascii_lowercase()),
            ("line_items[0][price_data][unit_amount]", &amount.to_string()),
            ("line_items[0][price_data][product_data][name]", &name),
            ("expires_at", &until.max(now.plus(SHORTEST_SECONDS)).0.to_string()),
            ("success_url", return_url),
            ("cancel_url", return_url),
            ("client_reference_id", &id),
            ("metadata[onsale]", &id),
            ("payment_intent_data[metadata][onsale]", &id),
        ]);
        // After a restart the deadline differs, and Stripe refuses a known key with other
        // parameters. The earlier session was never shown, so nobody can pay it.
        let key = format!("{id}-{:.16}", blake3::hash(form.as_bytes()).to_hex());
        let session: Session = self.post(SESSIONS, Some(key), form).await?;
        let link = session.url.ok_or_else(|| self.unreadable())?;
        Ok(Checkout { opened_at: now, until, link, link_until: until, handle: Some(session.id) })
    }

    pub(super) async fn read_session(&self, checkout: &Checkout) -> Result<Standing, Failure> {
        Ok(self.standing(&self.get(&path_of(checkout)).await?)?)
    }

    pub(super) async fn expire_session(&self, checkout: &Checkout) -> Result<Standing, Failure> {
        // It takes no key: twice does no harm, and a key would only replay a breakdown.
        match self.post(&format!("{}/expire", path_of(checkout)), None, String::new()).await {
            Ok(session) => Ok(self.standing(&session)?),
            Err(no)
                if no.kind == Kind::Unanswered || matches!(no.failure.retry, Retry::After(_)) =>
            {
                Err(no.failure)
            }
            // The refusal is the same for one that is paid and one that has expired.
            Err(no) => match self.read_session(checkout).await? {
                Standing::Open => Err(no.failure),
                ended => Ok(ended),
            },
        }
    }

    /// One that is `complete` but not paid may still bring money, so it counts as open.
    pub(super) fn standing(&self, session: &Session) -> Result<Standing, ProviderError> {
        if session.payment_status != "paid" {
            return Ok(if session.status.as_deref() == Some("expired") {
                Standing::Closed
            } else {
                Standing::Open
            });
        }
        let Session {
            amount_total: Some(total),
            currency: Some(code),
            payment_intent: reference @ Some(_),
            ..
        } = session
        else {
            return Err(self.unreadable());
        };
        let (amount, currency) = units::from_stripe(*total, code)?;
        Ok(Standing::Paid(Taken {
            amount: Some(amount),
            currency: Some(currency),
            reference: reference.clone(),
        }))
    }
}

fn path_of(checkout: &Checkout) -> String {
    format!("{SESSIONS}/{}", checkout.handle.as_deref().expect("a session was opened with its id"))
}
