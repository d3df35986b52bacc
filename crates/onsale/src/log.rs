//! The server's log. It loses lines, and counts them, rather than hold up a sale.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use onsale_node::ALERT_LOG;
use onsale_web::LostLines;
use parking_lot::Mutex;
use tracing::callsite::Identifier;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

/// How many may wait for stderr.
const WAITING_LINES: usize = 16_384;
/// One kind of failure gets this many lines in each window.
const REPEATS: u32 = 10;
const WINDOW: Duration = Duration::from_secs(60);
const FLUSH_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

/// Dropping it writes out the lines that wait, if stderr takes them soon.
pub struct Log(Option<WorkerGuard>);

impl Log {
    pub fn start(format: LogFormat) -> (Log, impl LostLines) {
        let queue = NonBlockingBuilder::default().buffered_lines_limit(WAITING_LINES);
        let (writer, guard) = queue.lossy(true).thread_name("log").finish(std::io::stderr());
        let (unwritten, floods) = (writer.error_counter(), Floods::default());
        let repeats = floods.left_out.clone();
        // Reporting that the log cannot be written would block or panic for the same reason.
        let lines = tracing_subscriber::fmt::layer().log_internal_errors(false);
        let lines = lines.with_writer(writer).with_target(false);
        let lines = match format {
            LogFormat::Text => lines.boxed(),
            LogFormat::Json => lines.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry().with(lines).with(floods).with(LevelFilter::INFO).init();
        (Log(Some(guard)), move || unwritten.dropped_lines() as u64 + repeats.load(Relaxed))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        // A guard that gives up says so on stdout, which may be the same blocked pipe.
        let (guard, (flushing, flushed)) = (self.0.take(), std::sync::mpsc::channel::<()>());
        std::thread::spawn(move || drop((guard, flushing)));
        let _ = flushed.recv_timeout(FLUSH_TIME);
    }
}

/// Leaves out the warnings and errors that one place in the code gives too often.
#[derive(Default)]
struct Floods {
    windows: Mutex<HashMap<Identifier, (Instant, u32)>>,
    left_out: Arc<AtomicU64>,
}

impl<S: Subscriber> Layer<S> for Floods {
    fn event_enabled(&self, event: &Event<'_>, _: Context<'_, S>) -> bool {
        let about = event.metadata();
        if *about.level() > Level::WARN || about.target() == ALERT_LOG {
            return true;
        }
        let (mut windows, now) = (self.windows.lock(), Instant::now());
        let (began, lines) = windows.entry(about.callsite()).or_insert((now, 0));
        if now - *began >= WINDOW {
            (*began, *lines) = (now, 0);
        }
        let is_flood = *lines == REPEATS;
        *lines += u32::from(!is_flood);
        self.left_out.fetch_add(is_flood.into(), Relaxed);
        !is_flood
    }
}
