//! Where an offer's sale stands, as all the routes that show it must agree.

use onsale_engine::catalog::{Legs, Offer};
use onsale_engine::values::Time;

/// A run's counts leave memory with its orders.
pub(super) fn has_counts(offer: &Offer, now: Time) -> bool {
    offer.run().is_none() || now < offer.retires()
}

/// When the last of it closes. A run sells until it leaves its last stop but one.
pub(super) fn last_closing(offer: &Offer) -> Time {
    let to = offer.all_legs().to;
    offer.closes(Legs { from: to - 1, to })
}
