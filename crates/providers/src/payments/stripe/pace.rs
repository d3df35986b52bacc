//! Shares Stripe's two limits among the kinds of call, so that all can be busy at once.

use super::{StripeConfig, TABLE};
use crate::{Call, ProviderError};

/// A sandbox's limit, and that of each endpoint.
const LOWEST_LIMIT: u32 = 25;
const LIVE_LIMIT: u32 = 100;
const HIGHEST_LIMIT: u32 = 10_000;
/// Each kind may be one call ahead of its pace. All but an opening can take two requests, since
/// a poll that finds the time up closes the checkout.
const HEAD_START: u32 = 1 + 2 + 2 + 2;

pub(super) struct Pace {
    /// Also of closings: were those slower, places would be resold while their checkouts are open.
    checkouts: u32,
    queries: u32,
    refunds: u32,
}

impl Pace {
    pub fn new(config: &StripeConfig, is_live: bool) -> Result<Pace, ProviderError> {
        let account =
            config.requests_per_second.unwrap_or(if is_live { LIVE_LIMIT } else { LOWEST_LIMIT });
        let endpoint = config.endpoint_requests_per_second.unwrap_or(LOWEST_LIMIT);
        if ![account, endpoint].iter().all(|limit| (LOWEST_LIMIT..=HIGHEST_LIMIT).contains(limit)) {
            let names = "`requests_per_second` and `endpoint_requests_per_second`";
            return Err(ProviderError::new(
                TABLE,
                format!("{names} must be {LOWEST_LIMIT} to {HIGHEST_LIMIT}"),
            ));
        }
        // Polls and closings use the same endpoints, so the polls get what is left of those.
        let (room, most) = (account - HEAD_START, endpoint * 4 / 5);
        let checkouts = most.min(room / 4);
        let queries = (checkouts / 6).max(1);
        Ok(Pace { checkouts, queries, refunds: most.min((room - 3 * checkouts - 2 * queries) / 2) })
    }

    pub fn of(&self, call: Call) -> u32 {
        match call {
            Call::Open | Call::Close => self.checkouts,
            Call::Query => self.queries,
            Call::Refund => self.refunds,
        }
    }
}
