//! Sums the stock and the crowds of many offers, without keeping the writer waiting.

use onsale_engine::catalog::{Offer, Run, Timetable, listing_of};
use onsale_engine::stock::{Counts, Inventory};
use onsale_engine::values::{Id, Time};

use crate::SellerHandle;

/// The view is let go after this many offers.
const OFFERS_AT_ONCE: usize = 64;
/// A run is under way for at most this many days, and has its presale at most so many early.
const LONGEST_RUN_DAYS: i32 = 7;
const LONGEST_PRESALE_DAYS: i32 = 366;

#[derive(Default)]
pub struct Census {
    pub offers: u64,
    pub classes: Vec<ClassStock>,
    pub queued_forms: u64,
    pub draw_entries: u64,
    pub waiting_orders: u64,
    pub valid_passes: u64,
}

/// A class of an event, or of all the counted runs of a timetable.
#[derive(Default)]
pub struct ClassStock {
    pub listing: Id,
    pub class: Id,
    /// On a run, the places that are free all the way.
    pub available: u64,
    pub held: u64,
    pub sold: u64,
    pub held_back: u64,
}

impl ClassStock {
    pub(crate) fn new(listing: Id, class: Id) -> ClassStock {
        ClassStock { listing, class, ..ClassStock::default() }
    }

    pub(crate) fn counts(&self) -> [u64; 4] {
        [self.available, self.held, self.sold, self.held_back]
    }

    pub(crate) fn add(&mut self, [available, held, sold, held_back]: [u64; 4]) {
        self.available += available;
        self.held += held;
        self.sold += sold;
        self.held_back += held_back;
    }
}

/// The runs that buyers can see, or could, and that have not arrived.
pub fn shown_runs(timetable: &Timetable, now: Time) -> impl Iterator<Item = Offer<'_>> {
    let (trains, today) = (&timetable.network.trains, timetable.network.zone.day(now));
    let days = -LONGEST_RUN_DAYS..i32::from(timetable.presale_days) + LONGEST_PRESALE_DAYS;
    let days =
        days.filter_map(move |day| Some(Run::new(timetable, trains.first()?, today.plus(day))));
    let runs = days
        .take_while(move |first| first.shown_from() <= now)
        .flat_map(move |first| trains.iter().map(move |train| first.with_train(train)));
    runs.filter(move |run| now < Offer::Run(*run).ends() && run.trips().next().is_some())
        .map(Offer::Run)
}

impl Census {
    /// The runs of one timetable must come together. It takes time, so keep it off the request
    /// threads.
    pub fn of<'a>(
        handle: &SellerHandle,
        offers: impl IntoIterator<Item = Offer<'a>>,
        now: Time,
    ) -> Census {
        let mut offers = offers.into_iter().map(|offer| match offer {
            Offer::Event(event) => (event.id.clone(), offer),
            Offer::Run(run) => (run.id(), offer),
        });
        let mut census = Census::default();
        loop {
            let some: Vec<_> = offers.by_ref().take(OFFERS_AT_ONCE).collect();
            if some.is_empty() {
                return census;
            }
            let view = handle.view();
            some.iter().for_each(|(id, offer)| census.count(&view.inventory, id, offer, now));
        }
    }

    fn count(&mut self, inventory: &Inventory, id: &str, offer: &Offer, now: Time) {
        let listing = listing_of(id);
        for class in offer.classes() {
            let of_listing =
                self.classes.iter().rev().take_while(|c| c.listing.as_str() == listing);
            let back = of_listing.into_iter().position(|known| known.class == class.id);
            if back.is_none() {
                self.classes.push(ClassStock::new(listing.into(), class.id.clone()));
            }
            let Counts { available, held, sold, held_back, .. } = inventory.counts(
                onsale_engine::stock::Stretch::new(id, offer, class, offer.all_legs()),
                now,
            );
            let at = self.classes.len() - 1 - back.unwrap_or(0);
            self.classes[at].add([available, held, sold, held_back].map(u64::from));
        }
        if let Some(crowd) = inventory.crowd(id) {
            self.queued_forms += u64::from(crowd.queued);
            self.draw_entries += u64::from(crowd.entries);
            self.waiting_orders += crowd.waiting.iter().map(|line| u64::from(line.1)).sum::<u64>();
        }
        self.valid_passes += u64::from(inventory.facts.valid_passes(id));
        self.offers += 1;
    }
}
