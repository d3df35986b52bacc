//! The processes of the server whose data is in a scratch folder's `data`, whoever started them.

use std::fs;

use rustix::process::Signal;

use crate::process::{freeze_family, is_alive, kill_family, signal, thaw_family, try_run};
use crate::scratch::Scratch;
use crate::wait::wait_until;

const LOCK_FILE: &str = "data/postmaster.pid";
const PROCESS_LINE: usize = 0;
const SHARED_MEMORY_LINE: usize = 6;
const STATUS_LINE: usize = 7;

pub struct Postmaster<'a>(pub &'a Scratch);

impl Postmaster<'_> {
    pub fn is_ready(&self) -> bool {
        self.last_word_of(STATUS_LINE).is_some_and(|status| status == "ready")
    }

    pub fn stop(&self) {
        let Some(process) = self.process() else { return };
        thaw_family(process);
        signal(process, Signal::INT);
        wait_until("PostgreSQL stops", || !is_alive(process));
    }

    pub fn kill(&self) {
        let Some(process) = self.process() else { return };
        kill_family(process);
        // As after a reboot: no shared memory, and no id that another process may come to have.
        if let Some(segment) = self.last_word_of(SHARED_MEMORY_LINE) {
            let _ = try_run(self.0.command("ipcrm").args(["-m", &segment]));
        }
        let _ = fs::remove_file(self.0.file(LOCK_FILE));
    }

    pub fn freeze(&self) {
        self.process().map(freeze_family);
    }

    pub fn thaw(&self) {
        self.process().into_iter().for_each(thaw_family);
    }

    /// A server in single-user mode writes its id negated.
    fn process(&self) -> Option<u32> {
        self.last_word_of(PROCESS_LINE)?.trim_start_matches('-').parse().ok()
    }

    fn last_word_of(&self, line: usize) -> Option<String> {
        Some(self.0.read(LOCK_FILE).lines().nth(line)?.split_whitespace().last()?.to_owned())
    }
}
