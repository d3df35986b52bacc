//! The figures for people to read: an HTML page and a few lines for the terminal.

mod plot;

use askama::Template;

use self::plot::Plot;
use crate::api::Door;
use crate::figures::{Figures, KindFigures, PlayedOffer};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    figures: &'a Figures,
    plots: [Plot; 3],
}

#[derive(Template)]
#[template(path = "summary.txt")]
struct Summary<'a> {
    figures: &'a Figures,
}

pub fn html(figures: &Figures) -> askama::Result<String> {
    let plots = [Plot::requests(figures), Plot::latency(figures), Plot::stock(figures)];
    Page { figures, plots }.render()
}

pub fn summary(figures: &Figures) -> askama::Result<String> {
    Summary { figures }.render()
}

impl Page<'_> {
    /// The length of a bar in percent, on a scale that the largest share fills.
    fn bar(&self, share: &f64) -> String {
        let shares = self.figures.kinds.values().flat_map(|kind| {
            [kind.share_of_people + kind.sampling_error, kind.share_of_wins, kind.share_of_tickets]
        });
        format!("{:.2}%", 100.0 * share.max(0.0) / shares.fold(0.0, f64::max))
    }

    /// Where the band of fair results starts, and its length.
    fn band(&self, kind: &KindFigures) -> (String, String) {
        let low = (kind.share_of_people - kind.sampling_error).max(0.0);
        (self.bar(&low), self.bar(&(kind.share_of_people + kind.sampling_error - low)))
    }
}

impl Figures {
    /// Whether the slow requests spent most of their time waiting to be sent.
    fn lagged(&self) -> bool {
        self.send_lag_ms.p99 > (self.all.latency_ms.p99 / 2.0).max(100.0)
    }
}

impl PlayedOffer {
    fn door_title(&self) -> &'static str {
        match self.door {
            Door::Open => "first come",
            Door::Draw => "draw",
            Door::Room => "waiting room",
        }
    }
}

fn count(number: &u64) -> String {
    indicatif::HumanCount(*number).to_string()
}

fn percent(share: &f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn millis(millis: &f64) -> String {
    match millis {
        ..10.0 => format!("{millis:.1} ms"),
        ..1000.0 => format!("{millis:.0} ms"),
        _ => format!("{:.1} s", millis / 1000.0),
    }
}

fn span(seconds: &i64) -> String {
    indicatif::HumanDuration(std::time::Duration::from_secs(seconds.unsigned_abs())).to_string()
}
