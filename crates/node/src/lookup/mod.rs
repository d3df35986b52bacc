//! Finds orders by what is on them, from an index in the tables that the engine knows nothing of.
//!
//! The index follows the events, behind folding. A lookup first brings it up to date. Keys are only
//! added, so each order that a key leads to is checked against what it says now.

mod indexer;
mod keys;
mod search;

use std::ops::ControlFlow;
use std::sync::Arc;

use onsale_engine::StoredOrder;
use onsale_engine::values::{KeyedHash, Serial};
use onsale_store::{Snapshot, StoreError};

pub(crate) use self::indexer::run;
pub use self::search::{Found, Search};

use self::keys::Subject;
use crate::threads::blocking;
use crate::{Node, NodeError, OpenOrder, SellerHandle};

/// So many orders are read from one snapshot, so that a slow reader keeps none open.
const PAGE: usize = 2000;
/// A run through the table reads `PAGE` orders, which pays if this many of them are wanted.
const DENSE: usize = 100;

/// One seller's orders of an offer or exam, in any status, but for those that have been erased.
/// It has all that were acknowledged before it was made.
#[derive(Clone)]
pub struct Orders {
    seller: Arc<SellerHandle>,
    subject: Subject,
    key: KeyedHash,
}

impl Node {
    /// The orders that have, had or wait for a ticket of an event or run.
    pub async fn orders_of_offer(&self, offer: &str) -> Result<Orders, NodeError> {
        self.refresh().await?;
        self.orders_about(self.seller_of(offer)?, Subject::Offer(offer.into())).await
    }

    pub(crate) async fn orders_of_exam(&self, exam: &str) -> Result<Orders, NodeError> {
        self.refresh().await?;
        self.orders_about(self.seller_of(exam)?, Subject::Exam(exam.into())).await
    }

    /// The orders that were found to overlap a journey with another seller.
    pub(crate) async fn orders_in_conflict(
        &self,
        seller: Arc<SellerHandle>,
    ) -> Result<Orders, NodeError> {
        self.refresh().await?;
        self.orders_about(seller, Subject::Conflict).await
    }

    /// The latest orders of all sellers whose contact has this canonical phone or address.
    pub async fn orders_of_contact(
        &self,
        contact: &str,
        most: usize,
    ) -> Result<Vec<OpenOrder>, NodeError> {
        self.refresh().await?;
        let keys = vec![self.keys.contact(contact)];
        let found = self.latest_under(Some(keys), &self.sellers(), Vec::new(), most).await?;
        Ok(found.orders)
    }

    async fn orders_about(
        &self,
        seller: Arc<SellerHandle>,
        subject: Subject,
    ) -> Result<Orders, NodeError> {
        self.complete_index(&seller).await?;
        Ok(Orders { seller, key: subject.key(&self.keys), subject })
    }
}

impl Orders {
    /// Oldest first, in constant memory. It blocks.
    pub fn each(
        &self,
        node: &Node,
        mut visit: impl FnMut(&OpenOrder) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        self.scan(Serial::NONE, |stored| {
            visit(&node.open(&self.seller, stored)?).map(ControlFlow::Continue)
        })
    }

    /// The next after an order, oldest first. It is shorter than `most` only at the end.
    pub async fn page(
        &self,
        node: &Node,
        after: Serial,
        most: usize,
    ) -> Result<Vec<OpenOrder>, NodeError> {
        self.page_of(node, |_| true, after, most).await
    }

    pub(crate) async fn page_of(
        &self,
        node: &Node,
        is_wanted: impl Fn(&StoredOrder) -> bool + Send + 'static,
        after: Serial,
        most: usize,
    ) -> Result<Vec<OpenOrder>, NodeError> {
        let orders = self.clone();
        let read = move || {
            let mut page = Vec::new();
            orders.scan(after, |stored| {
                page.extend(Some(stored).filter(&is_wanted));
                let is_full = page.len() >= most;
                Ok(if is_full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            })?;
            Ok(page)
        };
        let page = blocking(read).await?.into_iter();
        Ok(page.map(|stored| node.open(&self.seller, stored)).collect::<Result<_, _>>()?)
    }

    /// Like [`Orders::each`], without unsealing them.
    pub fn scan(
        &self,
        mut after: Serial,
        mut visit: impl FnMut(StoredOrder) -> Result<ControlFlow<()>, NodeError>,
    ) -> Result<(), NodeError> {
        // Most callers want only a screenful.
        let mut most = DENSE / 2;
        loop {
            let (serials, page) = {
                let tables = self.seller.database.store.tables.snapshot(&self.seller.seller)?;
                let serials = tables.indexed(self.key, after, most, false)?;
                let page = read_orders(&*tables, &serials)?;
                (serials, page)
            };
            for stored in page {
                let is_so = Subject::all_of(&stored.order).any(|own| own == self.subject);
                if is_so && visit(stored)?.is_break() {
                    return Ok(());
                }
            }
            if serials.len() < most {
                return Ok(());
            }
            (after, most) = (serials[most - 1], PAGE.min(most * 8));
        }
    }
}

/// `serials` rise, and so do the orders.
fn read_orders(tables: &dyn Snapshot, serials: &[Serial]) -> Result<Vec<StoredOrder>, StoreError> {
    let (mut orders, mut scattered, mut rest) = (Vec::new(), Vec::new(), serials);
    while let Some(&first) = rest.first() {
        let near = rest.partition_point(|serial| serial.0 < first.0 + PAGE as u64);
        if near < DENSE {
            scattered.push(first);
            rest = &rest[1..];
            continue;
        }
        let (wanted, later) = rest.split_at(near);
        let span = (wanted[near - 1].0 - first.0 + 1) as usize;
        for stored in tables.orders_after(Serial(first.0 - 1)).take(span) {
            let stored = stored?;
            if wanted.binary_search(&stored.order.serial).is_ok() {
                orders.push(stored);
            }
        }
        rest = later;
    }
    orders.extend(tables.orders_in(&scattered)?);
    orders.sort_by_key(|stored| stored.order.serial);
    Ok(orders)
}
