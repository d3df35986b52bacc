//! Takes medians, and prints results beside their goals.

use anyhow::Result;

/// How often each short measurement is repeated, alternating with its baseline.
const ROUNDS: usize = 5;

pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
    None,
}

pub fn rounds<T>(mut measure: impl FnMut() -> Result<T>) -> Result<Vec<T>> {
    (0..ROUNDS).map(|_| measure()).collect()
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let values = sorted(values);
    values[values.len() / 2]
}

fn verdict(value: f64, goal: &Goal) -> String {
    let told = |met| if met { "met" } else { "MISSED" };
    match *goal {
        Goal::AtLeast(least) => format!("; goal at least {least}: {}", told(value >= least)),
        Goal::AtMost(most) => format!("; goal at most {most}: {}", told(value <= most)),
        Goal::None => String::new(),
    }
}

/// Prints the median ratio of `pairs`, each ours and then the baseline's.
pub fn ratio(what: &str, unit: &str, pairs: impl IntoIterator<Item = (f64, f64)>, goal: Goal) {
    let pairs: Vec<_> = pairs.into_iter().collect();
    let ours = median(pairs.iter().map(|pair| pair.0));
    let theirs = median(pairs.iter().map(|pair| pair.1));
    let ratios = sorted(pairs.iter().map(|(ours, theirs)| ours / theirs));
    let (low, middle, high) = (ratios[0], ratios[ratios.len() / 2], ratios[ratios.len() - 1]);
    let decimals = if ours < 1000.0 { 2 } else { 0 };
    println!(
        "{what}: {ours:.decimals$} against {theirs:.decimals$} {unit}, {middle:.2}x \
         ({low:.2} to {high:.2}){}",
        verdict(middle, &goal)
    );
}

/// `value` and its goal run from 0 to 1.
pub fn share(what: &str, value: f64, goal: Goal) {
    let percent = |share: f64| (share * 1000.0).round() / 10.0;
    let goal = if let Goal::AtMost(most) = goal { Goal::AtMost(percent(most)) } else { goal };
    println!("{what}: {:.1}%{}", percent(value), verdict(percent(value), &goal));
}

pub fn figure(what: &str, unit: &str, value: f64, goal: Goal) {
    println!("{what}: {value:.0} {unit}{}", verdict(value, &goal));
}
