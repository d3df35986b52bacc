//! Refunds. Stripe forgets an idempotency key after a day, so a retry first looks for the refund.

use onsale_engine::RefundNews;
use onsale_engine::values::TradeId;
use serde::Deserialize;

use super::api::{Kind, encode};
use super::{Metadata, Stripe, trade_id, units};
use crate::{Failure, RefundOrder, Retry, Trade};

pub(super) const REFUNDS: &str = "/v1/refunds";

#[derive(Deserialize)]
pub(super) struct Refund {
    pub metadata: Option<Metadata>,
    status: Option<String>,
    failure_reason: Option<String>,
}

impl Refund {
    pub fn news(&self) -> RefundNews {
        match self.status.as_deref() {
            Some("succeeded") => RefundNews::Returned,
            Some(status @ ("failed" | "canceled")) => {
                let reason = self.failure_reason.as_deref().unwrap_or(status);
                RefundNews::Failed {
                    cause: format!("Stripe did not make the refund: {reason}"),
                    is_final: true,
                }
            }
            _ => RefundNews::Accepted,
        }
    }
}

impl Stripe {
    pub(super) async fn follow_refund(
        &self,
        trade: &Trade,
        order: &RefundOrder,
    ) -> Result<RefundNews, Failure> {
        let never = |error| Failure { error, retry: Retry::Never };
        let intent = trade.reference.as_deref().ok_or_else(|| never(self.unreadable()))?;
        let amount = units::to_stripe(order.amount, trade.currency).map_err(never)?;
        let has_looked = order.is_retry || order.is_accepted;
        if has_looked && let Some(news) = self.find_refund(intent, order.id).await? {
            return Ok(news);
        }
        if order.is_accepted {
            return Err(self
                .endpoint
                .error("Stripe does not list a refund that it accepted; check `secret_key`")
                .into());
        }
        let id = order.id.to_string();
        let form = encode(&[
            ("payment_intent", intent),
            ("amount", &amount.to_string()),
            ("metadata[onsale]", &id),
        ]);
        // Stripe may yet finish what it broke down over. It would then refuse a second refund only
        // if the two came to more than the payment.
        let could_double = order.amount + order.amount <= trade.amount;
        match self.post::<Refund>(REFUNDS, Some(id), form).await {
            Ok(refund) => Ok(refund.news()),
            Err(no) if no.kind == Kind::Stuck && could_double => Err(never(self.endpoint.error(
                "Stripe answered 500, and may still make this refund; \
                 do not pay it by hand, but send it again after 24 hours",
            ))),
            // This key would only bring the same answer, so the next try needs another id.
            Err(no) if no.kind == Kind::Refused || no.kind == Kind::Stuck && has_looked => {
                Ok(RefundNews::Failed { cause: no.failure.error.to_string(), is_final: true })
            }
            Err(no) => Err(no.failure),
        }
    }

    /// Earlier rounds count too, since Stripe may finish later what it broke down over.
    async fn find_refund(
        &self,
        intent: &str,
        wanted: TradeId,
    ) -> Result<Option<RefundNews>, Failure> {
        let without_round = |id: TradeId| (id.of_payment(), id.refund.map(|(index, _)| index));
        let mut failure = None;
        for refund in self.list::<Refund>(REFUNDS, &[("payment_intent", intent)]).await? {
            let id =
                trade_id(&refund.metadata).filter(|&id| without_round(id) == without_round(wanted));
            match (id, refund.news()) {
                (Some(id), news @ RefundNews::Failed { .. }) if id == wanted => {
                    failure = Some(news)
                }
                (None, _) | (_, RefundNews::Failed { .. }) => {}
                (Some(_), news) => return Ok(Some(news)),
            }
        }
        Ok(failure)
    }
}
