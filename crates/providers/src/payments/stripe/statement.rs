//! The charges and the refunds that have succeeded, each at the time when it was asked for.

use onsale_engine::values::Time;
use serde::Deserialize;

use super::refunds::REFUNDS;
use super::{Metadata, Stripe, units};
use crate::{Failure, Movement};

#[derive(Deserialize)]
struct Row {
    id: String,
    /// A charge has its payment intent's.
    metadata: Option<Metadata>,
    status: Option<String>,
    amount: i64,
    /// A charge that was only authorised has succeeded too.
    amount_captured: Option<i64>,
    currency: String,
    created: i64,
}

impl Stripe {
    pub(super) async fn movements(&self, from: Time, to: Time) -> Result<Vec<Movement>, Failure> {
        let span = [("created[gte]", &*from.0.to_string()), ("created[lt]", &*to.0.to_string())];
        let mut movements = Vec::new();
        for (path, is_refund) in [("/v1/charges", false), (REFUNDS, true)] {
            // Stripe lists the newest first.
            for row in self.list::<Row>(path, &span).await?.into_iter().rev() {
                let moved = row.amount_captured.unwrap_or(row.amount);
                if row.status.as_deref() == Some("succeeded") && moved > 0 {
                    let (amount, currency) = units::from_stripe(moved, &row.currency)?;
                    let id = row.metadata.and_then(|metadata| metadata.onsale).unwrap_or(row.id);
                    movements.push(Movement {
                        id,
                        is_refund,
                        amount,
                        currency,
                        at: Time(row.created),
                    });
                }
            }
        }
        Ok(movements)
    }
}
