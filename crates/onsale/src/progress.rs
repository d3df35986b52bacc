//! How far a long command has come. It shows on stderr, only on a terminal, and leaves no trace.

use std::io::{IsTerminal, Read};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use onsale_store::transfer::Progress;

const SHARE: &str = "{msg:9} {wide_bar} {percent:>3}%, {eta} left";
const TIME: &str = "{msg:9} {spinner} {elapsed}";
const BYTES: &str = "{msg:9} {spinner} {elapsed}, {bytes}";
const TICK: Duration = Duration::from_millis(200);

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Bar {
        Bar(ProgressBar::no_length().with_finish(ProgressFinish::AndClear))
    }

    /// For work that writes to stdout as it goes. A bar would garble that on the same screen.
    pub fn beside_output() -> Bar {
        if std::io::stdout().is_terminal() { Bar(ProgressBar::hidden()) } else { Bar::new() }
    }

    /// For work whose length nobody knows.
    pub fn during<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        self.show(TIME, stage);
        let done = work();
        self.0.finish_and_clear();
        done
    }

    /// Counts the bytes, until the reader is dropped.
    pub fn receiving(self, reply: impl Read) -> impl Read {
        self.show(BYTES, "Receiving");
        self.0.wrap_read(reply)
    }

    fn show(&self, template: &str, stage: &'static str) {
        self.0.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        self.0.set_message(stage);
        self.0.reset();
        if !self.0.is_hidden() {
            self.0.enable_steady_tick(TICK);
        }
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &'static str, total: u64) {
        self.show(SHARE, stage);
        self.0.set_length(total);
    }

    fn advance(&self, by: u64) {
        self.0.inc(by);
    }
}
