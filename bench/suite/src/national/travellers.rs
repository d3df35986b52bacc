//! People who search, order, pay, give up, wait in line and return their tickets.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use futures_util::future::try_join_all;
use jiff::ToSpan;

use crate::forms::SECRET;
use crate::load::CONNECTIONS;
use crate::process::runtime;
use crate::rail::{DAYS, all_trains, today};
use crate::server::Server;
use crate::wire::{Pool, Reply, request};

const SEARCHES_PER_FORM: usize = 2;
/// Two people on average.
const GROUPS: [usize; 10] = [1, 1, 1, 1, 2, 2, 2, 3, 3, 4];
/// One form in so many is for a favourite, on the last date. Those sell out, and have waitlists.
const FAVOURS_IN: u32 = 20;
const FAVOURITES: Range<usize> = 4000..4040;
const GIVES_UP_IN: u32 = 20;
const RETURNS_IN: u32 = 25;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub orders: u64,
    pub paid_tickets: u64,
    pub unpaid: u64,
    pub entries: u64,
    pub refunds: u64,
}

pub struct Travellers {
    pub trains: Vec<(String, Vec<String>)>,
    pub tally: RefCell<Tally>,
    random: RefCell<fastrand::Rng>,
    last_person: Cell<u64>,
}

/// What the travellers of one day share.
struct Day {
    connections: Pool,
    issued_at: String,
    /// Each with and without its dashes.
    dates: Vec<(String, String)>,
}

impl Day {
    async fn send(&self, method: &str, path: &str, body: &str) -> Result<Reply> {
        let secret = format!("authorization: Bearer {SECRET}\r\n");
        let secret = if path.starts_with("/v1/orders/") { &secret } else { "" };
        let sent = self.connections.send(|| request(method, path, secret, body));
        match sent.await.context("no connection is free")?? {
            reply if reply.status < 300 => Ok(reply),
            reply => bail!("{path} gave {} {}", reply.status, reply.body),
        }
    }
}

fn text_of<'a>(reply: &'a Reply, quoted_field: &str) -> Result<&'a str> {
    let (_, rest) = reply.body.split_once(quoted_field).with_context(|| reply.body.clone())?;
    rest.split('"').nth(1).context("no text")
}

impl Travellers {
    pub fn new(server: &Server) -> Result<Travellers> {
        let (random, tally) = (fastrand::Rng::with_seed(8).into(), RefCell::default());
        Ok(Travellers { trains: all_trains(server)?, tally, random, last_person: 0.into() })
    }

    /// Goes on until so many more `tickets` are paid, and returns how many that were a second.
    pub fn buy(&self, server: &Server, tickets: u64) -> Result<f64> {
        let today = today(server)?;
        let dates = (1..=DAYS).map(|days| (today + days.days()).to_string());
        let day = Day {
            connections: Pool::new(server.address().parse()?, CONNECTIONS as usize),
            issued_at: server.get_json("/v1/time")?["now"].as_str().context("no time")?.to_owned(),
            dates: dates.map(|date| (date.clone(), date.replace('-', ""))).collect(),
        };
        let paid = || self.tally.borrow().paid_tickets;
        let (before, started) = (paid(), Instant::now());
        let one_after_another = |_| async {
            while paid() < before + tickets {
                self.travel(&day).await?;
            }
            anyhow::Ok(())
        };
        runtime()?.block_on(try_join_all((0..CONNECTIONS).map(one_after_another)))?;
        Ok((paid() - before) as f64 / started.elapsed().as_secs_f64())
    }

    fn pick(&self, range: Range<usize>) -> usize {
        self.random.borrow_mut().usize(range)
    }

    fn one_in(&self, count: u32) -> bool {
        self.random.borrow_mut().u32(..count) == 0
    }

    async fn travel(&self, day: &Day) -> Result<()> {
        let favours = self.one_in(FAVOURS_IN);
        let (trains, dates) = match favours {
            true => (FAVOURITES, day.dates.len() - 1..day.dates.len()),
            false => (0..self.trains.len(), 0..day.dates.len()),
        };
        let (stem, stops) = &self.trains[self.pick(trains)];
        let from = self.pick(0..stops.len() - 1);
        let (from, to) = (&stops[from], &stops[self.pick(from + 1..stops.len())]);
        for _ in 0..SEARCHES_PER_FORM {
            let date = &day.dates[self.pick(0..day.dates.len())].0;
            day.send("GET", &format!("/v1/journeys?from={from}&to={to}&date={date}"), "").await?;
        }

        let (people, date) = (GROUPS[self.pick(0..GROUPS.len())], &day.dates[self.pick(dates)].1);
        let digits = 3_800_000_000 + self.last_person.replace(self.last_person.get() + 1);
        let attendee = |at| {
            format!(
                r#"{{"name":"Li Wei","document":{{"type":"passport","number":"N{digits}{at}"}}}}"#
            )
        };
        let (attendees, at) = (Vec::from_iter((0..people).map(attendee)).join(","), &day.issued_at);
        let form = format!(
            r#"{{"form_id":"national-{digits}","issued_at":"{at}","secret":"{SECRET}","contact":{{"name":"Li Wei","phone":"+861{digits}"}},"offer":"{stem}{date}","class":"second","from":"{from}","to":"{to}","attendees":[{attendees}],"pay":"test","waitlist":{{"method":"test"}}}}"#
        );
        let order = day.send("POST", "/v1/orders", &form).await?;
        self.tally.borrow_mut().orders += 1;
        // A form that was queued has no payment yet, and its sender does not wait for one.
        if self.one_in(GIVES_UP_IN) || order.status == 202 {
            self.tally.borrow_mut().unpaid += 1;
            return Ok(());
        }
        let pay = format!("/v1/test/payments/{}/succeed", text_of(&order, r#""payment":"#)?);
        if text_of(&day.send("POST", &pay, "").await?, r#""status":"#)? != "paid" {
            self.tally.borrow_mut().entries += 1;
            return Ok(());
        }
        self.tally.borrow_mut().paid_tickets += people as u64;
        if self.one_in(RETURNS_IN) {
            day.send("POST", &format!("/v1/orders/national-{digits}/cancel"), "{}").await?;
            self.tally.borrow_mut().refunds += 1;
        }
        Ok(())
    }
}
