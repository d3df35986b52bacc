//! The commands that give money back: for one order, for a whole offer, and by staff's decision.

pub mod call_off;
pub mod order;
pub mod tasks;
