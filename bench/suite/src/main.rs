//! Measures the speed goals, each beside its baseline, and prints the ratios. See ../README.md.

mod cluster;
mod fairness;
mod features;
mod feed;
mod forms;
mod load;
mod money;
mod national;
mod orders;
mod overload;
mod packing;
mod pages;
mod process;
mod push;
mod rail;
mod report;
mod rush;
mod server;
mod silent;
mod stalls;
mod storage;
mod waitlist;
mod wire;

use anyhow::{Result, bail};

type Goal = (&'static str, fn() -> Result<()>);

const GOALS: [Goal; 31] = [
    ("hot", orders::hot),
    ("soldout", orders::soldout),
    ("trains", rail::trains),
    ("search", rail::search),
    ("connections", rail::connections),
    ("packing", packing::packing),
    ("waitlist", waitlist::waitlist),
    ("stadium", orders::stadium),
    ("apply", rail::apply),
    ("million", storage::million),
    ("sustained", storage::sustained),
    ("folding", storage::folding),
    ("bulk", rush::bulk),
    ("polling", rush::polling),
    ("draw", rush::draw),
    ("push", push::push),
    ("overload", overload::overload),
    ("scripts", fairness::scripts),
    ("forgers", fairness::forgers),
    ("purchase", money::purchase),
    ("bank", money::bank),
    ("silent", silent::silent),
    ("page", pages::page),
    ("console", pages::console),
    ("features", features::features),
    ("stalls", stalls::stalls),
    ("national", national::national),
    ("cluster", cluster::rates),
    ("lag", cluster::lag),
    ("takeover", cluster::takeover),
    ("ceiling", cluster::ceiling),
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
