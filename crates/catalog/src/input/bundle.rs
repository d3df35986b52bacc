//! Gathers a catalog file and the files it names.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use onsale_engine::values::Id;

use crate::error::{CatalogError, Result};
use crate::{file, gtfs};

/// A catalog file with the files it names, as the command line uploads it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bundle {
    /// What messages call the catalog file.
    pub name: String,
    pub text: String,
    /// By path as written in the catalog. A GTFS folder's files are like `<path>/stops.txt`.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// How far below a GTFS folder its tables are looked for.
const DEEPEST_SUBFOLDER: usize = 4;

impl Bundle {
    /// The most that the text and the files may hold together.
    pub const MAX_BYTES: usize = 256 << 20;

    pub fn read(path: &Path) -> Result<Bundle, CatalogError> {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        let mut gatherer = Gatherer { files: BTreeMap::new(), bytes_left: Bundle::MAX_BYTES };
        let bytes =
            gatherer.read(path).map_err(|problem| CatalogError::new(path.display(), problem))?;
        let text = decode_text(&name, &bytes)?.into_owned();
        let home = path.parent().unwrap_or(Path::new(""));
        file::for_each_path(&name, &text, |written, _| gatherer.add(written, &home.join(written)))?;
        Ok(Bundle { name, text, files: gatherer.files })
    }

    /// The seller that [`compile`](crate::compile) would find, without reading any of the files.
    pub fn seller(&self) -> Result<Id, CatalogError> {
        file::seller_in(&self.name, &self.text)
    }

    pub(crate) fn size(&self) -> usize {
        self.text.len() + self.files.values().map(Vec::len).sum::<usize>()
    }

    pub(crate) fn too_large() -> String {
        let most = Bundle::MAX_BYTES >> 20;
        format!("a catalog and its files may hold {most} MiB in all; zip the feeds or split it")
    }
}

/// UTF-8, unless a byte-order mark says otherwise.
pub(crate) fn decode_text<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let problem = format!("this is not {} text; save it as UTF-8", encoding.name());
        return Err(CatalogError::new(name, problem));
    }
    Ok(text)
}

struct Gatherer {
    files: BTreeMap<String, Vec<u8>>,
    bytes_left: usize,
}

impl Gatherer {
    fn add(&mut self, key: &str, path: &Path) -> Result<(), String> {
        if path.is_dir() {
            return self.add_feed(key.trim_end_matches('/'), path, 0);
        }
        if !self.files.contains_key(key) {
            let bytes = self.read(path)?;
            self.files.insert(key.to_owned(), bytes);
        }
        Ok(())
    }

    /// Takes only the tables that are read later: shapes alone can outweigh all of them.
    fn add_feed(&mut self, key: &str, folder: &Path, depth: usize) -> Result<(), String> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = entries.map_err(|error| unreadable(folder, error))?;
        let is_feed = entries.iter().any(|e| e.file_name().eq_ignore_ascii_case(gtfs::STOP_TIMES));
        for entry in entries {
            let (name, path) = (entry.file_name(), entry.path());
            let key = format!("{key}/{}", name.to_string_lossy());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !is_feed && depth < DEEPEST_SUBFOLDER {
                    self.add_feed(&key, &path, depth + 1)?;
                }
            } else if path.is_file() && gtfs::TABLES.iter().any(|t| name.eq_ignore_ascii_case(t)) {
                self.add(&key, &path)?;
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(self.bytes_left as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, error))?;
        self.bytes_left = self.bytes_left.checked_sub(bytes.len()).ok_or_else(Bundle::too_large)?;
        Ok(bytes)
    }
}

fn unreadable(path: &Path, error: std::io::Error) -> String {
    format!("cannot read {}: {error}; check the path", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seller_is_known_without_the_files() {
        let seller = |top: &str| {
            let rest =
                "currency = 'CNY'\ntime_zone = 'UTC'\n[[timetable]]\nid = 'a'\ngtfs = 'a.zip'";
            Bundle { text: format!("{top}\n{rest}"), ..Bundle::default() }.seller()
        };
        assert_eq!(seller("seller = ' rail '").unwrap().as_str(), "rail");
        assert_eq!(seller("").unwrap().as_str(), "default");
        assert!(seller("seller = 'two words'").is_err());
    }
}
