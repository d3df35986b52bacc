//! Deletes the photos that no order names: those that were never used, and those that were replaced.

use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use onsale_engine::records::BlobHash;
use onsale_engine::values::Time;
use onsale_store::StoreError;

use crate::threads::detached;
use crate::{Node, NodeError, SellerHandle};

pub(super) const SPARED_SECONDS: i64 = 24 * 3600;
/// A node that has just started has better things to do than to read every order.
const FIRST_AFTER_SECONDS: i64 = 3600;
const PAUSE: Duration = Duration::from_secs(1);
/// So that folding never waits long for the tables.
const DELETED_AT_ONCE: usize = 64;

/// Once a day, for the sellers that this node writes for.
pub(crate) async fn sweep_photos(node: Weak<Node>) {
    let mut due = None;
    while let Some(node) = node.upgrade() {
        let (now, sellers) = (node.clock().now(), node.sellers());
        drop(node);
        if *due.get_or_insert(now.plus(FIRST_AFTER_SECONDS)) <= now {
            due = Some(now.plus(SPARED_SECONDS));
            for seller in sellers.into_iter().filter(|seller| seller.is_writer()) {
                if let Err(error) = sweep(seller, now.plus(-SPARED_SECONDS)).await {
                    tracing::warn!(error = error.to_string(), "unused photos could not be deleted");
                }
            }
        }
        tokio::time::sleep(PAUSE).await;
    }
}

async fn sweep(seller: Arc<SellerHandle>, before: Time) -> Result<(), NodeError> {
    if seller.view().inventory.catalog().exams().is_empty() {
        return Ok(());
    }
    // The tokens of those photos have long expired, so no later batch can be the first to name one.
    seller.await_tables().await?;
    detached("sweeper", move || Ok(delete_unnamed(&seller, before)?)).await
}

fn delete_unnamed(handle: &SellerHandle, before: Time) -> Result<(), StoreError> {
    let (tables, seller) = (&handle.database.store.tables, &handle.seller);
    let snapshot = tables.snapshot(seller)?;
    let mut unnamed: HashSet<BlobHash> = snapshot.photos_before(before)?.into_iter().collect();
    for stored in snapshot.orders() {
        if unnamed.is_empty() {
            break;
        } else if let Some(photo) = stored?.order.application().and_then(|own| own.photo) {
            unnamed.remove(&photo);
        }
    }
    drop(snapshot);
    let unnamed = Vec::from_iter(unnamed);
    unnamed.chunks(DELETED_AT_ONCE).try_for_each(|some| tables.delete_photos(seller, some))
}
