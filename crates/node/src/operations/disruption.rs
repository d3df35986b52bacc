//! Suspending, and waiting while the engine sees to the holders of tickets.

use std::time::Duration;

use onsale_engine::StaffChange;
use onsale_engine::values::Id;

use crate::{Node, NodeError, SellerHandle, staff};

const PAUSE: Duration = Duration::from_millis(20);

/// How many tickets a change came to. Changes that overlap share their counts.
#[derive(Clone, Copy, Default)]
pub struct SeenTo {
    pub told: u32,
    pub reseated: u32,
    pub refunded: u32,
}

impl SellerHandle {
    /// The number of the last news for ticket holders, and whether all have had it.
    pub(crate) fn last_news(&self) -> (u64, bool) {
        let job = &self.view().inventory.facts.disruption;
        (job.number, job.is_done())
    }

    /// Waits for the end of the walk through the orders, unless nothing has happened since
    /// `before`. One that was under way then is waited for, so that a call can be repeated.
    pub(crate) async fn seen_to(&self, before: (u64, bool)) -> Result<Option<SeenTo>, NodeError> {
        if before.1 && self.last_news() == before {
            return Ok(None);
        }
        loop {
            {
                let job = &self.view().inventory.facts.disruption;
                if job.is_done() {
                    let (told, reseated, refunded) = (job.told, job.reseated, job.refunded);
                    return Ok(Some(SeenTo { told, reseated, refunded }));
                }
            }
            self.check_working()?;
            tokio::time::sleep(PAUSE).await;
        }
    }
}

impl Node {
    /// `target` is an event, a timetable or a run. Returns once every holder has been told.
    pub async fn suspend(&self, target: Id, suspended: bool) -> Result<SeenTo, NodeError> {
        let seller = self.seller_of(&target)?;
        let before = seller.last_news();
        staff::change(&seller, StaffChange::Suspend { target, suspended }).await?;
        let seen_to = seller.seen_to(before).await?;
        self.settle_test_refunds(&seller).await;
        Ok(seen_to.unwrap_or_default())
    }
}
