//! Catalog files that come or go with their files: in a zip, or as a folder's contents.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use hashbrown::HashSet;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::error::{CatalogError, Result};
use crate::input::{decode_text, open_zip};
use crate::{Bundle, file, gtfs};

type Files = BTreeMap<String, Vec<u8>>;

const MOST_CATALOG_FILES: usize = 100;

pub fn zip(bundles: impl IntoIterator<Item = Bundle>) -> std::io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for Bundle { name, text, files } in bundles {
        for (path, bytes) in [(name, text.into_bytes())].into_iter().chain(files) {
            zip.start_file(path, SimpleFileOptions::default())?;
            zip.write_all(&bytes)?;
        }
    }
    Ok(zip.finish()?.into_inner())
}

fn has_ending(path: &str, ending: &str) -> bool {
    path.to_lowercase().ends_with(ending)
}

/// The catalog file at `path` or, if that is a zip, those in it.
pub fn read_bundles(path: &Path) -> Result<Vec<Bundle>, CatalogError> {
    let name = path.display().to_string();
    if !has_ending(&name, ".zip") {
        return Ok(vec![Bundle::read(path)?]);
    }
    let bytes = std::fs::read(path).map_err(|error| CatalogError::new(&name, error))?;
    bundles_in([(name, bytes)].into())
}

/// Each catalog file nearest the top of a folder, or of the zip that is its only file.
pub fn bundles_in(mut files: Files) -> Result<Vec<Bundle>, CatalogError> {
    if let Some((name, bytes)) =
        files.first_key_value().filter(|(name, _)| files.len() == 1 && has_ending(name, ".zip"))
    {
        files = unzip(bytes).map_err(|problem| CatalogError::new(name, problem))?;
    }
    let is_hidden = |path: &str| path.split('/').any(|n| n.starts_with('.') || n == "__MACOSX");
    let depth = |path: &&String| path.matches('/').count();
    let found = files.keys().filter(|path| has_ending(path, ".toml") && !is_hidden(path));
    let top = found.clone().map(|path| depth(&path)).min();
    let found: Vec<_> = found.filter(|path| Some(depth(path)) == top).collect();
    if !(1..=MOST_CATALOG_FILES).contains(&found.len()) {
        let problem =
            format!("{} of them end in .toml; give 1 to {MOST_CATALOG_FILES}", found.len());
        return Err(CatalogError::new("the files", problem));
    }
    let mut bytes_left = 2 * Bundle::MAX_BYTES;
    found.into_iter().map(|path| gather(path, &files, &mut bytes_left)).collect()
}

fn unzip(bytes: &[u8]) -> Result<Files, String> {
    let unreadable = |error: &dyn std::fmt::Display| format!("cannot unzip it ({error})");
    let mut archive = open_zip(bytes).map_err(|error| unreadable(&error))?;
    let (mut files, mut bytes_left) = (Files::new(), Bundle::MAX_BYTES);
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(|error| unreadable(&error))?;
        let name = String::from_utf8_lossy(member.name_raw()).replace('\\', "/");
        let mut content = Vec::new();
        let read = member.take(bytes_left as u64 + 1).read_to_end(&mut content);
        let size = read.map_err(|error| unreadable(&error))?;
        bytes_left = bytes_left.checked_sub(size).ok_or_else(Bundle::too_large)?;
        files.insert(name, content);
    }
    Ok(files)
}

fn gather(path: &str, all: &Files, bytes_left: &mut usize) -> Result<Bundle> {
    let (home, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (text, mut files) = (decode_text(name, &all[path])?.into_owned(), Files::new());
    let mut seen = HashSet::new();
    let mut spend = |bytes: usize| {
        bytes_left.checked_sub(bytes).map(|left| *bytes_left = left).ok_or_else(Bundle::too_large)
    };
    file::for_each_path(name, &text, |written, _| {
        if !seen.insert(written.to_owned()) {
            return Ok(());
        }
        let missing = || format!("{written} is not among the files; add it");
        let target = resolve(home, written).ok_or_else(missing)?;
        let is_table = |rest: &str| {
            let name = rest.rsplit('/').next().unwrap_or(rest);
            gtfs::TABLES.iter().any(|table| name.eq_ignore_ascii_case(table))
        };
        let folder = if target.is_empty() { String::new() } else { format!("{target}/") };
        let mut found = Vec::from_iter(all.get(&target).map(|bytes| (written.to_owned(), bytes)));
        for (rest, bytes) in super::inside(all, &folder) {
            // One folder can be named in many spellings.
            spend(written.len() + rest.len())?;
            let key = || (format!("{}/{rest}", written.trim_end_matches('/')), bytes);
            found.extend(is_table(rest).then(key));
        }
        if found.is_empty() {
            return Err(missing());
        }
        for (key, bytes) in found {
            if let std::collections::btree_map::Entry::Vacant(place) = files.entry(key) {
                spend(bytes.len())?;
                place.insert(bytes.clone());
            }
        }
        Ok(())
    })?;
    Ok(Bundle { name: name.to_owned(), text, files })
}

/// None if it leads above the top.
fn resolve(home: &str, written: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in home.split('/').chain(written.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}
