//! The catalogs and configurations in the docs.

use std::fs;
use std::os::unix::fs::symlink;

use anyhow::Result;
use onsale_catalog::{Bundle, compile};
use toml::{Table, Value};

use super::{check_all, repository};

const LISTINGS: [&str; 3] = ["event", "timetable", "exam"];
/// Keys of a listing or a class, which the docs show alone.
const PARTS: [&str; 4] = ["bands", "bank = ", "discounts", "shared"];
/// The files that the catalogs name, and their stand-ins in `examples/`.
const NAMED: [(&str, &str); 3] = [
    ("feed.zip", "railway/feed"),
    ("hall.json", "concert/hall.json"),
    ("posts.csv", "exam/posts.csv"),
];

fn load_catalog(text: &str, table: &Table) -> Result<()> {
    let header = "currency = 'CNY'\ntime_zone = 'Asia/Shanghai'\n";
    let header = if table.contains_key("currency") { "" } else { header };
    let folder = tempfile::tempdir()?;
    for (name, stand_in) in NAMED {
        symlink(repository().join("examples").join(stand_in), folder.path().join(name))?;
    }
    let file = folder.path().join("catalog.toml");
    fs::write(&file, format!("{header}{text}"))?;
    compile(&Bundle::read(&file)?)?;
    Ok(())
}

fn load(text: &str) -> Result<()> {
    let table: Table = text.parse()?;
    let is_whole = |listings: &Value| {
        listings.get(0).is_some_and(|first| first.get("name").or(first.get("gtfs")).is_some())
    };
    let is_part = |line: &str| line == "# ..." || PARTS.iter().any(|key| line.starts_with(key));
    match LISTINGS.iter().find_map(|kind| table.get(*kind)) {
        Some(listings) if is_whole(listings) => load_catalog(text, &table),
        None if !text.lines().any(is_part) => crate::config::parse(text).map(drop),
        _ => Ok(()),
    }
}

#[test]
fn every_whole_catalog_and_configuration_in_the_docs_loads() {
    check_all(|page| page.blocks("toml"), |_, text| load(text));
}

#[test]
fn a_mistaken_file_does_not_pass() {
    for text in ["bands = [", "[limit]", "[[event]]\nid = 'gala'\nname = 'Gala'"] {
        assert!(load(text).is_err(), "{text}");
    }
}
