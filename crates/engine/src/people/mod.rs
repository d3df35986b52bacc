//! Who people are, however they write it, and what one person may have.

mod contact;
mod document;
mod limits;
mod text;

pub use contact::{
    canonical_account, canonical_email, canonical_phone, canonical_qq, check_name, names_match,
};
pub use document::{DocumentKind, canonical_document};
pub use limits::Limits;
pub use text::fold_typed;

pub(crate) use limits::{check_people, check_unpaid};
