//! Caps on one-time codes and identity checks, which cost the seller money and can pester people.

use std::time::Duration;

use onsale_engine::Denial;
use onsale_engine::values::KeyedHash;

use super::{Client, Limit, Rate};
use crate::app::App;
use crate::problem::Problem;

const HOUR: Duration = Duration::from_secs(3600);
/// One network cannot use up all of a phone's codes.
const PER_PHONE: Rate = Rate::of(10, HOUR);
const PER_PHONE_AND_NETWORK: Rate = Rate::of(3, HOUR);
const CODES_PER_DAY: u32 = 10_000;
/// Neither is paid off before its code or question has expired.
const CODE_TRIES: Rate = Rate::of(5, Duration::from_secs(5 * 3600));
pub(crate) const QUIZ_TRIES: Rate = Rate::of(3, Duration::from_secs(3 * 3600));

fn per_network(app: &App, client: Client, what: &str) -> Option<(Limit, KeyedHash, Rate)> {
    let rate = Rate::of(app.config.limits.verifications_per_hour.get(), HOUR);
    client.limited().map(|network| (Limit::Verifications, network.within(what), rate))
}

pub(crate) fn codes_per_day(app: &App) -> u32 {
    app.config.sms.as_ref().map_or(CODES_PER_DAY, |sms| sms.per_day)
}

/// Counts a code to `phone`, which is canonical, unless it must not be sent.
pub(crate) fn check_sending(app: &App, client: Client, phone: &str) -> Result<(), Problem> {
    let (sms, home) = (app.config.sms.as_ref(), [app.config.calling_code]);
    // Sending abroad is how such gateways are milked.
    let countries =
        sms.map(|sms| &sms.calling_codes[..]).filter(|codes| !codes.is_empty()).unwrap_or(&home);
    if !countries.iter().any(|code| phone.starts_with(&code.to_string())) {
        return Err(Problem::invalid("phone", "this seller sends no codes to that country"));
    }
    let (phone, per_day) = (app.node.keys.contact(phone), codes_per_day(app));
    let pair =
        client.limited().map(|network| (Limit::Codes, phone.with(network), PER_PHONE_AND_NETWORK));
    let for_all = (Limit::CodesPerDay, KeyedHash(0), Rate::of(per_day.max(1), 24 * HOUR));
    let rates = [(Limit::Codes, phone, PER_PHONE), for_all]
        .into_iter()
        .chain(pair)
        .chain(per_network(app, client, "codes"));
    take(app, rates)
}

pub(crate) fn check_identity_call(app: &App, client: Client) -> Result<(), Problem> {
    take(app, per_network(app, client, "identities").into_iter())
}

fn take(
    app: &App,
    rates: impl Iterator<Item = (Limit, KeyedHash, Rate)> + Clone,
) -> Result<(), Problem> {
    let taken = app.throttles.verifications.take_all(rates, app.node.clock().now_ms());
    taken.map_err(|(limit, wait)| Problem::rate_limited(limit, wait))
}

/// Counts a try at a one-time code.
pub(crate) fn check_try(app: &App, challenge: &str) -> Result<(), Denial> {
    let (key, now_ms) = (app.node.keys.secret(challenge), app.node.clock().now_ms());
    app.throttles.tries.take(key, CODE_TRIES, now_ms).map_err(|_| Denial::ChallengeInvalid)
}
