//! Each seller's last batch, noted in a file of its own.
//!
//! SQLite takes a log that is cut off or damaged for one whose end was never committed, and goes on
//! without it. Only something outside the log can tell that acknowledged orders went with it. A note
//! is written after its batch is synced, and needs no sync itself: a lost one only proves less.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use onsale_engine::values::Serial;
use parking_lot::Mutex;

use crate::error::At;
use crate::sql::{number_in, row_id, row_ids};
use crate::{Result, Seller, StoreError};

const FILE: &str = "journal.heads";
/// A batch's row id, and the checksum of that.
const NOTE_BYTES: usize = 12;

pub(super) struct Heads {
    path: PathBuf,
    notes: Mutex<Notes>,
}

struct Notes {
    /// As they lie in the file. None where it is damaged.
    ids: Vec<Option<u64>>,
    /// Opened by the first append.
    file: Option<File>,
}

fn encode(id: u64) -> Vec<u8> {
    let id = id.to_le_bytes();
    [&id[..], &crc32fast::hash(&id).to_le_bytes()].concat()
}

fn decode(note: &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(*note.first_chunk()?)).filter(|&id| encode(id) == note)
}

impl Notes {
    /// Where the seller's note lies, and its id.
    fn find(&self, seller: &Seller) -> Option<(usize, u64)> {
        let mut ids = self.ids.iter().enumerate().filter_map(|(at, id)| Some((at, (*id)?)));
        ids.find(|(_, id)| row_ids(seller).contains(id))
    }
}

impl Heads {
    /// Call it before the journal is read, which a server may be writing.
    pub fn read(folder: &Path) -> Result<Heads> {
        let path = folder.join(FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            other => other.at(&path)?,
        };
        let ids = bytes.chunks(NOTE_BYTES).map(decode).collect();
        Ok(Heads { path, notes: Mutex::new(Notes { ids, file: None }) })
    }

    pub fn is_empty(&self) -> bool {
        self.notes.lock().ids.iter().all(Option::is_none)
    }

    /// 0 if it knows of none.
    pub fn last_batch(&self, seller: &Seller) -> u64 {
        self.notes.lock().find(seller).map_or(0, |(_, id)| number_in(id))
    }

    pub fn note(&self, seller: &Seller, batch: u64) -> Result<()> {
        let (mut notes, id) = (self.notes.lock(), row_id(seller, batch));
        let at = notes.find(seller).map_or(notes.ids.len(), |(at, _)| at);
        let Notes { ids, file } = &mut *notes;
        ids.resize(ids.len().max(at + 1), None);
        ids[at] = Some(id);
        let file = match file {
            Some(file) => file,
            None => file.insert(
                File::options()
                    .write(true)
                    .create(true)
                    .truncate(false)
                    .open(&self.path)
                    .at(&self.path)?,
            ),
        };
        file.write_all_at(&encode(id), (at * NOTE_BYTES) as u64).at(&self.path)
    }

    /// Fails if it has a note of any other seller.
    pub fn check_are_among(&self, sellers: &[Seller]) -> Result<()> {
        let is_known = |id: &u64| sellers.iter().any(|seller| row_ids(seller).contains(id));
        let notes = self.notes.lock();
        notes.ids.iter().flatten().find(|id| !is_known(id)).map_or(Ok(()), |id| {
            let (code, path) = (id >> Serial::BITS, self.path.display());
            let damage = format!("the tables have no seller with code {code}, which {path} names");
            Err(StoreError::Damaged(damage))
        })
    }

    /// For a journal that ends before the seller's note.
    pub fn loss(&self, seller: &Seller) -> StoreError {
        let (batch, id, path) = (self.last_batch(seller), &seller.id, self.path.display());
        StoreError::Damaged(format!(
            "the journal has lost its end, and may lack acknowledged orders: {path} has seen \
             batch {batch} of `{id}`; restore the store from one backup, or delete that file to go \
             on without them"
        ))
    }
}
