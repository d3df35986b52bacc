//! Who people are, however they write it, and what one person may have.

mod answers;
mod contact;
mod document;
mod fares;
mod limits;
mod tax_id;
mod text;
mod travels;

pub use contact::{
    canonical_account, canonical_email, canonical_phone, canonical_qq, check_name, fold_name,
    names_match,
};
pub use document::{DocumentKind, birth_date, canonical_document};
pub use limits::{Limits, STRIKE_SECONDS, most_unpaid};
pub use tax_id::canonical_tax_id;
pub use text::fold_typed;
pub use travels::Travel;

pub(crate) use fares::{Fares, check_escorts, check_fare_carries, fare_ends, fares_for, places_of};
pub(crate) use limits::{
    OtherOrders, check_contact, check_elsewhere, check_hoard, check_people, check_people_among,
    check_strikes, check_unpaid_entries, check_waiting,
};
