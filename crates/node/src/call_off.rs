//! Calling off an event or a run: whom it would concern, and how far it has come.

use std::ops::ControlFlow;

use onsale_engine::records::{Order, TicketState};
use onsale_engine::values::{Amount, Currency, Id, Serial};
use onsale_engine::{CallOffProgress, Command, Outcome, Refusal, StaffChange};

use crate::threads::blocking;
use crate::{Node, NodeError, staff};

/// The orders that an offer has now.
pub struct Stakes {
    /// Those with valid tickets for it, the number of those tickets, and their prices.
    pub paid_orders: u32,
    pub tickets: u32,
    pub worth: Amount,
    pub currency: Currency,
    /// Those that hold places in it unpaid, or wait for some.
    pub unpaid_orders: u32,
    /// Goods that have gone out stay the buyer's, so they are in none of the other counts.
    pub shipped_orders: u32,
}

impl Stakes {
    fn count(&mut self, order: &Order, offer: &Id) {
        let own = || order.tickets.iter().filter(|ticket| ticket.offer == *offer);
        if order.has_shipped() {
            self.shipped_orders += u32::from(own().next().is_some());
            return;
        }
        let tickets = self.tickets;
        for ticket in own().filter(|ticket| ticket.state == TicketState::Valid) {
            (self.tickets, self.worth) = (self.tickets + 1, self.worth + ticket.price);
        }
        self.paid_orders += u32::from(self.tickets > tickets);
        let is_unpaid = order.status.is_pending();
        self.unpaid_orders += u32::from(is_unpaid && own().next().is_some());
    }
}

impl Node {
    pub async fn call_off(&self, offer: Id) -> Result<(), NodeError> {
        staff::change(&*self.seller_of(&offer)?, StaffChange::CallOff(offer)).await
    }

    /// None if it has not been called off.
    pub async fn call_off_progress(&self, offer: Id) -> Result<Option<CallOffProgress>, NodeError> {
        match self.seller_of(&offer)?.call(Command::CallOffProgress(offer)).await {
            Ok(Outcome::CallOff(progress)) => Ok(Some(progress)),
            Ok(other) => unreachable!("asking for progress gave {other:?}"),
            Err(NodeError::Refused(Refusal::NotCalledOff)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub async fn stakes(&self, offer: Id) -> Result<Stakes, NodeError> {
        let seller = self.seller_of(&offer)?;
        let currency = seller.view().inventory.catalog().offer(&offer).map(|o| o.terms().currency);
        let currency = currency.ok_or(Refusal::UnknownOffer)?;
        let orders = self.orders_of_offer(&offer).await?;
        blocking(move || {
            let mut stakes = Stakes {
                paid_orders: 0,
                tickets: 0,
                worth: Amount::ZERO,
                currency,
                unpaid_orders: 0,
                shipped_orders: 0,
            };
            orders.scan(Serial::NONE, |stored| {
                stakes.count(&stored.order, &offer);
                Ok(ControlFlow::Continue(()))
            })?;
            Ok(stakes)
        })
        .await
    }
}
