//! Bulk submission, polling, and a large draw.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::forms::lines;
use crate::load::{Load, SECONDS, exactly, run};
use crate::report::{Goal, figure, ratio, rounds};
use crate::server::Server;

/// The most that one call takes.
const CALL: u64 = 100_000;

/// Sends as few calls as it can, one after the other. Returns the seconds that they took.
pub fn submit(server: &Server, offer: &str, forms: u64, status: u16) -> Result<f64> {
    let (key, mut seconds) = (server.issue_key()?, 0.0);
    for first in (0..forms).step_by(CALL as usize) {
        let count = CALL.min(forms - first);
        let body = lines(offer, first..first + count);
        let started = Instant::now();
        let results = server.post_as(&key, "/v1/orders/bulk", &body)?;
        seconds += started.elapsed().as_secs_f64();
        let taken = results.matches(&format!(r#""status":{status},"#)).count();
        ensure!(taken as u64 == count, "only {taken} forms were taken: {:.300}", results);
    }
    Ok(seconds)
}

pub fn bulk() -> Result<()> {
    let pairs = rounds(|| {
        let (mut server, forms) = (Server::with_event()?, 10 * CALL);
        let seconds = submit(&server, "bench", forms, 201)?;
        server.crash()?;
        let held = &server.get_json("/v1/offers/bench")?["classes"][0]["held"];
        ensure!(*held == forms, "{held} orders survived a kill");
        drop(server);
        Ok((forms as f64 / seconds, run("redis", "hot", SECONDS)?.per_second))
    })?;
    ratio("bulk, beside redis", "orders/s", pairs, Goal::AtLeast(5.0));
    Ok(())
}

pub fn polling() -> Result<()> {
    const ORDERS: u32 = 200_000;
    let server = Server::with_event()?;
    exactly(&server.url, ORDERS, &["order", "bench", "A"])?;
    server.wait_for_tables()?;
    let (count, code) = (ORDERS.to_string(), server.seller_code()?);
    let pairs = rounds(|| {
        let (_, ours) = Load::new(&server.url, "load/poll.lua", &[&count, &code]).measure()?;
        Ok((ours.per_second, run("noop", "hot", SECONDS)?.per_second))
    })?;
    ratio("polling, beside noop", "requests/s", pairs, Goal::AtLeast(0.7));
    Ok(())
}

/// Entries decided a second, and the rate and p99 of the sale beside it.
fn draw_a_million() -> Result<(f64, f64, f64)> {
    let server = Server::with_event()?;
    let closes = jiff::Timestamp::now() + jiff::SignedDuration::from_mins(20);
    server.apply(&format!(
        "[[event]]\nid = 'draw'\nname = 'Draw'\nstarts = '2035-01-01T19:30'\ndoor = 'draw'\n\
         draw_closes = '{closes:.0}'\nclass = [{{ id = 'standard', price = '553.00', capacity = 50000 }}]"
    ))?;
    submit(&server, "draw", 10 * CALL, 202)?;
    server.wait_for_tables()?;

    let (seconds, (_, beside)) = std::thread::scope(|scope| {
        let selling = Load {
            connections: 32,
            seconds: 4,
            ..Load::new(&server.url, "order.lua", &["bench", "A"])
        };
        let selling = scope.spawn(move || selling.measure());
        let started = Instant::now();
        server.advance(1200)?;
        anyhow::Ok((started.elapsed().as_secs_f64(), selling.join().ok().context("wrk failed")??))
    })?;
    let class = &server.get_json("/v1/offers/draw")?["classes"][0];
    ensure!(class["held"] == 50_000 && class["waiting"] == 950_000, "the draw left {class}");
    server.run(&["verify-draw", "--offer", "draw", "--url", &server.url])?;
    Ok((1e6 / seconds, beside.per_second, beside.p99_ms))
}

pub fn draw() -> Result<()> {
    let runs = (0..3).map(|_| Ok((draw_a_million()?, run("redis", "hot", SECONDS)?.per_second)));
    let runs = runs.collect::<Result<Vec<_>>>()?;
    ratio(
        "draw, beside redis",
        "entries/s",
        runs.iter().map(|(ours, redis)| (ours.0, *redis)),
        Goal::AtLeast(5.0),
    );
    let beside = runs.iter().map(|(ours, _)| ours);
    figure(
        "another offer meanwhile, at least",
        "orders/s",
        beside.clone().map(|run| run.1).fold(f64::MAX, f64::min),
        Goal::None,
    );
    figure("its p99, at most", "ms", beside.map(|run| run.2).fold(0.0, f64::max), Goal::None);
    Ok(())
}
