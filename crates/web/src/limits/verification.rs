//! Caps on one-time codes and identity checks, which cost the seller money and can pester people.

use std::time::Duration;

use onsale_engine::Denial;
use onsale_engine::values::KeyedHash;

use onsale_node::Allowance::{CodeTries, Verifications};
use onsale_node::{Spending, daily_texts, mailbox_of};
use onsale_providers::is_in_reach;

use super::{Client, Limit, Rate};
use crate::app::App;
use crate::problem::Problem;

const HOUR: Duration = Duration::from_secs(3600);
/// A network's first code to a phone counts apart, so that a few addresses cannot keep the
/// phone's owner from getting one.
const FIRST_CODES: Rate = Rate::of(30, HOUR);
const PER_PHONE: Rate = Rate::of(10, HOUR);
const PER_PHONE_AND_NETWORK: Rate = Rate::of(3, HOUR);
const CODES_PER_DAY: u32 = 10_000;
const MAILS: &str = "mails";
/// One network gets a twentieth of a day's codes, or this many.
const LEAST_DAILY_SHARE: u32 = 20;
/// Neither is paid off before its code or question has expired.
const CODE_TRIES: Rate = Rate::of(5, Duration::from_secs(5 * 3600));
/// Of one phone or address, over all its challenges, since a right guess opens its orders.
const RECOVERY_TRIES: Rate = Rate::of(30, Duration::from_secs(24 * 3600));
/// One network cannot use those up, and so shut the owner out.
const RECOVERY_TRIES_PER_NETWORK: Rate = Rate::of(10, Duration::from_secs(24 * 3600));
pub(crate) const QUIZ_TRIES: Rate = Rate::of(3, Duration::from_secs(3 * 3600));

fn per_network(app: &App, client: Client, what: &str) -> Option<(Limit, KeyedHash, Rate)> {
    let rate = Rate::of(app.config.limits.verifications_per_hour.get(), HOUR);
    client.limited_site().map(|network| (Limit::Verifications, network.within(what), rate))
}

pub(crate) fn codes_per_day(app: &App) -> u32 {
    app.config.sms.as_ref().map_or(CODES_PER_DAY, |sms| sms.per_day)
}

/// Counts a code to `phone`, which is canonical, unless it must not be sent. Gives what to await if
/// the gateway does not take it.
pub(crate) async fn check_sending<'a>(
    app: &'a App,
    client: Client,
    phone: &str,
) -> Result<impl Future<Output = ()> + use<'a>, Problem> {
    let countries = app.config.sms.as_ref().map_or(&[][..], |sms| &sms.calling_codes);
    if !is_in_reach(phone, countries, app.config.calling_code) {
        return Err(Problem::invalid("phone", "this seller sends no codes to that country"));
    }
    count_code(app, client, app.node.keys.contact(phone), ("day", codes_per_day(app))).await
}

/// The same for a mail, which has a day's budget of its own.
pub(crate) async fn check_mailing<'a>(
    app: &'a App,
    client: Client,
    address: &str,
) -> Result<impl Future<Output = ()> + use<'a>, Problem> {
    let mailbox = app.node.keys.contact(&mailbox_of(address));
    count_code(app, client, mailbox, (MAILS, CODES_PER_DAY)).await
}

async fn count_code<'a>(
    app: &'a App,
    client: Client,
    phone: KeyedHash,
    (budget, per_day): (&'static str, u32),
) -> Result<impl Future<Output = ()> + use<'a>, Problem> {
    let site = client.limited_site();
    let pair = site.map(|site| phone.with(site));
    let is_first = match pair {
        Some(pair) => app
            .node
            .spend(Verifications, Spending::Ask, vec![(pair, Rate::of(1, HOUR))])
            .await?
            .is_none(),
        None => false,
    };
    let (texts, daily) = daily_texts(per_day);
    let everyone = if budget == MAILS { texts.within(MAILS) } else { texts };
    let mut rates = vec![
        if is_first {
            (Limit::Codes, phone.within("first"), FIRST_CODES)
        } else {
            (Limit::Codes, phone, PER_PHONE)
        },
        (Limit::CodesPerDay, everyone, daily),
    ];
    let share = Rate::of((per_day / 20).max(LEAST_DAILY_SHARE), 24 * HOUR);
    rates.extend(pair.map(|pair| (Limit::Codes, pair, PER_PHONE_AND_NETWORK)));
    rates.extend(site.map(|site| (Limit::Verifications, site.within(budget), share)));
    take(app, rates.iter().copied().chain(per_network(app, client, "codes")).collect()).await?;
    // The network's hourly count stays, so that a failing gateway is not called without end.
    Ok(
        async move { drop(app.node.spend(Verifications, Spending::GiveBack, unnamed(&rates)).await) },
    )
}

pub(crate) async fn check_identity_call(app: &App, client: Client) -> Result<(), Problem> {
    take(app, per_network(app, client, "identities").into_iter().collect()).await
}

fn unnamed(rates: &[(Limit, KeyedHash, Rate)]) -> Vec<(KeyedHash, Rate)> {
    rates.iter().map(|&(_, key, rate)| (key, rate)).collect()
}

async fn take(app: &App, rates: Vec<(Limit, KeyedHash, Rate)>) -> Result<(), Problem> {
    let wait = app.node.spend(Verifications, Spending::Take, unnamed(&rates)).await?;
    wait.map_or(Ok(()), |(index, wait)| Err(Problem::rate_limited(rates[index].0, wait)))
}

/// Counts a try at a one-time code.
pub(crate) async fn check_try(app: &App, challenge: &str) -> Result<(), Problem> {
    let tries = vec![(app.node.keys.secret(challenge), CODE_TRIES)];
    let wait = app.node.spend(CodeTries, Spending::Take, tries).await?;
    wait.map_or(Ok(()), |_| Err(Denial::ChallengeInvalid.into()))
}

pub(crate) async fn check_recovery_try(
    app: &App,
    client: Client,
    challenge: &str,
    contact: KeyedHash,
) -> Result<(), Problem> {
    check_try(app, challenge).await?;
    let own = client.limited_site().map(|site| (contact.with(site), RECOVERY_TRIES_PER_NETWORK));
    let tries = own.into_iter().chain([(contact, RECOVERY_TRIES)]).collect();
    let wait = app.node.spend(CodeTries, Spending::Take, tries).await?;
    wait.map_or(Ok(()), |(_, wait)| Err(Problem::rate_limited(Limit::Codes, wait)))
}
