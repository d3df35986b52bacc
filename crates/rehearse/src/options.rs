//! The arguments of `onsale rehearse`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::value_parser;
use serde::Serialize;

use crate::crowd::Kind;

/// Each is a task that lives until its order has ended.
const MOST_BUYERS: u64 = 200_000;

#[derive(Clone, clap::Args, Serialize)]
pub struct Options {
    /// Only this event, run or timetable; by default, all that is or will be on sale
    #[arg(long, value_name = "ID")]
    pub offer: Option<String>,
    /// Where travellers board; by default, the start of the timetable's first train
    #[arg(long, value_name = "STOP", requires = "to")]
    pub from: Option<String>,
    /// Where travellers alight
    #[arg(long, value_name = "STOP", requires = "from")]
    pub to: Option<String>,
    /// The HTML report
    #[arg(long, value_name = "FILE", default_value = "rehearsal.html")]
    #[serde(skip)]
    pub report: PathBuf,
    /// Also write the figures as JSON
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub json: Option<PathBuf>,
    /// Stop the crowd after this long, and fail
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    pub time_limit: u64,
    /// The most connections that the crowd uses at once
    #[arg(long, value_name = "N", default_value_t = 128)]
    #[arg(value_parser = value_parser!(u32).range(4..=10_000))]
    pub connections: u32,

    /// The size of the crowd; each script counts as one person
    #[arg(long, value_name = "N", default_value_t = 1000, help_heading = "The crowd")]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    pub people: u32,
    /// How long the crowd takes to arrive
    #[arg(long, value_name = "SECONDS", default_value_t = 10, help_heading = "The crowd")]
    #[arg(value_parser = value_parser!(u64).range(1..=3600))]
    pub seconds: u64,
    /// How many bursts it arrives in; the first is the largest
    #[arg(long, value_name = "N", default_value_t = 3, help_heading = "The crowd")]
    #[arg(value_parser = value_parser!(u32).range(1..=100))]
    pub bursts: u32,
    /// The same seed gives the same crowd
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "The crowd")]
    pub seed: u64,
    /// People who reload, send their form twice and ignore Retry-After
    #[arg(long, value_name = "PERCENT", default_value_t = 20.0, help_heading = "The crowd")]
    pub refreshers: f64,
    /// People who let their hold lapse
    #[arg(long, value_name = "PERCENT", default_value_t = 10.0, help_heading = "The crowd")]
    pub non_payers: f64,
    /// People whose money arrives after their hold has lapsed
    #[arg(long, value_name = "PERCENT", default_value_t = 5.0, help_heading = "The crowd")]
    pub late_payers: f64,
    /// How many people share each address, as on a campus; scripts have their own
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "The crowd")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub people_per_address: u32,

    /// Scripts that try again and again with their one real document
    #[arg(long, value_name = "PERCENT", default_value_t = 5.0, help_heading = "Scripts")]
    pub scripts: f64,
    /// How many tries each of them makes, where a person makes one
    #[arg(long, value_name = "N", default_value_t = 50, help_heading = "Scripts")]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    pub script_requests: u32,
    /// Scripts that invent documents and phones
    #[arg(long, value_name = "PERCENT", default_value_t = 0.5, help_heading = "Scripts")]
    pub forgers: f64,
    /// How many identities each forger tries; only the first is real
    #[arg(long, value_name = "N", default_value_t = 20, help_heading = "Scripts")]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    pub forger_identities: u32,
    /// How many of each forger's phones can receive a code
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Scripts")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub script_phones: u32,
    /// How many addresses each script or forger takes turns with
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Scripts")]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000))]
    pub script_addresses: u32,
    /// Forgers hold tickets and never pay
    #[arg(long, help_heading = "Scripts")]
    pub hoard: bool,

    /// The catalog file, to read quiz answers and presale codes from
    #[arg(long, value_name = "FILE", help_heading = "Quizzes and presales")]
    #[serde(skip)]
    pub catalog: Option<PathBuf>,
    /// QUESTION=ANSWER, or an ANSWER to every other question; may be repeated
    #[arg(long, value_name = "TEXT", help_heading = "Quizzes and presales")]
    #[serde(skip)]
    pub quiz_answer: Vec<String>,
    /// A presale code to hand out; may be repeated
    #[arg(long, value_name = "CODE", help_heading = "Quizzes and presales")]
    #[serde(skip)]
    pub presale_code: Vec<String>,
    /// People who have a code, where the sale later opens to all
    #[arg(long, value_name = "PERCENT", default_value_t = 20.0)]
    #[arg(help_heading = "Quizzes and presales")]
    pub code_holders: f64,
}

impl Options {
    fn shares(&self) -> [(Kind, &'static str, f64); 5] {
        [
            (Kind::Script, "--scripts", self.scripts),
            (Kind::Forger, "--forgers", self.forgers),
            (Kind::Refresher, "--refreshers", self.refreshers),
            (Kind::NonPayer, "--non-payers", self.non_payers),
            (Kind::LatePayer, "--late-payers", self.late_payers),
        ]
    }

    /// A kind for each person. Those who are left over are patient buyers.
    pub(crate) fn kinds(&self) -> Vec<Kind> {
        let mut kinds = Vec::new();
        for (kind, _, percent) in self.shares() {
            let count = (f64::from(self.people) * percent / 100.0).round() as usize;
            kinds.extend(std::iter::repeat_n(kind, count));
        }
        kinds.resize(self.people as usize, Kind::Patient);
        kinds
    }

    pub(crate) fn window(&self) -> Duration {
        Duration::from_secs(self.seconds)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let shares = self.shares().map(|(_, name, percent)| (name, percent));
        for (name, percent) in shares.into_iter().chain([("--code-holders", self.code_holders)]) {
            ensure!((0.0..=100.0).contains(&percent), "{name} is a percentage, from 0 to 100");
        }
        let total: f64 = shares.iter().map(|(_, percent)| percent).sum();
        let listed = shares.map(|(name, percent)| format!("{name} {percent}")).join(", ");
        ensure!(total <= 100.0 + 1e-9, "{listed} add up to over 100%; lower one of them");
        ensure!(
            self.seconds < self.time_limit,
            "the crowd takes {} s to arrive; raise --time-limit above that",
            self.seconds
        );
        ensure!(
            self.script_phones <= self.forger_identities,
            "a forger has one phone for each identity; lower --script-phones to {}",
            self.forger_identities
        );
        let buyers: u64 = self.kinds().iter().map(|kind| u64::from(kind.identities(self))).sum();
        ensure!(
            buyers <= MOST_BUYERS,
            "the crowd has {buyers} identities, and at most {MOST_BUYERS} can be played; \
             lower --people, --forgers or --forger-identities"
        );
        Ok(())
    }
}
