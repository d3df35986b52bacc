//! Backing up and restoring an embedded store, and moving a store from one place to another.

mod backup;
mod closure;
mod copy;
mod error;
mod files;
mod folder;
mod folder_rows;
mod held;
mod manifest;
mod migrate;
mod side;

pub use backup::{back_up, restore};
pub(crate) use closure::{CLOSED, Closure};
pub use error::TransferError;
pub(crate) use folder::check_folder_is_open;
pub use held::Held;
pub use migrate::{Location, Moved, SECONDARY_SETTING, migrate, reopen};
pub(crate) use side::{Layout, Row, Rows, Side, Table, bytes_in_memory};

/// Told how far the work has come.
pub trait Progress {
    /// Starts a stage with `total` bytes or rows to do.
    fn begin(&self, stage: &'static str, total: u64);

    fn advance(&self, by: u64);
}
