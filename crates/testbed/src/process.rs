//! Running programs, and signalling one together with its children.

use std::fs;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use crate::wait::wait_until;

/// Gives what it printed, or its complaint.
pub fn try_run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap_or_else(|error| cannot_run(command, &error));
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

pub fn run(command: &mut Command) -> String {
    try_run(command).unwrap_or_else(|complaint| {
        panic!("{:?} {:?} failed: {complaint}", command.get_program(), command.get_args())
    })
}

pub fn cannot_run(command: &Command, error: &std::io::Error) -> ! {
    panic!("cannot run {:?}: {error}; `cargo xtask test` installs it", command.get_program())
}

/// A process that has already ended needs no signal.
pub fn signal(process: u32, signal: Signal) {
    let _ = kill_process(Pid::from_raw(process as i32).expect("a process id"), signal);
}

/// PostgreSQL's children each leave its process group, so they are found by descent. A parent is
/// stopped before its children are listed, so that it makes no more.
pub fn freeze_family(parent: u32) -> Vec<u32> {
    signal(parent, Signal::STOP);
    wait_until("a process stops", || {
        status_of(parent).is_none_or(|(state, _)| state == 'T' || state == 'Z' || state == 'D')
    });
    let descendants = children_of(parent).into_iter().flat_map(freeze_family);
    descendants.chain([parent]).collect()
}

pub fn thaw_family(parent: u32) {
    children_of(parent).into_iter().for_each(thaw_family);
    signal(parent, Signal::CONT);
}

pub fn kill_family(parent: u32) {
    let family = freeze_family(parent);
    family.iter().for_each(|&member| signal(member, Signal::KILL));
    wait_until("killed processes end", || !family.iter().copied().any(is_alive));
}

pub fn is_alive(process: u32) -> bool {
    status_of(process).is_some_and(|(state, _)| state != 'Z')
}

fn children_of(parent: u32) -> Vec<u32> {
    let entries = fs::read_dir("/proc").expect("Linux's list of processes").flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|&process| status_of(process).is_some_and(|(_, its)| its == parent))
        .collect()
}

/// Its state and its parent.
fn status_of(process: u32) -> Option<(char, u32)> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()?.chars().next()?, fields.next()?.parse().ok()?))
}
