//! Alerts: which are firing, and who is told. They have a thread of their own, so that whatever
//! hangs elsewhere is still seen and reported.

mod hook;
mod sellers;
mod troubles;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures_util::future::join_all;
use onsale_engine::values::Time;
use tokio::sync::watch;

pub(crate) use self::sellers::SellersTroubles;

use self::troubles::Troubles;
use crate::Node;

const TICK: Duration = Duration::from_millis(500);
/// The target of the log's lines on alerts.
pub const ALERT_LOG: &str = "alert";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alert {
    Saturation,
    StalledJournal,
    StalledFolding,
    LowDisk,
    LatePayments,
    FailedAudit,
    StalledOutbox,
    OverdueDraw,
    NoWriter,
    DatabaseAway,
    TripConflict,
    WrongPayments,
    Tasks,
    UndeliveredEvents,
    ClockJump,
}

impl Alert {
    pub const ALL: [Alert; 15] = [
        Alert::Saturation,
        Alert::StalledJournal,
        Alert::StalledFolding,
        Alert::LowDisk,
        Alert::LatePayments,
        Alert::FailedAudit,
        Alert::StalledOutbox,
        Alert::OverdueDraw,
        Alert::NoWriter,
        Alert::DatabaseAway,
        Alert::TripConflict,
        Alert::WrongPayments,
        Alert::Tasks,
        Alert::UndeliveredEvents,
        Alert::ClockJump,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Alert::Saturation => "saturation",
            Alert::StalledJournal => "stalled_journal",
            Alert::StalledFolding => "stalled_folding",
            Alert::LowDisk => "low_disk",
            Alert::LatePayments => "late_payments",
            Alert::FailedAudit => "failed_audit",
            Alert::StalledOutbox => "stalled_outbox",
            Alert::OverdueDraw => "overdue_draw",
            Alert::NoWriter => "no_writer",
            Alert::DatabaseAway => "database_away",
            Alert::TripConflict => "trip_conflict",
            Alert::WrongPayments => "wrong_payments",
            Alert::Tasks => "tasks",
            Alert::UndeliveredEvents => "undelivered_events",
            Alert::ClockJump => "clock_jump",
        }
    }

    /// How long it outlasts its cause, so that one that comes and goes pages only once.
    fn linger_seconds(self) -> u32 {
        match self {
            Alert::FailedAudit | Alert::OverdueDraw | Alert::Tasks => 0,
            Alert::StalledJournal
            | Alert::StalledFolding
            | Alert::StalledOutbox
            | Alert::UndeliveredEvents
            | Alert::ClockJump
            | Alert::NoWriter
            | Alert::DatabaseAway => 15,
            Alert::Saturation | Alert::LowDisk => 30,
            Alert::LatePayments | Alert::TripConflict | Alert::WrongPayments => 600,
        }
    }
}

#[derive(Clone)]
pub struct Firing {
    pub alert: Alert,
    pub since: Time,
    /// The cause as it was last seen, with the remedy. It has no personal data.
    pub detail: String,
}

#[derive(Clone, Default)]
struct State {
    /// How often it has started.
    episodes: u64,
    since: Option<Time>,
    seen_at: Time,
    detail: String,
}

#[derive(Default)]
pub(crate) struct Alerts {
    states: [watch::Sender<State>; Alert::ALL.len()],
    stopping: AtomicBool,
}

impl Alerts {
    /// A node that is stopping would look stalled.
    pub fn stop(&self) {
        self.stopping.store(true, Relaxed);
    }

    fn note(&self, alert: Alert, trouble: Option<String>, now: Time) {
        let name = alert.name();
        self.states[alert as usize].send_if_modified(|state| {
            let was_firing = state.since.is_some();
            if let Some(detail) = trouble {
                if !was_firing {
                    tracing::error!(target: ALERT_LOG, alert = name, detail, "an alert is firing");
                    (state.episodes, state.since) = (state.episodes + 1, Some(now));
                }
                (state.seen_at, state.detail) = (now, detail);
            } else if was_firing && state.seen_at.plus(alert.linger_seconds()) <= now {
                tracing::info!(target: ALERT_LOG, alert = name, "an alert has cleared");
                state.since = None;
            }
            was_firing != state.since.is_some()
        });
    }
}

impl Node {
    /// Those that are firing.
    pub fn alerts(&self) -> Vec<Firing> {
        let firing = |alert: Alert| {
            let state = self.shared.alerts.states[alert as usize].borrow();
            Some(Firing { alert, since: state.since?, detail: state.detail.clone() })
        };
        Alert::ALL.into_iter().filter_map(firing).collect()
    }

    /// Raises alerts and runs audits until the node stops. `saturation` says why the server in
    /// front of the node is not keeping up, if it is not.
    pub fn keep_watch(
        self: &Arc<Node>,
        audit_hours: u16,
        saturation: impl Fn() -> Option<String> + Send + 'static,
    ) {
        let (node, mut troubles) = (self.clone(), Troubles::default());

        let mut look = move |node: &Node| {
            for alert in Alert::ALL {
                let in_front = (alert == Alert::Saturation).then(&saturation).flatten();
                let trouble = troubles.find(alert, node).or(in_front);
                node.shared.alerts.note(alert, trouble, node.clock().now());
            }
        };
        // What was wrong before a restart shows from the first request on.
        look(self);
        crate::threads::spawn("watch", move || {
            let alerts = &node.shared.alerts;
            let looking = async {
                while !alerts.stopping.load(Relaxed) {
                    look(&node);
                    tokio::time::sleep(TICK).await;
                }
            };
            let telling = node.services.alerts.iter().flat_map(|hook| {
                Alert::ALL
                    .map(|alert| hook::tell(hook, alert, alerts.states[alert as usize].subscribe()))
            });
            let the_rest = async {
                tokio::join!(join_all(telling), node.follow_audits(), node.audit_every(audit_hours))
            };
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("a runtime can be started").block_on(async {
                tokio::select! {
                    () = looking => {}
                    _ = the_rest => {}
                }
            });
        });
    }
}
