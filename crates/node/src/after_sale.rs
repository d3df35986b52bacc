//! What refunding or changing an order would cost, by the engine's rules and the published view.

use onsale_engine::stock::Inventory;
use onsale_engine::values::Time;
use onsale_engine::{Action, Actor, Cancellation, Change, ChangeQuote, RefundQuote, Refusal};

use crate::{Node, OpenOrder};

impl Node {
    fn quote<T>(
        &self,
        open: &OpenOrder,
        quote: impl FnOnce(&Inventory, Time) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let seller = self.seller(open.number.seller).ok_or(Refusal::UnknownOrder)?;
        quote(&seller.view().inventory, self.clock().now())
    }

    pub fn quote_refund(
        &self,
        open: &OpenOrder,
        wish: &Cancellation,
        actor: Actor,
    ) -> Result<RefundQuote, Refusal> {
        self.quote(open, |inventory, now| inventory.quote_refund(&open.order, wish, actor, now))
    }

    pub fn quote_change(
        &self,
        open: &OpenOrder,
        wish: &Change,
        actor: Actor,
    ) -> Result<ChangeQuote, Refusal> {
        self.quote(open, |inventory, now| inventory.quote_change(&open.order, wish, actor, now))
    }

    /// What `wish` is for the engine. One that the view already refuses does not trouble the writer.
    pub async fn change_of(
        &self,
        open: &OpenOrder,
        mut wish: Change,
        actor: Actor,
    ) -> Result<Action, Refusal> {
        let tickets = self.quote_change(open, &wish, actor)?.tickets;
        let travellers = tickets.iter().filter(|ticket| ticket.journey.is_some());
        let people: Vec<_> = travellers.map(|ticket| ticket.person).collect();
        if let Some(seller) = self.seller(open.number.seller).filter(|_| !people.is_empty()) {
            wish.elsewhere = self.travels_elsewhere(&seller, &people).await;
        }
        Ok(Action::Change(Box::new(wish)))
    }
}
