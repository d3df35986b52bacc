//! The shop without JavaScript.

use std::sync::LazyLock;

use super::page::Inline;

pub(super) static STYLE: LazyLock<Inline> = LazyLock::new(|| {
    Inline::style(concat!(
        include_str!("../../../page/page.css"),
        include_str!("../../../plain/plain.css")
    ))
});
