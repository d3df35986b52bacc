//! Starts the programs that are measured, and reads their memory.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};
use tempfile::TempDir;

pub fn bench_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the suite is in bench/")
}

/// On a disk, like the folders of `run`.
pub fn scratch() -> Result<TempDir> {
    Ok(TempDir::new_in(std::env::var_os("TMPDIR").map_or("/var/tmp".into(), PathBuf::from))?)
}

/// One thread, with as many open files as the system allows.
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most })?;
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?)
}

/// Standard output of a command that must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let done = command.stderr(Stdio::inherit()).output().with_context(|| format!("{command:?}"))?;
    ensure!(done.status.success(), "{command:?} failed");
    Ok(String::from_utf8(done.stdout)?)
}

/// Killed when dropped.
pub struct Process {
    child: Child,
    /// The line with which it said that it was ready, and how long that took.
    pub ready_line: String,
    pub start_time: Duration,
}

impl Process {
    pub fn start(command: &mut Command, ready: &str) -> Result<Process> {
        let started = Instant::now();
        let mut child =
            command.stdout(Stdio::piped()).spawn().with_context(|| format!("{command:?}"))?;
        let mut lines = BufReader::new(child.stdout.take().context("no output")?).lines();
        let mut process = Process { child, ready_line: String::new(), start_time: Duration::ZERO };
        while let Some(line) = lines.next().transpose()? {
            if line.contains(ready) {
                (process.ready_line, process.start_time) = (line, started.elapsed());
                std::thread::spawn(move || lines.count());
                return Ok(process);
            }
        }
        bail!("{command:?} did not start")
    }

    /// A figure such as `VmRSS` from the kernel, in bytes.
    pub fn memory(&self, figure: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line =
            status.lines().find(|line| line.starts_with(figure)).context("no such figure")?;
        Ok(line.split_whitespace().nth(1).context("no value")?.parse::<f64>()? * 1024.0)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// As its operator would.
    pub fn stop(&mut self) -> Result<()> {
        kill_process(Pid::from_child(&self.child), Signal::TERM)?;
        Ok(self.child.wait().map(drop)?)
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
