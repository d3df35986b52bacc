//! Work that no buyer asks for. Each step does a slice, so that sales go on between slices.

mod call_off;
mod change_catalog;
mod disrupt;
mod erase;
mod expire;
mod guard_forms;
mod rebook;
mod retire;
mod sieve;
mod take_back;

pub use erase::{ERASURE_SLICE, Erase, Hindrance, Registered};
pub(crate) use expire::EXPIRY_SLICE;
pub(crate) use retire::Sweep;
