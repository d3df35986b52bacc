//! From files to rows: gathering, unzipping, decoding and splitting.

mod archive;
mod bundle;
mod folder;
mod headings;
mod json;
mod row;
mod sheet;
mod spelling;
mod table;

pub(crate) use archive::{Archive, open_zip};
pub use bundle::Bundle;
pub(crate) use bundle::decode_text;
pub(crate) use folder::{Folder, Unpacker};
pub use json::has_more_values;
pub(crate) use row::{Column, Row};
pub(crate) use sheet::Wanted;
pub use sheet::{Sheet, SheetRow};
pub(crate) use table::{AN_ENCODING, Mark, Table, encoding_named};
