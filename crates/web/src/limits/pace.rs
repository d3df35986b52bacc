//! How often forms may come from one network, and for one document or phone.

use std::time::Duration;

use onsale_engine::catalog::{Pace, listing_of};
use onsale_engine::values::KeyedHash;
use onsale_node::CheckedForm;
use smallvec::SmallVec;

use super::{Client, Limit, MINUTE, Rate};
use crate::app::App;

/// Counts `form`, unless it comes too soon.
pub(crate) fn check_pace(
    app: &App,
    client: Client,
    form: &CheckedForm,
) -> Result<(), (Limit, Duration)> {
    let Some((network_pace, document_pace, phone_pace)) = app.node.paces(&form.wish.offer) else {
        return Ok(());
    };
    let (keys, network) = (&app.node.keys, client.limited());
    let mut paces = SmallVec::<[(Limit, KeyedHash, Pace); 4]>::new();
    paces.extend(network.map(|key| (Limit::Network, key, network_pace)));
    // Anybody can type a stranger's number. So unless the seller has set a pace, each network has
    // its own count, and cannot use up the owner's.
    let mut add = |limit, set: Option<Pace>, key: &dyn Fn() -> KeyedHash| match (set, network) {
        (Some(pace), _) => paces.push((limit, key(), pace)),
        (None, Some(network)) => paces.push((limit, key().with(network), Pace::PERSON)),
        (None, None) => {}
    };
    add(Limit::Phone, phone_pace, &|| keys.contact(&form.contact));
    for (kind, number) in form.documents.iter().flatten() {
        add(Limit::Document, document_pace, &|| keys.document(*kind, number));
    }
    if paces.is_empty() {
        return Ok(());
    }

    let (budget, now_ms) = (&app.throttles.paces, app.node.clock().now_ms());
    let rates = paces.iter().flat_map(|&(limit, key, Pace { per_minute, interval_ms })| {
        let key = key.within(listing_of(&form.wish.offer));
        let interval = Rate::of(1, Duration::from_millis(interval_ms.into()));
        let interval = (interval_ms > 0).then(|| (limit, key.within("interval"), interval));
        interval.into_iter().chain([(limit, key, Rate::of(per_minute, MINUTE))])
    });
    budget.take_all(rates, now_ms)
}
