//! Pools, seat maps and the choice of seats. Nothing here knows of orders.

mod available;
mod facts;
mod fit;
mod held_back;
mod inventory;
mod occupancy;
mod picker;
mod pool;
mod pools;
mod reshape;
mod seat_map;
mod select;

pub use available::{Counts, Stretch};
pub use facts::{Crowd, Facts};
pub use fit::check_waitlist;
pub(crate) use fit::{check_size, check_total};
pub use inventory::{Inventory, InventoryUpdate};
pub use occupancy::SeatClaims;
pub use pools::PoolKey;
pub use reshape::Stranded;
pub use select::{Selection, Way};

pub(crate) use held_back::RESERVE;
pub(crate) use picker::Picker;
pub(crate) use pool::{Pool, Tenure};
pub(crate) use pools::{Affected, Pools};
pub(crate) use reshape::{Reshaped, reshape};
