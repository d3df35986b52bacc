//! What a backup says of itself: its format, its time, and the size and hash of each file.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use onsale_engine::values::Time;

use super::{Progress, TransferError, files};
use crate::error::At;
use crate::sqlite::backup::FILES;
use crate::{Result, StoreError};

pub(super) const MANIFEST: &str = "manifest";
const HEADING: &str = "onsale backup ";
const FORMAT: u32 = 1;

pub(super) struct Manifest {
    pub taken_at: Time,
    /// One for each of [`FILES`].
    pub contents: Vec<Content>,
}

#[derive(PartialEq)]
pub(super) struct Content {
    pub bytes: u64,
    hash: blake3::Hash,
}

impl Manifest {
    pub fn write(&self, backup: &Path) -> Result<()> {
        files::write(&backup.join(MANIFEST), &self.text())
    }

    /// Its last line is the hash of the others.
    fn text(&self) -> String {
        let mut text = format!("{HEADING}{FORMAT}\ntaken {}\n", self.taken_at.0);
        for (name, Content { bytes, hash }) in FILES.iter().zip(&self.contents) {
            text += &format!("{name} {bytes} {hash}\n");
        }
        format!("{text}{}\n", blake3::hash(text.as_bytes()))
    }

    /// Also checks that each file is there, and has its size.
    pub fn read(backup: &Path) -> Result<Manifest> {
        let (path, name) = (backup.join(MANIFEST), backup.display().to_string());
        let text = files::read_if_there(&path)?.ok_or(TransferError::NoBackup(name.clone()))?;
        let text = String::from_utf8_lossy(&text);
        let format = text.lines().next().and_then(|line| line.strip_prefix(HEADING)?.parse().ok());
        if format > Some(FORMAT) {
            return Err(StoreError::TooNew(name));
        }
        let manifest = Manifest::parse(&text).filter(|manifest| manifest.text() == text);
        let manifest = manifest.ok_or_else(|| damaged(&path, "is cut off or changed"))?;
        for (name, Content { bytes, .. }) in FILES.iter().zip(&manifest.contents) {
            let path = backup.join(name);
            if !path.try_exists().at(&path)? {
                return Err(damaged(&path, "is missing"));
            }
            let found = path.metadata().at(&path)?.len();
            if found != *bytes {
                let how = if found < *bytes { "is cut off" } else { "has grown" };
                return Err(damaged(&path, &format!("{how}: it has {found} bytes, not {bytes}")));
            }
        }
        Ok(manifest)
    }

    fn parse(text: &str) -> Option<Manifest> {
        let mut lines = text.lines().skip(1).map(|line| line.split(' ').skip(1));
        let taken_at = Time(lines.next()?.next()?.parse().ok()?);
        let mut content = |_| {
            let mut words = lines.next()?;
            Some(Content { bytes: words.next()?.parse().ok()?, hash: words.next()?.parse().ok()? })
        };
        Some(Manifest {
            taken_at,
            contents: FILES.iter().map(&mut content).collect::<Option<_>>()?,
        })
    }
}

impl Content {
    /// Reads the file at `path`, and hands each piece of it to `take`.
    fn of_pieces(
        path: &Path,
        progress: &dyn Progress,
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Content> {
        let mut file = File::open(path).at(path)?;
        let (mut hasher, mut buffer) = (blake3::Hasher::new(), vec![0; 1 << 20]);
        while let read @ 1.. = file.read(&mut buffer).at(path)? {
            hasher.update(&buffer[..read]);
            take(&buffer[..read])?;
            progress.advance(read as u64);
        }
        Ok(Content { bytes: hasher.count(), hash: hasher.finalize() })
    }

    pub fn of(path: &Path, progress: &dyn Progress) -> Result<Content> {
        Content::of_pieces(path, progress, |_| Ok(()))
    }

    /// Fails unless what was copied is this content.
    pub fn copy(&self, from: &Path, to: &Path, progress: &dyn Progress) -> Result<()> {
        let mut copy = files::create(to)?;
        let found = Content::of_pieces(from, progress, |piece| copy.write_all(piece).at(to))?;
        if found != *self {
            return Err(damaged(from, "fails its checksum"));
        }
        copy.sync_all().at(to)
    }
}

fn damaged(file: &Path, cause: &str) -> StoreError {
    TransferError::DamagedBackup { file: file.display().to_string(), cause: cause.into() }.into()
}
