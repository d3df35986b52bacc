//! What an order asks for, and whether the sale has it now.

use onsale_engine::Refusal;
use onsale_engine::catalog::{Catalog, Class};
use onsale_engine::records::{Channel, Order};
use onsale_engine::stock::Way;
use onsale_engine::values::Id;

use super::stock::Stock;
use super::{Listing, Model, Span};
use crate::world;

/// A class of an offer, between two calls.
#[derive(Clone)]
pub struct Choice<'a> {
    pub offer: Id,
    pub listing: Listing<'a>,
    pub class: &'a Class,
    pub span: Span,
    pub train: Option<Id>,
    pub people: usize,
    pub allotment: Option<Id>,
}

impl<'a> Choice<'a> {
    pub fn of(catalog: &'a Catalog, order: &Order) -> Option<Choice<'a>> {
        let ticket = &order.tickets[0];
        let listing = Listing::find(catalog, &ticket.offer)?;
        Some(Choice {
            offer: ticket.offer.clone(),
            class: listing.class(&ticket.class)?,
            span: listing.span_of(ticket)?,
            train: ticket.journey.as_ref().map(|journey| journey.train.clone()),
            people: order.tickets.len(),
            allotment: None,
            listing,
        })
    }
}

impl Model {
    pub(super) fn stock_for(&self, choice: &Choice) -> Stock {
        self.stock(&choice.offer, &choice.listing, choice.class)
    }

    pub(super) fn allotment(
        &self,
        choice: &Choice,
        channel: Channel,
        key: &Option<Id>,
    ) -> Option<Id> {
        let applies = channel == Channel::Institution && self.now < choice.listing.ends;
        key.clone().filter(|name| {
            applies && self.stock_for(choice).allots(name, &choice.span, choice.people)
        })
    }

    pub(super) fn check_on_sale(&self, choice: &Choice, early: bool) -> Result<(), Refusal> {
        let opens_later = choice.listing.opens_to(early).filter(|&opens| opens > self.now);
        if opens_later.is_some() || choice.listing.closes(&choice.span) <= self.now {
            return Err(Refusal::NotOnSale { opens_at: opens_later.map(|at| (at, world::zone())) });
        }
        Ok(())
    }

    pub(super) fn check_stock(&self, choice: &Choice) -> Result<(), Refusal> {
        let stock = self.stock_for(choice);
        if choice.allotment.is_none() && stock.available(&choice.span) < choice.people {
            let calls =
                self.stock_for(choice).seat_changes(&choice.span, choice.people).into_iter();
            let stops =
                calls.filter_map(|call| Some(choice.listing.run.as_ref()?.stop(call).id.clone()));
            return Err(stock.sold_out(&choice.span, stops.collect()));
        }
        Ok(())
    }

    pub(super) fn way(&self, choice: &Choice) -> Result<Way, Refusal> {
        let draw = self.draws.get(&choice.offer).map(|(draw, _)| draw);
        let is_open = choice.listing.closing().is_some_and(|closing| self.now < closing.at)
            && draw.is_none_or(|draw| draw.closed.is_none());
        match choice.allotment {
            None if is_open => Ok(Way::Enter),
            None if draw.is_some_and(|draw| !draw.is_decided()) => Err(Refusal::DrawClosed),
            _ if self.is_paused(&choice.offer) => Ok(Way::Queue),
            _ => Ok(Way::Decide),
        }
    }

    /// What an earlier order asks for, if today's sale has it.
    pub(super) fn choose_again<'a>(
        &self,
        catalog: &'a Catalog,
        order: &Order,
    ) -> Result<Choice<'a>, Refusal> {
        let choice = self.find_again(catalog, order)?;
        self.check_stock(&choice)?;
        Ok(choice)
    }

    /// With or without stock.
    pub(super) fn find_again<'a>(
        &self,
        catalog: &'a Catalog,
        order: &Order,
    ) -> Result<Choice<'a>, Refusal> {
        let choice =
            Choice::of(catalog, order).filter(|choice| choice.listing.serves(&choice.span));
        let mut choice = choice.ok_or(Refusal::NotOnSale { opens_at: None })?;
        choice.allotment = self.allotment(&choice, order.channel, &order.extra().key_holder);
        self.check_on_sale(&choice, true)?;
        let came_by_allotment = order.tickets[0].claims[0].allotment.is_some();
        if came_by_allotment && choice.allotment.is_none() && choice.listing.needs_code(self.now) {
            return Err(Refusal::NotOnSale { opens_at: None });
        }
        Ok(choice)
    }
}
