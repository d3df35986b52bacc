//! Routes and commands on both stores, at a usual size and at ten times that.

mod stock;

use std::time::Instant;

use anyhow::{Context, Result};
use onsale_testbed::Postgres;

use self::stock::Stock;
use crate::cluster::SETTINGS;
use crate::report::{Goal, median, ratio};
use crate::server::Server;

const USUAL_ORDERS: u32 = 20_000;
/// One short call is too short to time.
const REPEATS: usize = 9;

struct Timing {
    what: String,
    grows: bool,
    milliseconds: f64,
}

fn timed(job: impl FnOnce() -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    job().map(|()| started.elapsed().as_secs_f64() * 1e3)
}

fn take(server: &Server, key: &str, step: &str) -> Result<()> {
    match step.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["GET", path] => server.download(path, || Ok(true)),
        ["POST", path, body] => server.post(path, &serde_json::from_str(body)?).map(drop),
        _ => server.run_unread(key, &step.split(' ').skip(1).collect::<Vec<_>>()),
    }
}

fn while_serving(server: &Server, mut stock: Stock) -> Result<Vec<Timing>> {
    let lines = include_str!("steps.txt").lines().filter(|line| !line.starts_with('#'));
    let measure = |(kind, step): (&str, &str)| {
        server.settle()?;
        let grows = kind == "all";
        let once = |_| {
            let step = stock.fill_in(step);
            timed(|| take(server, &stock.key, &step)).context(step)
        };
        let times = (0..if grows { 1 } else { REPEATS }).map(once).collect::<Result<Vec<_>>>()?;
        let what = step.replace(" --url {url}", "");
        Ok(Timing { what, grows, milliseconds: median(times.into_iter()) })
    };
    lines.filter_map(|line| line.split_once(' ')).map(measure).collect()
}

/// `other` is where the store moves to at the end.
fn on_the_store(mut server: Server, other: &str) -> Result<Vec<Timing>> {
    let timing = |what: &str, milliseconds| Timing { what: what.into(), grows: true, milliseconds };
    let mut timings = vec![timing("a restart", server.crash()? * 1e3)];
    let [option, store] = server.store.clone();
    let mut steps = vec![format!("onsale audit {option} {store}")];
    if option == "--data" {
        steps.push("onsale backup --data store backup".into());
        steps.push("onsale restore backup --data restored".into());
    }
    steps.push(format!("onsale migrate --from {store} --to {other}"));
    server.process.stop()?;
    for step in steps {
        let what = step.split(' ').take(2).collect::<Vec<_>>().join(" ");
        timings.push(timing(&what, timed(|| take(&server, "", &step)).context(step)?));
    }
    Ok(timings)
}

pub fn features() -> Result<()> {
    let postgres = Postgres::start(&SETTINGS);
    for store in ["SQLite", "PostgreSQL"] {
        let measure = |orders| {
            let database = postgres.create_database();
            let (server, other) = match store {
                "SQLite" => (Server::start()?, database.url()),
                _ => (Server::node(&database.url())?, "moved".into()),
            };
            let mut timings = while_serving(&server, Stock::fill(&server, orders)?)?;
            timings.extend(on_the_store(server, &other)?);
            anyhow::Ok(timings)
        };
        let (usual, large) = (measure(USUAL_ORDERS)?, measure(10 * USUAL_ORDERS)?);
        for (usual, large) in usual.iter().zip(large) {
            let goal = Goal::AtMost(if large.grows { 15.0 } else { 3.0 });
            let pair = (large.milliseconds, usual.milliseconds);
            ratio(&format!("{store}, {}", large.what), "ms", [pair], goal);
        }
    }
    Ok(())
}
