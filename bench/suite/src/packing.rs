//! How many seat-legs real runs sell under each way of choosing seats, beside the most they could.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use microlp::{ComparisonOp, OptimizationDirection, Problem, SolveOutcome};
use serde_json::{Value, json};

use crate::feed;
use crate::forms::{form_for, now};
use crate::rail::{offer_stem, second_week};
use crate::report::{Goal, figure, ratio, share};
use crate::server::Server;

const RUNS: usize = 60;
const SEATS: usize = 500;
const DEMAND: f64 = 1.5;
/// This much of the demand comes before the quota opens to all.
const EARLY: f64 = 0.8;
const QUOTA: &str = "[[timetable.class.quota]]\nsize = '40%'\nleast = '60%'\nuntil = '+3d'";

struct Run {
    train: String,
    stops: Vec<String>,
    /// Each traveller's legs, in the order in which they ask.
    requests: Vec<Range<usize>>,
}

/// A gravity model: a pair of stops draws travellers by the product of their weights, each the
/// square root of the number of trains that call there.
fn runs() -> Result<Vec<Run>> {
    let (trips, mut random) = (feed::trips()?, fastrand::Rng::with_seed(6));
    let mut calling = HashMap::<&str, f64>::new();
    trips.values().flatten().for_each(|stop| *calling.entry(stop).or_default() += 1.0);
    let is_plain =
        |stops: &Vec<String>| (1..stops.len()).all(|at| !stops[..at].contains(&stops[at]));
    // Several numbers of one train share its seats.
    let distinct: BTreeMap<_, _> =
        trips.iter().filter(|(_, s)| is_plain(s)).map(|(t, s)| (s, t)).collect();
    let chosen = random.choose_multiple(distinct, RUNS).into_iter().map(|(stops, train)| {
        let weights: Vec<f64> = stops.iter().map(|stop| calling[stop.as_str()].sqrt()).collect();
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let (mut requests, mut wanted) = (Vec::new(), DEMAND * (SEATS * (stops.len() - 1)) as f64);
        while wanted > 0.0 {
            let legs = random.usize(..stops.len())..random.usize(..stops.len());
            if !legs.is_empty()
                && random.f64() * heaviest.powi(2) < weights[legs.start] * weights[legs.end]
            {
                wanted -= legs.len() as f64;
                requests.push(legs);
            }
        }
        Run { train: train.clone(), stops: stops.clone(), requests }
    });
    Ok(chosen.collect())
}

impl Run {
    fn without_reuse(&self) -> usize {
        self.requests.iter().take(SEATS).map(Range::len).sum()
    }

    fn first_fit(&self) -> usize {
        let mut seats = vec![vec![false; self.stops.len()]; SEATS];
        let sold = self.requests.iter().filter(|&legs| {
            let free = seats.iter_mut().find(|seat| !seat[legs.clone()].contains(&true));
            free.map(|seat| seat[legs.clone()].fill(true)).is_some()
        });
        sold.map(Range::len).sum()
    }

    /// With all requests known beforehand. Intervals that fit each leg always fit into seats.
    fn optimum(&self) -> Result<f64> {
        let mut asked = BTreeMap::<_, f64>::new();
        self.requests
            .iter()
            .for_each(|legs| *asked.entry((legs.start, legs.end)).or_default() += 1.0);
        let mut problem = Problem::new(OptimizationDirection::Maximize);
        let sold: Vec<_> = asked
            .iter()
            .map(|(&(from, to), &most)| {
                (from..to, problem.add_var((to - from) as f64, (0.0, most)))
            })
            .collect();
        for leg in 0..self.stops.len() - 1 {
            let on_leg =
                sold.iter().filter(|(legs, _)| legs.contains(&leg)).map(|&(_, count)| (count, 1.0));
            problem.add_constraint(on_leg.collect::<Vec<_>>(), ComparisonOp::Le, SEATS as f64);
        }
        let SolveOutcome::Solution(best) = problem.solve()? else { bail!("the solver stopped") };
        Ok(best.objective())
    }
}

#[derive(Default)]
struct Sales {
    seat_legs: usize,
    /// Refused although every leg had a free seat.
    needless_refusals: usize,
    seat_changes: usize,
}

/// Sends every request to the product, in order.
fn sell(runs: &[Run], quota: &str, changes_seats: bool) -> Result<Sales> {
    let server = Server::start()?;
    server.apply(&format!(
        "[[timetable]]\nid = 'rail'\ngtfs = '{}'\npresale_days = 9\n[[timetable.class]]\n\
         id = 'second'\ncoaches = 5\nrows = 20\nlayout = 'ABC DF'\nbase_price = '0'\n{quota}",
        feed::path()?.display()
    ))?;
    let (key, date, issued_at) = (server.issue_key()?, second_week(&server)?, now());
    let (mut sales, mut person) = (Sales::default(), 0);
    let mut loads: Vec<_> = runs.iter().map(|run| vec![0; run.stops.len()]).collect();
    for is_late in [false, true] {
        for (run, load) in runs.iter().zip(&mut loads) {
            let offer = offer_stem(&server, &run.train, &run.stops, date)?
                + &date.strftime("%Y%m%d").to_string();
            let (early, late) = run.requests.split_at((run.requests.len() as f64 * EARLY) as usize);
            let requests = if is_late { late } else { early };
            let forms = requests.iter().map(|legs| {
                let (from, to) = (&run.stops[legs.start], &run.stops[legs.end]);
                person += 1;
                let more = json!({"class": "second", "from": from, "to": to, "change_seats": changes_seats, "issued_at": null});
                form_for(&offer, person, 1, &issued_at, more) + "\n"
            });
            let results = server.post_as(&key, "/v1/orders/bulk", &forms.collect::<String>())?;
            ensure!(results.lines().count() == requests.len(), "not every form has a result");
            for (result, legs) in results.lines().zip(requests) {
                let (result, load): (Value, _) =
                    (serde_json::from_str(result)?, &mut load[legs.clone()]);
                if result["status"] == 201 {
                    load.iter_mut().for_each(|taken| *taken += 1);
                    sales.seat_legs += legs.len();
                    sales.seat_changes +=
                        usize::from(result["order"]["tickets"][0]["seats"].is_array());
                } else {
                    ensure!(result["problem"]["code"] == "sold_out", "{result}");
                    sales.needless_refusals += usize::from(load.iter().all(|&taken| taken < SEATS));
                }
            }
        }
        server
            .post("/v1/test/clock", &json!({"advance_seconds": 3 * 86_400}))
            .context("the clock")?;
    }
    server.audit()?;
    Ok(sales)
}

pub fn packing() -> Result<()> {
    let runs = runs()?;
    let total = |of: fn(&Run) -> usize| runs.iter().map(of).sum::<usize>() as f64;
    let optimum = runs.iter().map(Run::optimum).sum::<Result<f64>>()?;
    let (plain, with_quotas, changing) =
        (sell(&runs, "", false)?, sell(&runs, QUOTA, false)?, sell(&runs, "", true)?);
    figure("requests", "", total(|run| run.requests.len()), Goal::None);
    figure("the optimum", "seat-legs", optimum, Goal::None);
    for (what, sold) in [
        ("  without seat reuse", total(Run::without_reuse)),
        ("  first-fit", total(Run::first_fit)),
        ("  best-fit", plain.seat_legs as f64),
        ("  best-fit with quotas", with_quotas.seat_legs as f64),
        ("  best-fit with a change of seat", changing.seat_legs as f64),
    ] {
        share(&format!("{what}, {sold} seat-legs"), sold / optimum, Goal::None);
    }
    let pair = (plain.seat_legs as f64, total(Run::without_reuse));
    ratio("best-fit, beside no seat reuse", "seat-legs", [pair], Goal::AtLeast(2.0));
    figure(
        "refused although every leg had a free seat",
        "requests",
        plain.needless_refusals as f64,
        Goal::None,
    );
    figure(
        "  with a change of seat allowed",
        "requests",
        changing.needless_refusals as f64,
        Goal::AtMost(0.0),
    );
    figure("  tickets with a change of seat", "", changing.seat_changes as f64, Goal::None);
    Ok(())
}
