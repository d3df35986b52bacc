//! What it costs to free a seat, with a short and a long waitlist.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::feed;
use crate::forms::{form_for, now};
use crate::rail::{offer_stem, second_week};
use crate::report::{Goal, ratio, rounds};
use crate::server::Server;

const SEATS: u64 = 1000;
const FREED_PER_ROUND: u64 = 100;
const TRAIN: &str = "G101";

/// Something that is sold out, one seat to an order, and has a line.
struct Line {
    server: Server,
    key: String,
    offer: String,
    /// Empty for an event.
    stops: Vec<String>,
    entries: u64,
    sold: Vec<String>,
    last_person: u64,
    random: fastrand::Rng,
}

impl Line {
    fn new(is_train: bool, entries: u64) -> Result<Line> {
        let server = Server::start()?;
        let class = "id = 'standard'\nrows = 200\nlayout = 'ABC DF'";
        let (offer, stops) = if is_train {
            let feed = feed::path()?;
            let listing = format!("[[timetable]]\nid = 'rail'\ngtfs = '{}'", feed.display());
            server.apply(&format!(
                "{listing}\n[[timetable.class]]\n{class}\nbase_price = '553.00'"
            ))?;
            let (stops, date) =
                (feed::trips()?.remove(TRAIN).context("no train")?, second_week(&server)?);
            (
                offer_stem(&server, TRAIN, &stops, date)? + &date.strftime("%Y%m%d").to_string(),
                stops,
            )
        } else {
            let listing = "[[event]]\nid = 'show'\nname = 'Show'\nstarts = '2035-01-01T19:30'";
            server.apply(&format!("{listing}\n[[event.class]]\n{class}\nprice = '553.00'"))?;
            ("show".to_owned(), Vec::new())
        };
        let issued: Value = serde_json::from_str(
            &server.post("/v1/keys", &json!({"name": "desk", "role": "clerk"}))?,
        )?;
        let (key, random) =
            (issued["key"].as_str().context("no key")?.to_owned(), fastrand::Rng::with_seed(6));
        let mut line =
            Line { server, key, offer, stops, entries, sold: Vec::new(), last_person: 0, random };
        line.sold = line.send(SEATS, false)?;
        line.fill_up()?;
        line.server.wait_for_tables()?;
        Ok(line)
    }

    /// Entries are for 1 to 4 people and, on a train, between any two stops.
    fn send(&mut self, count: u64, waits: bool) -> Result<Vec<String>> {
        let (issued_at, calls) = (now(), self.stops.len());
        let forms = (0..count).map(|_| {
            let mut more = if waits {
                json!({"waitlist": {"method": "cash"}})
            } else {
                json!({"pay": "cash"})
            };
            if calls > 0 {
                let from = if waits { self.random.usize(..calls - 1) } else { 0 };
                let to = if waits { self.random.usize(from + 1..calls) } else { calls - 1 };
                (more["from"], more["to"]) = (json!(self.stops[from]), json!(self.stops[to]));
            }
            self.last_person += 1;
            let people = if waits { self.random.usize(1..=4) } else { 1 };
            form_for(&self.offer, self.last_person, people, &issued_at, more) + "\n"
        });
        let forms: Vec<_> = forms.collect();
        let mut orders = Vec::new();
        // Few enough that the line is served between them, so that none is queued.
        for some in forms.chunks(50) {
            for result in self.server.post_as(&self.key, "/v1/orders/bulk", &some.concat())?.lines()
            {
                let result: Value = serde_json::from_str(result)?;
                ensure!(result["status"] == 201, "{result}");
                orders.push(result["order"]["order"].as_str().context("no order")?.to_owned());
            }
        }
        Ok(orders)
    }

    /// Returns how many had left the line.
    fn fill_up(&mut self) -> Result<u64> {
        let missing = self.entries - self.server.count(&self.offer, "waiting")?;
        self.send(missing, true).map(|_| missing)
    }

    /// The mean time of a refund, until the line has been served and that is durable.
    fn free_seats(&mut self) -> Result<f64> {
        let (mut seconds, mut served) = (0.0, 0);
        for _ in 0..FREED_PER_ROUND {
            let (order, started) = (self.sold.pop().context("no seat")?, Instant::now());
            self.server.post(&format!("/v1/orders/{order}/cancel"), &json!({}))?;
            seconds += started.elapsed().as_secs_f64();
            served += self.fill_up()?;
        }
        ensure!(served >= FREED_PER_ROUND / 5, "only {served} entries were served");
        Ok(seconds * 1e3 / FREED_PER_ROUND as f64)
    }
}

pub fn waitlist() -> Result<()> {
    for (what, is_train) in [("a show", false), ("a train", true)] {
        let (mut long, mut short) = (Line::new(is_train, 100_000)?, Line::new(is_train, 100)?);
        let pairs = rounds(|| Ok((long.free_seats()?, short.free_seats()?)))?;
        ratio(
            &format!("freeing a seat of {what} with 100,000 waiting, beside 100"),
            "ms",
            pairs,
            Goal::AtMost(2.0),
        );
        long.server.audit()?;
    }
    Ok(())
}
