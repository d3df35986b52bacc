//! A run of `onsale`, and how it ended.

use std::fs;
use std::path::PathBuf;
use std::process::Child;

use super::{assert_mentions, wait_until};

/// It is killed when dropped, so that a failed test leaves nothing running.
pub(super) struct Process {
    pub child: Child,
    pub stderr: PathBuf,
}

impl Process {
    /// None if a signal ended it.
    pub fn exit_code(&mut self) -> Option<i32> {
        wait_until("the process ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let said = fs::read_to_string(&self.stderr).unwrap_or_default();
            eprintln!("{}:\n{said}", self.stderr.display());
        }
    }
}

#[derive(Debug)]
pub struct Finished {
    pub(super) code: Option<i32>,
    pub(super) stdout: String,
    pub(super) stderr: String,
}

impl Finished {
    /// What it wrote to stdout, however it ended.
    pub fn printed(&self) -> &str {
        &self.stdout
    }

    /// Gives what it printed.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn fails(self, words: &[&str]) {
        assert!(matches!(self.code, Some(1 | 2)), "expected an error with {words:?}: {self:?}");
        assert_mentions(&self.stderr, words);
    }
}
