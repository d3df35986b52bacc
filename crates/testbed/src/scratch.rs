//! A temporary folder, and the unprivileged programs that run in it.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

const NOBODY: u32 = 65_534;

pub struct Scratch {
    path: PathBuf,
    janitor: Child,
}

impl Scratch {
    pub fn new() -> Scratch {
        let folder = tempfile::Builder::new().prefix("onsale-testbed-").tempdir();
        let path = folder.expect("a temporary folder").keep();
        let janitor = Command::new("sh")
            .args(["-c", include_str!("janitor.sh"), "janitor"])
            .arg(&path)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of reach of the Ctrl-C that ends the tests.
            .process_group(0)
            .spawn()
            .expect("a shell");
        make_private(&path, 0o700);
        Scratch { path, janitor }
    }

    pub fn path(&self) -> &str {
        self.path.to_str().expect("the temporary folder has a name in UTF-8")
    }

    pub fn file(&self, name: &str) -> String {
        format!("{}/{name}", self.path())
    }

    /// Gives the file's path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.file(name);
        fs::write(&path, content).expect("room in the temporary folder");
        make_private(path.as_ref(), 0o600);
        path
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.file(name)).unwrap_or_default()).into_owned()
    }

    /// It inherits no environment, so settings meant for the user's own servers do not reach it.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.path).stdin(Stdio::null()).env_clear();
        command.env("PATH", search_path()).env("HOME", &self.path).env("LC_ALL", "C.UTF-8");
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// Starts `command` in a process group of its own, with its output added to `NAME.log`.
    pub fn spawn(&self, name: &str, command: &mut Command) -> Child {
        let path = self.file(&format!("{name}.log"));
        let log = File::options().create(true).append(true).open(&path).expect("a log file");
        make_private(path.as_ref(), 0o600);
        command.stdout(log.try_clone().expect("a log file")).stderr(log).process_group(0);
        command.spawn().unwrap_or_else(|error| crate::process::cannot_run(command, &error))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.janitor.wait();
    }
}

fn make_private(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).expect("a file of our own");
    if rustix::process::geteuid().is_root() {
        chown(path, Some(NOBODY), Some(NOBODY)).expect("a file of our own");
    }
}

/// Debian keeps the servers off a user's PATH, and its `psql` there is a slow wrapper.
fn search_path() -> String {
    let inherited = std::env::var("PATH").unwrap_or_default();
    format!("{}:/usr/sbin:/usr/bin:{inherited}", postgres_programs())
}

/// The folder of Debian's newest PostgreSQL server, or else the one on the PATH.
pub fn postgres_programs() -> String {
    let mut folders: Vec<_> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    folders.splice(
        0..0,
        (13..40).rev().map(|version| format!("/usr/lib/postgresql/{version}/bin").into()),
    );
    let folder = folders.into_iter().find(|folder| folder.join("initdb").exists());
    folder
        .expect("PostgreSQL's server is missing; `cargo xtask test` installs it")
        .display()
        .to_string()
}
