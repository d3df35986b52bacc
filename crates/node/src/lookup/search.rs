//! One box for whatever staff know of an order.

use std::sync::Arc;

use onsale_engine::people::fold_typed;
use onsale_engine::values::{KeyedHash, OrderNumber, Serial};
use onsale_engine::{Action, Actor, Refusal, StoredOrder};
use onsale_store::{Snapshot, StoreError};

use super::read_orders;
use crate::{Node, NodeError, OpenOrder, SellerHandle};

pub struct Search<'a> {
    /// Empty for all orders.
    pub text: &'a str,
    /// None for all.
    pub seller: Option<&'a str>,
    /// The `next` of the page before.
    pub before: Vec<OrderNumber>,
    pub most: usize,
}

pub struct Found {
    /// Newest first. A page can be short and still have a next.
    pub orders: Vec<OpenOrder>,
    /// The last order of each seller that the pages have come to, if there are more.
    pub next: Option<Vec<OrderNumber>>,
}

/// The names of tickets, payments and refunds all begin with their order's.
fn number_in(text: &str) -> Option<OrderNumber> {
    let number = text.split(['-', '_']).next()?;
    OrderNumber::parse(number).or_else(|| OrderNumber::parse(&fold_typed(number)))
}

/// Rising, so that the newest is the first to be popped.
fn read_latest(
    tables: &dyn Snapshot,
    keys: Option<&[KeyedHash]>,
    before: Option<Serial>,
    most: usize,
) -> Result<Vec<StoredOrder>, StoreError> {
    let end = tables.position().last_serial.0 + 1;
    let before = Serial(before.map_or(end, |before| before.0.clamp(1, end)));
    let mut serials = Vec::new();
    if keys.is_none() {
        serials.extend((1..before.0).rev().take(most).map(Serial));
    }
    for &key in keys.into_iter().flatten() {
        serials.extend(tables.indexed(key, before, most, true)?);
    }
    serials.sort_unstable();
    serials.dedup();
    read_orders(tables, &serials[serials.len().saturating_sub(most)..])
}

impl Node {
    pub async fn search(&self, search: Search<'_>) -> Result<Found, NodeError> {
        let Search { text, seller, before, most } = search;
        self.refresh().await?;
        let mut sellers = self.sellers();
        sellers.retain(|handle| seller.is_none_or(|id| handle.seller.id.as_str() == id));
        let is_among =
            |number: &OrderNumber| sellers.iter().any(|s| s.seller.code == number.seller);
        if let Some(number) = number_in(text).filter(is_among) {
            match self.act_on(number, Actor::Staff, Action::Look).await {
                // Some documents and references look like order numbers.
                Err(NodeError::Refused(Refusal::UnknownOrder)) => {}
                open => return Ok(Found { orders: vec![open?], next: None }),
            }
        }
        let keys = (!text.is_empty()).then(|| self.query_keys(text));
        self.latest_under(keys, &sellers, before, most).await
    }

    /// The orders that have any of `keys` or, without keys, all.
    pub(super) async fn latest_under(
        &self,
        keys: Option<Vec<KeyedHash>>,
        sellers: &[Arc<SellerHandle>],
        mut before: Vec<OrderNumber>,
        most: usize,
    ) -> Result<Found, NodeError> {
        let mut piles = Vec::new();
        for seller in sellers {
            match keys {
                Some(_) => self.complete_index(seller).await?,
                None => seller.await_tables().await?,
            }
            let own = before.iter().find(|number| number.seller == seller.seller.code);
            let (keys, own) = (keys.clone(), own.map(|number| number.serial));
            let read =
                move |tables: &dyn Snapshot| read_latest(tables, keys.as_deref(), own, most + 1);
            piles.push((seller, self.read_tables(seller, read).await?));
        }
        let mut orders = Vec::new();
        for _ in 0..most {
            let newest =
                piles.iter_mut().max_by_key(|(_, pile)| pile.last().map(|s| s.order.placed_at));
            let Some((seller, Some(stored))) = newest.map(|(seller, pile)| (seller, pile.pop()))
            else {
                break;
            };
            let open = self.open(seller, stored)?;
            before.retain(|number| number.seller != open.number.seller);
            before.push(open.number);
            let has_key = |keys: &Vec<_>| {
                self.personal_keys(&open.order, &open.personal).iter().any(|key| keys.contains(key))
            };
            if keys.as_ref().is_none_or(has_key) {
                orders.push(open);
            }
        }
        let has_more = piles.iter().any(|(_, pile)| !pile.is_empty());
        Ok(Found { orders, next: has_more.then_some(before) })
    }
}
