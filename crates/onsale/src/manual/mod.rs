//! Tests of what the help and the docs tell people to type and to click.

mod commands;
mod files;
mod links;

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TextMergeStream};

struct Page {
    path: PathBuf,
    text: String,
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn pages() -> Vec<Page> {
    let folders = ["", "bench", "docs", "examples"].map(|folder| repository().join(folder));
    let entries = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    entries.map(|entry| entry.unwrap().path()).filter(|path| is_page(path)).map(Page::at).collect()
}

impl Page {
    fn at(path: PathBuf) -> Page {
        Page { text: fs::read_to_string(&path).unwrap(), path }
    }

    fn events(&self) -> Vec<Event<'_>> {
        TextMergeStream::new(Parser::new_ext(&self.text, Options::ENABLE_TABLES)).collect()
    }

    fn blocks(&self, language: &str) -> Vec<String> {
        let block = |pair: &[Event]| match pair {
            [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(its))), Event::Text(code)] => {
                (**its == *language).then(|| code.to_string())
            }
            _ => None,
        };
        self.events().windows(2).filter_map(block).collect()
    }
}

/// Checks what `find` gives on every page, and reports all faults together.
#[track_caller]
fn check_all(
    find: impl Fn(&Page) -> Vec<String>,
    check: impl Fn(&Page, &str) -> anyhow::Result<()>,
) {
    let (mut checked, mut faults) = (0, String::new());
    for page in pages() {
        for item in find(&page) {
            checked += 1;
            if let Err(fault) = check(&page, &item) {
                faults += &format!("\n{}: {item}\n{fault:#}\n", page.path.display());
            }
        }
    }
    assert!(checked > 0, "found nothing to check");
    assert!(faults.is_empty(), "{faults}");
}
