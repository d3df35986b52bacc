//! One seller's engine with its journal: recovery, and the step that decides and commits.
//! It has no thread or clock, so the simulator can drive it.

use onsale_engine::people::Limits;
use onsale_engine::records::{Batch, Record};
use onsale_engine::values::Time;
use onsale_engine::{Action, Command, Engine, Outcome, Refusal, Target};
use onsale_store::{Seller, Store, StoreError};

use crate::catalogs;

const REPLAY_BYTES: usize = 4 << 20;

pub struct Writer {
    seller: Seller,
    store: Store,
    pub engine: Engine,
    /// The last batch that the tables had at recovery.
    pub(crate) loaded_through: u64,
    /// The size of every batch after that one.
    pub(crate) journalled_bytes: u64,
}

impl Writer {
    /// Loads the live rows from one snapshot of the tables, and replays the journal after them.
    /// The journal must not be trimmed meanwhile.
    pub fn recover(seller: &Seller, store: &Store, limits: Limits) -> Result<Writer, StoreError> {
        let tables = store.tables.snapshot(seller)?;
        let read_catalog = |activation: &_| catalogs::read(&*tables, activation);
        let loaded_through = tables.position().sequence;
        let mut engine = Engine::at(tables.position(), limits);
        let mut load = |record: &Record| engine.load(record, read_catalog);
        tables.activation().map(Record::Catalog).iter().try_for_each(&mut load)?;
        tables.each_live_record(&mut load)?;
        tables.archived()?.into_iter().try_for_each(|pool| load(&Record::Archived(pool)))?;
        tables.outbox()?.into_iter().try_for_each(|message| load(&Record::Outgoing(message)))?;

        check_overlap(&store.journal.read(seller, loaded_through, 1)?, loaded_through)?;
        let mut journalled_bytes = 0;
        loop {
            let next = engine.position().sequence + 1;
            let batches = store.journal.read(seller, next, REPLAY_BYTES)?;
            if batches.is_empty() {
                let (seller, store) = (seller.clone(), store.clone());
                return Ok(Writer { seller, store, engine, loaded_through, journalled_bytes });
            }
            for batch in &batches {
                engine.replay(batch, read_catalog)?;
                journalled_bytes += batch.bytes.len() as u64;
            }
        }
    }

    /// Decides `commands` and commits what they changed. `folded` is the last batch in the tables.
    ///
    /// After an error, memory holds changes that may or may not have reached the journal. Only the
    /// journal knows, so the caller drops this writer and recovers.
    pub fn step<'a>(
        &mut self,
        now: Time,
        folded: u64,
        commands: impl IntoIterator<Item = &'a Command>,
    ) -> Result<Vec<Result<Outcome, Refusal>>, StoreError> {
        self.engine.begin(now, folded);
        let commands = commands.into_iter();
        let mut outcomes = Vec::with_capacity(commands.size_hint().0);
        for command in commands {
            self.recall_for(command)?;
            outcomes.push(self.engine.apply(command));
        }
        if let Some(batch) = self.engine.finish() {
            self.store.journal.append(&self.seller, &batch)?;
            self.journalled_bytes += batch.bytes.len() as u64;
        }
        Ok(outcomes)
    }

    /// Brings back a retired order that `command` would change. Reading it here, between two
    /// commands, is what makes sure that it is the latest version.
    fn recall_for(&mut self, command: &Command) -> Result<(), StoreError> {
        if let Command::OnOrder { target: Target::Serial(serial), actor, action } = *command
            && action != Action::Look
            && serial <= self.engine.position().last_serial
            && !self.engine.holds(serial)
            && let Some(stored) = self.store.tables.snapshot(&self.seller)?.order(serial)?
            && actor.may_open(&stored.order)
        {
            self.engine.recall(&stored);
        }
        Ok(())
    }
}

/// Trimming keeps the last folded batch. A journal without it is not the one that the tables
/// came from, or has lost its end. `batches` start at `folded`.
pub(crate) fn check_overlap(batches: &[Batch], folded: u64) -> Result<(), StoreError> {
    if folded > 0 && batches.first().is_none_or(|batch| batch.sequence != folded) {
        let cause = format!("the tables end at batch {folded}, which the journal does not have");
        return Err(StoreError::Damaged(cause + "; restore both from one backup"));
    }
    Ok(())
}
