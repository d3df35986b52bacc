//! Looks for the cause of each alert, once a tick. It reads only what other threads have left in
//! memory, and waits for neither the writer nor the store.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use onsale_engine::doors::lottery::round_is_due;
use onsale_engine::records::{Destination, Message, Provider};
use onsale_engine::values::{Id, Time};

use super::{Alert, TICK};

use crate::{Node, SellerHandle};

const WRITER_SECONDS: u32 = 5;
const FOLDER_SECONDS: u32 = 30;
const OUTBOX_SECONDS: u32 = 30;
const DRAND_SECONDS: u32 = 30;
/// Low is less than this, and less than a fifth of the disk.
const LOW_BYTES: u64 = 4 << 30;

/// Follows a counter from tick to tick.
#[derive(Default)]
struct Pulse {
    count: u64,
    still_ticks: u32,
}

impl Pulse {
    /// By how much it has risen.
    fn take(&mut self, count: u64) -> u64 {
        let risen = count - std::mem::replace(&mut self.count, count);
        self.still_ticks = if risen > 0 { 0 } else { self.still_ticks.saturating_add(1) };
        risen
    }

    /// Going by ticks, a pause of the whole machine is not taken for that of one thread.
    fn has_stopped(&mut self, count: u64, seconds: u32) -> bool {
        self.take(count);
        (TICK * self.still_ticks).as_secs() >= seconds.into()
    }
}

#[derive(Default)]
pub(super) struct Troubles {
    sellers: BTreeMap<Id, SellerTroubles>,
    /// For each database.
    folders: Vec<Pulse>,
}

#[derive(Default)]
struct SellerTroubles {
    refusals: Pulse,
    writer: Pulse,
    /// Counts the ticks at which its database was away.
    away: Pulse,
    late_payments: Pulse,
    wrong_payments: Pulse,
    conflicts: Pulse,
    /// Counts the ticks at which the seller had a writer.
    led: Pulse,
    /// The first message for each destination, and since when it has been.
    first_messages: Vec<(Message, Time)>,
}

impl Troubles {
    pub fn find(&mut self, alert: Alert, node: &Node) -> Option<String> {
        let now = node.clock().now();
        let mut of_sellers =
            |find: &dyn Fn(&mut SellerTroubles, &SellerHandle) -> Option<String>| {
                // Each is asked, since each has its pulses to take.
                let sellers = node.sellers().into_iter();
                let found = sellers.filter_map(|handle| {
                    let id = &handle.seller.id;
                    let trouble = find(self.sellers.entry(id.clone()).or_default(), &handle)?;
                    let trouble = format!("Seller {id}: {trouble}");
                    handle.progress.live.troubles.note(alert, &trouble, now);
                    Some(trouble)
                });
                found.reduce(|first, _| first)
            };
        match alert {
            Alert::Saturation => of_sellers(&|seller, handle| seller.saturation(handle, node)),
            Alert::StalledJournal => of_sellers(&SellerTroubles::journal),
            Alert::LatePayments => of_sellers(&SellerTroubles::late_payments),
            Alert::StalledOutbox => of_sellers(&|seller, handle| seller.outbox(handle, now)),
            Alert::OverdueDraw => of_sellers(&|_, handle| overdue_draw(handle, now)),
            Alert::NoWriter => of_sellers(&SellerTroubles::writer),
            Alert::TripConflict => of_sellers(&SellerTroubles::conflicts),
            Alert::WrongPayments => of_sellers(&SellerTroubles::wrong_payments),
            Alert::Tasks => of_sellers(&|_, handle| tasks(handle)),
            Alert::DatabaseAway => node.shared.databases.iter().find_map(|database| {
                let cause = database.absence()?;
                Some(format!("Its sellers take no orders, because {cause}. Searches go on."))
            }),
            Alert::StalledFolding => self.folding(node),
            Alert::UndeliveredEvents => node.undelivered_events(),
            Alert::ClockJump => {
                node.clock().jump().map(|cause| format!("New orders are refused, because {cause}."))
            }
            Alert::LowDisk => low_disk(node),
            Alert::FailedAudit => node.last_audit()?.failure.map(|failure| {
                format!("The last audit failed: {failure}. Run `onsale audit` for its findings.")
            }),
        }
    }

    fn folding(&mut self, node: &Node) -> Option<String> {
        for handle in node.sellers() {
            let progress = &handle.progress;
            progress.lag.lock().note(progress.head.load(Relaxed), progress.folded.load(Relaxed));
        }
        self.folders.resize_with(node.shared.databases.len(), Pulse::default);
        let causes =
            node.shared.databases.iter().zip(&mut self.folders).filter_map(|(database, pulse)| {
                let hangs =
                    pulse.has_stopped(database.folding.rounds.load(Relaxed), FOLDER_SECONDS);
                let hang = hangs.then(|| format!("a step has taken over {FOLDER_SECONDS} s"));
                database
                    .folding
                    .failure()
                    .filter(|_| database.absence().is_none())
                    .map(|cause| cause.to_string())
                    .or(hang)
            });
        let cause = causes.reduce(|first, _| first)?;
        Some(format!(
            "Folding has stopped: {cause}. Check the disk, and who else has the tables open."
        ))
    }
}

impl SellerTroubles {
    fn saturation(&mut self, handle: &SellerHandle, node: &Node) -> Option<String> {
        let most = node.shared.limits.queued_forms;
        if self.refusals.take(handle.lanes.refusals()) > 0 {
            Some("the writer's lanes are full. Put a waiting room or a draw in front.".to_owned())
        } else {
            (handle.progress.queued_forms.load(Relaxed) >= most.into()).then(|| {
                format!("{most} forms are stored, and more are refused. Raise `queued_forms`.")
            })
        }
    }

    fn journal(&mut self, handle: &SellerHandle) -> Option<String> {
        let hangs = self.writer.has_stopped(handle.progress.steps.load(Relaxed), WRITER_SECONDS);
        let hang = hangs.then(|| format!("a batch has taken over {WRITER_SECONDS} s"));
        // A node of a cluster counts as working again as soon as it has loaded the seller.
        let commit = handle.peer.as_ref().and_then(|peer| peer.failed_commit.lock().take());
        let failure = handle.failure.read().as_ref().map(|cause| cause.to_string());
        let cause = failure.or(commit).or(hang);
        // An outage has an alert of its own, and the writer takes a moment to get over it.
        let is_away = handle.database.outpost.as_ref().is_some_and(|outpost| outpost.is_in_doubt());
        let is_over = self.away.has_stopped(self.away.count + u64::from(is_away), WRITER_SECONDS);
        let cause = cause.filter(|_| is_over || self.away.count == 0)?;
        Some(format!("nothing is sold, because {cause}. Check the disk."))
    }

    fn writer(&mut self, handle: &SellerHandle) -> Option<String> {
        let has_holder = handle.peer.as_ref()?.lease.lock().as_ref()?.holder.is_some();
        let is_fine = has_holder || handle.database.absence().is_some();
        self.led.has_stopped(self.led.count + u64::from(is_fine), WRITER_SECONDS).then(|| {
format!("no node has been its writer for {WRITER_SECONDS} s. Forms are stored, and holders cannot pay. Check the nodes' logs.")
})
    }

    fn conflicts(&mut self, handle: &SellerHandle) -> Option<String> {
        let count = handle.progress.conflicts.load(Relaxed);
        (self.conflicts.take(count) > 0).then(|| {
format!("a ticket overlaps its holder's journey with another seller ({count} since the start). The export flags both orders `trip_conflict`; cancel one.")
})
    }

    fn late_payments(&mut self, handle: &SellerHandle) -> Option<String> {
        let count = handle.progress.late_payments.load(Relaxed);
        (self.late_payments.take(count) > 0).then(|| {
            format!(
                "money came after its hold had ended ({count} in all since the start). \
                 Check the payment provider's delay, or lengthen `hold`."
            )
        })
    }

    fn wrong_payments(&mut self, handle: &SellerHandle) -> Option<String> {
        let count = handle.progress.wrong_payments.load(Relaxed);
        (self.wrong_payments.take(count) > 0).then(|| {
            format!(
                "money came in a wrong amount or currency, or for the second time ({count} in all \
                 since the start). It bought nothing, and goes back. The export flags its order."
            )
        })
    }

    fn outbox(&mut self, handle: &SellerHandle, now: Time) -> Option<String> {
        let earlier = std::mem::take(&mut self.first_messages);
        if !handle.is_writer() {
            return None;
        }
        let firsts = handle.progress.first_messages.lock().clone();
        // The others wait for a person, or are asked about again and again while all is well.
        let is_sent_once = |m: &&Message| {
            matches!(
                m.destination,
                Destination::IdentityService
                    | Destination::Checkouts(_)
                    | Destination::Refunds(Provider::Test)
            )
        };
        let sent = firsts.iter().filter(is_sent_once);
        let dated = |first: &Message| earlier.iter().find(|(known, _)| known == first).copied();
        self.first_messages = sent.map(|first| dated(first).unwrap_or((*first, now))).collect();
        let troubles = handle.progress.troubles.0.lock();
        if let Some((destination, (_, error))) =
            troubles.iter().find(|(_, (since, _))| since.plus(OUTBOX_SECONDS) <= now)
        {
            let (name, waiting) = (destination.name(), handle.progress.outbox_len(*destination));
            return Some(format!(
                "every call for {name} has failed for {OUTBOX_SECONDS} s, and {waiting} wait: {error}"
            ));
        }
        let mut firsts = self.first_messages.iter();
        let (first, _) = firsts.find(|(_, since)| since.plus(OUTBOX_SECONDS) <= now)?;
        Some(format!(
            "a message for {} has waited over {OUTBOX_SECONDS} s, and {} wait in all. \
             Check that service, and its table in the configuration.",
            first.destination.name(),
            handle.progress.outbox_len(first.destination),
        ))
    }
}

fn tasks(handle: &SellerHandle) -> Option<String> {
    let count = handle.progress.outbox_len(Destination::Staff);
    (count > 0 && handle.is_writer()).then(|| {
        format!(
            "late money, failed refunds or returned debits wait for staff ({count} in all). \
             Run `onsale tasks`."
        )
    })
}

fn overdue_draw(handle: &SellerHandle, now: Time) -> Option<String> {
    let view = handle.view();
    let draws = view.inventory.facts.draws();
    let (round, offer) =
        draws.filter_map(|draw| Some((draw.awaited_round()?, &draw.offer))).min()?;
    let due = round_is_due(round);
    (due.plus(DRAND_SECONDS) <= now).then(|| {
        format!(
            "the draw of {offer} waits for drand's round {round}, which was due at {due}. \
             Check that the server can reach the relays in [drand]."
        )
    })
}

fn low_disk(node: &Node) -> Option<String> {
    let disk = (*node.shared.databases[0].folding.disk.lock())?;
    (disk.free_bytes < LOW_BYTES.min(disk.size_bytes / 5)).then(|| {
        let [free, spare] = [disk.free_bytes, disk.spare_bytes].map(|bytes| bytes >> 20);
        format!("The store's disk has {free} MiB free, and new orders stop at {spare}. Make room.")
    })
}
