//! The geometry of the plots over time. The template turns it into SVG.

use crate::figures::{Figures, Latency};
use crate::tally::{Outcomes, Stock};

pub const WIDTH: f64 = 800.0;
pub const HEIGHT: f64 = 170.0;

pub struct Plot {
    pub title: &'static str,
    pub caption: &'static str,
    /// `area` or `line`.
    pub style: &'static str,
    pub series: Vec<Series>,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    /// Where the server's clock was moved.
    pub moves: Vec<f64>,
}

pub struct Series {
    pub name: &'static str,
    pub colour: &'static str,
    pub path: String,
}

pub struct Tick {
    pub at: f64,
    pub label: String,
}

type Names<const N: usize> = [(&'static str, &'static str); N];

impl Plot {
    pub fn requests(figures: &Figures) -> Plot {
        let names = [
            ("Served", "teal"),
            ("Refused", "grey"),
            ("Rate-limited", "amber"),
            ("Shed", "violet"),
            ("Failed", "red"),
        ];
        let width = figures.slice_seconds;
        let rows = figures.timeline.iter().enumerate().flat_map(|(index, slice)| {
            let Outcomes { served, refused, limited, shed, failed } = slice.outcomes;
            let rates = [served, refused, limited, shed, failed].map(|count| count as f64 / width);
            [index, index + 1].map(|edge| (edge as f64 * width, rates))
        });
        let caption = "Requests a second, at the time for which each was planned.";
        Plot::frame("Requests", caption, figures).stacked(figures, names, rows.collect())
    }

    pub fn stock(figures: &Figures) -> Plot {
        let names =
            [("Sold", "teal"), ("Held", "amber"), ("Free", "grey"), ("Held back", "violet")];
        let rows =
            figures.stock.iter().map(|&Stock { second, sold, held, available, held_back }| {
                (second, [sold, held, available, held_back].map(|count| count as f64))
            });
        let caption = "Places in all the offers that were played.";
        Plot::frame("Stock", caption, figures).stacked(figures, names, rows.collect())
    }

    pub fn latency(figures: &Figures) -> Plot {
        let caption = "From the planned send to the answer, so a stall cannot hide.";
        let mut plot = Plot { style: "line", ..Plot::frame("Latency", caption, figures) };
        // Powers of ten, from a tenth of a millisecond.
        let decades = |millis: f64| (millis.max(0.1).log10() + 1.0).max(0.0);
        let top = decades(figures.all.latency_ms.max).ceil().max(2.0);
        for decade in 0..=top as i32 {
            let label = super::millis(&10_f64.powi(decade - 1)).replace(".0 ", " ");
            plot.y_ticks.push(Tick { at: y(decade.into(), top), label });
        }
        let mut line = |name, colour, pick: fn(&Latency) -> f64| {
            let (mut path, mut is_drawing) = (String::new(), false);
            for (index, slice) in figures.timeline.iter().enumerate() {
                if slice.requests > 0 {
                    let x = x((index as f64 + 0.5) * figures.slice_seconds, figures);
                    let y = y(decades(pick(&slice.latency_ms)), top);
                    // `h0` leaves a dot where a slice has no neighbour.
                    path += &format!("{}{x},{y}h0", if is_drawing { 'L' } else { 'M' });
                }
                is_drawing = slice.requests > 0;
            }
            plot.series.push(Series { name, colour, path });
        };
        line("Median", "teal", |latency| latency.p50);
        line("99th percentile", "amber", |latency| latency.p99);
        plot
    }

    fn frame(title: &'static str, caption: &'static str, figures: &Figures) -> Plot {
        let step = round_step(figures.seconds / 8.0);
        let seconds = (0..=(figures.seconds / step) as u32).map(|count| f64::from(count) * step);
        let x_ticks = seconds.map(|at| Tick { at: x(at, figures), label: format!("{at} s") });
        Plot {
            title,
            caption,
            style: "area",
            series: Vec::new(),
            x_ticks: x_ticks.collect(),
            y_ticks: Vec::new(),
            moves: figures.clock_moves.iter().map(|moved| x(moved.second, figures)).collect(),
        }
    }

    fn stacked<const N: usize>(
        mut self,
        figures: &Figures,
        names: Names<N>,
        rows: Vec<(f64, [f64; N])>,
    ) -> Plot {
        let highest = rows.iter().map(|(_, values)| values.iter().sum()).fold(1.0, f64::max);
        let step = round_step(highest / 5.0);
        let steps = (highest / step).ceil();
        for value in (0..=steps as u64).map(|count| count * step as u64) {
            self.y_ticks
                .push(Tick { at: y(value as f64, steps * step), label: super::count(&value) });
        }
        for (layer, (name, colour)) in names.into_iter().enumerate() {
            let edge = |layers: usize| {
                rows.iter().map(move |(second, values)| {
                    let height = values[..layers].iter().sum();
                    format!("{},{}", x(*second, figures), y(height, steps * step))
                })
            };
            if rows.iter().any(|(_, values)| values[layer] > 0.0) {
                let outline: Vec<_> = edge(layer + 1).chain(edge(layer).rev()).collect();
                self.series.push(Series { name, colour, path: format!("M{}Z", outline.join(" ")) });
            }
        }
        self
    }
}

/// The least of 1, 2, 5, 10, 20... that is not below `rough`.
fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.max(1.0).log10().floor());
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|step| *step >= rough)
        .unwrap_or(10.0 * power)
}

fn x(second: f64, figures: &Figures) -> f64 {
    tenths(WIDTH * (second / figures.seconds).min(1.0))
}

fn y(value: f64, top: f64) -> f64 {
    tenths(HEIGHT * (1.0 - value / top))
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
