//! Reads a seller's events from the tables, and shows them to the outside.

use std::sync::atomic::Ordering::Relaxed;

use onsale_engine::records::Event;
use onsale_engine::values::{KeyedHash, OrderNumber, Time};
use onsale_providers::{EventBody, EventData};
use onsale_store::{Snapshot, StoreError};

use crate::{Node, NodeError, SellerHandle};

/// A page has the events of one batch: one, or thousands.
const PAGES_AT_ONCE: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Happening {
    pub number: u64,
    pub at: Time,
    pub event: Event,
}

pub struct Feed {
    pub events: Vec<EventBody>,
    /// The number of the seller's latest event.
    pub last: u64,
}

/// At least the `least` next events, if the tables have so many.
pub(super) fn read(
    tables: &dyn Snapshot,
    after: u64,
    least: usize,
) -> Result<Vec<Happening>, StoreError> {
    let mut found = Vec::new();
    while found.len() < least {
        let after = after + found.len() as u64;
        let pages = tables.events(after, PAGES_AT_ONCE.min(least as u32))?;
        if pages.is_empty() {
            break;
        }
        for page in pages {
            let later = page.numbered().filter(|&(number, _)| number > after);
            found.extend(later.map(|(number, &event)| Happening { number, at: page.at, event }));
        }
    }
    Ok(found)
}

impl Node {
    /// Up to `most` events, of all that were acknowledged before the call.
    pub async fn feed(
        &self,
        seller: Option<&str>,
        after: u64,
        most: usize,
    ) -> Result<Feed, NodeError> {
        self.refresh().await?;
        let seller = self.named_seller(seller)?;
        let last = seller.progress.last_event.load(Relaxed);
        let count = last.saturating_sub(after).min(most as u64) as usize;
        let mut found = Vec::new();
        // A reader who is behind finds its page in the tables, and makes nothing fold.
        for must_fold in [false, true] {
            if found.len() < count {
                if must_fold {
                    seller.await_tables().await?;
                }
                found = self.read_tables(&seller, move |tables| read(tables, after, count)).await?;
            }
        }
        let events = found.iter().take(count).map(|one| self.event_body(&seller, one)).collect();
        Ok(Feed { events, last })
    }

    /// It is another in every store, and for an event that gets a number again after a restore.
    pub(super) fn event_id(&self, seller: &SellerHandle, happening: &Happening) -> String {
        let Happening { number, at, event: Event { order, kind, .. } } = *happening;
        let what = format!("event {} {} {} {}", seller.seller.id, at.0, order.0, kind.name());
        format!("evt_{}", self.keys.derive(KeyedHash(number), what.as_bytes()))
    }

    pub(super) fn event_body(&self, seller: &SellerHandle, happening: &Happening) -> EventBody {
        let Happening { number, at, event } = *happening;
        let data = EventData {
            seller: seller.seller.id.to_string(),
            number,
            order: happening.order(seller).to_string(),
            amount: event.amount.map(|(amount, currency)| currency.format(amount).to_string()),
            currency: event.amount.map(|(_, currency)| currency.code().to_owned()),
            test: self.is_test(),
        };
        let id = self.event_id(seller, happening);
        EventBody { id, r#type: event.kind.name(), timestamp: at.to_string(), data }
    }
}

impl Happening {
    pub fn order(&self, seller: &SellerHandle) -> OrderNumber {
        OrderNumber { seller: seller.seller.code, serial: self.event.order }
    }
}
