//! Pools, seat maps and the choice of seats. Nothing here knows of orders.

mod inventory;
mod picker;
mod pool;
mod pools;
mod reshape;
mod seat_map;

pub use inventory::{Counts, Inventory, InventoryUpdate, Selection};
pub use pools::PoolKey;
pub use reshape::Stranded;

pub(crate) use picker::pick_seats;
pub(crate) use pool::{Pool, Tenure};
pub(crate) use pools::Pools;
pub(crate) use reshape::reshape;
