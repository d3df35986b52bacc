//! The loop that every destination shares: read, deliver, and journal the place.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use onsale_engine::records::Cursor;
use onsale_engine::{Command, StaffChange};
use onsale_providers::Setback;

use super::queue::{Attempt, Queue};
use super::status::Health;
use super::{Outlet, PAUSE, log};
use crate::{Node, NodeError, SellerHandle};

const JOURNAL_PAUSE: Duration = Duration::from_secs(1);
const READ_AT_ONCE: usize = 1024;

pub(super) struct Reader {
    pub seller: Arc<SellerHandle>,
    pub outlet: Outlet,
    pub queue: Queue,
    pub health: Health,
    journalled: Cursor,
    journalled_at: Option<Instant>,
    /// The last batch that the tables had when they had no more to read.
    exhausted_at: Option<u64>,
}

pub(super) async fn run(weak: Weak<Node>, seller: Arc<SellerHandle>, outlet: Outlet) {
    let (key, mut reader) = ((seller.seller.id.clone(), outlet.name()), None::<Reader>);
    while let Some(node) = weak.upgrade() {
        // After a replay, or another node's turn as the writer, the journal knows better.
        reader.take_if(|reader| !seller.is_writer() || !reader.is_current());
        if reader.is_none() {
            node.readers.health.lock().remove(&key);
            if seller.is_writer() {
                reader = Reader::begin(&node, &seller, &outlet).await.ok();
            }
        }
        let mut is_busy = false;
        if let Some(reader) = &mut reader {
            is_busy = reader.step(&node).await;
            node.readers.health.lock().insert(key.clone(), reader.health.clone());
            reader.journal().await;
        }
        drop(node);
        if is_busy { tokio::task::yield_now().await } else { tokio::time::sleep(PAUSE).await }
    }
}

impl SellerHandle {
    pub(super) fn cursor(&self, reader: &str) -> Option<Cursor> {
        self.view().inventory.facts.cursor(reader).cloned()
    }
}

pub(super) fn keep(cursor: &Cursor) -> Command {
    Command::Change(StaffChange::MoveCursor(cursor.clone()))
}

impl Reader {
    async fn begin(
        node: &Node,
        seller: &Arc<SellerHandle>,
        outlet: &Outlet,
    ) -> Result<Reader, NodeError> {
        let cursor = node.cursor_or_start(seller, outlet);
        if seller.cursor(&cursor.reader).is_none() {
            // At once, or a restart would make it begin later.
            seller.call(keep(&cursor)).await?;
        }
        let owes = cursor.owes.clone();
        let owed = node.read_tables(seller, move |tables| {
            let one = |number| Ok(log::read(tables, number - 1, 1)?.first().copied());
            owes.into_iter().map(one).filter_map(Result::transpose).collect()
        });
        Ok(Reader {
            seller: seller.clone(),
            outlet: outlet.clone(),
            queue: Queue::new(cursor.after, owed.await?),
            health: Health { cursor: cursor.clone(), ..Health::default() },
            journalled: cursor,
            journalled_at: None,
            exhausted_at: None,
        })
    }

    fn is_current(&self) -> bool {
        self.seller.view().inventory.facts.cursor(&self.journalled.reader) == Some(&self.journalled)
    }

    /// Says whether there may be more to do at once.
    async fn step(&mut self, node: &Node) -> bool {
        if self.health.cursor.is_off || node.clock().now_ms() < self.queue.paused_until_ms {
            return false;
        }
        let is_busy = match self.outlet.clone() {
            Outlet::StaffMail(mailer) => {
                self.read(node).await || self.tell_staff(node, &mailer).await
            }
            _ => (self.queue.fresh.is_empty() && self.read(node).await) | self.round(node).await,
        };
        (self.health.cursor.after, self.health.cursor.owes) = self.queue.place();
        self.health.oldest = self.queue.fresh.front().map(|first| first.at);
        if self.queue.is_empty() {
            self.health.note_success();
        }
        is_busy
    }

    /// Says whether there was anything. It never asks for folding, so that during a burst the
    /// events wait along with the tables.
    async fn read(&mut self, node: &Node) -> bool {
        let (progress, after) = (&self.seller.progress, self.queue.read);
        let folded = progress.folded.load(Relaxed);
        if progress.last_event.load(Relaxed) <= after || self.exhausted_at == Some(folded) {
            return false;
        }
        let read =
            move |tables: &dyn onsale_store::Snapshot| log::read(tables, after, READ_AT_ONCE);
        // The store's troubles have alerts of their own.
        let Ok(found) = node.read_tables(&self.seller, read).await else { return false };
        self.exhausted_at = (found.len() < READ_AT_ONCE).then_some(folded);
        self.queue.read += found.len() as u64;
        self.queue.fresh.extend(found.iter().filter(|one| self.outlet.wants(one.event.kind)));
        found.len() >= READ_AT_ONCE
    }

    async fn round(&mut self, node: &Node) -> bool {
        let round = self.queue.next_round(node.clock().now_ms());
        if round.is_empty() {
            return false;
        }
        let attempts = self.deliver(node, round).await;
        let is_gone = attempts.iter().any(|(_, one)| *one == Attempt::Failed(Setback::Gone));
        self.health.cursor.is_off = is_gone;
        for number in self.queue.settle(attempts, node.clock().now_ms()) {
            self.note_given_up(node, number);
        }
        true
    }

    async fn journal(&mut self) {
        let (cursor, is_soon) = (&self.health.cursor, |at: Instant| at.elapsed() < JOURNAL_PAUSE);
        if *cursor != self.journalled && !self.journalled_at.is_some_and(is_soon) {
            self.journalled_at = Some(Instant::now());
            if self.seller.is_writer() && self.seller.call(keep(cursor)).await.is_ok() {
                self.journalled = cursor.clone();
            }
        }
    }
}
