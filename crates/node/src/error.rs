//! Why a node cannot start, and why it cannot do what it was asked.

use std::path::PathBuf;
use std::sync::Arc;

use onsale_engine::values::{Id, Time};
use onsale_engine::{Denial, Refusal};
use onsale_providers::ProviderError;
use onsale_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{0} is not a key: it must be 64 hexadecimal digits")]
    MalformedKey(String),
    #[error("the key in {0} is not the one that this store was made with, or last rotated to")]
    WrongKey(String),
    #[error("this store needs its master key: set ONSALE_KEY, or restore the key file {0}")]
    NoKey(PathBuf),
    #[error("a store has room for 256 sealing keys, and this one has used them all")]
    TooManyKeys,
    #[error("the key file {0}: {1}")]
    KeyFile(PathBuf, std::io::Error),
    #[error(
        "{clock} says {now}, but the store was last served at {stored}; set that clock or, if it is right, start once with --confirm-time {now}"
    )]
    DoubtfulClock { clock: &'static str, now: Time, stored: Time },
    #[error("this store was made in test mode; add --test-mode, or use another store")]
    TestStore,
    #[error("this store is live, so it cannot be opened with --test-mode; use another store")]
    LiveStore,
    #[error(
        "the database of seller `{0}` belongs to another cluster; give it an empty one, or finish `onsale rotate-key`"
    )]
    OtherCluster(Id),
    #[error(
        "seller `{0}` is in another database than the configuration says; correct [sellers.{0}]"
    )]
    SellerMisplaced(Id),
    #[error(
        "seller `{0}` has a database of its own, which this node lacks; give the right one in [sellers.{0}]"
    )]
    SellerMissing(Id),
    #[error(
        "--database is that of seller `{0}`; give the cluster's first, and name this one in [sellers.{0}]"
    )]
    NotFirstDatabase(Id),
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum NodeError {
    /// A field of the request, and what is wrong with it.
    #[error("{}: {}", .0.0, .0.1)]
    Invalid(Box<(String, String)>),
    #[error("refused: {0:?}")]
    Refused(Refusal),
    /// It is worth trying again soon, and safe.
    #[error("too many requests are waiting")]
    Busy,
    /// Like [`NodeError::Busy`], but the order was not found in memory first.
    #[error("too many requests are reading the tables")]
    TablesBusy,
    /// The form is stored, and no writer has seen it.
    #[error("the form has no order number yet")]
    Unnumbered,
    /// The store failed, so the command may or may not have been carried out.
    #[error("{0}")]
    Store(Arc<StoreError>),
    #[error("{0}")]
    BadCatalog(String),
    #[error("the listing has been changed since it was read")]
    EditedMeanwhile,
    #[error("the key belongs to another seller")]
    OtherSeller,
    /// With the sellers that there are.
    #[error("name one of the sellers")]
    WhichSeller(Vec<Id>),
    #[error("this server has no {0}")]
    NoService(&'static str),
    #[error(transparent)]
    Service(#[from] ProviderError),
}

impl From<Refusal> for NodeError {
    fn from(refusal: Refusal) -> NodeError {
        NodeError::Refused(refusal)
    }
}

impl From<Denial> for NodeError {
    fn from(denial: Denial) -> NodeError {
        NodeError::Refused(denial.into())
    }
}

impl From<StoreError> for NodeError {
    fn from(error: StoreError) -> NodeError {
        NodeError::Store(Arc::new(error))
    }
}

/// Whether the database is only away, which is no fault of the store or of this node.
pub(crate) fn is_absence(error: &StoreError) -> bool {
    matches!(error, StoreError::Database { .. } | StoreError::Unsafe { .. })
}
