//! Where one seller's sources lie among the store's entries. Each content is stored once, under its
//! hash, in compressed and sealed pieces. One more content, the index, holds all the listings.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use onsale_catalog::Bundle;
use onsale_catalog::sources::{Listing, Place};
use onsale_store::{StoreError, Tables};
use serde::{Deserialize, Serialize};

use crate::{Keys, NodeError};

const ROOTS: &str = "catalog_sources";
const PIECES: &str = "catalog_piece";
/// So that no one statement is slow.
const PIECE_BYTES: usize = 1 << 20;

pub(super) type Index = BTreeMap<Place, Listing>;

pub(super) fn id_of(content: &[u8]) -> String {
    format!("{}-{}", &blake3::hash(content).to_hex()[..32], content.len())
}

/// The sources of one version of the catalog.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Set {
    index: Option<String>,
    /// With the index.
    contents: BTreeSet<String>,
}

/// Sources are written before their catalog is activated, and count from then on, so a crash
/// between the two never pairs a catalog with the sources of another.
#[derive(Default, Serialize, Deserialize)]
struct Root {
    current: Set,
    /// On its way in or out. It is named first, so that what a crash leaves of it can be deleted.
    other: Set,
    /// The version of the catalog from which `other` counts.
    other_from: Option<u64>,
}

impl Root {
    fn promote(&mut self) {
        std::mem::swap(&mut self.current, &mut self.other);
        self.other_from = None;
    }
}

pub(super) struct Shelf<'a> {
    pub tables: &'a dyn Tables,
    pub keys: &'a Keys,
    pub seller: &'a str,
}

fn damaged() -> NodeError {
    StoreError::Damaged("the sources of a catalog cannot be read".to_owned()).into()
}

impl Shelf<'_> {
    /// As it is at that `version` of the catalog, and as it is stored.
    fn root(&self, version: u64) -> Result<(Root, Option<Vec<u8>>), NodeError> {
        let stored = self.tables.entry(ROOTS, self.seller)?;
        let root = stored.as_deref().map(serde_json::from_slice::<Root>).transpose();
        let mut root = root.map_err(|_| damaged())?.unwrap_or_default();
        if root.other_from.is_some_and(|from| from <= version) {
            root.promote();
        }
        Ok((root, stored))
    }

    fn put_root(&self, root: &Root, expected: Option<Vec<u8>>) -> Result<(), NodeError> {
        let new = serde_json::to_vec(root).expect("it is plain data");
        let is_put = self.tables.swap_entry(ROOTS, self.seller, expected.as_deref(), Some(&new))?;
        is_put.then_some(()).ok_or(NodeError::Busy)
    }

    fn piece_names(&self, id: &str) -> impl Iterator<Item = String> {
        let size = id.rsplit_once('-').and_then(|(_, size)| size.parse().ok()).unwrap_or(0);
        let pieces = usize::min(size, 2 * Bundle::MAX_BYTES).div_ceil(PIECE_BYTES);
        (0..pieces.max(1)).map(move |number| format!("{}/{id}/{number}", self.seller))
    }

    /// None if it is not stored, or no longer.
    pub fn content(&self, id: &str) -> Result<Option<Vec<u8>>, NodeError> {
        let mut content = Vec::new();
        for name in self.piece_names(id) {
            let Some(sealed) = self.tables.entry(PIECES, &name)? else { return Ok(None) };
            let packed = self.keys.open_entry(&sealed).ok_or_else(damaged)?;
            DeflateDecoder::new(&packed[..]).read_to_end(&mut content).map_err(|_| damaged())?;
        }
        Ok(Some(content))
    }

    fn put_content(&self, id: &str, content: &[u8]) -> Result<(), NodeError> {
        let pieces = content.chunks(PIECE_BYTES).chain([&[][..]]);
        // Feeds and workbooks are zips, which only take time to compress again.
        let level =
            if content.starts_with(b"PK") { Compression::none() } else { Compression::fast() };
        for (name, piece) in self.piece_names(id).zip(pieces) {
            let mut packer = DeflateEncoder::new(Vec::new(), level);
            let packed = packer.write_all(piece).and_then(|()| packer.finish());
            let sealed = self.keys.seal_entry(&packed.expect("memory takes every write"));
            self.tables.swap_entry(PIECES, &name, None, Some(&sealed))?;
        }
        Ok(())
    }

    /// Deletes what only the other set has.
    fn sweep(&self, root: &Root) -> Result<(), NodeError> {
        let unused = root.other.contents.difference(&root.current.contents);
        for name in unused.flat_map(|id| self.piece_names(id)) {
            if let Some(sealed) = self.tables.entry(PIECES, &name)? {
                self.tables.swap_entry(PIECES, &name, Some(&sealed), None)?;
            }
        }
        Ok(())
    }

    pub fn index(&self, version: u64) -> Result<Index, NodeError> {
        let Some(id) = self.root(version)?.0.current.index else { return Ok(Index::new()) };
        // A change has just replaced it.
        let content = self.content(&id)?.ok_or(NodeError::Busy)?;
        let listings: Vec<Listing> = serde_json::from_slice(&content).map_err(|_| damaged())?;
        Ok(listings.into_iter().map(|listing| (listing.place(), listing)).collect())
    }

    /// Stores `index` as the other set, to count `from` a version or once it is [adopted](Self::adopt).
    /// The catalog is at `version`, and `given` has each content that is not stored yet.
    pub fn propose(
        &self,
        (version, from): (u64, Option<u64>),
        index: &Index,
        given: &BTreeMap<&str, &[u8]>,
    ) -> Result<(), NodeError> {
        let (mut root, stored) = self.root(version)?;
        self.sweep(&root)?;
        let text = serde_json::to_vec(&Vec::from_iter(index.values())).expect("it is plain data");
        let own = id_of(&text);
        let contents = index.values().flat_map(Listing::contents).chain([own.clone()]).collect();
        (root.other, root.other_from) = (Set { index: Some(own), contents }, from);
        self.put_root(&root, stored)?;
        for id in root.other.contents.difference(&root.current.contents) {
            let own = (root.other.index.as_ref() == Some(id)).then_some(&text[..]);
            self.put_content(id, own.or(given.get(&**id).copied()).ok_or_else(damaged)?)?;
        }
        Ok(())
    }

    /// Makes what was last proposed current for good.
    pub fn adopt(&self) -> Result<(), NodeError> {
        // No proposal counts from version 0, so this is the root as it was left.
        let (mut root, stored) = self.root(0)?;
        root.promote();
        self.put_root(&root, stored)?;
        self.sweep(&root)
    }
}
