//! Three times the load that a node can serve.

mod crowd;

use std::process::Command;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process};
use tokio::task::{LocalSet, spawn_local};

use self::crowd::{Crowd, Tally};
use crate::process::{output, runtime};
use crate::report::{Goal, figure, ratio};
use crate::server::Server;

const WARM_UP_SECONDS: u64 = 5;
const SECONDS: u64 = 15;

/// The node runs for the first of these on one core, and is then stopped for the second.
const DUTY: [Duration; 2] = [Duration::from_millis(3), Duration::from_millis(6)];

fn confined<T>(server: &Server, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (pid, done) = (server.process.id(), AtomicBool::new(false));
    output(Command::new("taskset").args(["--all-tasks", "--pid", "1", &pid.to_string()]))?;
    let pid = Pid::from_raw(pid as i32).expect("a process has an id");
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                for (time, signal) in DUTY.into_iter().zip([Signal::STOP, Signal::CONT]) {
                    std::thread::sleep(time);
                    let _ = kill_process(pid, signal);
                }
            }
        });
        let result = work();
        done.store(true, Relaxed);
        result
    })
}

struct Run {
    /// Over the whole run.
    all: Tally,
    /// After the warm-up, and for each second.
    offered: f64,
    reached: f64,
    useful: f64,
    /// Resident growth after the warm-up, for each order made in that time.
    bytes_per_order: f64,
}

/// A fresh, confined node under `load`.
fn run<F: Future + 'static>(
    config: &str,
    connections: usize,
    load: impl FnOnce(Rc<Crowd>) -> F,
) -> Result<Run> {
    let server = Server::with_config(config)?.selling()?;
    let crowd = Crowd::new(server.address().parse()?, connections);
    let sample = || anyhow::Ok((*crowd.tally.borrow(), server.process.memory("VmRSS")?));
    let orders = || {
        let class = &server.get_json("/v1/offers/bench")?["classes"][0];
        anyhow::Ok(class["held"].as_f64().unwrap_or(0.0) + class["sold"].as_f64().unwrap_or(0.0))
    };
    let measure = async {
        let loading = spawn_local(load(crowd.clone()));
        spawn_local(crowd.clone().probe());
        tokio::time::sleep(Duration::from_secs(WARM_UP_SECONDS)).await;
        let (orders_before, (before, memory_before)) = (orders()?, sample()?);
        tokio::time::sleep(Duration::from_secs(SECONDS)).await;
        let ((after, memory_after), orders_after) = (sample()?, orders()?);
        loading.abort();
        // Payments that are under way get their time to fail.
        tokio::time::sleep(Duration::from_secs(3)).await;
        let each_second = |of: fn(&Tally) -> f64| (of(&after) - of(&before)) / SECONDS as f64;
        Ok(Run {
            all: *crowd.tally.borrow(),
            offered: each_second(|tally| tally.offered),
            reached: each_second(|tally| tally.offered - tally.unsent),
            useful: each_second(|tally| tally.useful),
            bytes_per_order: (memory_after - memory_before) / (orders_after - orders_before),
        })
    };
    confined(&server, || LocalSet::new().block_on(&runtime()?, measure))
}

pub fn overload() -> Result<()> {
    let proxy = "limits.trusted_proxies = ['127.0.0.1']";
    let cases = [
        ("direct", "", 5000),
        ("direct", "", 15_000),
        ("through a proxy", proxy, 5000),
        ("through a proxy", proxy, 15_000),
    ];
    let (mut peaks, mut results) = (Vec::new(), cases.map(|_| Vec::new()));
    for _ in 0..3 {
        let peak = run("", 256, |crowd| crowd.keep_busy(256))?;
        for ((_, config, connections), runs) in cases.into_iter().zip(&mut results) {
            runs.push(run(config, connections, |crowd| crowd.arrive(3.0 * peak.offered))?);
        }
        peaks.push(peak);
    }
    for ((how, _, connections), runs) in cases.into_iter().zip(&results) {
        let how = format!("{connections} connections, {how}");
        let beside_peak = |of: fn(&Run) -> f64, peak: fn(&Run) -> f64| {
            runs.iter().zip(&peaks).map(move |(run, at_peak)| (of(run), peak(at_peak)))
        };
        ratio(
            &format!("{how}: useful work, beside the peak"),
            "/s",
            beside_peak(|r| r.useful, |r| r.useful),
            Goal::AtLeast(0.9),
        );
        ratio(
            &format!("{how}: visits that found a connection, beside the peak"),
            "/s",
            beside_peak(|r| r.reached, |r| r.offered),
            Goal::None,
        );
        ratio(
            &format!("{how}: growth per order, beside the peak"),
            "bytes",
            beside_peak(|r| r.bytes_per_order, |r| r.bytes_per_order),
            Goal::None,
        );
        let total = |of: fn(&Tally) -> f64| runs.iter().map(|run| of(&run.all)).sum();
        figure(&format!("{how}: shed"), "requests", total(|tally| tally.shed), Goal::None);
        figure(
            &format!("{how}: failed"),
            "payments",
            total(|tally| tally.failed_payments),
            Goal::AtMost(0.0),
        );
        figure(
            &format!("{how}: failed"),
            "health probes",
            total(|tally| tally.failed_probes),
            Goal::AtMost(0.0),
        );
    }
    Ok(())
}
