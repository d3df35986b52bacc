//! Finds a buyer's orders without their numbers.

use crate::Engine;
use crate::command::{Actor, Buyer, Outcome};
use crate::records::Order;
use crate::values::KeyedHash;

/// Of the orders with one document and one secret, at least this many of the latest are found.
pub const MOST_FOUND: usize = 100;

pub fn opened_by(order: &Order, document: KeyedHash, buyer: Buyer) -> bool {
    Actor::Buyer(buyer).may_open(order) && order.documents().any(|named| named == document)
}

impl Engine {
    pub(crate) fn find(&mut self, document: KeyedHash, buyer: Buyer) -> Outcome {
        let mut orders = self.opened_with(document, buyer);
        orders.iter_mut().for_each(|order| self.catch_up(order));
        self.show(orders)
    }

    pub(crate) fn show(&self, orders: Vec<Order>) -> Outcome {
        Outcome::Orders(orders.into_iter().map(|order| self.state.with_personal(order)).collect())
    }

    pub(crate) fn opened_with(&self, document: KeyedHash, buyer: Buyer) -> Vec<Order> {
        let candidates = self.state.orders_opened_by(document, buyer.secret);
        let mut orders: Vec<_> = candidates.filter(|o| opened_by(o, document, buyer)).collect();
        orders.sort_by_key(|order| order.serial);
        orders.dedup_by_key(|order| order.serial);
        orders
    }
}
