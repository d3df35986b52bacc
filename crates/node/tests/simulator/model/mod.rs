//! A slow, obvious seller: one list of orders, scanned for every question. It shares the engine's
//! record types and the arithmetic of hashes, but none of its logic.
//!
//! Three things are the engine's to choose, and the model only judges them: which seats a group
//! gets, which of a step's draws goes first, and when a finished order leaves memory.
//!
//! Of money it knows whole orders that are paid in cash or by the test method. The rest is checked
//! in `market`.

mod catalog;
mod choice;
mod draw;
mod end;
mod life;
mod limits;
mod line;
mod listing;
mod place;
mod promise;
mod proofs;
mod read;
mod retiming;
mod room;
mod seat;
mod staff;
mod stock;
mod travels;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use onsale_engine::catalog::Catalog;
use onsale_engine::people::Limits;
use onsale_engine::records::{
    Channel, Check, Destination, Draw, Extra, KeyHolder, Message, Notice, Order, Pass, Status,
    Ticket, TicketState,
};
use onsale_engine::values::{Id, KeyedHash, Serial, Time};
use onsale_engine::{Actor, Buyer, Command, Form, Outcome, Refusal, Release, StoredOrder};

pub use line::needs_their_seats;
pub use listing::{Listing, Span, overlap};
pub use promise::removed;

use crate::coverage::Coverage;
use crate::journal::History;
use crate::server::Answer;
use crate::world::{DAY, HOUR};

pub struct Known {
    pub order: Order,
    pub sealed: Vec<u8>,
    pub in_memory: bool,
    /// Whether it is only the record of a promised form's refusal.
    pub is_kept_refusal: bool,
}

#[derive(Default)]
pub struct Model {
    pub now: Time,
    /// The real time, during a backdated step.
    pub holds_from: Time,
    pub limits: Limits,
    pub catalog: Arc<Catalog>,
    pub catalog_version: u64,
    /// The one that it replaced.
    pub earlier_catalog: Option<Arc<Catalog>>,
    /// By serial, from 1.
    pub orders: Vec<Known>,
    /// All that the provider has reported as taken, and as given back.
    pub received: i64,
    pub returned: i64,
    pub receipts: u64,
    /// The classes of finished offers that a catalog has left without room for their tickets.
    /// Their counts mean nothing any more.
    pub outgrown: BTreeSet<(Id, Id)>,
    /// The retimings that ticket holders are told of in the next step.
    pub notices: Vec<Notice>,
    pub paused: Vec<Id>,
    /// Each with its target and class.
    pub releases: Vec<(Id, Id, Release)>,
    pub keys: BTreeMap<Id, KeyHolder>,
    pub registered: Vec<KeyedHash>,
    pub passes: BTreeMap<(Id, KeyedHash), Pass>,
    /// Each with its entries as they were when it was sealed.
    pub draws: BTreeMap<Id, (Draw, Vec<Order>)>,
    /// Forms that were refused for a cause that no promised form has met yet.
    pub worth_promising: Vec<Form>,
    pub coverage: Coverage,
}

impl Known {
    pub fn is_live(&self) -> bool {
        matches!(self.order.status, Status::Held | Status::Paid)
    }
}

impl Model {
    pub fn begin(&mut self, clock: Time, retired: &[Serial], journal: &History) {
        self.now = self.now.max(clock);
        self.expire_orders();
        self.tell_of_retimings();
        self.expire_passes();
        self.serve_lines(journal);
        self.advance_draws(journal);
        self.serve_lines(journal);
        for serial in retired {
            let index = serial.0 as usize - 1;
            assert!(self.may_retire(&self.orders[index]), "{serial:?} left memory too soon");
            self.orders[index].in_memory = false;
            let is_refusal = self.orders[index].order.status == Status::Refused;
            self.coverage.note(if is_refusal { "refusal retired" } else { "retired" });
            self.coverage.note_if(self.orders[index].is_kept_refusal, "kept refusal retired");
        }
    }

    fn may_retire(&self, Known { order, in_memory, .. }: &Known) -> bool {
        if order.status == Status::Refused {
            return *in_memory && order.pay_by.plus(DAY) <= self.now;
        }
        let listing = Listing::find(&self.catalog, &order.tickets[0].offer);
        let journey = order.tickets[0].journey.as_ref();
        *in_memory
            && journey.is_none_or(|journey| journey.arrives.plus(DAY) <= self.now)
            && [Status::Paid, Status::Expired, Status::Cancelled].contains(&order.status)
            && messages(order).is_empty()
            && order.placed_at.plus(2 * HOUR) < self.now
            && listing.is_none_or(|listing| listing.ends.plus(DAY) <= self.now)
    }

    /// `journal` shows what the engine chose. `told` is its answer, if it gave one.
    pub fn apply(&mut self, command: &Command, journal: &History, told: Option<&Answer>) {
        let expected = match command {
            Command::Travels(people) => return self.judge_travels(people, told),
            Command::Place(form) => self.place(form, journal),
            Command::PlaceMany(forms) => {
                self.coverage.note("placed in bulk");
                Ok(Outcome::Many(forms.iter().map(|form| self.place(form, journal)).collect()))
            }
            Command::OnOrder { target, actor, action } => {
                self.act(*target, *actor, action, journal)
            }
            Command::Find { document, buyer } => Ok(self.find(*document, *buyer)),
            Command::Admit { offer, visitor, percent } => {
                self.admit(offer, *visitor, *percent, journal.sequence)
            }
            Command::Reveal { offer, round, signature } => self.reveal(offer, *round, signature),
            Command::Displace { person, offer, own_secret } => {
                Ok(self.displace(*person, offer.as_ref(), *own_secret))
            }
            Command::Change(change) => self.change(change),
            Command::ReadOutbox { destination, after, most } => {
                let mut lane = self.outbox();
                lane.retain(|message| {
                    message.destination == *destination && Some(*message) > *after
                });
                lane.sort();
                lane.truncate(*most as usize);
                let with_order =
                    |m: Message| (m, self.stored(&self.orders[m.order.0 as usize - 1]));
                Ok(Outcome::Outbox(lane.into_iter().map(with_order).collect()))
            }
            Command::ChangeCatalog { catalog, replaces_version, blob, .. } => {
                self.change_catalog(catalog, *replaces_version, *blob, journal, told);
                return self.serve_lines(journal);
            }
            Command::CheckIn { .. } => unreachable!("only the gates send {command:?}"),
            Command::Erase(_)
            | Command::Many(_)
            | Command::FillBatch(_)
            | Command::CallOffProgress(_) => {
                unreachable!("only the market sends {command:?}")
            }
            Command::KeepTime => return assert_eq!(journal.time, self.now, "time was not kept"),
        };
        if let Some(told) = told {
            assert_eq!(*told, expected, "the engine and the model disagree on {command:?}");
        }
        match &expected {
            Ok(_) => self.serve_lines(journal),
            Err(refusal) => {
                self.coverage.note_refusal(refusal);
                let is_hint = matches!(refusal, Refusal::SoldOut { seat_change_at, .. } if !seat_change_at.is_empty());
                self.coverage.note_if(is_hint, "told where to change seats");
            }
        }
    }

    /// The orders in memory.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Order> {
        self.orders.iter().filter(|known| known.in_memory).map(|known| &known.order)
    }

    pub fn stored(&self, Known { order, sealed, .. }: &Known) -> StoredOrder {
        StoredOrder {
            order: order.clone(),
            sealed: sealed.clone(),
            place: self.place_of(order),
            places: Vec::new(),
        }
    }

    fn store(&mut self, order: Order) {
        let known = &mut self.orders[order.serial.0 as usize - 1];
        if order.status == Status::Refused {
            known.sealed.clear();
        }
        known.order = order;
    }

    fn find(&mut self, document: KeyedHash, buyer: Buyer) -> Outcome {
        let matches = |Known { order, in_memory, .. }: &&Known| {
            let is_named = order.keys.contact_document == Some(document)
                || order.tickets.iter().any(|ticket| ticket.person == document);
            *in_memory && is_named && life::may_open(Actor::Buyer(buyer), order)
        };
        let found: Vec<_> =
            self.orders.iter().filter(matches).map(|known| self.stored(known)).collect();
        self.coverage.note_if(!found.is_empty(), "found");
        Outcome::Orders(found)
    }

    /// The id of a retired order may come again on another form, which then owns it.
    fn index_of_form(&self, form: KeyedHash) -> Option<usize> {
        self.orders.iter().rposition(|known| known.in_memory && known.order.keys.form == form)
    }

    pub fn outbox(&self) -> Vec<Message> {
        self.orders.iter().flat_map(|known| messages(&known.order)).collect()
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

fn messages(order: &Order) -> Vec<Message> {
    let refunds = order.payments.iter().zip(0..).filter_map(|(payment, attempt)| {
        let due = payment.refunds.first().filter(|refund| refund.state.is_owed())?.at;
        Some((Destination::Refunds(payment.method.provider()), due, Some(attempt)))
    });
    let is_checked = order.extra().check == Some(Check::Pending);
    let check = is_checked.then_some((Destination::IdentityService, order.placed_at, None));
    let message = |(destination, due, attempt): (_, _, Option<u8>)| Message {
        destination,
        due,
        order: order.serial,
        attempt,
        refund: attempt.and(Some(0)),
    };
    refunds.chain(check).map(message).collect()
}

fn is_public(channel: Channel) -> bool {
    [Channel::Public, Channel::Exempt].contains(&channel)
}

fn extra(order: &mut Order) -> &mut Extra {
    order.extra.get_or_insert_default()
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
