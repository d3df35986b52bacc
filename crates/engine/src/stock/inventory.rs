//! The catalog with what is left of it. The engine has one, and publishes a copy after each
//! commit, so that searches and sold-out refusals follow the same rules as sales.

use std::sync::Arc;

use super::{Pool, PoolKey, Pools};
use crate::catalog::{Catalog, Class, Legs, Offer, Trip};
use crate::command::{Refusal, Wish};
use crate::pricing;
use crate::values::{Amount, Time};

#[derive(Clone, Default)]
pub struct Inventory {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) pools: Pools,
}

/// What changed in one batch.
pub struct InventoryUpdate {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) pools: Vec<(PoolKey, Option<Arc<Pool>>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub available: u32,
    pub held: u32,
    pub sold: u32,
}

/// A class of an offer, on some of its legs.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub offer: Offer<'a>,
    pub class: &'a Class,
    pub legs: Legs,
    pub trip: Option<&'a Trip>,
}

impl Inventory {
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    pub fn update(&mut self, update: InventoryUpdate) {
        self.catalog = update.catalog;
        for (key, pool) in update.pools {
            self.pools.set(key, pool);
        }
    }

    /// How many more people could have `class` of `offer` on all of `legs`.
    pub fn available(&self, offer: &str, class: &Class, legs: Legs) -> u32 {
        let pool = self.pools.get(offer, &class.id);
        pool.map_or(class.capacity.size(), |pool| pool.available(&class.capacity, legs))
    }

    /// `held` and `sold` count the tickets on some of `legs`.
    pub fn counts(&self, offer: &str, class: &Class, legs: Legs) -> Counts {
        let (held, sold) =
            self.pools.get(offer, &class.id).map_or((0, 0), |p| p.held_and_sold(legs));
        Counts { available: self.available(offer, class, legs), held, sold }
    }

    /// Every check of a wish that does not depend on who makes it.
    pub fn select(&self, wish: &Wish, now: Time) -> Result<Selection<'_>, Refusal> {
        let offer = self.catalog.offer(&wish.offer).ok_or(Refusal::UnknownOffer)?;
        let class = offer.class(&wish.class).ok_or(Refusal::UnknownClass)?;
        let (trip, legs) = offer.route(wish.route.as_ref())?;
        let terms = offer.terms();
        if wish.fares.len() > terms.max_attendees.into() {
            return Err(Refusal::TooManyAttendees { most: terms.max_attendees });
        }
        if let Some(most) = terms.max_total {
            let prices = wish.fares.iter().map(|&fare| pricing::price(&offer, class, legs, fare));
            if prices.sum::<Amount>() > most {
                return Err(Refusal::AmountLimit { most, currency: terms.currency });
            }
        }
        let selection = Selection { offer, class, legs, trip };
        self.check_stock(&wish.offer, &selection, wish.fares.len(), now)?;
        Ok(selection)
    }

    pub(crate) fn check_stock(
        &self,
        offer_id: &str,
        &Selection { offer, class, legs, .. }: &Selection,
        people: usize,
        now: Time,
    ) -> Result<(), Refusal> {
        let told = |time| (time, offer.zone(legs).clone());
        if !offer.is_on_sale(legs, now) {
            let opens_at = offer.opens().filter(|&opens| now < opens).map(told);
            return Err(Refusal::NotOnSale { opens_at });
        }
        if (self.available(offer_id, class, legs) as usize) < people {
            let returns =
                self.pools.get(offer_id, &class.id).and_then(|pool| pool.may_return_at(legs));
            return Err(Refusal::SoldOut { may_return_at: returns.map(told) });
        }
        Ok(())
    }
}
