//! Links within the repository.

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Page, check_all, is_page, repository};

fn links(page: &Page) -> Vec<String> {
    let target = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            (!dest_url.contains(':')).then(|| dest_url.to_string())
        }
        _ => None,
    };
    page.events().into_iter().filter_map(target).collect()
}

/// As GitHub makes them of the headings.
fn anchors(page: &Page) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in page.events() {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
                anchors.push(heading.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn follow(page: &Page, link: &str) -> Result<()> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    ensure!(target.exists(), "there is no such file");
    if is_page(&target) && !anchor.is_empty() {
        ensure!(anchors(&Page::at(target)).iter().any(|it| it == anchor), "it has no such heading");
    }
    Ok(())
}

#[test]
fn every_link_leads_to_its_file_and_heading() {
    check_all(links, follow);
}

#[test]
fn the_readme_lists_every_page_of_the_docs() {
    let listed = links(&Page::at(repository().join("README.md")));
    for Page { path, .. } in super::pages() {
        let name = path.strip_prefix(repository()).unwrap().to_str().unwrap();
        assert!(!name.starts_with("docs/") || listed.iter().any(|link| link == name), "{name}");
    }
}
