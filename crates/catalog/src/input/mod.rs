//! From files to rows: gathering, unzipping, decoding and splitting.

mod bundle;
mod folder;
mod headings;
mod row;
mod sheet;
mod spelling;
mod table;

pub use bundle::Bundle;
pub(crate) use folder::{Folder, Unpacker};
pub(crate) use row::{Column, Row};
pub(crate) use sheet::Wanted;
pub use sheet::{Sheet, SheetRow};
pub(crate) use table::{AN_ENCODING, Mark, Table, encoding_named};
