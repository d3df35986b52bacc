//! The state machine of one seller: dispatch, and the way records go out and come back.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::catalog::Catalog;
use crate::command::{Command, Outcome, Refusal};
use crate::doors::DrawJobs;
use crate::doors::lottery::DrawKey;
use crate::jobs::Sweep;
use crate::line::STEP_WORK;
use crate::people::Limits;
use crate::records::{
    Activation, Batch, BatchReader, BatchWriter, Counters, Destination, Event, EventPage, Fact,
    FactKey, FormatError, Message, Order, Record, decode_versioned, write_versioned,
};
use crate::state::{KnownKeys, News, State, StateError};
use crate::stock::{Facts, Inventory, InventoryUpdate};
use crate::values::{KeyedHash, Serial, Time};

const LOADED_TOGETHER: usize = 32;
const OUTBOX_PAGE: u32 = 2000;

/// One step is [`Engine::begin`], any number of [`Engine::apply`], and [`Engine::finish`]. Its
/// outcomes may be told only once its batch is durable. If that fails, drop the engine.
pub struct Engine {
    pub(crate) state: State,
    pub(crate) limits: Limits,
    pub(crate) sweep: Sweep,
    pub(crate) draw_key: DrawKey,
    pub(crate) draws: DrawJobs,
    /// How many more decisions the lines may have in this step.
    pub(crate) line_work: usize,
    pub(crate) holds_from: Time,
    pub(crate) changed: Vec<Serial>,
    /// Whose hands the cash of the present command goes through.
    pub(crate) clerk: Option<KeyedHash>,
    /// Of this step.
    pub(crate) events: Vec<Event>,
    batch: BatchWriter,
    scratch: Vec<u8>,
}

/// How far a seller's tables have come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position {
    /// The last batch.
    pub sequence: u64,
    pub time: Time,
    pub last_serial: Serial,
}

impl Engine {
    /// An engine to [`Engine::load`] the tables into, and then to [`Engine::replay`] the rest.
    pub fn at(position: Position, limits: Limits, draw_key: DrawKey) -> Engine {
        let mut state = State::default();
        (state.sequence, state.now) = (position.sequence, position.time);
        state.last_serial = position.last_serial;
        let sweep = Sweep::after(position.time);
        let (draws, line_work, holds_from, changed, events, batch, scratch) = Default::default();
        Engine {
            state,
            limits,
            sweep,
            draw_key,
            draws,
            line_work,
            holds_from,
            changed,
            clerk: None,
            events,
            batch,
            scratch,
        }
    }

    /// `catalog` reads the blob that an activation names.
    pub fn load<E: From<StateError>>(
        &mut self,
        record: &Record,
        catalog: impl Fn(&Activation) -> Result<Arc<Catalog>, E>,
    ) -> Result<(), E> {
        let catalog = match record {
            Record::Catalog(activation) => Some(catalog(activation)?),
            _ => None,
        };
        Ok(self.state.put(record, catalog)?)
    }

    pub fn replay<E: From<StateError> + From<FormatError>>(
        &mut self,
        batch: &Batch,
        catalog: impl Fn(&Activation) -> Result<Arc<Catalog>, E>,
    ) -> Result<(), E> {
        if batch.sequence != self.state.sequence + 1 {
            return Err(
                StateError::Gap { after: self.state.sequence, found: batch.sequence }.into()
            );
        }
        let records = BatchReader::new(&batch.bytes)?;
        (self.state.sequence, self.state.now) = (batch.sequence, records.time);
        self.sweep = Sweep::after(records.time);
        // That batch has them.
        self.state.reminders.drop_due(records.time);
        self.load_all(records, catalog)
    }

    /// Like [`Engine::load`] for each. A few orders at a time wait for their indexes together.
    pub fn load_all<E: From<StateError> + From<FormatError>>(
        &mut self,
        mut records: BatchReader,
        catalog: impl Fn(&Activation) -> Result<Arc<Catalog>, E>,
    ) -> Result<(), E> {
        let mut few = Vec::with_capacity(LOADED_TOGETHER);
        loop {
            for record in records.by_ref().take(LOADED_TOGETHER) {
                few.push(match record? {
                    record @ Record::Order(bytes) => {
                        (record, Some(decode_versioned::<Order>(bytes)?))
                    }
                    record => (record, None),
                });
            }
            if few.is_empty() {
                return Ok(());
            }
            for order in few.iter().filter_map(|(_, order)| order.as_ref()) {
                self.state.warm(&order.keys, order.tickets.iter().map(|ticket| ticket.person));
            }
            for loaded in &few {
                match loaded {
                    (Record::Order(bytes), Some(order)) => self.state.put_order(order, bytes)?,
                    (record, _) => self.load(record, &catalog)?,
                }
            }
            few.clear();
        }
    }

    /// For steps that are decided as of an earlier time: their buyers still get a whole hold.
    pub fn count_holds_from(&mut self, time: Time) {
        self.holds_from = time;
    }

    /// Moves the time on, and does a slice of what has fallen due. `folded` is the last batch
    /// that the tables have.
    pub fn begin(&mut self, now: Time, folded: u64) {
        self.state.sequence += 1;
        self.state.now = self.state.now.max(now);
        self.changed.clear();
        self.state.news = News::default();
        self.line_work = STEP_WORK;
        self.call_off_slice();
        self.disruption_slice();
        self.expire_slice();
        self.state.lines.ring_alarms(self.state.now);
        self.serve_lines();
        self.draw_slice();
        self.serve_lines();
        self.retire_slice(folded);
    }

    /// Changes nothing, but makes `commands` quicker to apply.
    pub fn expect<'a>(&self, commands: impl Iterator<Item = &'a Command>) {
        for form in commands.flat_map(Command::forms) {
            self.state.warm(&form.keys, form.people.iter().copied());
        }
    }

    pub fn apply(&mut self, command: &Command) -> Result<Outcome, Refusal> {
        let outcome = self.dispatch(command);
        self.serve_lines();
        outcome
    }

    fn dispatch(&mut self, command: &Command) -> Result<Outcome, Refusal> {
        match command {
            Command::PlaceMany(forms) => {
                let place = |form| {
                    let outcome = self.place(form);
                    self.serve_lines();
                    outcome
                };
                Ok(Outcome::Many(forms.iter().map(place).collect()))
            }
            Command::Admit { offer, visitor, percent } => self.admit(offer, *visitor, *percent),
            Command::Reveal { offer, round, signature } => {
                self.reveal(offer, *round, signature).map(|()| Outcome::Done)
            }
            Command::Displace { person, offer, own_secret } => {
                Ok(self.displace(*person, offer.as_ref(), *own_secret))
            }
            Command::Change(change) => self.change_by_staff(change),
            Command::Place(form) => self.place(form),
            Command::CheckIn { people, scan } => self.check_in(people, scan),
            Command::OnOrder { target, actor, action } => self.act(*target, *actor, action),
            Command::Find { document, buyer } => Ok(self.find(*document, *buyer)),
            Command::ChangeCatalog { catalog, replaces_version, blob, rebooks } => {
                self.change_catalog(catalog, (*replaces_version, *rebooks), *blob)
            }
            Command::Many(commands) => {
                Ok(Outcome::Many(commands.iter().map(|one| self.apply(one)).collect()))
            }
            Command::Erase(wish) => Ok(self.erase(wish)),
            Command::FillBatch(kind) => Ok(self.fill_batch(*kind)),
            Command::ReadOutbox { .. } | Command::CallOffProgress(_) => self.read(command),
            Command::Travels(people) => Ok(Outcome::Travels(self.travels(people))),
            Command::KeepTime => {
                self.batch.keep_time();
                let work_is_due = self.next_deadline(u64::MAX) <= self.state.now;
                Ok(Outcome::Time { work_is_due, waits_for_tables: self.sweep.waits_for > 0 })
            }
        }
    }

    /// The batch to journal, unless nothing changed.
    pub fn finish(&mut self) -> Option<Batch> {
        if !self.events.is_empty() {
            let (at, events) = (self.state.now, std::mem::take(&mut self.events));
            let last = self.state.counters.events + events.len() as u64;
            self.put_fact(Fact::Events(EventPage { last, at, events }));
            self.put_fact(Fact::Counters(Counters { events: last, ..self.state.counters }));
        }
        let bytes = self.batch.finish(self.state.now);
        self.state.sequence -= u64::from(bytes.is_none());
        bytes.map(|bytes| Batch { sequence: self.state.sequence, bytes })
    }

    /// When the next step is needed even if no command comes.
    pub fn next_deadline(&self, folded: u64) -> Time {
        let hold = self.state.next_deadline();
        if folded < self.sweep.waits_for { hold } else { hold.min(self.sweep.due) }
    }

    /// The changes to the inventory since the last call; all of it the first time.
    pub fn publish(&mut self) -> InventoryUpdate {
        self.state.claims.publish(self.state.lines.publish())
    }

    /// The orders from earlier steps or commands that the last step changed. Some come twice.
    pub fn changed(&self) -> &[Serial] {
        &self.changed
    }

    /// Of the last step.
    pub fn news(&self) -> &News {
        &self.state.news
    }

    /// The stored forms that count against [`Limits::queued_forms`].
    pub fn queued_forms(&self) -> u32 {
        self.state.lines.queued
    }

    /// The message that is next for each destination.
    pub fn first_messages(&self) -> impl Iterator<Item = Message> {
        self.outbox_lengths().filter_map(|(destination, _)| self.state.outbox.first(destination))
    }

    pub fn last_event(&self) -> u64 {
        self.state.counters.events
    }

    pub fn known_forms(&self) -> KnownKeys {
        self.state.known_forms()
    }

    /// Has the documents on live tickets.
    pub fn known_people(&self) -> KnownKeys {
        self.state.known_people()
    }

    /// The people who have got a place on a train since the last call, or the latest of them.
    pub fn take_travellers(&mut self) -> VecDeque<KeyedHash> {
        std::mem::take(&mut self.state.travellers)
    }

    /// Between steps.
    pub fn position(&self) -> Position {
        let State { sequence, now, last_serial, .. } = self.state;
        Position { sequence, time: now, last_serial }
    }

    pub fn catalog_version(&self) -> u64 {
        self.state.catalog_version
    }

    /// Until this batch is folded, the tables cannot find every retired order by its keys.
    pub fn last_retirement(&self) -> u64 {
        self.state.retired_in
    }

    pub fn holds(&self, serial: Serial) -> bool {
        self.state.shelf.order(serial).is_some()
    }

    pub fn orders_in_memory(&self) -> u64 {
        self.state.shelf.len()
    }

    /// How many messages wait for each destination that has any.
    pub fn outbox_lengths(&self) -> impl Iterator<Item = (Destination, usize)> {
        self.state.outbox.lengths()
    }

    pub(crate) fn inventory(&self) -> &Inventory {
        &self.state.claims.inventory
    }

    pub(crate) fn facts(&self) -> &Facts {
        &self.inventory().facts
    }

    pub(crate) fn put_fact(&mut self, fact: Fact) {
        self.put(&Record::Fact(fact));
    }

    pub(crate) fn forget(&mut self, key: FactKey) {
        self.put(&Record::Forget(key));
    }

    pub(crate) fn put(&mut self, record: &Record) {
        self.put_with(record, None);
    }

    pub(crate) fn put_with(&mut self, record: &Record, catalog: Option<&Arc<Catalog>>) {
        self.batch.push(record);
        self.state.put(record, catalog.cloned()).expect("a checked change fits the state");
    }

    pub(crate) fn read_outbox(
        &self,
        destination: Destination,
        after: Option<Message>,
        most: u32,
    ) -> Outcome {
        let due =
            self.state.outbox.after(destination, after).take_while(|m| m.due <= self.state.now);
        let with_order = |message: Message| {
            Some((message, self.state.with_personal(self.state.order(message.order)?)))
        };
        Outcome::Outbox(due.take(most.min(OUTBOX_PAGE) as usize).filter_map(with_order).collect())
    }

    /// Every rule ends here. What the order's new version means for the ledger and the events follows.
    pub(crate) fn put_order(&mut self, order: &mut Order) {
        if order.is_erased() {
            order.stay_erased(self.state.now);
        }
        let earlier = self.state.order(order.serial);
        earlier.as_ref().inspect(|earlier| self.book(earlier, order));
        self.note_events(earlier.as_ref(), order);
        self.write_order(order, earlier);
    }

    pub(crate) fn write_order(&mut self, order: &Order, earlier: Option<Order>) {
        if order.serial <= self.state.last_serial {
            self.changed.push(order.serial);
        }
        self.scratch.clear();
        write_versioned(order, &mut self.scratch);
        self.batch.push(&Record::Order(&self.scratch));
        self.state
            .replace_order(earlier, order, &self.scratch)
            .expect("a checked order fits the state");
    }
}
