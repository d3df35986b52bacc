//! Memory, restart and folding, with millions of orders.

use std::net::TcpListener;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::load::{Load, SECONDS, exactly, run};
use crate::process::{Process, output, scratch};
use crate::report::{Goal, figure, ratio, rounds};
use crate::server::Server;

const MILLION: u32 = 1_000_000;

/// Redis with a million of the baseline's orders: its bytes per order, and a way to restart it
/// from a snapshot.
pub fn redis_with_a_million() -> Result<(f64, impl Fn() -> Result<f64>)> {
    let folder = scratch()?;
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
    let cli =
        |words: &str| output(Command::new("redis-cli").args(["-p", &port]).args(words.split(' ')));
    let own_port = port.clone();
    let start = move || {
        let mut redis = Command::new("redis-server");
        redis.args(["--bind", "127.0.0.1", "--port", &own_port, "--save", ""]).current_dir(&folder);
        Process::start(&mut redis, "Ready to accept")
    };
    let redis = start()?;
    cli(&format!("SET stock:bench {MILLION}"))?;
    let baselines = std::env::current_exe()?.with_file_name("baselines");
    let front = Process::start(Command::new(baselines).args(["redis", "1", &port, "2"]), "")?;
    let before = redis.memory("VmRSS")?;
    exactly(&format!("http://127.0.0.1:{}", front.ready_line), MILLION, &["order", "bench", "A"])?;
    let per_order = (redis.memory("VmRSS")? - before) / f64::from(MILLION);
    cli("SAVE")?;
    Ok((per_order, move || Ok(start()?.start_time.as_secs_f64())))
}

pub fn million() -> Result<()> {
    let (redis_bytes, restart_redis) = redis_with_a_million()?;
    figure("redis, resident growth per order", "bytes", redis_bytes, Goal::None);

    let mut server = Server::with_event()?;
    let before = server.process.memory("VmRSS")?;
    let growth = |server: &Server| -> Result<f64> {
        let at_once = server.process.memory("VmRSS")?;
        server.wait_for_tables()?;
        Ok((at_once.max(server.process.memory("VmRSS")?) - before) / f64::from(MILLION))
    };
    exactly(&server.url, MILLION, &["order", "bench", "A"])?;
    figure("resident growth per held order", "bytes", growth(&server)?, Goal::AtMost(330.0));

    server.pay_first(MILLION)?;
    ensure!(
        server.get_json("/v1/offers/bench")?["classes"][0]["sold"] == MILLION,
        "not all are paid"
    );
    figure("resident growth per paid order", "bytes", growth(&server)?, Goal::None);
    server.audit()?;

    server = Server::with_event()?;
    exactly(&server.url, MILLION, &["order", "bench", "A"])?;
    let unfolded = (server.crash()?, restart_redis()?);
    ratio("restart after a crash in the burst, beside redis", "s", [unfolded], Goal::None);
    server.wait_for_tables()?;
    let pairs = rounds(|| Ok((server.crash()?, restart_redis()?)))?;
    ensure!(server.metric("orders_in_memory")? == f64::from(MILLION), "orders were lost");
    ratio("restart, beside redis", "s", pairs, Goal::AtMost(0.5));
    Ok(())
}

pub fn sustained() -> Result<()> {
    const MINUTE: u32 = 60;
    let server = Server::with_event()?;
    let load = Load { seconds: MINUTE, ..Load::new(&server.url, "order.lua", &["bench", "A"]) };
    let (orders, rate) = load.measure()?;
    let ours = orders / (orders / rate.per_second + server.wait_for_tables()?);
    drop(server);
    let redis = run("redis", "hot", MINUTE)?;
    let what = "hot for 60 s until the tables have caught up, beside redis";
    ratio(what, "orders/s", [(ours, redis.per_second)], Goal::AtLeast(1.0));
    ratio("  p99 in that minute", "ms", [(rate.p99_ms, redis.p99_ms)], Goal::None);
    Ok(())
}

pub fn folding() -> Result<()> {
    let server = Server::with_event()?;
    exactly(&server.url, 7 * MILLION, &["order", "bench", "FILL"])?;
    server.wait_for_tables()?;
    let mut round = 0;
    let measured = rounds(|| {
        round += 1;
        let head_before = server.metric("journal_head")?;
        let (orders, _) =
            Load::new(&server.url, "order.lua", &["bench", &format!("R{round}")]).measure()?;
        // Folding may have done a little before it saw that this was a burst.
        let (head, folded) = (server.metric("journal_head")?, server.metric("journal_folded")?);
        let waiting = orders * (head - folded) / (head - head_before);
        let folding = waiting / server.wait_for_tables()?;
        Ok((folding, run("onsale", "hot", SECONDS)?.per_second))
    })?;
    ratio(
        "folding over 7,000,000 orders, beside our hot",
        "orders/s",
        measured,
        Goal::AtLeast(1.0),
    );
    Ok(())
}
