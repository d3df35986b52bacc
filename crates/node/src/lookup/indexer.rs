//! Adds the keys of the orders that have had events. Its cursor is the number of the last of those.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use onsale_engine::StoredOrder;
use onsale_engine::records::EventKind;
use onsale_engine::values::{KeyedHash, Serial};
use onsale_store::{Snapshot, StoreError};

use super::keys::Subject;
use super::read_orders;
use crate::threads::blocking;
use crate::{Node, NodeError, SellerHandle};

const INDEX: &str = "lookup";
const PAUSE: Duration = Duration::from_secs(1);
/// A step writes most pages of a generation again, so it is long; but folding waits for it.
const STEP_EVENTS: u64 = 16_000;
const PAGES_AT_ONCE: u32 = 64;
/// More journal than this is waiting only while folding yields to a burst, or catches up after one.
const CALM_BYTES: u64 = 512 << 10;
/// A backlog that nobody waits for gets a quarter of one processor.
const REST_PER_WORK: u32 = 3;
/// So many orders are unsealed before other tasks get their turn.
const KEYED_AT_ONCE: usize = 128;

/// Whether the order may now have a key that it lacked. The others spare most orders a second visit.
fn may_add_keys(kind: EventKind) -> bool {
    use EventKind::*;
    !matches!(kind, Expiring | Expired | RefundOwed | Refunded | RefundFailed)
        && !matches!(kind, Retimed | Reseated | Suspended | Reinstated | Shipped | DeskAssigned)
}

/// Keeps up with the sellers that this node writes for, whenever folding has nothing much to do.
pub(crate) async fn run(weak: Weak<Node>) {
    let mut is_failing = false;
    while let Some(node) = weak.upgrade() {
        let (sellers, started, mut has_backlog) = (node.sellers(), Instant::now(), false);
        let is_calm =
            || sellers.iter().map(|one| one.progress.unfolded_bytes()).sum::<u64>() < CALM_BYTES;
        let is_behind = |seller: &&Arc<SellerHandle>| {
            seller.progress.indexed.load(Relaxed) < seller.progress.last_event.load(Relaxed)
        };
        for seller in sellers.iter().filter(|seller| seller.is_writer()).filter(is_behind) {
            if is_calm() {
                let step = node.index_step(seller).await;
                if let (Err(error), false) = (&step, is_failing) {
                    tracing::warn!(error = error.to_string(), "orders could not be indexed");
                }
                is_failing = step.is_err();
                has_backlog |= step.is_ok_and(|events| events >= STEP_EVENTS);
            }
        }
        drop(node);
        let rest = started.elapsed() * REST_PER_WORK;
        tokio::time::sleep(if has_backlog { rest } else { rest.max(PAUSE) }).await;
    }
}

/// The events after the cursor, up to `through`, with their orders as they now stand.
struct Step {
    after: u64,
    through: u64,
    orders: Vec<StoredOrder>,
}

fn read_step(tables: &dyn Snapshot) -> Result<Step, StoreError> {
    let after = tables.indexed_through(INDEX)?;
    let (mut through, mut serials) = (after, Vec::new());
    while through - after < STEP_EVENTS {
        let pages = tables.events(through, PAGES_AT_ONCE)?;
        if pages.is_empty() {
            break;
        }
        for page in pages {
            if through - after < STEP_EVENTS {
                let events = page.events.iter().filter(|event| may_add_keys(event.kind));
                serials.extend(events.map(|event| event.order));
                through = page.last;
            }
        }
    }
    serials.sort_unstable();
    serials.dedup();
    Ok(Step { after, through, orders: read_orders(tables, &serials)? })
}

impl Node {
    /// Returns once the tables and the index have all that this node had before the call.
    pub(super) async fn complete_index(&self, seller: &Arc<SellerHandle>) -> Result<(), NodeError> {
        let last = seller.progress.last_event.load(Relaxed);
        seller.await_tables().await?;
        while seller.progress.indexed.load(Relaxed) < last {
            // The tables lack an event only if its batch was lost with a database's primary.
            if self.index_step(seller).await? == 0 && seller.progress.indexed.load(Relaxed) < last {
                return Err(NodeError::Busy);
            }
        }
        Ok(())
    }

    /// Says how many events it went through. If another node was quicker, nothing is written.
    async fn index_step(&self, seller: &Arc<SellerHandle>) -> Result<u64, NodeError> {
        let _alone = seller.progress.indexing.lock().await;
        let handle = seller.clone();
        let read = move || Ok(read_step(&*handle.database.store.tables.snapshot(&handle.seller)?)?);
        let Step { after, through, orders } = blocking(read).await?;
        seller.progress.indexed.store(after, Relaxed);
        let mut keys = Vec::new();
        for some in orders.chunks(KEYED_AT_ONCE) {
            some.iter().for_each(|stored| self.add_keys(stored, &mut keys));
            tokio::task::yield_now().await;
        }
        let handle = seller.clone();
        let write = move || {
            drop(orders);
            let tables = &handle.database.store.tables;
            Ok(tables.index_orders(&handle.seller, INDEX, after, through, &keys)?)
        };
        if through > after && blocking(write).await? {
            seller.progress.indexed.store(through, Relaxed);
        }
        Ok(through - after)
    }

    /// An order without personal data gets none. One that cannot be unsealed is the audit's to report.
    fn add_keys(&self, stored: &StoredOrder, keys: &mut Vec<(KeyedHash, Serial)>) {
        let Some(personal) = self.keys.unseal(stored).filter(|_| !stored.sealed.is_empty()) else {
            return;
        };
        let mut own = self.personal_keys(&stored.order, &personal);
        own.extend(Subject::all_of(&stored.order).map(|subject| subject.key(&self.keys)));
        own.sort_unstable();
        own.dedup();
        keys.extend(own.into_iter().map(|key| (key, stored.order.serial)));
    }
}
