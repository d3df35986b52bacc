//! A day of a national railway on one node, the staff's large jobs on it, and the two months after.

mod travellers;

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use self::travellers::{Tally, Travellers};
use crate::feed;
use crate::rail::{second_week, timetable};
use crate::report::{Goal, figure, ratio};
use crate::server::Server;
use crate::stalls::Probe;
use crate::storage::redis_with_a_million;

const MILLIONS: u64 = 7;
const QUIET_DAYS: usize = 60;
const QUIET_DAYS_TICKETS: u64 = 20_000;

/// Holds are short, so that those who give up run out during the day.
fn catalog() -> Result<String> {
    Ok(timetable()?.replace("presale_days", "hold = '30s'\npresale_days"))
}

fn sell_the_day(server: &mut Server, travellers: &Travellers) -> Result<()> {
    let (before, mut rates) = (server.process.memory("VmRSS")?, Vec::new());
    for million in 1..=MILLIONS {
        let rate = travellers.buy(server, 1_000_000)?;
        figure(&format!("million {million}"), "paid tickets a second", rate, Goal::None);
        rates.push(rate);
    }
    let last_and_first = [(rates[rates.len() - 1], rates[0])];
    ratio("the last million, beside the first", "tickets/s", last_and_first, Goal::AtLeast(0.8));
    let Tally { orders, paid_tickets, unpaid, entries, refunds } = *travellers.tally.borrow();
    println!("{orders} orders: {unpaid} unpaid, {entries} on waitlists, {refunds} refunded");
    figure("until the tables have them", "s", server.wait_for_tables()?, Goal::None);
    let growth = server.process.memory("VmRSS")? - before;
    figure("resident growth per order", "bytes", growth / orders as f64, Goal::AtMost(330.0));
    figure("  per paid ticket", "bytes", growth / paid_tickets as f64, Goal::None);

    let restarts = (server.crash()? * 1e6 / orders as f64, redis_with_a_million()?.1()?);
    ratio("restart per million orders, beside redis", "s", [restarts], Goal::AtMost(0.5));
    ensure!(server.metric("orders_in_memory")? == orders as f64, "orders were lost");
    let started = Instant::now();
    server.audit()?;
    figure("the audit passed in", "s", started.elapsed().as_secs_f64(), Goal::None);
    Ok(())
}

/// `train` is an offer's id without its date.
fn run_the_railway(server: &Server, probe: &Probe, train: &str) -> Result<()> {
    let apply = |what, catalog: &str| probe.during(server, what, || server.apply(catalog));
    let catalog = catalog()?.replace("'0.46'", "'0.48'");
    apply("new fares", &catalog)?;
    let catalog = catalog.replace("coaches = 11", "coaches = 12");
    apply("a coach more on every train", &catalog)?;
    feed::write_next_edition(&server.folder.path().join("feed"))?;
    let catalog = catalog.replace(&feed::path()?.display().to_string(), "feed");
    apply("a new timetable, with one train in a hundred retimed", &catalog)?;

    let run = format!("{train}{}", second_week(server)?.strftime("%Y%m%d"));
    let staff = |what, words: &[&str]| {
        probe.during(server, what, || server.run(&[words, &["--url", &server.url]].concat()))
    };
    staff("suspending a run", &["suspend", &run])?;
    staff("calling it off", &["call-off", &run, "--yes"])
}

fn let_days_pass(server: &Server, probe: &Probe, travellers: &Travellers) -> Result<()> {
    let store = server.folder.path().join("store");
    let size = |name| anyhow::Ok(store.join(name).metadata()?.len() as f64);
    let mut days = Vec::new();
    for day in 1..=QUIET_DAYS {
        travellers.buy(server, QUIET_DAYS_TICKETS)?;
        if day == 5 {
            probe.during(server, "a day's orders leaving memory", || server.advance(86_400))?;
        } else {
            server.advance(86_400)?;
        }
        server.wait_for_tables()?;
        let (memory, journal) =
            (server.process.memory("VmRSS")?, size("journal.db")? + size("journal.db-wal")?);
        let (memory, journal, live) =
            (memory / 1e6, journal / 1e6, server.metric("orders_in_memory")?);
        if day == 1 || day % 5 == 0 {
            println!("day {day}: {live} orders in memory, {memory:.0} MB, journal {journal:.0} MB");
        }
        days.push([memory, journal]);
    }
    for (index, what) in ["memory", "the journal"].into_iter().enumerate() {
        let most = |days: &[[f64; 2]]| days.iter().map(|day| day[index]).fold(0.0, f64::max);
        let (what, pair) = (
            format!("{what}, days 46 to 60 beside 31 to 45"),
            (most(&days[45..]), most(&days[30..45])),
        );
        ratio(&what, "MB", [pair], Goal::AtMost(1.1));
    }
    server.audit()
}

pub fn national() -> Result<()> {
    let mut server = Server::start()?;
    server.apply(&catalog()?)?;
    let mut travellers = Travellers::new(&server)?;
    sell_the_day(&mut server, &travellers)?;
    let probe = Probe::new(&server)?;
    // One of its runs is called off, so nobody asks for it again.
    let (train, _) = travellers.trains.pop().context("no trains")?;
    run_the_railway(&server, &probe, &train)?;
    let_days_pass(&server, &probe, &travellers)
}
