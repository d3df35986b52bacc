//! The messages that went to each order's buyer. It has no address and no wording, and it is kept
//! outside the journal, so that a message costs the writer nothing.

use minicbor::{Decode, Encode};
use onsale_engine::records::{EventKind, decode_versioned, encode_versioned};
use onsale_engine::values::{OrderNumber, Time};
use onsale_store::{StoreError, Tables};

use crate::threads::blocking;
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

/// Each of `orders` has the messages of one.
fn add(tables: &dyn Tables, mut orders: Vec<&[(OrderNumber, Sent)]>) -> Result<(), StoreError> {
    let swap = |own: &&[(OrderNumber, Sent)]| {
        let name = own[0].0.to_string();
        let stored = tables.entry(KIND, &name)?;
        let mut all = decode(stored.as_deref())?;
        all.extend(own.iter().map(|&(_, sent)| sent));
        all.drain(..all.len().saturating_sub(MOST_KEPT));
        Ok((name, stored, encode_versioned(&all)))
    };
    // Mail and texts have a reader each.
    while !orders.is_empty() {
        let swaps = orders.iter().map(swap).collect::<Result<Vec<_>, StoreError>>()?;
        let mut swapped = tables.swap_entries(KIND, &swaps)?.into_iter();
        orders.retain(|_| swapped.next() == Some(false));
    }
    Ok(())
}

impl SellerHandle {
    /// A failure only leaves a gap in the orders' histories, and is no reason to send them again.
    pub(crate) async fn note_sent(&self, mut sent: Vec<(OrderNumber, Sent)>) {
        let tables = self.database.store.tables.clone();
        let write = move || {
            sent.sort_by_key(|(order, _)| order.serial);
            Ok(add(&*tables, sent.chunk_by(|a, b| a.0 == b.0).collect())?)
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
