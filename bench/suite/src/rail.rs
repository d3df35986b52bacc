//! Orders, searches and imports on the Chinese timetable.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use jiff::ToSpan;
use jiff::civil::Date;

use crate::feed;
use crate::load::{Load, SECONDS, run};
use crate::report::{Goal, figure, ratio, rounds};
use crate::server::Server;

pub const DAYS: i64 = 15;
/// Beside the searches, 16 buyers each order again after this many milliseconds.
const BUYERS: (u32, &str) = (16, "5");

/// 1,100 seats a train. Today is on sale too, but unused, since some of its trains have left.
pub fn timetable() -> Result<String> {
    Ok(format!(
        "[[timetable]]\nid = 'rail'\ngtfs = '{}'\npresale_days = {}\n\
         [[timetable.class]]\nid = 'second'\ncoaches = 11\nrows = 20\nlayout = 'ABC DF'\n\
         base_price = '5.00'\nprice_per_km = '0.46'",
        feed::path()?.display(),
        DAYS + 1
    ))
}

pub fn today(server: &Server) -> Result<Date> {
    let listings = server.get_json("/v1/listings")?;
    Ok(listings["timetables"][0]["first_date"].as_str().context("no date")?.parse()?)
}

/// Eight days from today.
pub fn second_week(server: &Server) -> Result<Date> {
    Ok(today(server)? + 8.days())
}

/// The id of a train's offers, without their date.
pub fn offer_stem(server: &Server, train: &str, stops: &[String], date: Date) -> Result<String> {
    let found =
        server.get_json(&format!("/v1/journeys?from={}&to={}&date={date}", stops[0], stops[1]))?;
    let mut journeys = found["journeys"].as_array().context("no journeys")?.iter();
    let journey = journeys.find(|journey| journey["train"] == train).context("no train")?;
    let offer = journey["offer"].as_str().context("no offer")?;
    Ok(offer[..offer.len() - "YYYYMMDD".len()].to_owned())
}

/// Each train's [`offer_stem`] and stops.
pub fn all_trains(server: &Server) -> Result<Vec<(String, Vec<String>)>> {
    let (date, trips) = (second_week(server)?, feed::trips()?.into_iter());
    trips.map(|(train, stops)| Ok((offer_stem(server, &train, &stops, date)?, stops))).collect()
}

struct Railway {
    server: Server,
    dates: Vec<Date>,
    trains_file: String,
}

impl Railway {
    fn start() -> Result<Railway> {
        let server = Server::start()?;
        server.apply(&timetable()?)?;
        let today = today(&server)?;
        let dates: Vec<Date> = (1..=DAYS).map(|days| today + days.days()).collect();
        let trains = all_trains(&server)?.into_iter();
        let trains = trains.map(|(stem, stops)| format!("{stem} {}", stops.join(" ")));
        let trains_file = write_lines(&server, "trains", trains)?;
        Ok(Railway { server, dates, trains_file })
    }

    fn orders(&self, prefix: &str, pause_ms: &str) -> Load<'_> {
        let mut load =
            Load::new(&self.server.url, "load/rail.lua", &[&self.trains_file, prefix, pause_ms]);
        load.arguments.extend(self.dates.iter().map(|date| date.strftime("%Y%m%d").to_string()));
        load
    }

    /// The rates of searches for `pairs`, and of the orders beside them.
    fn searches(&self, pairs: &str, prefix: &str) -> Result<(f64, f64)> {
        let mut searches = Load::new(&self.server.url, "load/search.lua", &["journeys", pairs]);
        searches.arguments.extend(self.dates.iter().map(Date::to_string));
        let orders = Load { connections: BUYERS.0, ..self.orders(prefix, BUYERS.1) };
        std::thread::scope(|scope| {
            let orders = scope.spawn(|| orders.measure());
            let searches = searches.measure()?.1.per_second;
            Ok((searches, orders.join().expect("the load does not panic")?.1.per_second))
        })
    }
}

fn write_lines(
    server: &Server,
    name: &str,
    lines: impl IntoIterator<Item = String>,
) -> Result<String> {
    let path = server.folder.path().join(name);
    std::fs::write(&path, lines.into_iter().map(|line| line + "\n").collect::<String>())?;
    Ok(path.display().to_string())
}

pub fn trains() -> Result<()> {
    let pairs = rounds(|| {
        let railway = Railway::start()?;
        let (orders, rate) = railway.orders("RAIL", "0").measure()?;
        ensure!(railway.server.metric("orders_in_memory")? >= orders, "orders were not decided");
        drop(railway);
        Ok((rate.per_second, run("onsale", "hot", SECONDS)?.per_second))
    })?;
    ratio("trains, beside our hot", "orders/s", pairs, Goal::AtLeast(0.7));
    Ok(())
}

pub fn search() -> Result<()> {
    let railway = Railway::start()?;
    railway.orders("FILL", "0").measure()?;
    railway.server.wait_for_tables()?;

    let mut by_train = Vec::new();
    for stops in feed::trips()?.values() {
        for (index, from) in stops.iter().enumerate() {
            by_train.extend(stops[index + 1..].iter().map(|to| format!("from={from}&to={to}")));
        }
    }
    let distinct: BTreeSet<String> = by_train.iter().cloned().collect();
    let mut round = 0;
    for (what, pairs, goal) in [
        ("search, beside noop", Vec::from_iter(distinct), Goal::AtLeast(0.4)),
        ("search, pairs weighted by their trains, beside noop", by_train, Goal::None),
    ] {
        // An even sample keeps the load generator's own memory small.
        let step = pairs.len() / 50_000;
        let pairs = write_lines(&railway.server, "pairs", pairs.into_iter().step_by(step))?;
        let measured = rounds(|| {
            round += 1;
            let (searches, orders) = railway.searches(&pairs, &format!("R{round}X"))?;
            Ok((searches, run("noop", "hot", SECONDS)?.per_second, orders))
        })?;
        ratio(what, "requests/s", measured.iter().map(|&(ours, noop, _)| (ours, noop)), goal);
        let orders = measured.iter().map(|measured| measured.2).fold(f64::MAX, f64::min);
        figure("  orders meanwhile, at least", "a second", orders, Goal::None);
    }
    Ok(())
}

pub fn connections() -> Result<()> {
    let railway = Railway::start()?;
    railway.orders("FILL", "0").measure()?;
    railway.server.wait_for_tables()?;
    let (calls, mut random): (Vec<_>, _) =
        (feed::trips()?.into_values().flatten().collect(), fastrand::Rng::with_seed(6));
    let mut stop = || &calls[random.usize(..calls.len())];
    let pairs = (0..50_000).map(|_| (stop(), stop())).filter(|(from, to)| from != to);
    let pairs = write_lines(
        &railway.server,
        "pairs",
        pairs.map(|(from, to)| format!("from={from}&to={to}")),
    )?;
    let micros = |route| {
        let mut load = Load::new(&railway.server.url, "load/search.lua", &[route, &pairs]);
        load.arguments.extend(railway.dates.iter().map(Date::to_string));
        Load { connections: 16, ..load }.measure().map(|(_, rate)| 1e6 / rate.per_second)
    };
    let times = rounds(|| Ok((micros("connections")?, micros("journeys")?)))?;
    ratio("a search with one change, beside a direct one", "µs", times, Goal::AtMost(50.0));
    Ok(())
}

pub fn apply() -> Result<()> {
    let mut peak: f64 = 0.0;
    let pairs = rounds(|| {
        let server = Server::start()?;
        let applying = server.apply(&timetable()?)?;
        peak = peak.max(server.process.memory("VmHWM")?);
        Ok((applying.as_secs_f64() * 1e3, feed::time_to_unzip_and_parse()?.as_secs_f64() * 1e3))
    })?;
    ratio("apply, beside unzipping and parsing", "ms", pairs, Goal::AtMost(5.0));
    figure("apply, the server's peak memory", "MB", peak / 1e6, Goal::AtMost(200.0));
    Ok(())
}
