//! What can go wrong with a store, with the place and the remedy.

use std::path::PathBuf;

use onsale_engine::StateError;
use onsale_engine::records::FormatError;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("another onsale process is using {0}; stop it, or name another folder")]
    InUse(PathBuf),
    #[error("there is no onsale store in {0}")]
    NoStore(String),
    #[error("{0} is missing or empty, but the rest of the store is there; restore it")]
    PartMissing(PathBuf),
    #[error("{0} was written by a newer onsale; upgrade this one")]
    TooNew(String),
    #[error("{0} was written by an older onsale; run `onsale serve` on it once to bring it up")]
    TooOld(String),
    #[error("{path}: {cause}")]
    File { path: PathBuf, cause: String },
    /// `name` has the hosts and the database's name, and never a password.
    #[error("database {name}: {cause}")]
    Database { name: String, cause: String },
    /// `cause` ends with the remedy.
    #[error("database {name} could lose a commit: {cause}")]
    Unsafe { name: String, cause: String },
    #[error("the store is damaged: {0}")]
    Damaged(String),
    #[error("the master key has been rotated; start this node again, with the new key")]
    KeysChanged,
    #[error("the tables are too far behind the journal")]
    Lagging,
    /// With both times, and the remedy.
    #[error("the clock has jumped: {0}")]
    ClockJumped(String),
    #[error("another process has folded batch {0} already")]
    FoldedElsewhere(u64),
    #[error(transparent)]
    Transfer(#[from] crate::transfer::TransferError),
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("the store is inconsistent: {0}")]
    State(StateError),
}

/// It is not the error's source, or else it would be told twice.
impl From<StateError> for StoreError {
    fn from(error: StateError) -> StoreError {
        StoreError::State(error)
    }
}

impl StoreError {
    /// The cause as the public may see it, without paths or order numbers.
    pub fn public_cause(&self) -> String {
        match self {
            StoreError::File { cause, .. } => cause.clone(),
            StoreError::Database { .. } => "the database is away".to_owned(),
            StoreError::Lagging => self.to_string(),
            StoreError::ClockJumped(_) => "the clock has jumped".to_owned(),
            _ => "the store needs attention".to_owned(),
        }
    }
}

/// Names the file that an error came from.
pub(crate) trait At<T> {
    fn at(self, path: &std::path::Path) -> Result<T, StoreError>;
}

impl<T, E: std::fmt::Display> At<T> for Result<T, E> {
    fn at(self, path: &std::path::Path) -> Result<T, StoreError> {
        self.map_err(|cause| StoreError::File { path: path.into(), cause: cause.to_string() })
    }
}
