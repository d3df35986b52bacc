//! What Alipay and WeChat Pay have in common: yuan, Beijing time, and daily bills.

mod bill;

use jiff::civil::DateTime;
use onsale_engine::records::{Checkout, Method};
use onsale_engine::values::{Currency, Time, TradeId, Zone};

pub(super) use bill::{BillLayout, download};

use super::{Notice, Standing};
use crate::ProviderError;
use crate::endpoint::Endpoint;

const LOCAL_TIME: &str = "%Y-%m-%d %H:%M:%S";
/// For the difference between the provider's clock and ours.
const MARGIN_SECONDS: u32 = 10;
/// WeChat Pay's limit, which is the lower.
const LONGEST_SUBJECT_BYTES: usize = 127;
pub(super) const MAX_REPLY_BYTES: usize = 64 << 10;

pub(super) fn yuan() -> Currency {
    Currency::from_code("CNY").expect("it is in ISO 4217")
}

pub(super) fn beijing() -> Zone {
    Zone::named("Asia/Shanghai").expect("the zones are built in")
}

pub(super) fn local_time(time: Time) -> String {
    beijing().rules().to_datetime(time.timestamp()).strftime(LOCAL_TIME).to_string()
}

fn parse_local_time(text: &str) -> Option<Time> {
    let local = DateTime::strptime(LOCAL_TIME, text).ok()?;
    beijing().rules().to_timestamp(local).ok().map(Time::from)
}

pub(super) fn machine_time() -> Time {
    jiff::Timestamp::now().into()
}

pub(super) fn endpoint(
    table: &'static str,
    url: &str,
    timeout_seconds: u64,
) -> Result<Endpoint, ProviderError> {
    let endpoint = Endpoint::new(table, url, None, timeout_seconds)?;
    if endpoint.url.scheme() != "https" && !endpoint.is_loopback() {
        return Err(endpoint.error("`url` must start with https://, unless it is on loopback"));
    }
    Ok(endpoint)
}

/// Those that `names` picks of `all`. Each needs a contract of its own with the provider.
pub(super) fn pick_methods(all: &[Method], names: &[String]) -> Result<Vec<Method>, String> {
    let is_known = |name: &String| all.iter().any(|method| method.name() == name);
    if !names.iter().all(is_known) {
        let known: Vec<_> = all.iter().map(|method| method.name()).collect();
        return Err(format!("`methods` takes only {}", known.join(", ")));
    }
    Ok(all
        .iter()
        .copied()
        .filter(|method| names.iter().any(|name| name == method.name()))
        .collect())
}

pub(super) fn notice_of(id: TradeId, standing: Standing) -> Notice {
    match standing {
        Standing::Paid(taken) => Notice::Paid(id, taken),
        Standing::Closed => Notice::Closed(id),
        Standing::Open => Notice::Other,
    }
}

/// A trade that the provider has not heard of can still begin, until its deadline.
pub(super) fn standing_of_unknown(checkout: &Checkout, now: Time) -> Standing {
    if checkout.until.plus(MARGIN_SECONDS) <= now { Standing::Closed } else { Standing::Open }
}

/// Alipay refuses `/`, `=` and `&`, WeChat Pay refuses emoji, and commas would split a bill's row.
pub(super) fn plain_subject(subject: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() && c.len_utf8() < 4 || "-_.:()".contains(c);
    let words: Vec<_> = subject.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect();
    let mut subject = words.join(" ");
    subject.truncate(subject.floor_char_boundary(LONGEST_SUBJECT_BYTES));
    subject
}

/// A provider's code, if it is one. Its messages are never repeated, since they quote requests.
pub(super) fn plain_code(code: &str) -> &str {
    let is_plain = code.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    if is_plain && (1..=64).contains(&code.len()) { code } else { "no code" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_keeps_its_words_and_is_cut_between_characters() {
        assert_eq!(plain_subject("A1 AC/DC & 朋友们 🎸, a=b"), "A1 AC DC 朋友们 a b");
        assert_eq!(plain_subject(&"票".repeat(50)), "票".repeat(42));
    }
}
