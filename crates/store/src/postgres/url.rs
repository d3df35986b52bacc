//! Splits a libpq URL, or its `key=value` form, into settings. No error repeats any of the text,
//! since a mistake can put a piece of the password anywhere.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

pub(super) type Settings = BTreeMap<String, String>;

const EXAMPLE: &str = "write it like postgres://USER@HOST:5432,HOST:5432/NAME?sslmode=verify-full, \
                       with special characters percent-encoded";

pub(super) fn parse(text: &str) -> Result<Settings, String> {
    let url = ["postgres://", "postgresql://"].iter().find_map(|scheme| text.strip_prefix(scheme));
    let pairs = url.map_or_else(|| parse_pairs(text), parse_url).filter(|pairs| !pairs.is_empty());
    let is_key = |key: &str| key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let pairs = pairs.filter(|pairs| pairs.iter().all(|(key, _)| !key.is_empty() && is_key(key)));
    let pairs = pairs.ok_or_else(|| format!("it cannot be read; {EXAMPLE}"))?;
    Ok(pairs.into_iter().filter(|(_, value)| !value.is_empty()).collect())
}

fn parse_url(url: &str) -> Option<Vec<(String, String)>> {
    let split = |text, mark| str::split_once(text, mark).unwrap_or((text, ""));
    let (url, query) = split(url, '?');
    let (credentials, url) = url.rsplit_once('@').unwrap_or(("", url));
    let ((user, password), (authority, name)) = (split(credentials, ':'), split(url, '/'));
    let (mut hosts, mut ports) = (Vec::new(), Vec::new());
    for place in authority.split(',') {
        let (host, port) = match place.strip_prefix('[') {
            Some(place) => place.split_once("]:").or(place.strip_suffix(']').zip(Some("")))?,
            None => split(place, ':'),
        };
        hosts.push(host);
        ports.push(port);
    }
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let mut pairs = vec![("user", user), ("password", password), ("dbname", name)];
    pairs.extend([("host", &*hosts), ("port", &*ports)]);
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        pairs.push(pair.split_once('=')?);
    }
    let decode = |text| Some(percent_decode_str(text).decode_utf8().ok()?.into_owned());
    pairs.into_iter().map(|(key, value)| decode(key).zip(decode(value))).collect()
}

fn parse_pairs(mut text: &str) -> Option<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    while !text.trim().is_empty() {
        let (key, rest) = text.split_once('=')?;
        let quoted = rest.trim_start().strip_prefix('\'');
        let (mut rest, mut value) = (quoted.unwrap_or(rest.trim_start()).chars(), String::new());
        loop {
            match (rest.next(), quoted) {
                (Some('\\'), _) => value.push(rest.next()?),
                (Some('\''), Some(_)) | (None, None) => break,
                (Some(space), None) if space.is_whitespace() => break,
                (next, _) => value.push(next?),
            }
        }
        pairs.push((key.trim().to_owned(), value));
        text = rest.as_str();
    }
    Some(pairs)
}

/// The `key=value` form of `settings`.
pub(super) fn join(settings: &Settings) -> String {
    let quote = |value: &str| value.replace('\\', r"\\").replace('\'', r"\'");
    settings.iter().map(|(key, value)| format!("{key}='{}' ", quote(value))).collect()
}
