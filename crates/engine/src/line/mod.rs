//! Decides forms that were stored first, and gives freed stock to those who wait for it.
//!
//! The state notes each offer whose stock, queue or terms have changed. Such an offer is served
//! before the next command; while that takes more than one step, new forms queue up behind.

mod decide;
mod keep;
mod serve;
mod waitlist;

/// The decisions that lines and queues may have in one step.
pub(crate) const STEP_WORK: usize = 3000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    /// Until something changes.
    Done,
    More,
}
