//! Work that no buyer asks for. Each step does a slice, so that sales go on between slices.

mod call_off;
mod change_catalog;
mod expire;
mod guard_forms;
mod retire;

pub(crate) use expire::EXPIRY_SLICE;
pub(crate) use retire::Sweep;
