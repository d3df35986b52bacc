//! What the id in a provider's row says about our money.

use onsale_engine::records::Order;
use onsale_engine::values::{OrderNumber, PaymentId, TradeId};

use super::Stated;
use crate::Booked;

/// The most exact comes first.
#[derive(Clone, Copy)]
pub(super) enum Name {
    /// Of a refund or a payment, and good for nothing else.
    Exact(TradeId),
    /// People list a refund under the id of its payment.
    Trade(TradeId),
    Payment(PaymentId),
    Order(OrderNumber),
    /// Perhaps the reference that the provider gave a payment.
    Other,
}

pub(super) struct Row {
    pub stated: Stated,
    pub name: Name,
}

impl Name {
    /// From a gateway, which has been given nothing but trade ids.
    pub fn sent(id: &str) -> Name {
        TradeId::parse(id).map_or(Name::Other, Name::Exact)
    }

    /// From a file, where it may stand among other words.
    pub fn written(text: &str) -> Name {
        let name = |word: &str| match TradeId::parse(word) {
            Some(id) if id.refund.is_some() => Some(Name::Exact(id)),
            Some(id) => Some(Name::Trade(id)),
            None => PaymentId::parse(word)
                .map(Name::Payment)
                .or(OrderNumber::parse(word).map(Name::Order)),
        };
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.filter_map(name).min_by_key(|name| name.rank()).unwrap_or(Name::Other)
    }

    pub fn rank(self) -> u8 {
        match self {
            Name::Exact(_) => 0,
            Name::Trade(_) => 1,
            Name::Payment(_) => 2,
            Name::Order(_) => 3,
            Name::Other => 4,
        }
    }

    pub fn order(self) -> Option<OrderNumber> {
        match self {
            Name::Exact(id) | Name::Trade(id) => Some(id.payment.order),
            Name::Payment(id) => Some(id.order),
            Name::Order(number) => Some(number),
            Name::Other => None,
        }
    }

    pub fn trade(self) -> Option<TradeId> {
        if let Name::Exact(id) | Name::Trade(id) = self { Some(id) } else { None }
    }
}

impl Row {
    /// Whether it can be about `booked`, which is of the order that it names.
    pub fn fits(&self, booked: &Booked, order: &Order) -> bool {
        let payment = &order.payments[usize::from(booked.id.payment.attempt)];
        self.stated.is_refund == booked.is_refund
            && match self.name {
                Name::Exact(id) => id == booked.id,
                Name::Trade(id) => id == booked.id.of_payment(),
                Name::Payment(id) => id == booked.id.payment,
                Name::Order(_) => true,
                Name::Other => payment.reference.as_ref() == Some(&self.stated.id),
            }
    }

    pub fn has_sum_of(&self, booked: &Booked) -> bool {
        (self.stated.amount, self.stated.currency) == (booked.amount, booked.currency)
    }
}
