//! Turns catalog files and GTFS feeds into the engine's catalog, and searches it for journeys.
//!
//! The command line gathers a [`Bundle`]. The server [`compile`]s it into a [`Draft`], [`merge`]s
//! that into the seller's catalog, and builds a [`Directory`] over the result. Only
//! [`Bundle::read`] and [`sources::read_bundles`] touch the file system, and nothing here knows of
//! orders or the clock.
//!
//! [`Sheet`] reads the CSV and xlsx files that people bring, here and for bulk orders.

mod date;
mod error;
mod file;
mod gtfs;
mod input;
mod merge;
mod price;
mod search;
pub mod sources;
mod stations;
mod words;

pub use date::parse_date;
pub use error::CatalogError;
pub use file::{Draft, Face, Sign, compile};
pub use input::{Bundle, Sheet, SheetRow, has_more_values};
pub use merge::{Change, merge, money_settings};
pub use price::parse_price;
pub use search::{Directory, Place, Ride};
