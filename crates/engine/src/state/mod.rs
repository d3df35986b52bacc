//! What is live, and its indexes. [`State::put`] is the only mutation: the writer, recovery and
//! loading all use it, so a change of rules can never change what was sold.

mod agenda;
mod claims;
mod deadlines;
mod index;
mod lines;
mod news;
mod outbox;
mod shelf;
mod tallies;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

pub use index::KnownKeys;
pub use news::News;

pub(crate) use claims::{Spot, tenure_of};
pub(crate) use lines::Head;

use self::claims::Claims;
use self::deadlines::Deadlines;
use self::index::Index;
use self::lines::Lines;
use self::outbox::Outbox;
use self::shelf::Shelf;
use self::tallies::Tallies;
use crate::MOST_FOUND;
use crate::catalog::{Catalog, Run};
use crate::command::{StoredOrder, Target};
use crate::records::{
    Counters, Fact, FactKey, FactKind, FormKeys, FormatError, Method, Order, Record, Status,
    Ticket, TicketState, decode_versioned,
};
use crate::values::{Id, KeyedHash, Serial, Time};

/// After a start, so many of the latest travellers are checked again.
const MOST_TRAVELLERS: usize = 65_536;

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
    pub outbox: Outbox,
    /// Within a step they run ahead of their record, which is put at its end.
    pub counters: Counters,
    /// The called-off offers that still have orders to end.
    pub calling_off: BTreeSet<Id>,
    pub lines: Lines,
    pub tallies: Tallies,
    pub news: News,
    /// For the check against other sellers' journeys. No decision depends on it.
    pub travellers: VecDeque<KeyedHash>,
    /// When to look at a fact again. Some are outdated.
    fact_deadlines: BTreeSet<(Time, FactKey)>,
    pub deadlines: Deadlines,
    /// When to say that a hold is running out.
    pub reminders: Deadlines,
    forms: Index,
    /// Live and wanted tickets by document. The order's other documents are entered together with its
    /// secret, so that ended orders do not lengthen the search for live ones.
    people: Index,
    /// The public's held orders by contact.
    unpaid: Index,
    /// For each buyer, the last order whose hold ended unpaid, or that ended a row of those.
    struck: Index,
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
            Record::Catalog(activation) => {
                let missing = StateError::MissingCatalog(activation.version);
                self.claims.activate(catalog.ok_or(missing)?, self.now);
                self.catalog_version = activation.version;
                self.review_all();
            }
            Record::Retired(serial, _) => {
                let order = self.order(*serial).ok_or(StateError::MissingOrder(*serial))?;
                self.unindex(&order, false);
                self.forms.remove(order.keys.form, *serial);
                self.shelf.remove(*serial);
                self.retired_in = self.sequence;
            }
            Record::Archived(archived) => self.claims.archive(archived),
            Record::Fact(fact) => self.set_fact(&fact.key(), Some(fact)),
            Record::Forget(key) => self.set_fact(key, None),
        }
        Ok(())
    }

    fn set_fact(&mut self, key: &FactKey, fact: Option<&Fact>) {
        if let Some(Fact::Draw(draw)) = fact {
            self.news.note_draw(self.claims.inventory.facts.draw(&draw.offer), draw);
        }
        match fact {
            Some(Fact::DrawPage(page)) => {
                return self.lines.set_page(&key.name, page.first, Some(page));
            }
            None if key.kind == FactKind::DrawPage => {
                return self.lines.set_page(&key.name, key.number as u32, None);
            }
            // Only the tables need them.
            _ if key.kind == FactKind::DrawResults => return,
            Some(Fact::Events(_)) => return,
            Some(Fact::Counters(counters)) => return self.counters = *counters,
            Some(Fact::CallOff(job)) if job.is_done() => drop(self.calling_off.remove(&job.offer)),
            Some(Fact::CallOff(job)) => drop(self.calling_off.insert(job.offer.clone())),
            Some(Fact::Control(_)) => self.review_all(),
            Some(Fact::Disruption(job)) if job.is_done() => self.review_all(),
            Some(Fact::Pass(pass)) => self.review_fact(pass.deadline(), key.clone()),
            Some(Fact::Draw(draw)) if !draw.is_decided() => {
                self.lines.draws_due.set(&draw.offer, true)
            }
            // A draw's seed is public now, so it is remembered for as long as its offer could come
            // back into the catalog. An event always can.
            Some(Fact::Draw(draw)) => {
                if let Some(at) = Run::earliest_retirement(&draw.offer) {
                    self.review_fact(at.max(self.now.next_midnight()), key.clone());
                }
            }
            _ => {}
        }
        self.claims.set_fact(key, fact);
    }

    fn review_all(&mut self) {
        self.lines.review_all();
        for draw in self.claims.inventory.facts.draws().filter(|draw| !draw.is_decided()) {
            self.lines.draws_due.set(&draw.offer, true);
        }
    }

    pub fn review_fact(&mut self, at: Time, key: FactKey) {
        self.fact_deadlines.insert((at, key));
    }

    pub fn pop_due_fact(&mut self) -> Option<FactKey> {
        self.fact_deadlines.first().filter(|(at, _)| *at <= self.now)?;
        self.fact_deadlines.pop_first().map(|(_, key)| key)
    }

    pub fn next_deadline(&self) -> Time {
        let fact = self.fact_deadlines.first().map_or(Time::NEVER, |(at, _)| *at);
        let is_idle =
            self.calling_off.is_empty() && self.claims.inventory.facts.disruption.is_done();
        let job = if is_idle { Time::NEVER } else { Time(0) };
        self.deadlines
            .next()
            .min(self.reminders.next())
            .min(self.lines.next_deadline())
            .min(fact)
            .min(job)
    }

    /// When a third of a hold is left, unless its buyer has agreed to a debit.
    pub fn reminder(&self, order: &Order) -> Option<Time> {
        let first = order
            .tickets
            .first()
            .filter(|_| order.status == Status::Held && order.latest_by(Method::Bank).is_none())?;
        let hold = self.claims.inventory.catalog().terms_of(&first.offer)?.hold_seconds;
        Some(order.pay_by.plus(-i64::from(hold / 3 + order.bill().extended_seconds)))
    }

    /// The part of [`State::put`] for an order, for callers that have it decoded already.
    pub fn put_order(&mut self, order: &Order, bytes: &[u8]) -> Result<(), StateError> {
        self.replace_order(self.order(order.serial), order, bytes)
    }

    /// `earlier` is the version that is there now.
    pub fn replace_order(
        &mut self,
        earlier: Option<Order>,
        order: &Order,
        bytes: &[u8],
    ) -> Result<(), StateError> {
        let serial = order.serial;
        // Most changes leave the people alone, and their entries are the dearest to reach.
        let same_people =
            earlier.as_ref().is_some_and(|was| named_people(was).eq(named_people(order)));
        match &earlier {
            Some(earlier) => {
                self.news.note_order(earlier, order);
                self.unindex(earlier, same_people);
                if order.is_erased() {
                    self.forms.remove(earlier.keys.form, serial);
                }
            }
            None if order.is_erased() => {}
            None => self.forms.insert(order.keys.form, serial),
        }
        if counts_as_unpaid(order) {
            self.unpaid.insert(order.keys.contact, serial);
        } else if is_in_line(order) {
            self.lines.add(order);
        }
        if let Some(deadline) =
            order.deadline().filter(|&at| earlier.as_ref().and_then(Order::deadline) != Some(at))
        {
            self.deadlines.add(deadline, serial);
        }
        if earlier.as_ref().is_none_or(|was| was.status != order.status)
            && let Some(at) = self.reminder(order).filter(|&at| self.now < at)
        {
            self.reminders.add(at, serial);
        }
        if !order.is_erased() {
            self.note_moves(earlier.as_ref().map_or(&[], |was| &was.tickets), &order.tickets);
        }
        struck_key(order).inspect(|&key| self.struck.insert_latest(key, serial, 1));
        self.tallies.count(order, 1);
        self.outbox.add(order);
        named_people(order)
            .filter(|_| !same_people)
            .for_each(|person| self.people.insert(person, serial));
        other_documents(order).for_each(|key| self.people.insert_latest(key, serial, MOST_FOUND));
        self.shelf.set_order(serial, bytes, self.sequence);
        self.last_serial = self.last_serial.max(serial);
        self.claims.take(order, self.now)
    }

    /// Notes the stock that has been freed, and the people who have got a place on a train.
    fn note_moves(&mut self, earlier: &[Ticket], tickets: &[Ticket]) {
        for (index, ticket) in tickets.iter().enumerate() {
            let was = earlier.get(index).filter(|was| was.is_live());
            if was.is_some_and(|was| {
                ticket.is_live() && (&was.offer, &was.claims) == (&ticket.offer, &ticket.claims)
            }) {
                continue;
            }
            was.inspect(|was| self.lines.freed(&was.offer));
            if ticket.is_live() && ticket.journey.is_some() {
                if self.travellers.len() == MOST_TRAVELLERS {
                    self.travellers.pop_front();
                }
                self.travellers.push_back(ticket.person);
                if self.lines.kinds(&ticket.offer) > 0 && self.has_several_quotas(ticket) {
                    self.lines.freed(&ticket.offer);
                }
            }
        }
    }

    /// A trip that counts in two quotas takes one place and releases two, so the rest gain one.
    fn has_several_quotas(&self, ticket: &Ticket) -> bool {
        let offer = self.claims.inventory.catalog().offer(&ticket.offer);
        let class = offer.and_then(|offer| offer.class(&ticket.class));
        class.is_some_and(|class| class.held_back.quotas.len() > 1)
    }

    fn unindex(&mut self, order: &Order, keeps_people: bool) {
        if counts_as_unpaid(order) {
            self.unpaid.remove(order.keys.contact, order.serial);
        } else if is_in_line(order) {
            self.lines.remove(order);
        }
        struck_key(order).inspect(|&key| self.struck.remove(key, order.serial));
        self.tallies.count(order, -1);
        self.outbox.remove(order);
        let keys = named_people(order).filter(|_| !keeps_people).chain(other_documents(order));
        keys.for_each(|key| self.people.remove(key, order.serial));
        self.claims.release(order);
    }

    pub fn next_serial(&self) -> Serial {
        Serial(self.last_serial.0 + 1)
    }

    pub fn order(&self, serial: Serial) -> Option<Order> {
        let bytes = self.shelf.order(serial)?;
        Some(decode_versioned(bytes).expect("an order was decoded before it was shelved"))
    }

    pub fn with_personal(&self, order: Order) -> StoredOrder {
        let (sealed, mut places) =
            (self.shelf.sealed(order.serial).to_vec(), self.lines.places(&order));
        let place = places.iter().copied().min();
        places.retain(|_| order.live_wait().is_some());
        StoredOrder { order, sealed, place, places }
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

    /// The orders but `except` in which `person` has a live or wanted ticket, and rarely some others.
    pub fn orders_of(&self, person: KeyedHash, except: Serial) -> impl Iterator<Item = Order> {
        let serials = self.people.get(person).into_iter().filter(move |&serial| serial != except);
        serials.filter_map(|serial| self.order(serial))
    }

    pub fn last_struck(&self, key: KeyedHash) -> Option<Order> {
        self.under(&self.struck, key).filter(|order| struck_key(order) == Some(key)).last()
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

    /// Whether the contact of `order` has so many. Against a verified phone, only verified ones count.
    pub fn has_unpaid_orders(&self, order: &Order, at_least: usize) -> bool {
        let (contact, is_verified) = (order.keys.contact, order.extra().phone_verified);
        let counts =
            |o: &Order| o.keys.contact == contact && (!is_verified || o.extra().phone_verified);
        // Counting the index alone settles nearly every case without decoding an order.
        self.unpaid.get(contact).len() >= at_least
            && self.under(&self.unpaid, contact).filter(counts).count() >= at_least
    }

    pub fn warm(&self, keys: &FormKeys, people: impl Iterator<Item = KeyedHash>) {
        self.forms.warm(keys.form);
        self.unpaid.warm(keys.contact);
        people.for_each(|person| self.people.warm(person));
    }

    pub fn known_forms(&self) -> KnownKeys {
        self.forms.shared()
    }

    pub fn known_people(&self) -> KnownKeys {
        self.people.shared()
    }

    fn under(&self, index: &Index, key: KeyedHash) -> impl Iterator<Item = Order> + use<'_> {
        index.get(key).into_iter().filter_map(|serial| self.order(serial))
    }
}

fn counts_as_unpaid(order: &Order) -> bool {
    let is_unpaid = order.status == Status::Held || order.is_unpaid_entry();
    is_unpaid && order.counts_against_contact()
}

fn is_in_line(order: &Order) -> bool {
    order.status == Status::Queued || order.turn().is_some()
}

fn struck_key(order: &Order) -> Option<KeyedHash> {
    let extra = order.extra.as_ref()?;
    let is_noted = extra.struck_at.is_some() || extra.strikes > 0 && order.clears_strikes();
    order.strike_key().filter(|_| is_noted)
}

/// Anybody can make an entry that is not prepaid in anybody's name, so it counts against nobody.
fn binds_holder(order: &Order, ticket: &Ticket) -> bool {
    ticket.state != TicketState::Released && !order.is_unpaid_entry() && !order.is_erased()
}

fn named_people(order: &Order) -> impl Iterator<Item = KeyedHash> {
    order.tickets.iter().filter(|ticket| binds_holder(order, ticket)).map(|ticket| ticket.person)
}

/// An order's other documents, each together with its secret.
fn other_documents(order: &Order) -> impl Iterator<Item = KeyedHash> {
    let released =
        order.tickets.iter().filter(|ticket| !binds_holder(order, ticket) && order.has_people());
    let documents = released.map(|ticket| ticket.person).chain(order.keys.contact_document);
    documents.map(|document| document.with(order.keys.secret))
}
