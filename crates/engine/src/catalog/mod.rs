//! What a seller has on sale. A catalog is immutable: a change makes a new one, which is stored
//! as a blob and then activated by one small record.
//!
//! These types are a stored format. New fields are optional and take new numbers.

mod admission;
mod caps;
mod exam;
mod grid;
mod listing;
mod money;
mod offer;
mod release;
mod seating;
mod shop;
mod succession;
mod tariff;
mod timetable;

use std::sync::Arc;

use hashbrown::HashMap;
use minicbor::{Decode, Encode};
use smallvec::SmallVec;

pub use admission::{Admission, CodeHash, Door, IdentifyBy, Moment, Presale, Question};
pub use caps::{Caps, Pace, Wholesale};
pub use exam::{Exam, ExamRoom, Field, FieldKind, PhotoRule, Post, Review};
pub use grid::{Grid, Place};
pub use listing::{BookingTerms, Bounds, Capacity, Class, Event, Shared, Terms};
pub use money::{BankTerms, Discount, Ladder, MoneyTerms, Off, Step};
pub use offer::{Legs, Offer, Run};
pub use release::{Allotment, HeldBack, Quota, Wave};
pub use seating::{Closeness, Mark, Marks, Position, Seat, Seating};
pub use shop::{Edition, Fingerprint, Picture, Shop};
pub use tariff::{Band, Conditions, Fare, FareRate, FareTable, Tariff};
pub use timetable::{Access, Call, Hours, Network, Service, Stop, Timetable, Train, Trip};

pub(crate) use offer::retirement_after;
pub(crate) use succession::{Impact, Succession};

use crate::records::{FormatError, Order, Ticket, decode_versioned, encode_versioned};
use crate::values::{Id, Time, Zone};

#[derive(Debug, Default)]
pub struct Catalog {
    events: Vec<Arc<Event>>,
    timetables: Vec<Arc<Timetable>>,
    event_by_id: HashMap<Id, usize>,
    /// For each timetable, its trains by key.
    train_by_key: Vec<HashMap<Id, SmallVec<[u32; 2]>>>,
    exams: Vec<Arc<Exam>>,
    /// For each exam, its rooms by id.
    room_by_id: Vec<HashMap<Id, usize>>,
    /// The events that are posts, by their exam.
    posts: HashMap<Id, Vec<usize>>,
    /// When the orders for the last event of each limit group may leave memory.
    group_retires: HashMap<Id, Time>,
    shop: Shop,
}

#[derive(Encode, Decode)]
struct Stored<E, T, X, S> {
    #[n(0)]
    events: Vec<E>,
    #[n(1)]
    timetables: Vec<T>,
    #[n(2)]
    exams: Vec<X>,
    #[n(3)]
    shop: Option<S>,
}

/// The id of the event or timetable that `offer` belongs to.
pub fn listing_of(offer: &str) -> &str {
    offer.split_once('~').map_or(offer, |(timetable, _)| timetable)
}

impl Catalog {
    /// Ids must be unique across both lists and hold no `~`.
    pub fn new(events: Vec<Arc<Event>>, timetables: Vec<Arc<Timetable>>) -> Catalog {
        let event_by_id = events.iter().map(|event| event.id.clone()).zip(0..).collect();
        let keys = |timetable: &Arc<Timetable>| {
            let mut by_key =
                HashMap::<_, SmallVec<_>>::with_capacity(timetable.network.trains.len());
            for (train, index) in timetable.network.trains.iter().zip(0..) {
                by_key.entry(train.key.clone()).or_default().push(index);
            }
            by_key
        };
        let train_by_key = timetables.iter().map(keys).collect();
        let mut group_retires = HashMap::<Id, Time>::new();
        let mut posts = HashMap::<Id, Vec<_>>::new();
        for (index, event) in events.iter().enumerate() {
            if let Some(post) = &event.post {
                posts.entry_ref(&post.exam).or_default().push(index);
            }
            if let Some(group) = &event.terms.booking.limit_group {
                let latest = group_retires.entry_ref(group).or_default();
                *latest = Offer::Event(event).retires().max(*latest);
            }
        }
        let (exams, room_by_id, shop) = Default::default();
        Catalog {
            events,
            timetables,
            event_by_id,
            train_by_key,
            exams,
            room_by_id,
            posts,
            group_retires,
            shop,
        }
    }

    /// Every exam that a post names has to be among them.
    pub fn with_exams(self, exams: Vec<Arc<Exam>>) -> Catalog {
        let rooms =
            |exam: &Arc<Exam>| exam.rooms.iter().map(|room| room.id.clone()).zip(0..).collect();
        Catalog { room_by_id: exams.iter().map(rooms).collect(), exams, ..self }
    }

    pub fn with_shop(self, shop: Shop) -> Catalog {
        Catalog { shop, ..self }
    }

    pub fn shop(&self) -> &Shop {
        &self.shop
    }

    pub fn exams(&self) -> &[Arc<Exam>] {
        &self.exams
    }

    pub fn exam(&self, id: &str) -> Option<&Arc<Exam>> {
        self.exams.iter().find(|exam| exam.id.as_str() == id)
    }

    pub fn exam_room(&self, exam: &str, id: &str) -> Option<&ExamRoom> {
        let index = self.exams.iter().position(|own| own.id.as_str() == exam)?;
        Some(&self.exams[index].rooms[*self.room_by_id[index].get(id)?])
    }

    pub fn posts_of<'a>(&'a self, exam: &'a str) -> impl Iterator<Item = &'a Arc<Event>> {
        self.posts.get(exam).into_iter().flatten().map(|&index| &self.events[index])
    }

    /// The exam that `offer` is a post of.
    pub fn exam_of(&self, offer: &Offer) -> Option<&Arc<Exam>> {
        match offer {
            Offer::Event(event) => self.exam(&event.post.as_ref()?.exam),
            Offer::Run(_) => None,
        }
    }

    /// Whether a ticket for `offer` may still count against a limit on other events.
    pub(crate) fn binds_group(&self, offer: &str, now: Time) -> bool {
        let group = self.event(offer).and_then(|event| event.terms.booking.limit_group.as_ref());
        group.is_some_and(|group| now < self.group_retires[group])
    }

    pub fn events(&self) -> &[Arc<Event>] {
        &self.events
    }

    pub fn timetables(&self) -> &[Arc<Timetable>] {
        &self.timetables
    }

    pub fn event(&self, id: &str) -> Option<&Arc<Event>> {
        self.event_by_id.get(id).map(|&index| &self.events[index])
    }

    pub fn timetable(&self, id: &str) -> Option<&Arc<Timetable>> {
        self.timetables.iter().find(|timetable| timetable.id.as_str() == id)
    }

    /// Whether the event or timetable that `offer` names is in this catalog.
    pub fn lists(&self, offer: &str) -> bool {
        let listing = listing_of(offer);
        self.event(listing).is_some() || self.timetable(listing).is_some()
    }

    /// The terms of the event or timetable that `offer` names.
    pub fn terms_of(&self, offer: &str) -> Option<&Terms> {
        let listing = listing_of(offer);
        let of_event = self.event(listing).map(|event| &event.terms);
        of_event.or_else(|| self.timetable(listing).map(|timetable| &timetable.terms))
    }

    /// Whether both catalogs have the very same event or timetable for `offer`.
    fn shares_listing(&self, other: &Catalog, offer: &str) -> bool {
        fn same<T>(a: Option<&Arc<T>>, b: Option<&Arc<T>>) -> bool {
            a.zip(b).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
        }
        let listing = listing_of(offer);
        same(self.timetable(listing), other.timetable(listing))
            || same(self.event(listing), other.event(listing))
    }

    /// An event, or a train on a date on which it runs.
    pub fn offer(&self, id: &str) -> Option<Offer<'_>> {
        let Some((timetable, key, day)) = Run::parse_id(id) else {
            return self.event(id).map(|event| Offer::Event(event));
        };
        let index = self.timetables.iter().position(|listed| listed.id.as_str() == timetable)?;
        let timetable = &*self.timetables[index];
        let trains = self.train_by_key[index].get(key)?.iter();
        let mut runs = trains
            .map(|&train| Run::new(timetable, &timetable.network.trains[train as usize], day));
        runs.find(|run| run.trips().next().is_some()).map(Offer::Run)
    }

    /// The zone of the timetable that a run belongs or belonged to.
    pub fn zone_of(&self, run: &str) -> Option<&Zone> {
        self.timetable(listing_of(run)).map(|timetable| &timetable.network.zone)
    }

    /// The zone of the event or timetable that `order` was placed for.
    pub fn home_zone(&self, order: &Order) -> &Zone {
        static UTC: Zone = Zone::UTC;
        let offer = &order.tickets[0].offer;
        self.event(offer).map(|event| &event.zone).or_else(|| self.zone_of(offer)).unwrap_or(&UTC)
    }

    /// Whether orders for `offer` may have left memory.
    pub fn has_retired(&self, offer: &str, now: Time) -> bool {
        self.offer(offer).is_none_or(|offer| offer.retires() <= now)
    }

    /// The offer and legs of a ticket. One whose offer has ended may have lost them.
    pub fn locate(&self, ticket: &Ticket) -> Option<(Offer<'_>, Legs)> {
        let offer = self.offer(&ticket.offer)?;
        Some((offer, offer.legs(ticket.calls())?))
    }

    pub fn encode(&self) -> Vec<u8> {
        encode_versioned(&Stored::<&Event, &Timetable, &Exam, &Shop> {
            shop: Some(&self.shop).filter(|shop| **shop != Shop::default()),
            exams: self.exams.iter().map(|exam| &**exam).collect(),
            events: self.events.iter().map(|event| &**event).collect(),
            timetables: self.timetables.iter().map(|timetable| &**timetable).collect(),
        })
    }

    pub fn decode(bytes: &[u8]) -> Result<Catalog, FormatError> {
        let Stored::<Event, Timetable, Exam, Shop> { events, timetables, exams, shop } =
            decode_versioned(bytes)?;
        let events = events.into_iter().map(Arc::new).collect();
        let catalog = Catalog::new(events, timetables.into_iter().map(Arc::new).collect());
        let catalog = catalog.with_shop(shop.unwrap_or_default());
        Ok(catalog.with_exams(exams.into_iter().map(Arc::new).collect()))
    }
}
