//! The language of a page that the server writes.

use axum::http::{HeaderMap, header};
use onsale_node::Language;

use crate::form::language;

#[derive(Clone, Copy)]
pub(super) struct Words(pub Language);

impl Words {
    /// The language that is `asked` for, or else the order's, or else the browser's.
    pub fn choose(asked: Option<&str>, of_order: Option<Language>, headers: &HeaderMap) -> Words {
        let accepted = headers.get(header::ACCEPT_LANGUAGE).and_then(|all| all.to_str().ok());
        let first = accepted.and_then(|all| all.split([',', ';']).next()).unwrap_or_default();
        Words(asked.map(language).or(of_order).unwrap_or_else(|| language(first.trim())))
    }

    pub fn say(&self, english: &'static str, chinese: &'static str) -> &'static str {
        self.0.say([english, chinese])
    }

    /// Keeps the language, for a link to another address of the page.
    pub fn query(&self) -> &'static str {
        self.say("?language=en", "?language=zh")
    }
}
