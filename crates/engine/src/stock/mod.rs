//! Pools, seat maps and the choice of seats. Nothing here knows of orders.

mod facts;
mod held_back;
mod inventory;
mod picker;
mod pool;
mod pools;
mod reshape;
mod seat_map;
mod select;

pub use facts::{Crowd, Facts};
pub use inventory::{Counts, Inventory, InventoryUpdate};
pub use pools::PoolKey;
pub use reshape::Stranded;
pub(crate) use select::check_size;
pub use select::{Selection, Way};

pub(crate) use held_back::RESERVE;
pub(crate) use picker::pick_seats;
pub(crate) use pool::{Pool, Tenure};
pub(crate) use pools::Pools;
pub(crate) use reshape::reshape;
