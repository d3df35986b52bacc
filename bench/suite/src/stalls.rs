//! How long a buyer waits for the writer while it does a large job.

use std::fmt::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use onsale_testbed::Postgres;

use crate::cluster::SETTINGS;
use crate::forms::{SECRET, form, form_id, now};
use crate::report::{Goal, figure};
use crate::rush::submit;
use crate::server::Server;

const DAY: u32 = 86_400;
const PAUSE: Duration = Duration::from_millis(1);

/// A buyer who keeps looking at an order. Only the writer can answer that.
pub struct Probe(String);

impl Probe {
    pub fn new(server: &Server) -> Result<Probe> {
        server.apply(&event("probe", "2035-01-01T19:30", ""))?;
        server.post_as(SECRET, "/v1/orders", &form("probe", 0, &now(), ""))?;
        Ok(Probe(format!("/v1/orders/{}", form_id("probe", 0))))
    }

    /// Prints the longest wait during `job`, and while the tables catch up with it.
    pub fn during<T>(
        &self,
        server: &Server,
        what: &str,
        job: impl FnOnce() -> Result<T> + Send,
    ) -> Result<()> {
        server.wait_for_tables()?;
        let (started, mut longest) = (Instant::now(), Duration::ZERO);
        let took = std::thread::scope(|scope| {
            let job = scope.spawn(|| {
                let took = job().map(|_| started.elapsed())?;
                server.wait_for_tables().map(|_| took)
            });
            while !job.is_finished() {
                let asked = Instant::now();
                server.get_as(SECRET, &self.0)?;
                longest = longest.max(asked.elapsed());
                std::thread::sleep(PAUSE);
            }
            job.join().expect("it does not panic")
        })?;
        let what = format!("{what} ({:.1} s), the longest wait", took.as_secs_f64());
        figure(&what, "ms", longest.as_secs_f64() * 1e3, Goal::AtMost(50.0));
        Ok(())
    }
}

fn event(id: &str, starts: &str, terms: &str) -> String {
    let class = "{ id = 'standard', price = '553.00', capacity = 1000000 }";
    format!(
        "[[event]]\nid = '{id}'\nname = '{id}'\nstarts = '{starts}'\nclass = [{class}]\n{terms}\n"
    )
}

fn sold_tickets(count: u32) -> Result<String> {
    let mut file = String::from("order,offer,class,price,name,document_type,document\n");
    for row in 0..count {
        writeln!(file, "E{row},old,standard,553.00,Li Wei,passport,E{row:08}")?;
    }
    Ok(file)
}

fn stalls_with(store: &str, server: &Server, orders: u32) -> Result<()> {
    let ahead = |minutes| format!("{:.0}", Timestamp::now() + SignedDuration::from_mins(minutes));
    let show = |days: i64| event("bench", &ahead(days * 24 * 60), "hold = '2h'");
    let later = |id, terms: &str| event(id, "2035-01-01T19:30", terms);
    let draw = later("draw", &format!("door = 'draw'\ndraw_closes = '{}'", ahead(20)));
    let draw = draw.replace("1000000", &(orders / 20).to_string());
    server.apply(&[show(10), later("held", "hold = '30m'"), later("old", ""), draw].concat())?;
    let code = server.sell_and_pay(orders)?;
    // As many as one file may have, and a tenth of that.
    std::fs::write(server.folder.path().join("sold.csv"), sold_tickets(orders / 5)?)?;

    let probe = Probe::new(server)?;
    let during = |what: &str, job: &(dyn Fn() -> Result<()> + Sync)| {
        probe.during(server, &format!("{store}, {orders} orders, {what}"), job)
    };
    let run = |words: &[&str]| server.run(&[words, &["--url", &server.url]].concat()).map(drop);
    during("importing a fifth as many", &|| run(&["import", "sold.csv"]))?;
    during("sent in bulk", &|| submit(server, "held", orders.into(), 201).map(drop))?;
    during("entering a draw", &|| submit(server, "draw", orders.into(), 202).map(drop))?;
    during("drawn", &|| server.advance(21 * 60))?;
    during("expiring", &|| server.advance(20 * 60))?;
    ensure!(server.held("held")? == 0 && server.held("draw")? > 0, "the jobs were not done");
    during("postponed", &|| server.apply(&show(20)).map(drop))?;
    during("called off", &|| run(&["call-off", "bench", "--yes"]))?;
    ensure!(server.count("bench", "sold")? == 0, "tickets are left");
    during("leaving memory", &|| server.advance(30 * DAY))?;
    during("erased", &|| {
        server.advance(90 * DAY)?;
        let (last, started) = (format!("/v1/orders/{code}{orders:09}"), Instant::now());
        while server.get_json(&last)?["erasure"] != "done" {
            ensure!(started.elapsed() < Duration::from_secs(600), "nothing is erased");
            std::thread::sleep(Duration::from_millis(500));
        }
        // The files are scrubbed next.
        std::thread::sleep(Duration::from_secs(5));
        Ok(())
    })?;
    server.audit()
}

pub fn stalls() -> Result<()> {
    let postgres = Postgres::start(&SETTINGS);
    for orders in [50_000, 500_000] {
        stalls_with("SQLite", &Server::start()?, orders)?;
        let database = postgres.create_database();
        stalls_with("PostgreSQL", &Server::node(&database.url())?, orders)?;
    }
    Ok(())
}
