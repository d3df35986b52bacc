//! A server with a folder of its own, which can be killed and started again.

use std::process::{Child, Command};
use std::sync::Mutex;

use crate::process::{freeze_family, kill_family, thaw_family};
use crate::scratch::Scratch;
use crate::wait::wait_until;

/// Tells the janitor which process group to end.
const GROUP_FILE: &str = "daemon.group";

pub struct Daemon {
    name: &'static str,
    process: Mutex<Option<Child>>,
    pub scratch: Scratch,
}

impl Daemon {
    pub fn new(name: &'static str) -> Daemon {
        Daemon { name, process: Mutex::default(), scratch: Scratch::new() }
    }

    pub fn command(&self) -> Command {
        self.scratch.command(self.name)
    }

    /// Does nothing if it runs.
    pub fn start(&self, command: &mut Command) {
        if !self.is_running() {
            let process = self.scratch.spawn(self.name, command);
            self.scratch.write(GROUP_FILE, process.id().to_string());
            *self.process.lock().unwrap() = Some(process);
        }
    }

    pub fn wait_until(&self, what: &str, mut is_so: impl FnMut() -> bool) {
        wait_until(what, || {
            assert!(self.is_running(), "{} has ended:\n{}", self.name, self.log());
            is_so()
        });
    }

    pub fn is_running(&self) -> bool {
        self.id().is_some()
    }

    pub fn log(&self) -> String {
        self.scratch.read(&format!("{}.log", self.name))
    }

    pub fn freeze(&self) {
        self.id().map(freeze_family);
    }

    pub fn thaw(&self) {
        self.id().into_iter().for_each(thaw_family);
    }

    pub fn kill(&self) {
        self.id().into_iter().for_each(kill_family);
        if let Some(process) = &mut *self.process.lock().unwrap() {
            let _ = process.wait();
        }
        self.forget_group();
    }

    fn id(&self) -> Option<u32> {
        let mut process = self.process.lock().unwrap();
        let process = process.as_mut()?;
        if matches!(process.try_wait(), Ok(None)) {
            return Some(process.id());
        }
        self.forget_group();
        None
    }

    /// Its number may now go to somebody else's process.
    fn forget_group(&self) {
        let _ = std::fs::remove_file(self.scratch.file(GROUP_FILE));
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            let last = lines[lines.len().saturating_sub(30)..].join("\n");
            eprintln!("--- the end of {}'s log in {}\n{last}", self.name, self.scratch.path());
        }
    }
}
