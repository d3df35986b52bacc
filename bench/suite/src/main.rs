//! Measures the speed goals, each beside its baseline, and prints the ratios. See ../README.md.

mod feed;
mod load;
mod orders;
mod process;
mod rail;
mod report;
mod server;
mod storage;

use anyhow::{Result, bail};

type Goal = (&'static str, fn() -> Result<()>);

const GOALS: [Goal; 8] = [
    ("hot", orders::hot),
    ("soldout", orders::soldout),
    ("trains", rail::trains),
    ("search", rail::search),
    ("apply", rail::apply),
    ("million", storage::million),
    ("sustained", storage::sustained),
    ("folding", storage::folding),
];

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let names = GOALS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("no goal `{unknown}`; there are {}", names.join(", "));
    }
    let chosen = |(name, _): &&Goal| wanted.is_empty() || wanted.iter().any(|w| w == name);
    GOALS.iter().filter(chosen).try_for_each(|(_, measure)| measure())
}
