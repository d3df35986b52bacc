//! Makes exports leave the processors to a sale.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::app::App;

const SLICE: Duration = Duration::from_millis(10);
/// Forms and changes of orders, from which on a sale counts as busy.
const BUSY_PER_SECOND: f64 = 2000.0;
/// Exports then rest so many times as long as they have worked, and share what that leaves.
const RESTS_PER_WORK: u32 = 19;
/// A longer slice has been waiting for its reader, which is no work.
const LONGEST_SLICE: Duration = Duration::from_millis(100);

static RUNNING: AtomicU32 = AtomicU32::new(0);

pub(super) struct Pace {
    app: &'static App,
    slice_began: Cell<Instant>,
    /// The sale's activity as the slice before ended.
    seen: Cell<(u64, Instant)>,
}

fn activity(app: &App) -> (u64, Instant) {
    (app.forms.total() + app.node.events_so_far(), Instant::now())
}

fn rest_after(worked: Duration, activity_per_second: f64, exports: u32) -> Duration {
    let is_busy = activity_per_second >= BUSY_PER_SECOND;
    if is_busy { worked.min(LONGEST_SLICE) * RESTS_PER_WORK * exports } else { Duration::ZERO }
}

impl Pace {
    pub fn new(app: &'static App) -> Pace {
        RUNNING.fetch_add(1, Relaxed);
        Pace { app, slice_began: Instant::now().into(), seen: activity(app).into() }
    }

    /// Call it for each order or row. It may block.
    pub fn step(&self) {
        let worked = self.slice_began.get().elapsed();
        if worked < SLICE {
            return;
        }
        let (count, now) = activity(self.app);
        let (earlier, then) = self.seen.replace((count, now));
        let rate = count.saturating_sub(earlier) as f64 / (now - then).as_secs_f64();
        std::thread::sleep(rest_after(worked, rate, RUNNING.load(Relaxed)));
        self.slice_began.set(Instant::now());
    }
}

impl Drop for Pace {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Relaxed);
    }
}
