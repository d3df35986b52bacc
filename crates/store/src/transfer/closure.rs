//! The mark that keeps one of two copies of a store from selling.

use std::fmt::{self, Display};
use std::time::SystemTime;

use super::TransferError;
use crate::{Result, StoreError};

/// The name of the file in a folder, or of the setting in a database.
pub(crate) const CLOSED: &str = "closed";

/// The two marks of one move share an id.
pub(crate) enum Closure {
    Arriving { id: u128, from: String },
    Moved { id: u128, to: String },
}

impl Closure {
    pub fn new_id() -> u128 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos()
    }

    pub fn parse(mark: &[u8]) -> Result<Closure> {
        let parse = || {
            let (kind, rest) = str::from_utf8(mark).ok()?.strip_suffix('\n')?.split_once(' ')?;
            let (id, place) = rest.split_once(' ')?;
            match (kind, id.parse().ok()?, place.to_owned()) {
                ("arriving", id, from) => Some(Closure::Arriving { id, from }),
                ("moved", id, to) => Some(Closure::Moved { id, to }),
                _ => None,
            }
        };
        parse().ok_or_else(|| StoreError::Damaged(format!("its mark `{CLOSED}` cannot be read")))
    }

    pub fn refusal(self, place: &str) -> StoreError {
        let place = place.to_owned();
        match self {
            Closure::Arriving { from, .. } => TransferError::Unfinished { place, from }.into(),
            Closure::Moved { to, .. } => TransferError::Moved { place, to }.into(),
        }
    }
}

impl Display for Closure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Closure::Arriving { id, from } => writeln!(f, "arriving {id} {from}"),
            Closure::Moved { id, to } => writeln!(f, "moved {id} {to}"),
        }
    }
}
