//! From files to rows: gathering, unzipping, decoding and splitting.

mod bundle;
mod folder;
mod row;
mod spelling;
mod table;

pub use bundle::Bundle;
pub(crate) use folder::{Folder, Unpacker};
pub(crate) use row::{Column, Row};
pub(crate) use table::{Mark, Table};
