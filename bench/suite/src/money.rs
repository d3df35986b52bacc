//! Whole purchases, and a large batch for the bank.

use std::fmt::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::forms::{SECRET, form, now};
use crate::load::{CONNECTIONS, Load, SECONDS, exactly, run};
use crate::report::{Goal, figure, ratio, rounds};
use crate::server::Server;

/// Ordering, confirming and paying.
const STEPS: f64 = 3.0;
const DEBITS: u32 = 100_000;
const ONE_FAILS_IN: u32 = 50;
const PRICE: u32 = 553;

fn purchases_per_second() -> Result<f64> {
    let mut server = Server::with_event()?;
    let (requests, rate) =
        Load::new(&server.url, "load/purchase.lua", &["bench", "A"]).measure()?;
    server.crash()?;
    let sold = server.count("bench", "sold")? as f64;
    let unfinished = (requests / STEPS - sold).abs();
    ensure!(unfinished <= CONNECTIONS.into(), "{requests} requests have sold {sold} tickets");
    server.audit()?;
    Ok(sold * rate.per_second / requests)
}

pub fn purchase() -> Result<()> {
    let pairs = rounds(|| Ok((purchases_per_second()?, run("redis", "hot", SECONDS)?.per_second)))?;
    ratio("whole purchases, beside redis's bare orders", "a second", pairs, Goal::AtLeast(0.6));
    Ok(())
}

fn with_debits() -> Result<Server> {
    let server = Server::start()?.selling_with(&format!("bank = {{ per_offer = {DEBITS} }}"))?;
    exactly(&server.url, DEBITS, &["order", "bench", "A"])?;
    exactly(&server.url, DEBITS, &["debit", &server.seller_code()?])?;
    server.wait_for_tables()?;
    Ok(server)
}

/// Gives the seconds that the three commands took. The bank's own time is not counted.
fn settle(server: &Server) -> Result<f64> {
    let timed = |command: &[&str]| {
        let started = Instant::now();
        server.run(&[&["bank"], command, &["--url", &server.url]].concat())?;
        anyhow::Ok(started.elapsed().as_secs_f64())
    };
    let written = timed(&["debits"])? + timed(&["fetch", "1", "debits.csv"])?;
    let mut answer = String::from("reference,account,holder,amount,status\n");
    let mut debits = csv::Reader::from_path(server.folder.path().join("debits.csv"))?;
    for (debit, index) in debits.records().zip(0..DEBITS) {
        let (debit, status) = (debit?, if index % ONE_FAILS_IN == 0 { "failed" } else { "paid" });
        writeln!(answer, "{},{},{},{},{status}", &debit[0], &debit[2], &debit[3], &debit[5])?;
    }
    writeln!(answer, "total {DEBITS},,,{},", DEBITS * PRICE)?;
    std::fs::write(server.folder.path().join("answer.csv"), answer)?;
    Ok(written + timed(&["import", "answer.csv"])?)
}

/// Of one buyer after another, while a batch is made, fetched and answered.
fn longest_order_ms() -> Result<f64> {
    let (server, mut longest) = (with_debits()?, Duration::ZERO);
    std::thread::scope(|scope| {
        let settling = scope.spawn(|| settle(&server));
        for person in (u64::from(DEBITS) * 2..).take_while(|_| !settling.is_finished()) {
            let (form, started) = (form("bench", person, &now(), ""), Instant::now());
            server.post_as(SECRET, "/v1/orders", &form)?;
            longest = longest.max(started.elapsed());
        }
        settling.join().expect("it does not panic")
    })?;
    Ok(longest.as_secs_f64() * 1000.0)
}

pub fn bank() -> Result<()> {
    let pairs = rounds(|| {
        let mut server = with_debits()?;
        let seconds = settle(&server)?;
        server.crash()?;
        let (sold, held) = (server.count("bench", "sold")?, server.held("bench")?);
        let paid = DEBITS - DEBITS / ONE_FAILS_IN;
        ensure!((sold, held) == (paid.into(), 0), "{sold} are sold and {held} held after a kill");
        server.audit()?;
        drop(server);
        Ok((seconds, f64::from(DEBITS) / run("onsale", "hot", SECONDS)?.per_second))
    })?;
    ratio("debits written and answered, beside as many hot orders", "s", pairs, Goal::AtMost(3.0));
    figure("the slowest order meanwhile", "ms", longest_order_ms()?, Goal::None);
    Ok(())
}
