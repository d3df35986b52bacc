//! Finds tables in a bundle, whether they came zipped or loose.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::Read;

use encoding_rs::Encoding;

use super::{Archive, Bundle, Sheet, Table, Wanted, open_zip};
use crate::error::{CatalogError, Result};
use crate::words::quoted;

/// For all the tables of one catalog file together.
const MOST_UNPACKED_BYTES: u64 = 512 << 20;

/// Hands out a bundle's tables, and counts their bytes so that a small zip cannot fill memory.
pub(crate) struct Unpacker<'a> {
    bundle: &'a Bundle,
    bytes_left: Cell<u64>,
}

/// The files that sit together in a zip or a folder.
pub(crate) struct Folder<'a> {
    unpacker: &'a Unpacker<'a>,
    path: &'a str,
    encoding: &'static Encoding,
    /// By path below `path`.
    members: Vec<(String, Member<'a>)>,
    /// Empty, or ending in a slash.
    subfolder: String,
}

enum Member<'a> {
    Loose(&'a [u8]),
    Zipped(Archive<'a>, usize),
}

impl<'a> Unpacker<'a> {
    pub fn new(bundle: &'a Bundle) -> Unpacker<'a> {
        Unpacker { bundle, bytes_left: Cell::new(MOST_UNPACKED_BYTES) }
    }

    /// The table in the file at `path` or, if that is a zip, its member called `zipped_as`.
    pub fn table(
        &'a self,
        path: &'a str,
        zipped_as: &str,
        encoding: &'static Encoding,
        required: &[&str],
    ) -> Result<Table> {
        match self.bundle.files.get(path) {
            Some(bytes) if bytes.starts_with(b"PK\x03\x04") => {
                self.folder(path, zipped_as, encoding)?.table(zipped_as, required)
            }
            Some(bytes) => {
                self.spend(path, bytes.len() as u64)?;
                Table::new(path.to_owned(), bytes, encoding, required).map_err(with_encoding_key)
            }
            None => Err(no_such_file(path)),
        }
    }

    /// The file at `path`, as it came.
    pub fn file(&self, path: &str) -> Result<&'a [u8]> {
        self.bundle.files.get(path).map(Vec::as_slice).ok_or_else(|| no_such_file(path))
    }

    /// The CSV or xlsx file at the path `wanted.name`.
    pub fn sheet(&self, wanted: Wanted, encoding: &'static Encoding) -> Result<Sheet> {
        let bytes = self.bundle.files.get(wanted.name).ok_or_else(|| no_such_file(wanted.name))?;
        let sheet = wanted.read(bytes, encoding).map_err(with_encoding_key)?;
        self.spend(wanted.name, sheet.unpacked_bytes.max(bytes.len() as u64))?;
        Ok(sheet)
    }

    /// The file at `path` or, if that is a zip, its one member whose name has `ending`. It comes
    /// with what messages call it.
    pub fn document(&'a self, path: &'a str, ending: &str) -> Result<(String, Cow<'a, [u8]>)> {
        let bytes = self.bundle.files.get(path).ok_or_else(|| no_such_file(path))?;
        if !bytes.starts_with(b"PK\x03\x04") {
            return Ok((path.to_owned(), self.unpack(path, &Member::Loose(bytes))?));
        }
        let mut members = zipped(bytes).map_err(|error| {
            CatalogError::new(path, format!("this is not a readable zip ({error}); zip it again"))
        })?;
        members.retain(|(name, _)| name.to_lowercase().ends_with(ending) && !is_mac_litter(name));
        let [(name, member)] = &members[..] else {
            let problem = format!("it holds {} {ending} files; keep exactly one", members.len());
            return Err(CatalogError::new(path, problem));
        };
        let name = format!("{path}/{name}");
        self.unpack(&name, member).map(|bytes| (name, bytes))
    }

    /// The one folder at or below `path` that holds a file called `landmark`.
    pub fn folder(
        &'a self,
        path: &'a str,
        landmark: &str,
        encoding: &'static Encoding,
    ) -> Result<Folder<'a>> {
        let zip = self.bundle.files.get(path);
        let path = path.trim_end_matches('/');
        let members = match zip {
            Some(bytes) => zipped(bytes).map_err(|error| {
                let problem = format!("this is not a readable zip ({error}); name a zip or folder");
                CatalogError::new(path, problem)
            })?,
            None => self.loose(path),
        };
        let names = members.iter().map(|(name, _)| name);
        let mut subfolders: Vec<&str> = names
            .filter(|name| !is_mac_litter(name))
            .map(|name| name.split_at(name.rfind('/').map_or(0, |slash| slash + 1)))
            .filter_map(|(subfolder, name)| {
                name.eq_ignore_ascii_case(landmark).then_some(subfolder)
            })
            .collect();
        // Loose files below a feed are in the bundle only because another timetable names them.
        if zip.is_none() && subfolders.contains(&"") {
            subfolders = vec![""];
        }
        let problem = match subfolders[..] {
            [subfolder] => {
                let subfolder = subfolder.to_owned();
                return Ok(Folder { unpacker: self, path, encoding, members, subfolder });
            }
            [] => format!("there is no {landmark} in it; check the path and the file names"),
            [first, second, ..] => {
                let [first, second] = [first, second].map(|at| quoted(&format!("{at}{landmark}")));
                format!("it holds both {first} and {second}; keep one, or name them separately")
            }
        };
        Err(CatalogError::new(path, problem))
    }

    fn loose(&self, path: &str) -> Vec<(String, Member<'a>)> {
        let below = |(name, bytes): (&String, &'a Vec<u8>)| {
            Some((name.strip_prefix(path)?.strip_prefix('/')?.to_owned(), Member::Loose(bytes)))
        };
        self.bundle.files.iter().filter_map(below).collect()
    }

    fn unpack<'m>(&self, path: &str, member: &Member<'m>) -> Result<Cow<'m, [u8]>> {
        let damaged = |cause: &dyn std::fmt::Display| {
            let remedy = "zip it again with ordinary compression and no password";
            CatalogError::new(path, format!("cannot unzip it ({cause}); {remedy}"))
        };
        match member {
            Member::Loose(bytes) => {
                self.spend(path, bytes.len() as u64)?;
                Ok(Cow::Borrowed(bytes))
            }
            Member::Zipped(archive, index) => {
                let mut archive = archive.clone();
                let file = archive.by_index(*index).map_err(|error| damaged(&error))?;
                let size = file.size();
                self.spend(path, size.max(file.compressed_size()))?;
                let mut bytes = Vec::with_capacity(size as usize);
                file.take(size + 1).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
                if bytes.len() as u64 != size {
                    return Err(damaged(&"its size is not what the zip states"));
                }
                Ok(Cow::Owned(bytes))
            }
        }
    }

    fn spend(&self, name: &str, bytes: u64) -> Result<()> {
        let left = self.bytes_left.get().checked_sub(bytes).ok_or_else(|| {
            let most = MOST_UNPACKED_BYTES >> 20;
            let problem = format!("a catalog's tables may hold {most} MiB unzipped; split it");
            CatalogError::new(name, problem)
        })?;
        self.bytes_left.set(left);
        Ok(())
    }
}

fn is_mac_litter(name: &str) -> bool {
    name.split('/').any(|part| part == "__MACOSX")
}

fn no_such_file(path: &str) -> CatalogError {
    CatalogError::new(path, "there is no such file; check the path")
}

fn with_encoding_key(error: CatalogError) -> CatalogError {
    error.or_name_encoding(
        "name its encoding in the event or timetable, like encoding = \"GB18030\" or \
         \"windows-1252\"",
    )
}

fn zipped(bytes: &[u8]) -> Result<Vec<(String, Member<'_>)>, String> {
    let archive = open_zip(bytes)?;
    let member = |(index, name)| {
        // Some Windows tools write backslashes. Clones of an archive share its index.
        (String::from_utf8_lossy(name).replace('\\', "/"), Member::Zipped(archive.clone(), index))
    };
    Ok(archive.file_names_raw().enumerate().map(member).collect())
}

impl Folder<'_> {
    pub fn error(&self, problem: impl std::fmt::Display) -> CatalogError {
        CatalogError::new(self.path, problem)
    }

    pub fn table(&self, name: &str, required: &[&str]) -> Result<Table> {
        let missing = || self.error(format!("{name} is missing; add it"));
        self.optional_table(name, required)?.ok_or_else(missing)
    }

    pub fn optional_table(&self, name: &str, required: &[&str]) -> Result<Option<Table>> {
        let found = self.members.iter().find(|(path, _)| {
            path.strip_prefix(&self.subfolder).is_some_and(|rest| rest.eq_ignore_ascii_case(name))
        });
        let Some((path, member)) = found else { return Ok(None) };
        let path = format!("{}/{path}", self.path);
        let bytes = self.unpacker.unpack(&path, member)?;
        Table::new(path, &bytes, self.encoding, required).map(Some).map_err(with_encoding_key)
    }
}
