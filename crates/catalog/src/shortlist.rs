//! Lists that may be too long for a message.

use std::fmt::Display;

use crate::words::grouped;

/// Like `a, b, c`, and with `and 12 more` after the first ten.
pub(crate) fn listed(mut items: impl ExactSizeIterator<Item = impl Display>) -> String {
    let shown: Vec<String> = items.by_ref().take(10).map(|item| item.to_string()).collect();
    match items.len() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), grouped(more)),
    }
}
