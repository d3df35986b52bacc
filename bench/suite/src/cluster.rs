//! Nodes on PostgreSQL: their rates, a follower's lag, and the loss of a writer.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use onsale_testbed::{Database, Postgres};
use rustix::process::{Pid, Signal, kill_process};

use crate::forms::{form, now};
use crate::load::{Load, SECONDS, run, run_with};
use crate::report::{Goal, figure, ratio, rounds};
use crate::server::Server;

/// As `run` has them, for the baseline too.
pub const SETTINGS: [(&str, &str); 4] = [
    ("shared_buffers", "1GB"),
    ("wal_buffers", "64MB"),
    ("max_wal_size", "8GB"),
    ("checkpoint_timeout", "30min"),
];
const PROBE: &str = r#"
[[event]]
id = "probe"
name = "Probe"
starts = "2035-01-01T19:30"
class = [{ id = "standard", price = "1.00", capacity = 1000000 }]
"#;

pub fn rates() -> Result<()> {
    let ours = |store, workload| run_with(store, workload).map(|rate| rate.per_second);
    let baseline = |mode, workload| run(mode, workload, SECONDS).map(|rate| rate.per_second);
    let hot = rounds(|| {
        Ok([ours("postgres", "hot")?, baseline("postgres", "hot")?, ours("follower", "hot")?])
    })?;
    let at_writer = hot.iter().map(|&[writer, baseline, _]| (writer, baseline));
    ratio("hot at the writer, beside postgres", "orders/s", at_writer, Goal::AtLeast(4.0));
    let through_follower = hot.iter().map(|&[_, baseline, follower]| (follower, baseline));
    ratio(
        "hot through a follower, beside postgres",
        "orders/s",
        through_follower,
        Goal::AtLeast(2.0),
    );
    let soldout = rounds(|| Ok((ours("follower", "soldout")?, baseline("noop", "soldout")?)))?;
    ratio("soldout at a follower, beside noop", "requests/s", soldout, Goal::AtLeast(0.8));
    Ok(())
}

/// The first is the writer.
fn nodes(database: &Database, count: usize) -> Result<Vec<Server>> {
    let writer = Server::node(&database.url())?.selling()?;
    writer.apply(PROBE)?;
    let followers = (1..count).map(|_| Server::node(&database.url()));
    [Ok(writer)].into_iter().chain(followers).collect()
}

/// Whether the form was decided at once.
fn probe(node: &Server, person: u64) -> Result<bool> {
    let order = node.post_as("", "/v1/orders", &form("probe", person, &now(), ""))?;
    Ok(order.contains(r#""status":"held""#))
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

/// From the writer's reply until the follower's counts show the order, while the writer is at full load.
pub fn lag() -> Result<()> {
    let postgres = Postgres::start(&SETTINGS);
    let nodes = nodes(&postgres.create_database(), 2)?;
    let load = Load { seconds: 20, ..Load::new(&nodes[0].url, "order.lua", &["bench"]) };
    let mut lags = Vec::new();
    let (_, rate) = std::thread::scope(|scope| {
        let loading = scope.spawn(|| load.measure());
        while !loading.is_finished() {
            probe(&nodes[0], lags.len() as u64)?;
            let answered = Instant::now();
            while nodes[1].held("probe")? <= lags.len() as u64 {
                std::thread::sleep(Duration::from_millis(2));
            }
            lags.push(milliseconds(answered.elapsed()));
            std::thread::sleep(Duration::from_millis(50));
        }
        loading.join().expect("the load does not panic")
    })?;
    lags.sort_by(f64::total_cmp);
    figure(
        "orders at the writer, with a follower beside it",
        "a second",
        rate.per_second,
        Goal::None,
    );
    figure("the follower's median lag", "ms", lags[lags.len() / 2], Goal::None);
    figure(
        &format!("its worst of {}", lags.len()),
        "ms",
        lags[lags.len() - 1],
        Goal::AtMost(200.0),
    );
    Ok(())
}

/// Any form that the other two nodes refuse meanwhile fails the run.
pub fn takeover() -> Result<()> {
    let postgres = Postgres::start(&SETTINGS);
    for (what, signal) in [("killed", Signal::KILL), ("frozen", Signal::STOP)] {
        let times = rounds(|| lose_writer(&postgres.create_database(), signal))?;
        let worst = times.into_iter().max().context("no rounds")?;
        figure(
            &format!("writer {what}, until the next decision, at worst"),
            "ms",
            milliseconds(worst),
            Goal::AtMost(3000.0),
        );
    }
    Ok(())
}

fn lose_writer(database: &Database, signal: Signal) -> Result<Duration> {
    let mut nodes = nodes(database, 3)?;
    let loads = [(1, "A"), (2, "B")].map(|(node, prefix)| Load {
        connections: 128,
        ..Load::new(&nodes[node].url, "order.lua", &["bench", prefix])
    });
    let (time, sent) = std::thread::scope(|scope| {
        let loading = loads.each_ref().map(|load| scope.spawn(|| load.measure()));
        std::thread::sleep(Duration::from_secs(2));
        kill_process(Pid::from_raw(nodes[0].process.id() as i32).context("no process")?, signal)?;
        let (lost, mut person) = (Instant::now(), 0);
        while !probe(&nodes[1], person)? {
            person += 1;
        }
        let time = lost.elapsed();
        let sent = loading.map(|load| load.join().expect("the load does not panic"));
        anyhow::Ok((time, sent.into_iter().map(|sent| Ok(sent?.0)).sum::<Result<f64>>()?))
    })?;
    ensure!(nodes[1].held("bench")? as f64 >= sent, "an acknowledged form has no order");
    nodes[0].process.kill();
    nodes[1].run(&["audit", "--database", &database.url()])?;
    Ok(time)
}

/// What one seller can keep up: a minute at the writer with a synchronous standby, until folded.
pub fn ceiling() -> Result<()> {
    let postgres = Postgres::start(&SETTINGS);
    let _standby = postgres.add_standby("standby");
    postgres.set("synchronous_standby_names", "standby");
    let database = postgres.create_database();
    let writer = Server::node(&database.url())?.selling()?;
    let log = || {
        Ok::<f64, anyhow::Error>(
            database.sql("SELECT pg_current_wal_lsn() - '0/0'").trim().parse()?,
        )
    };
    let before = log()?;
    let (orders, rate) =
        Load { seconds: 60, ..Load::new(&writer.url, "order.lua", &["bench"]) }.measure()?;
    let folding = writer.wait_for_tables()?;
    figure("hot for 60 s with a synchronous standby", "orders/s", rate.per_second, Goal::None);
    figure("the same, until folded", "orders/s", orders / (60.0 + folding), Goal::None);
    figure("write-ahead log", "bytes an order", (log()? - before) / orders, Goal::None);
    let tables = "SELECT sum(pg_total_relation_size(name)) FROM unnest('{orders,tickets,live_orders}'::regclass[]) name";
    figure(
        "tables",
        "bytes an order",
        database.sql(tables).trim().parse::<f64>()? / orders,
        Goal::None,
    );
    let second = Server::node(&database.url())?;
    figure(
        "loading them into another node",
        "orders/s",
        orders / second.process.start_time.as_secs_f64(),
        Goal::None,
    );
    figure(
        "that node's memory",
        "bytes an order",
        second.process.memory("VmRSS")? / orders,
        Goal::None,
    );
    Ok(())
}
