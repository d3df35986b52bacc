//! Styles and scripts that go inside a page, where its policy knows them by their hashes.

use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_STANDARD, Engine};

pub(in crate::routes) struct Inline {
    pub text: String,
    /// As a Content-Security-Policy names it.
    pub source: String,
}

impl Inline {
    fn new(text: String) -> Inline {
        let hash = BASE64_STANDARD.encode(digest(&SHA256, text.as_bytes()));
        Inline { text, source: format!("'sha256-{hash}'") }
    }

    pub fn script(source: &str) -> Inline {
        Inline::strict(&shrink_script(source))
    }

    pub fn strict(shrunk: &str) -> Inline {
        Inline::new(format!("'use strict';{shrunk}"))
    }

    pub fn style(source: &str) -> Inline {
        Inline::new(shrink_style(source))
    }
}

/// Drops comments, and the spaces that part no two words. It is no parser: the linter keeps the
/// scripts to what it can read, with semicolons, and with no quote or `/*` inside a literal.
pub(in crate::routes) fn shrink_script(source: &str) -> String {
    let lines: Vec<_> = source.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let code: String =
        lines.join(" ").split("/*").map(|part| part.rsplit("*/").next().unwrap_or(part)).collect();
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut shrunk, mut in_string, mut after_space) = (String::new(), false, false);
    for next in code.chars() {
        if next == ' ' && !in_string {
            after_space = true;
            continue;
        }
        let would_fuse =
            |last| is_word(last) && is_word(next) || last == next && "+-/".contains(next);
        if std::mem::take(&mut after_space) && shrunk.ends_with(would_fuse) {
            shrunk.push(' ');
        }
        if next == '}' && !in_string && shrunk.ends_with(';') {
            shrunk.pop();
        }
        in_string ^= next == '\'';
        shrunk.push(next);
    }
    shrunk
}

pub(super) fn shrink_style(source: &str) -> String {
    let pairs = [("\n", ""), (" { ", "{"), ("; }", "}"), ("; ", ";"), (": ", ":"), (", ", ",")];
    pairs.iter().fold(source.to_owned(), |style, (long, short)| style.replace(long, short))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_keeps_strings_and_what_would_fuse() {
        let source = "// It's gone.\n/** @type {A}\n */\nvar a = /** b */ (c) + ++d;\n  { return 'x  // y;}'; }";
        assert_eq!(shrink_script(source), "var a=(c)+ ++d;{return'x  // y;}'}");
    }
}
