//! The messages of all live orders, by lane.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use crate::records::{Destination, Message, Order};

/// No lane is empty.
#[derive(Default)]
pub(crate) struct Outbox(BTreeMap<Destination, BTreeSet<Message>>);

impl Outbox {
    pub fn add(&mut self, order: &Order) {
        for message in order.messages() {
            self.0.entry(message.destination).or_default().insert(message);
        }
    }

    pub fn remove(&mut self, order: &Order) {
        for message in order.messages() {
            if let Some(lane) = self.0.get_mut(&message.destination)
                && lane.remove(&message)
                && lane.is_empty()
            {
                self.0.remove(&message.destination);
            }
        }
    }

    pub fn first(&self, destination: Destination) -> Option<Message> {
        self.after(destination, None).next()
    }

    pub fn after(
        &self,
        destination: Destination,
        after: Option<Message>,
    ) -> impl Iterator<Item = Message> {
        let range = (after.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded);
        self.0.get(&destination).into_iter().flat_map(move |lane| lane.range(range)).copied()
    }

    pub fn lengths(&self) -> impl Iterator<Item = (Destination, usize)> {
        self.0.iter().map(|(destination, lane)| (*destination, lane.len()))
    }
}
