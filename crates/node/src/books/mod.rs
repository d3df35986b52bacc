//! The money of each order, for exports and for reconciling.

mod movements;

use onsale_engine::StoredOrder;
use onsale_engine::records::{Entry, Order};
use onsale_engine::values::{Day, OrderNumber, Zone};
use onsale_store::Snapshot;

pub use movements::Booked;

use crate::{Node, NodeError, OpenOrder, Reports, SellerHandle};

/// An order, without its personal data.
pub struct Books<'a> {
    pub seller: &'a str,
    pub number: OrderNumber,
    pub order: &'a Order,
    /// The one that its days are counted in.
    pub zone: &'a Zone,
    handle: &'a SellerHandle,
    stored: &'a StoredOrder,
    tables: &'a dyn Snapshot,
}

/// Both ends count. One that is left out is open.
#[derive(Clone, Copy)]
pub struct Days {
    pub from: Option<Day>,
    pub to: Option<Day>,
}

impl Days {
    pub fn contains(self, day: Day) -> bool {
        self.from.is_none_or(|from| from <= day) && self.to.is_none_or(|to| day <= to)
    }
}

impl Books<'_> {
    pub fn entries(&self) -> Result<Vec<Entry>, NodeError> {
        match self.order.entries {
            0 => Ok(Vec::new()),
            _ => Ok(self.tables.details(self.order)?.entries),
        }
    }

    /// With its personal data.
    pub fn open(&self, node: &Node) -> Result<OpenOrder, NodeError> {
        Ok(node.open(self.handle, self.stored.clone())?)
    }
}

impl Reports {
    /// It blocks.
    pub fn each_in_books(
        &self,
        mut visit: impl FnMut(&Books) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        for (handle, store) in &self.0 {
            let (seller, tables) = (&handle.seller, &*store.tables.snapshot(&handle.seller)?);
            let catalog = handle.view().inventory.catalog().clone();
            for stored in tables.orders() {
                let stored = &stored?;
                let order = &stored.order;
                let number = OrderNumber { seller: seller.code, serial: order.serial };
                let (seller, zone) = (&seller.id, catalog.home_zone(order));
                visit(&Books { seller, number, order, zone, handle, stored, tables })?;
            }
        }
        Ok(())
    }
}
