//! A slow, obvious seller: one list of orders, scanned for every question. It shares the engine's
//! record types but none of its logic.
//!
//! Two things are the engine's to choose, and the model only judges them: which seats a group
//! gets, and when a finished order leaves memory.

mod catalog;
mod life;
mod listing;
mod place;
mod stock;

use std::collections::BTreeSet;
use std::sync::Arc;

use onsale_engine::catalog::Catalog;
use onsale_engine::people::Limits;
use onsale_engine::records::{Effect, Message, Order, Status, Ticket, TicketState};
use onsale_engine::values::{Id, KeyedHash, Serial, Time};
use onsale_engine::{Actor, Buyer, Command, Outcome, StoredOrder};

pub use listing::{Listing, Span, overlap};

use crate::coverage::Coverage;
use crate::journal::History;
use crate::server::Answer;
use crate::world::{DAY, HOUR};

pub struct Known {
    pub order: Order,
    pub sealed: Vec<u8>,
    pub in_memory: bool,
}

#[derive(Default)]
pub struct Model {
    pub now: Time,
    pub limits: Limits,
    pub catalog: Arc<Catalog>,
    pub catalog_version: u64,
    /// By serial, from 1.
    pub orders: Vec<Known>,
    /// All that the provider has reported as taken, and as given back.
    pub received: i64,
    pub returned: i64,
    /// The classes of finished offers that a catalog has left without room for their tickets.
    /// Their counts mean nothing any more.
    pub outgrown: BTreeSet<(Id, Id)>,
    pub coverage: Coverage,
}

impl Known {
    pub fn stored(&self) -> StoredOrder {
        StoredOrder { order: self.order.clone(), sealed: self.sealed.clone(), place: None }
    }

    pub fn is_live(&self) -> bool {
        matches!(self.order.status, Status::Held | Status::Paid)
    }
}

impl Model {
    pub fn begin(&mut self, clock: Time, retired: &[Serial]) {
        self.now = self.now.max(clock);
        for Known { order, .. } in &mut self.orders {
            if order.status == Status::Held && order.pay_by <= self.now {
                set_status(order, Status::Expired);
                self.coverage.note("expired");
            }
        }
        for serial in retired {
            let index = serial.0 as usize - 1;
            assert!(self.may_retire(&self.orders[index]), "{serial:?} left memory too soon");
            self.orders[index].in_memory = false;
            self.coverage.note("retired");
        }
    }

    fn may_retire(&self, Known { order, in_memory, .. }: &Known) -> bool {
        let listing = Listing::find(&self.catalog, &order.tickets[0].offer);
        let journey = order.tickets[0].journey.as_ref();
        *in_memory
            && journey.is_none_or(|journey| journey.arrives.plus(DAY) <= self.now)
            && order.status != Status::Held
            && self.outbox().iter().all(|message| message.order != order.serial)
            && order.placed_at.plus(2 * HOUR) < self.now
            && listing.is_none_or(|listing| listing.ends.plus(DAY) <= self.now)
    }

    /// `journal` shows the seats that the engine chose. `told` is its answer, if it gave one.
    pub fn apply(&mut self, command: &Command, journal: &History, told: Option<&Answer>) {
        let expected = match command {
            Command::Place(form) => self.place(form, journal),
            Command::OnOrder { target, actor, action } => {
                self.act(*target, *actor, *action, journal)
            }
            Command::Find { document, buyer } => Ok(self.find(*document, *buyer)),
            Command::ReadOutbox { .. } => Ok(Outcome::Outbox(self.outbox())),
            Command::ChangeCatalog { catalog, replaces_version, blob } => {
                return self.change_catalog(catalog, *replaces_version, *blob, journal, told);
            }
            Command::KeepTime => return assert_eq!(journal.time, self.now, "time was not kept"),
            _ => unreachable!(),
        };
        if let Err(refusal) = &expected {
            self.coverage.note_refusal(refusal);
        }
        if let Some(told) = told {
            assert_eq!(*told, expected, "the engine and the model disagree on {command:?}");
        }
    }

    fn find(&mut self, document: KeyedHash, buyer: Buyer) -> Outcome {
        let matches = |Known { order, in_memory, .. }: &&Known| {
            let is_named = order.keys.contact_document == Some(document)
                || order.tickets.iter().any(|ticket| ticket.person == document);
            *in_memory && is_named && life::may_open(Actor::Buyer(buyer), order)
        };
        let found: Vec<_> = self.orders.iter().filter(matches).map(Known::stored).collect();
        self.coverage.note_if(!found.is_empty(), "found");
        Outcome::Orders(found)
    }

    /// The id of a retired order may come again on another form, which then owns it.
    fn index_of_form(&self, form: KeyedHash) -> Option<usize> {
        self.orders.iter().rposition(|known| known.in_memory && known.order.keys.form == form)
    }

    pub fn outbox(&self) -> Vec<Message> {
        let mut messages = Vec::new();
        for Known { order, .. } in &self.orders {
            for (payment, attempt) in order.payments.iter().zip(0..) {
                if let Some(refund) = payment.refund.filter(|refund| !refund.returned) {
                    let (method, amount) = (payment.method, refund.amount);
                    let effect = Effect::Refund { attempt, method, amount };
                    messages.push(Message { order: order.serial, effect });
                }
            }
        }
        messages
    }

    pub fn live_tickets(&self) -> impl Iterator<Item = (&Known, &Ticket)> {
        let live = self.orders.iter().filter(|known| known.is_live());
        live.flat_map(|known| known.order.tickets.iter().map(move |ticket| (known, ticket)))
    }

    fn live_tickets_in(&self, offer: &Id, class: &Id) -> impl Iterator<Item = (&Known, &Ticket)> {
        self.live_tickets().filter(move |(_, t)| t.offer == *offer && t.class == *class)
    }

    /// Each offer and class that an order in memory, or any order for an event, has named.
    pub fn pools(&self) -> BTreeSet<(Id, Id)> {
        let tickets = self.orders.iter().map(|known| (known.in_memory, &known.order.tickets[0]));
        let counted = tickets.filter(|(in_memory, ticket)| *in_memory || ticket.journey.is_none());
        counted.map(|(_, ticket)| (ticket.offer.clone(), ticket.class.clone())).collect()
    }
}

pub fn total(order: &Order) -> i64 {
    order.tickets.iter().map(|ticket| ticket.price.0).sum()
}

fn set_status(order: &mut Order, status: Status) {
    order.status = status;
    for ticket in &mut order.tickets {
        (ticket.state, ticket.code_version) = match status {
            Status::Held => (TicketState::Held, 0),
            Status::Paid => (TicketState::Valid, 1),
            _ => (TicketState::Released, ticket.code_version),
        };
    }
}
