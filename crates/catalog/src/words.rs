//! Values as messages show them.

use std::fmt::Display;

/// Someone's text in backquotes, cut short and kept on one line.
pub(crate) fn quoted(text: &str) -> String {
    const MOST_CHARS: usize = 60;
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let shown: String = text.chars().take(MOST_CHARS).map(printable).collect();
    format!("`{shown}{}`", if text.chars().nth(MOST_CHARS).is_some() { "..." } else { "" })
}

/// Like `8,049`.
pub(crate) fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Like `1 train` or `8,049 trains`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Like `25:07:00`.
pub(crate) fn clock(seconds: u32) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// Like `08:00`, with seconds only if there are any. Trains' keys are made of it, and are stored.
pub(crate) fn short_clock(seconds: u32) -> String {
    let clock = clock(seconds);
    clock.strip_suffix(":00").unwrap_or(&clock).to_owned()
}

/// Like `1h30m`.
pub(crate) fn duration(seconds: u32) -> String {
    if seconds == 0 {
        return "0s".to_owned();
    }
    let amounts = [seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60];
    let parts = amounts.into_iter().zip(['d', 'h', 'm', 's']).filter(|&(amount, _)| amount > 0);
    parts.map(|(amount, unit)| format!("{amount}{unit}")).collect()
}

/// Like `a, b, c`, and with `and 12 more` after the first ten.
pub(crate) fn listed(mut items: impl ExactSizeIterator<Item = impl Display>) -> String {
    let shown: Vec<String> = items.by_ref().take(10).map(|item| item.to_string()).collect();
    match items.len() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), grouped(more)),
    }
}
