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
const PAGE: u32 = 500;

impl Node {
    /// Visits staff's own tasks, and then the refunds for cash, shops and imported tickets. Each
    /// lane is oldest first.
    pub async fn each_task(
        &self,
        mut visit: impl FnMut(Message, &OpenOrder),
    ) -> Result<(), NodeError> {
        for lane in LANES {
            for seller in self.sellers() {
                let mut after = None;
                loop {
                    let page = seller.outbox(lane, after, PAGE).await?;
                    let is_last = page.len() < PAGE as usize;
                    for (message, stored) in page {
                        visit(message, &self.open(&seller, stored)?);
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
