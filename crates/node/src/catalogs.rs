//! Catalogs as blobs, named by their hash.

use std::sync::Arc;

use onsale_engine::StateError;
use onsale_engine::catalog::Catalog;
use onsale_engine::records::{Activation, BlobHash};
use onsale_store::{Snapshot, StoreError};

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
