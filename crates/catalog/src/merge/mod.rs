//! Lays a draft over a seller's catalog, and says what changes.

mod days;
mod exam;
mod handover;
mod held_back;
mod listing;
mod money;
mod network;
mod rules;
mod shop;
mod succession;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use onsale_engine::catalog::{Catalog, Event, Timetable};
use onsale_engine::values::Id;

pub use money::money_settings;

use crate::Draft;

/// How one event, timetable or exam, or the shop, differs from before.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub id: Id,
    /// `event`, `timetable`, `exam`, or `shop` with the seller's id.
    pub kind: &'static str,
    pub created: bool,
    /// Lines for people; never empty.
    pub details: Vec<String>,
}

/// An event or timetable in `draft` replaces the one with its id whole, and the rest are left
/// alone. So it is with each post of an exam, except that a post which `draft` lacks follows the
/// exam's times and terms. Whatever is unchanged keeps its `Arc` and gives no [`Change`].
pub fn merge(current: &Catalog, mut draft: Draft) -> (Catalog, Vec<Change>) {
    for timetable in &mut draft.timetables {
        if let Some(old) = current.timetable(&timetable.id) {
            handover::inherit_keys(&old.network, &mut timetable.network);
        }
    }
    let (shop, of_shop) = shop::overlay(current.shop(), &mut draft);
    // An id may pass from one kind to the other, and must not end up in both.
    let mut events = without(current.events(), &draft.timetables);
    let mut timetables = without(current.timetables(), &draft.events);
    let (mut own, mut posts) = (Vec::new(), HashMap::<Id, Vec<Event>>::new());
    for event in draft.events {
        match &event.post {
            Some(post) => posts.entry(post.exam.clone()).or_default().push(event),
            None => own.push(event),
        }
    }
    let mut changes = overlay(&mut events, own);
    changes.extend(overlay(&mut timetables, draft.timetables));
    for change in changes.iter_mut().filter(|change| change.created && current.lists(&change.id)) {
        let other = if change.kind == Event::KIND { Timetable::KIND } else { Event::KIND };
        change.details.insert(0, format!("replaces the {other} with this id"));
    }
    let mut exams = current.exams().to_vec();
    for new in draft.exams {
        let posts = posts.remove(&new.id).unwrap_or_default();
        changes.extend(exam::overlay(&mut exams, &mut events, new, posts));
    }
    let known: HashMap<_, usize> =
        changes.iter().map(|c| (c.kind, c.id.clone())).zip(0..).collect();
    for change in of_shop {
        match known.get(&(change.kind, change.id.clone())) {
            Some(&at) => changes[at].details.extend(change.details),
            None => changes.push(change),
        }
    }
    (Catalog::new(events, timetables).with_exams(exams).with_shop(shop), changes)
}

trait Listing: PartialEq {
    const KIND: &str;
    fn id(&self) -> &Id;
    fn summary(&self) -> Vec<String>;
    fn differences(&self, old: &Self) -> Vec<String>;
}

fn without<T: Listing>(listings: &[Arc<T>], others: &[impl Listing]) -> Vec<Arc<T>> {
    let ids: HashSet<&Id> = others.iter().map(Listing::id).collect();
    listings.iter().filter(|listing| !ids.contains(listing.id())).cloned().collect()
}

fn overlay<T: Listing>(listings: &mut Vec<Arc<T>>, drafts: Vec<T>) -> Vec<Change> {
    let indexes: HashMap<Id, usize> = listings.iter().map(|l| l.id().clone()).zip(0..).collect();
    let mut changes = Vec::new();
    for new in drafts {
        let (id, index) = (new.id().clone(), indexes.get(new.id()).copied());
        let mut details;
        match index.map(|index| &mut listings[index]) {
            Some(old) if **old == new => continue,
            Some(old) => {
                details = new.differences(old);
                *old = Arc::new(new);
            }
            None => {
                details = new.summary();
                listings.push(Arc::new(new));
            }
        }
        if details.is_empty() {
            details.push("rearranged, with the same things on sale".to_owned());
        }
        changes.push(Change { id, kind: T::KIND, created: index.is_none(), details });
    }
    changes
}
