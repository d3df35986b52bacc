//! One seller's engine with its journal: recovery, and the step that decides and commits.
//! It has no thread, and is told the time, so the simulator can drive it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use onsale_engine::catalog::Catalog;
use onsale_engine::doors::lottery::DrawKey;
use onsale_engine::people::Limits;
use onsale_engine::records::{Activation, Batch, BatchReader, BatchWriter, Record};
use onsale_engine::values::Time;
use onsale_engine::{Command, Engine, Outcome, Refusal, StateError, Target};
use onsale_store::{Seller, Snapshot, Store, StoreError, checksum_of};

use crate::catalogs;

const CHUNK_BYTES: usize = 64 << 10;
const REPLAY_BYTES: usize = 4 << 20;

type Outcomes = Vec<Result<Outcome, Refusal>>;

pub struct Writer {
    seller: Seller,
    store: Store,
    pub engine: Engine,
    /// The last batch that the tables had at recovery.
    pub(crate) loaded_through: u64,
    /// Each batch after that one with its size, until somebody takes them.
    pub(crate) journalled_bytes: Vec<(u64, u64)>,
    /// Of the last batch, if there is one.
    pub(crate) last_checksum: Option<u32>,
    /// What the last commit took, until somebody takes it.
    pub(crate) commit_time: Option<Duration>,
}

impl Writer {
    /// Loads the live rows from one snapshot of the tables, and replays the journal after them.
    /// The journal must not be trimmed meanwhile.
    pub fn recover(
        seller: &Seller,
        store: &Store,
        limits: Limits,
        draw_key: DrawKey,
    ) -> Result<Writer, StoreError> {
        let tables = store.tables.snapshot(seller)?;
        let read_catalog = |activation: &_| catalogs::read(&*tables, activation);
        let loaded_through = tables.position().sequence;
        let mut engine = Engine::at(tables.position(), limits, draw_key);
        if let Some(activation) = tables.activation() {
            engine.load(&Record::Catalog(activation), read_catalog)?;
        }
        // It says which orders may claim places that are gone.
        let facts = tables.live_facts()?.into_iter();
        let (first, facts): (Vec<_>, Vec<_>) =
            facts.partition(|fact| matches!(fact, onsale_engine::records::Fact::Disruption(_)));
        first.into_iter().try_for_each(|fact| engine.load(&Record::Fact(fact), read_catalog))?;
        load_orders(&*tables, &mut engine)?;
        let mut load = |record: &Record| engine.load(record, read_catalog);
        tables.archived()?.into_iter().try_for_each(|pool| load(&Record::Archived(pool)))?;
        facts.into_iter().try_for_each(|fact| load(&Record::Fact(fact)))?;

        let overlap = store.journal.read(seller, loaded_through, 1)?;
        check_overlap(&overlap, &*tables)?;
        let mut last_checksum = overlap.first().filter(|_| loaded_through > 0).map(checksum_of);
        let mut journalled_bytes = Vec::new();
        loop {
            let next = engine.position().sequence + 1;
            let batches = store.journal.read(seller, next, REPLAY_BYTES)?;
            if batches.is_empty() {
                let (seller, store) = (seller.clone(), store.clone());
                return Ok(Writer {
                    seller,
                    store,
                    engine,
                    loaded_through,
                    journalled_bytes,
                    last_checksum,
                    commit_time: None,
                });
            }
            for batch in &batches {
                engine.replay(batch, read_catalog)?;
                journalled_bytes.push((batch.sequence, batch.bytes.len() as u64));
            }
            last_checksum = batches.last().map(checksum_of);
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
        commands: impl IntoIterator<Item = &'a Command, IntoIter: Clone>,
    ) -> Result<Outcomes, StoreError> {
        let (outcomes, batch) = self.decide(now, folded, commands)?;
        if let Some(batch) = batch {
            let started = Instant::now();
            self.store.journal.append(&self.seller, &batch)?;
            self.note_commit(&batch, started.elapsed());
        }
        Ok(outcomes)
    }

    /// The first half of [`Writer::step`]. Nothing may be told until the batch is committed.
    pub fn decide<'a>(
        &mut self,
        now: Time,
        folded: u64,
        commands: impl IntoIterator<Item = &'a Command, IntoIter: Clone>,
    ) -> Result<(Outcomes, Option<Batch>), StoreError> {
        self.engine.begin(now, folded);
        let commands = commands.into_iter();
        self.engine.expect(commands.clone());
        let mut outcomes = Vec::with_capacity(commands.size_hint().0);
        for command in commands {
            self.recall_for(command)?;
            outcomes.push(self.engine.apply(command));
        }
        Ok((outcomes, self.engine.finish()))
    }

    pub(crate) fn note_commit(&mut self, batch: &Batch, time: Duration) {
        self.commit_time = Some(time);
        self.note(batch);
    }

    /// Replays a batch of another node's. After an error, the caller drops this writer.
    pub fn follow(
        &mut self,
        batch: &Batch,
        catalog: impl Fn(&Activation) -> Result<Arc<Catalog>, StoreError>,
    ) -> Result<(), StoreError> {
        self.engine.follow(batch, catalog)?;
        self.note(batch);
        Ok(())
    }

    fn note(&mut self, batch: &Batch) {
        self.journalled_bytes.push((batch.sequence, batch.bytes.len() as u64));
        self.last_checksum = Some(checksum_of(batch));
    }

    /// Brings back a retired order that `command` would change. Reading it here, between two
    /// commands, is what makes sure that it is the latest version.
    fn recall_for(&mut self, command: &Command) -> Result<(), StoreError> {
        if let Command::Many(commands) = command {
            return commands.iter().try_for_each(|one| self.recall_for(one));
        }
        if let Command::Erase(wish) = command {
            let mut retired = wish.orders.clone();
            retired.retain(|&serial| !self.engine.holds(serial));
            if !retired.is_empty() {
                let orders = self.store.tables.snapshot(&self.seller)?.orders_in(&retired)?;
                orders.into_iter().for_each(|stored| self.engine.recall_to_erase(stored, wish));
            }
        }
        if let Command::OnOrder { target: Target::Retired(serial), actor, .. } = *command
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

/// Reads the live orders on this thread, while another puts them.
fn load_orders(tables: &dyn Snapshot, engine: &mut Engine) -> Result<(), StoreError> {
    let (sender, chunks) = std::sync::mpsc::sync_channel::<Vec<u8>>(8);
    std::thread::scope(|scope| {
        let putting = scope.spawn(move || {
            let no_catalog =
                |activation: &Activation| Err(StateError::MissingCatalog(activation.version));
            for chunk in chunks {
                engine.load_all(BatchReader::new(&chunk)?, no_catalog)?;
            }
            Ok(())
        });
        let mut chunk = BatchWriter::default();
        // Sending fails only once putting has, and that error is the one to tell.
        let send = move |chunk: &mut BatchWriter| {
            drop(chunk.finish(Time(0)).map(|bytes| sender.send(bytes)))
        };
        let read = tables.each_live_record(&mut |record| {
            chunk.push(record);
            if chunk.bytes_written() >= CHUNK_BYTES {
                send(&mut chunk);
            }
            Ok(())
        });
        send(&mut chunk);
        drop(send);
        let put: Result<(), StateError> = putting.join().expect("a panic ends the process");
        read.and(put.map_err(StoreError::from))
    })
}

/// Trimming keeps the last folded batch. A journal without it is not the one that the tables
/// came from, or has lost its end. `batches` start there.
pub(crate) fn check_overlap(batches: &[Batch], tables: &dyn Snapshot) -> Result<(), StoreError> {
    let folded = tables.position().sequence;
    let first = batches.first().map(|batch| (batch.sequence, checksum_of(batch)));
    if folded > 0 && first != Some((folded, tables.batch_checksum())) {
        let cause = format!("the tables end at batch {folded}, which the journal does not have");
        return Err(StoreError::Damaged(cause + "; restore both from one backup"));
    }
    Ok(())
}
