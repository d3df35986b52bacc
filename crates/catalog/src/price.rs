//! Prices in the files that people bring.

use onsale_engine::values::{Amount, Currency};
use unicode_normalization::UnicodeNormalization;

use crate::words::quoted;

/// Reads a price as spreadsheets show it: `553`, `¥1,318.50`, `1.318,50 €`.
pub fn parse_price(text: &str, currency: Currency) -> Result<Amount, String> {
    let bare: String = text.nfkc().filter(|c| !c.is_whitespace()).collect();
    let bare = bare.trim_start_matches(currency.code()).trim_end_matches(currency.code());
    let bare = bare.trim_matches(['¥', '$', '€', '£', '元']);
    let plain =
        match bare.rfind([',', '.']).map(|at| (&bare[..at], &bare[at..=at], &bare[at + 1..])) {
            Some((whole, mark, fraction)) => {
                let groups: Vec<&str> = whole.split(if mark == "." { ',' } else { '.' }).collect();
                let is_grouped = groups[1..].iter().all(|group| group.len() == 3);
                if !is_grouped || groups.len() == 1 && mark == "," && fraction.len() == 3 {
                    let remedy = "write it without a thousands separator, like 1318.50";
                    return Err(format!("{} can be read in two ways; {remedy}", quoted(text)));
                }
                format!("{}.{fraction}", groups.concat())
            }
            None => bare.to_owned(),
        };
    currency.parse(&plain).map_err(|error| format!("cannot use {}: {error}", quoted(text)))
}
