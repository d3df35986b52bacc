//! The stock and the crowd of anything from one run to a whole seller.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use onsale_engine::catalog::{Capacity, Catalog, Event, Exam, Offer, Timetable};
use onsale_engine::values::{Id, Time};
use parking_lot::Mutex;

use crate::{Census, ClassStock, SellerHandle, shown_runs};

/// The sum of more offers than this is used again for a while, so that polling stays cheap.
const FRESH_OFFERS: u64 = 1000;
const REUSE_PER_OFFER: Duration = Duration::from_micros(50);

#[derive(Clone, Copy, Default)]
pub struct Figures {
    pub sold: u64,
    pub held: u64,
    /// In the classes that have a cap. None if there are only others.
    pub available: Option<u64>,
    pub held_back: u64,
    pub queued: u64,
    pub entries: u64,
    pub waiting: u64,
    pub passes: u64,
}

#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// All that is not over.
    Seller(&'a Catalog),
    /// The runs that are on sale or under way.
    Timetable(&'a Timetable),
    Exam(&'a Catalog, &'a Exam),
    Offer(Offer<'a>),
}

/// By timetable or exam, and under no id for all events: each sum with the end of its use.
#[derive(Default)]
pub(super) struct Cache(Mutex<BTreeMap<Id, (Figures, Instant)>>);

impl Figures {
    fn plus(self, other: Figures) -> Figures {
        Figures {
            sold: self.sold + other.sold,
            held: self.held + other.held,
            available: self.available.into_iter().chain(other.available).reduce(|a, b| a + b),
            held_back: self.held_back + other.held_back,
            queued: self.queued + other.queued,
            entries: self.entries + other.entries,
            waiting: self.waiting + other.waiting,
            passes: self.passes + other.passes,
        }
    }
}

fn offer_of(event: &std::sync::Arc<Event>) -> Offer<'_> {
    Offer::Event(event)
}

impl SellerHandle {
    /// It takes time, so keep it off the request threads.
    pub fn figures(&self, scope: Scope, now: Time) -> Figures {
        match scope {
            Scope::Seller(catalog) => {
                let events = catalog.events().iter().map(offer_of).filter(|e| now < e.ends());
                let timetables = catalog.timetables().iter();
                let timetables = timetables.map(|one| self.figures(Scope::Timetable(one), now));
                timetables.fold(self.reused("", events, now), Figures::plus)
            }
            Scope::Timetable(one) => self.reused(&one.id, shown_runs(one, now), now),
            Scope::Exam(catalog, exam) => {
                self.reused(&exam.id, catalog.posts_of(&exam.id).map(offer_of), now)
            }
            Scope::Offer(offer) => self.count([offer].into_iter(), now).0,
        }
    }

    fn reused<'a>(&self, id: &str, offers: impl Iterator<Item = Offer<'a>>, now: Time) -> Figures {
        // Those who ask together wait for one count.
        let mut cache = self.progress.live.figures.0.lock();
        cache.retain(|_, (_, until)| Instant::now() < *until);
        if let Some(&(figures, _)) = cache.get(id) {
            return figures;
        }
        let (figures, offers) = self.count(offers, now);
        if offers > FRESH_OFFERS {
            cache.insert(id.into(), (figures, Instant::now() + REUSE_PER_OFFER * offers as u32));
        }
        figures
    }

    /// With the number of offers.
    fn count<'a>(&self, offers: impl Iterator<Item = Offer<'a>>, now: Time) -> (Figures, u64) {
        let mut uncapped = BTreeSet::<(Id, Id)>::new();
        let offers = offers.inspect(|offer| {
            let listing = match offer {
                Offer::Event(event) => &event.id,
                Offer::Run(run) => &run.timetable.id,
            };
            let classes = offer.classes().iter().filter(|one| one.capacity == Capacity::UNCAPPED);
            uncapped.extend(classes.map(|class| (listing.clone(), class.id.clone())));
        });
        let census = Census::of(self, offers, now);
        let sum = |read: fn(&ClassStock) -> u64| census.classes.iter().map(read).sum();
        let (sold, held, held_back) = (sum(|c| c.sold), sum(|c| c.held), sum(|c| c.held_back));
        let capped = census.classes.iter();
        let capped = capped.filter(|c| !uncapped.contains(&(c.listing.clone(), c.class.clone())));
        let available = capped.map(|class| class.available).reduce(|sum, more| sum + more);
        let figures = Figures {
            sold,
            held,
            available: available.or(uncapped.is_empty().then_some(0)),
            held_back,
            queued: census.queued_forms,
            entries: census.draw_entries,
            waiting: census.waiting_orders,
            passes: census.valid_passes,
        };
        (figures, census.offers)
    }
}
