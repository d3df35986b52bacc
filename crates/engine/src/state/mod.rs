//! What is live, and its indexes. [`State::put`] is the only mutation: the writer, recovery and
//! loading all use it, so a change of rules can never change what was sold.

mod claims;
mod deadlines;
mod index;
mod shelf;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use index::KnownForms;

pub(crate) use claims::Spot;

use self::claims::Claims;
use self::deadlines::Deadlines;
use self::index::Index;
use self::shelf::Shelf;
use crate::MOST_FOUND;
use crate::catalog::Catalog;
use crate::command::{Form, StoredOrder, Target};
use crate::records::{FormatError, Message, Order, Record, Status, TicketState, decode_versioned};
use crate::values::{Id, KeyedHash, Serial, Time};

/// Stored records that cannot all be true. Nothing may be sold from them.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("order {} claims a place in {offer} that is taken or does not exist", order.0)]
    ImpossibleClaim { order: Serial, offer: Id },
    #[error("order {} has personal data or is retired, but is missing", .0.0)]
    MissingOrder(Serial),
    #[error("the journal has a gap: batch {found} follows batch {after}")]
    Gap { after: u64, found: u64 },
    #[error("catalog version {0} is activated but not stored")]
    MissingCatalog(u64),
}

#[derive(Default)]
pub(crate) struct State {
    /// It never goes backwards.
    pub now: Time,
    /// The batch that records are now put in.
    pub sequence: u64,
    pub last_serial: Serial,
    pub catalog_version: u64,
    /// The last batch in which an order retired.
    pub retired_in: u64,
    pub shelf: Shelf,
    pub claims: Claims,
    pub outbox: BTreeSet<Message>,
    pub deadlines: Deadlines,
    forms: Index,
    /// Live tickets by document. The order's other documents are entered together with its
    /// secret, so that ended orders do not lengthen the search for live ones.
    people: Index,
    /// Held orders by contact.
    unpaid: Index,
}

impl State {
    /// An activation comes with the `catalog` that it names.
    pub fn put(
        &mut self,
        record: &Record,
        catalog: Option<Arc<Catalog>>,
    ) -> Result<(), StateError> {
        match record {
            Record::Order(bytes) => self.put_order(&decode_versioned(bytes)?, bytes)?,
            Record::Personal(serial, sealed) => {
                if !self.shelf.set_sealed(*serial, sealed, self.sequence) {
                    return Err(StateError::MissingOrder(*serial));
                }
            }
            // An order carries its own sums, so only the tables need the ledger.
            Record::Entry(_) => {}
            Record::Outgoing(message) => drop(self.outbox.insert(*message)),
            Record::Sent(message) => drop(self.outbox.remove(message)),
            Record::Catalog(activation) => {
                let missing = StateError::MissingCatalog(activation.version);
                self.claims.activate(catalog.ok_or(missing)?);
                self.catalog_version = activation.version;
            }
            Record::Retired(serial) => {
                let order = self.order(*serial).ok_or(StateError::MissingOrder(*serial))?;
                self.unindex(&order);
                self.forms.remove(order.keys.form, *serial);
                self.shelf.remove(*serial);
                self.retired_in = self.sequence;
            }
            Record::Archived(archived) => self.claims.archive(archived),
        }
        Ok(())
    }

    /// The part of [`State::put`] for an order, for callers that have it decoded already.
    pub fn put_order(&mut self, order: &Order, bytes: &[u8]) -> Result<(), StateError> {
        let serial = order.serial;
        let earlier = self.order(serial);
        match &earlier {
            Some(earlier) => self.unindex(earlier),
            None => self.forms.insert(order.keys.form, serial),
        }
        if order.status == Status::Held {
            self.unpaid.insert(order.keys.contact, serial);
            if earlier.is_none_or(|was| (was.status, was.pay_by) != (Status::Held, order.pay_by)) {
                self.deadlines.add(order.pay_by, serial);
            }
        }
        order.live_tickets().for_each(|ticket| self.people.insert(ticket.person, serial));
        other_documents(order).for_each(|key| self.people.insert_latest(key, serial, MOST_FOUND));
        self.shelf.set_order(serial, bytes, self.sequence);
        self.last_serial = self.last_serial.max(serial);
        self.claims.take(order, self.now)
    }

    fn unindex(&mut self, order: &Order) {
        if order.status == Status::Held {
            self.unpaid.remove(order.keys.contact, order.serial);
        }
        let keys = order.live_tickets().map(|ticket| ticket.person).chain(other_documents(order));
        keys.for_each(|key| self.people.remove(key, order.serial));
        self.claims.release(order);
    }

    pub fn order(&self, serial: Serial) -> Option<Order> {
        let bytes = self.shelf.order(serial)?;
        Some(decode_versioned(bytes).expect("an order was decoded before it was shelved"))
    }

    pub fn with_personal(&self, order: Order) -> StoredOrder {
        StoredOrder { sealed: self.shelf.sealed(order.serial).to_vec(), order }
    }

    pub fn find(&self, target: Target) -> Option<Order> {
        match target {
            Target::Serial(serial) | Target::Retired(serial) => self.order(serial),
            // A retired order's id may come again. Recalling that order must not take it back.
            Target::Form(form) => {
                self.under(&self.forms, form).filter(|order| order.keys.form == form).last()
            }
        }
    }

    /// The orders in which `person` has a live ticket, and rarely some others.
    pub fn orders_of(&self, person: KeyedHash) -> impl Iterator<Item = Order> {
        self.under(&self.people, person)
    }

    /// The latest orders that name `document` and have `secret`, and perhaps some others.
    pub fn orders_opened_by(
        &self,
        document: KeyedHash,
        secret: KeyedHash,
    ) -> impl Iterator<Item = Order> {
        let latest = |key| self.people.get(key).into_iter().rev().take(MOST_FOUND);
        latest(document)
            .chain(latest(document.with(secret)))
            .filter_map(|serial| self.order(serial))
    }

    pub fn has_unpaid_orders(&self, contact: KeyedHash, at_least: usize) -> bool {
        // Counting the index alone settles nearly every case without decoding an order.
        self.unpaid.get(contact).len() >= at_least
            && self.under(&self.unpaid, contact).filter(|o| o.keys.contact == contact).count()
                >= at_least
    }

    pub fn warm(&self, form: &Form) {
        self.forms.warm(form.keys.form);
        self.unpaid.warm(form.keys.contact);
        form.people.iter().for_each(|&person| self.people.warm(person));
    }

    pub fn known_forms(&self) -> KnownForms {
        self.forms.as_known_forms()
    }

    fn under(&self, index: &Index, key: KeyedHash) -> impl Iterator<Item = Order> + use<'_> {
        index.get(key).into_iter().filter_map(|serial| self.order(serial))
    }
}

/// The documents of an order that have no live ticket, each together with its secret.
fn other_documents(order: &Order) -> impl Iterator<Item = KeyedHash> {
    let released = order.tickets.iter().filter(|ticket| ticket.state == TicketState::Released);
    let documents = released.map(|ticket| ticket.person).chain(order.keys.contact_document);
    documents.map(|document| document.with(order.keys.secret))
}
