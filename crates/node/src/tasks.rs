//! Money that waits for a person: the outbox's lanes that nothing sends.

use onsale_engine::records::{Destination, Message, Provider};

use crate::{Node, NodeError, OpenOrder};

const LANES: [Destination; 4] = [
    Destination::Staff,
    Destination::Refunds(Provider::Cash),
    Destination::Refunds(Provider::Shop),
    Destination::Refunds(Provider::Imported),
];
/// Few enough not to hold up the writer.
const PAGE: usize = 500;

impl Node {
    /// Visits staff's own tasks, and then the refunds for cash, shops and imported tickets. Each
    /// lane is oldest first. Without `seller`, all are meant.
    pub async fn each_task(
        &self,
        seller: Option<&str>,
        mut most: usize,
        mut visit: impl FnMut(Message, &OpenOrder),
    ) -> Result<(), NodeError> {
        let mut sellers = self.sellers();
        sellers.retain(|handle| seller.is_none_or(|id| handle.seller.id.as_str() == id));
        for lane in LANES {
            for seller in &sellers {
                let mut after = None;
                while most > 0 {
                    let page = seller.outbox(lane, after, most.min(PAGE) as u32).await?;
                    let is_last = page.len() < PAGE;
                    most -= page.len();
                    for (message, stored) in page {
                        visit(message, &self.open(seller, stored)?);
                        after = Some(message);
                    }
                    if is_last {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}
