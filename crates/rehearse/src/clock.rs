//! The server's clock, as the crowd waits on it.
//!
//! Buyers act in real time. When every one of them is waiting for an opening, a draw or the end
//! of a hold, the clock is moved to the first of those.

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::{Notify, oneshot};
use tokio::time::Instant;

use crate::api::{Now, Time};
use crate::server::{Call, Server};

/// The holds of one rush end at different seconds, and one move should end them all.
const SLACK_SECONDS: i64 = 120;

#[derive(Clone, Copy)]
pub struct Alarm {
    earliest: Time,
    latest: Time,
    reason: &'static str,
}

impl Alarm {
    pub fn at(time: Time, reason: &'static str) -> Alarm {
        Alarm { earliest: time, latest: time, reason }
    }

    pub fn after(time: Time, reason: &'static str) -> Alarm {
        Alarm { earliest: time.plus(1), latest: time.plus(SLACK_SECONDS), reason }
    }
}

struct Sleeper {
    alarm: Option<Alarm>,
    wants_news: bool,
    wake: oneshot::Sender<Instant>,
}

struct State {
    awake: usize,
    sleepers: Vec<Sleeper>,
    has_news: bool,
    reading: (Instant, Time),
}

pub struct Clock {
    state: Mutex<State>,
    all_asleep: Notify,
}

impl Clock {
    pub fn new(now: Time) -> Clock {
        let reading = (Instant::now(), now);
        let state = State { awake: 0, sleepers: Vec::new(), has_news: false, reading };
        Clock { state: Mutex::new(state), all_asleep: Notify::new() }
    }

    /// Up to a second behind the server's.
    pub fn now(&self) -> Time {
        let (read_at, time) = self.state.lock().reading;
        time.plus(read_at.elapsed().as_secs() as i64)
    }

    /// Keeps the clock from being moved until the matching `leave`.
    pub fn enter(&self) {
        self.state.lock().awake += 1;
    }

    pub fn leave(&self) {
        let mut state = self.state.lock();
        state.awake -= 1;
        if state.awake == 0 {
            self.all_asleep.notify_one();
        }
    }

    /// Something happened that may have moved a line, so those in one should look before time passes.
    pub fn announce_news(&self) {
        self.state.lock().has_news = true;
    }

    /// Waits for the others even if the time has passed, and gives all who wake together one instant.
    pub async fn sleep(&self, alarm: Alarm) -> Instant {
        self.park(Some(alarm), false).await.unwrap_or_else(Instant::now)
    }

    /// Also wakes on news, and whenever time moves. None if nothing more is going to happen.
    pub async fn watch(&self, alarm: Option<Alarm>) -> Option<Instant> {
        self.park(alarm, true).await
    }

    async fn park(&self, alarm: Option<Alarm>, wants_news: bool) -> Option<Instant> {
        let (wake, woken) = oneshot::channel();
        self.state.lock().sleepers.push(Sleeper { alarm, wants_news, wake });
        self.leave();
        woken.await.ok()
    }

    /// Returns when everyone has left. `moved` is told the seconds and the reason of each move.
    pub async fn run(&self, server: &Server, moved: impl Fn(i64, &'static str)) -> Result<()> {
        loop {
            while self.state.lock().awake > 0 {
                self.all_asleep.notified().await;
            }
            let (has_news, next) = {
                let mut state = self.state.lock();
                if state.sleepers.is_empty() {
                    return Ok(());
                }
                let is_awaited = state.sleepers.iter().any(|sleeper| sleeper.wants_news);
                (std::mem::take(&mut state.has_news) && is_awaited, next_alarm(&state.sleepers))
            };
            match next {
                _ if has_news => self.wake(|sleeper| sleeper.wants_news, true),
                Some(Alarm { earliest, reason, .. }) => {
                    let seconds = self.advance(server, earliest).await?;
                    if seconds > 0 {
                        moved(seconds, reason);
                    }
                    let is_due = |alarm: Alarm| alarm.earliest <= earliest;
                    self.wake(
                        |sleeper| sleeper.wants_news || sleeper.alarm.is_some_and(is_due),
                        true,
                    );
                }
                None => self.wake(|_| true, false),
            }
        }
    }

    fn wake(&self, is_chosen: impl Fn(&Sleeper) -> bool, goes_on: bool) {
        let mut state = self.state.lock();
        let chosen: Vec<_> = state.sleepers.extract_if(.., |sleeper| is_chosen(sleeper)).collect();
        state.awake += chosen.len();
        drop(state);
        let now = Instant::now();
        for sleeper in chosen.into_iter().filter(|_| goes_on) {
            // A sleeper is gone only when the time limit has stopped the crowd.
            let _ = sleeper.wake.send(now);
        }
    }

    async fn advance(&self, server: &Server, to: Time) -> Result<i64> {
        let failed = "cannot move the server's clock";
        let Now { now } = server.as_staff(Call::get("v1/time")).await.context(failed)?;
        let seconds = (to.0 - now.0).max(0);
        let advance = Call::post("v1/test/clock", json!({"advance_seconds": seconds}));
        let Now { now } = server.as_staff(advance).await.context(failed)?;
        self.state.lock().reading = (Instant::now(), now);
        Ok(seconds)
    }
}

/// The last alarm that can ring without making another late.
fn next_alarm(sleepers: &[Sleeper]) -> Option<Alarm> {
    let alarms = || sleepers.iter().filter_map(|sleeper| sleeper.alarm);
    let limit = alarms().map(|alarm| alarm.latest).min()?;
    alarms().filter(|alarm| alarm.earliest <= limit).max_by_key(|alarm| alarm.earliest)
}
