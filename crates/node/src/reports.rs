//! Reads every order, from a standby if there is one.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use onsale_store::{Store, StoreError};

use crate::threads::blocking;
use crate::{Node, NodeError, OpenOrder, SellerHandle};

const STANDBY_PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(20);

/// For each seller, tables that have all that was acknowledged before they were asked for.
pub struct Reports(pub(crate) Vec<(Arc<SellerHandle>, Store)>);

impl Node {
    pub async fn reports(&self) -> Result<Reports, NodeError> {
        self.refresh().await?;
        let mut reports = Vec::new();
        for database in &self.shared.databases {
            let (mut sellers, database) = (Vec::new(), database.clone());
            for handle in self.shared.sellers_in(&database).collect::<Vec<_>>() {
                let head = handle.progress.head.load(Relaxed);
                handle.await_folding(head).await?;
                sellers.push((handle, head));
            }
            let open = move || {
                let store = database.for_reports()?;
                let reached = |(handle, head): (Arc<SellerHandle>, u64)| {
                    await_standby(&store, &handle, head).map(|()| (handle, store.clone()))
                };
                Ok(sellers.into_iter().map(reached).collect::<Result<Vec<_>, _>>()?)
            };
            reports.extend(blocking(open).await?);
        }
        Ok(Reports(reports))
    }

    /// It blocks.
    pub fn each_order(
        &self,
        reports: &Reports,
        mut visit: impl FnMut(&OpenOrder) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        for (seller, store) in &reports.0 {
            for stored in store.tables.snapshot(&seller.seller)?.orders() {
                visit(&self.open(seller, stored?)?)?;
            }
        }
        Ok(())
    }
}

fn await_standby(store: &Store, handle: &SellerHandle, batch: u64) -> Result<(), StoreError> {
    let (deadline, seller) = (Instant::now() + STANDBY_PATIENCE, &handle.seller);
    while !store.tables.sellers()?.contains(seller)
        || store.tables.snapshot(seller)?.position().sequence < batch
    {
        if Instant::now() > deadline {
            let cause = format!("it is over {} s behind", STANDBY_PATIENCE.as_secs());
            return Err(StoreError::Database { name: "the standby".to_owned(), cause });
        }
        std::thread::sleep(PAUSE);
    }
    Ok(())
}
