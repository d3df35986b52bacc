//! The buyer's first page, and the console's pages and exports over a million orders.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::load::{Load, SECONDS, exactly, run};
use crate::report::{Goal, figure, ratio, rounds};
use crate::server::Server;

const MILLION: u32 = 1_000_000;
/// One call is too short to time.
const VISITS: u32 = 20;
/// So many members have the live view open, and each asks as often as it does.
const WATCHERS: u32 = 10;
const POLL_PAUSE: Duration = Duration::from_secs(2);

/// Each page of the console with the calls that it makes: a path, and a body if it is a POST.
/// `ORDER` stands for an order's number.
const PAGES: &[(&str, &[&str])] = &[
    ("sale", &["/v1/live", "/v1/live/offers", "/v1/cluster"]),
    ("one event, and its reports", &["/v1/live/offers/bench"]),
    ("orders, by name", &[r#"/v1/desk/search {"q": "Li Wei"}"#]),
    ("orders, by phone", &[r#"/v1/desk/search {"q": "+8613800000500"}"#]),
    ("orders, by number", &[r#"/v1/desk/search {"q": "ORDER"}"#]),
    ("one order", &["/v1/desk/orders/ORDER"]),
    ("tasks", &["/v1/alerts", "/v1/webhooks", "/v1/tasks", "/v1/desk/tasks", "/v1/gate/conflicts"]),
    ("catalog", &["/v1/catalog/listings"]),
    ("counter", &["/v1/shifts/own", "/v1/shifts", "/v1/listings", "/v1/offers/bench"]),
    ("gate", &["/v1/gate/offers"]),
    ("reviews", &["/v1/exams"]),
    ("customers", &["/v1/keys"]),
    ("bank", &["/v1/bank/batches"]),
    ("team", &["/v1/staff/members"]),
    ("messages", &["/v1/webhooks"]),
    ("privacy", &["/v1/privacy"]),
    ("log", &["/v1/staff/log?limit=50"]),
];

pub fn page() -> Result<()> {
    let pairs = rounds(|| {
        let server = Server::with_event()?;
        let (_, ours) = Load::new(&server.url, "load/page.lua", &[]).measure()?;
        drop(server);
        Ok((ours.per_second, run("noop", "soldout", SECONDS)?.per_second))
    })?;
    ratio("the first page, gzipped, beside noop", "requests/s", pairs, Goal::AtLeast(0.7));
    Ok(())
}

fn call(server: &Server, call: &str) -> Result<()> {
    match call.split_once(' ') {
        Some((path, body)) => server.post(path, &serde_json::from_str(body)?).map(drop),
        None => server.get(call).map(drop),
    }
}

fn with_orders(count: u32) -> Result<Server> {
    let server = Server::with_event()?;
    exactly(&server.url, count, &["order", "bench", "A"])?;
    server.settle()?;
    Ok(server)
}

fn visit_ms(server: &Server, calls: &[&str]) -> Result<f64> {
    let order = format!("{}000000500", server.seller_code()?);
    let visit = || calls.iter().try_for_each(|one| call(server, &one.replace("ORDER", &order)));
    visit()?;
    let started = Instant::now();
    (0..VISITS).try_for_each(|_| visit())?;
    Ok(started.elapsed().as_secs_f64() * 1000.0 / f64::from(VISITS))
}

/// The most by which the server's resident memory grew during an export, in MiB.
fn export_growth(server: &Server, path: &str) -> Result<f64> {
    let before = server.process.memory("VmRSS")?;
    let mut most = before;
    server.download(path, || {
        most = most.max(server.process.memory("VmRSS")?);
        Ok(true)
    })?;
    Ok((most - before) / f64::from(1 << 20))
}

/// What staff do meanwhile, until they are told that the sale is over.
type Beside = fn(&Server, &AtomicBool) -> Result<()>;

fn nothing(_: &Server, _: &AtomicBool) -> Result<()> {
    Ok(())
}

fn exporting(server: &Server, is_over: &AtomicBool) -> Result<()> {
    while !is_over.load(Relaxed) {
        server.download("/v1/export/tickets?format=xlsx", || Ok(!is_over.load(Relaxed)))?;
    }
    Ok(())
}

fn watching(server: &Server, is_over: &AtomicBool) -> Result<()> {
    while !is_over.load(Relaxed) {
        PAGES[0].1.iter().try_for_each(|one| call(server, one))?;
        std::thread::sleep(POLL_PAUSE / WATCHERS);
    }
    Ok(())
}

/// `prefix` keeps its forms apart from those of other runs on the server.
fn hot_beside(server: &Server, prefix: &str, beside: Beside) -> Result<f64> {
    server.settle()?;
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let staff = scope.spawn(|| beside(server, &is_over));
        let measured = Load::new(&server.url, "order.lua", &["bench", prefix]).measure();
        is_over.store(true, Relaxed);
        staff.join().expect("it does not panic")?;
        Ok(measured?.1.per_second)
    })
}

pub fn console() -> Result<()> {
    let (small, large) = (with_orders(1000)?, with_orders(MILLION)?);
    ensure!(large.get_json("/v1/live")?["figures"]["held"] == MILLION, "the live view is wrong");
    for (name, calls) in PAGES {
        let pairs = rounds(|| Ok((visit_ms(&large, calls)?, visit_ms(&small, calls)?)));
        let what = format!("console, {name}, with 1,000,000 orders beside 1,000");
        ratio(&what, "ms", pairs.context(*name)?, Goal::AtMost(3.0));
    }
    for format in ["csv", "xlsx"] {
        let growth = export_growth(&large, &format!("/v1/export/tickets?format={format}"))?;
        let what = format!("resident growth while 1,000,000 tickets go out as {format}");
        figure(&what, "MiB", growth, Goal::AtMost(64.0));
    }
    drop((small, large));

    let (besides, mut first): ([Beside; 3], _) = ([nothing, exporting, watching], 0);
    let rates = rounds(|| {
        let (server, mut rates) = (with_orders(MILLION)?, [0.0; 3]);
        // Each run leaves the store larger, so they take turns to go first.
        first += 1;
        for index in (first..first + 3).map(|turn| turn % 3) {
            rates[index] = hot_beside(&server, &format!("R{index}"), besides[index])?;
        }
        Ok(rates)
    })?;
    for (index, what) in [(1, "an export of 1,000,000 tickets"), (2, "ten live views")] {
        let pairs = rates.iter().map(|rates| (rates[index], rates[0]));
        ratio(&format!("hot with {what}, beside hot alone"), "orders/s", pairs, Goal::AtLeast(0.9));
    }
    Ok(())
}
