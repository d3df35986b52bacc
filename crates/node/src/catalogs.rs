//! Catalogs as blobs, named by their hash.

use std::sync::Arc;

use onsale_catalog::Directory;
use onsale_engine::StateError;
use onsale_engine::catalog::Catalog;
use onsale_engine::records::{Activation, BlobHash};
use onsale_store::{Snapshot, StoreError};

use crate::SellerHandle;

pub(crate) fn hash_of(content: &[u8]) -> BlobHash {
    BlobHash(blake3::hash(content).into())
}

pub(crate) fn read(
    tables: &dyn Snapshot,
    activation: &Activation,
) -> Result<Arc<Catalog>, StoreError> {
    let version = activation.version;
    let content = tables.blob(&activation.blob)?.ok_or(StateError::MissingCatalog(version))?;
    if hash_of(&content) != activation.blob {
        return Err(StoreError::Damaged(format!("catalog version {version} fails its hash")));
    }
    Ok(Arc::new(Catalog::decode(&content)?))
}

/// A catalog with its search index. Making both ahead keeps that work off the writer.
pub(crate) struct Staged {
    pub blob: BlobHash,
    pub catalog: Arc<Catalog>,
    pub directory: Arc<Directory>,
}

impl Staged {
    pub fn new(blob: BlobHash, catalog: Arc<Catalog>) -> Staged {
        Staged { blob, directory: Arc::new(Directory::new(catalog.clone())), catalog }
    }

    pub fn read(handle: &SellerHandle, version: u64, blob: BlobHash) -> Result<Staged, StoreError> {
        let tables = handle.database.store.tables.snapshot(&handle.seller)?;
        Ok(Staged::new(blob, read(&*tables, &Activation { version, blob, after: None })?))
    }
}

/// The catalog that another node has activated.
pub(crate) fn stage(
    handle: &SellerHandle,
    activation: &Activation,
) -> Result<Arc<Catalog>, StoreError> {
    let own = handle.staged.lock().take_if(|staged| staged.blob == activation.blob);
    let staged =
        own.map_or_else(|| Staged::read(handle, activation.version, activation.blob), Ok)?;
    Ok(handle.staged.lock().insert(staged).catalog.clone())
}
