//! A PostgreSQL database as one side of a move.

use super::folder::Folder;
use crate::{Result, StoreError};

pub(super) struct Database;

impl Database {
    pub fn existing(_url: &str) -> Result<Folder> {
        let cause = "this version moves a store only between folders".to_owned();
        Err(StoreError::Database { name: "PostgreSQL".to_owned(), cause })
    }

    pub fn claim(url: &str) -> Result<Folder> {
        Database::existing(url)
    }
}
