//! The messages that went to each order's buyer. It has no address and no wording, and it is kept
//! outside the journal, so that a message costs the writer nothing.

use minicbor::{Decode, Encode};
use onsale_engine::records::{EventKind, decode_versioned, encode_versioned};
use onsale_engine::values::{OrderNumber, Time};
use onsale_store::{StoreError, Tables};

use crate::node::blocking;
use crate::{Node, NodeError, SellerHandle};

const KIND: &str = "messages";
/// The latest of each order.
const MOST_KEPT: usize = 40;

/// A stored format.
#[derive(Clone, Copy, Encode, Decode)]
pub struct Sent {
    #[n(0)]
    pub at: Time,
    #[n(1)]
    pub by: SentBy,
    #[n(2)]
    pub about: EventKind,
    /// If not, it was over a limit or its recipient was refused, and it is not tried again.
    #[n(3)]
    pub was_taken: bool,
}

#[derive(Clone, Copy, PartialEq, Encode, Decode)]
#[cbor(index_only)]
pub enum SentBy {
    #[n(0)]
    Mail,
    #[n(1)]
    Sms,
}

fn decode(stored: Option<&[u8]>) -> Result<Vec<Sent>, StoreError> {
    Ok(stored.map(decode_versioned).transpose()?.unwrap_or_default())
}

fn add(
    tables: &dyn Tables,
    order: &str,
    sent: impl Iterator<Item = Sent> + Clone,
) -> Result<(), StoreError> {
    // Mail and texts have a reader each.
    loop {
        let stored = tables.entry(KIND, order)?;
        let mut all = decode(stored.as_deref())?;
        all.extend(sent.clone());
        all.drain(..all.len().saturating_sub(MOST_KEPT));
        if tables.swap_entry(KIND, order, stored.as_deref(), Some(&encode_versioned(&all)))? {
            return Ok(());
        }
    }
}

impl SellerHandle {
    /// A failure only leaves a gap in the orders' histories, and is no reason to send them again.
    pub(crate) async fn note_sent(&self, mut sent: Vec<(OrderNumber, Sent)>) {
        let tables = self.database.store.tables.clone();
        let write = move || {
            sent.sort_by_key(|(order, _)| order.serial);
            for own in sent.chunk_by(|a, b| a.0 == b.0) {
                add(&*tables, &own[0].0.text(), own.iter().map(|&(_, sent)| sent))?;
            }
            Ok(())
        };
        if let Err(error) = blocking(write).await {
            tracing::warn!(error = error.to_string(), "sent messages could not be noted");
        }
    }
}

impl Node {
    /// Oldest first.
    pub async fn messages_of(&self, order: OrderNumber) -> Result<Vec<Sent>, NodeError> {
        let tables = self.tables_of(order)?;
        blocking(move || Ok(decode(tables.entry(KIND, &order.text())?.as_deref())?)).await
    }
}
