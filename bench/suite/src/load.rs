//! Runs `wrk`, directly or through the baselines' `run` script.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::{bench_folder, output};

pub const SECONDS: u32 = 8;
pub const CONNECTIONS: u32 = 256;

#[derive(Clone, Copy)]
pub struct Rate {
    pub per_second: f64,
    pub p99_ms: f64,
}

/// The number after `word` in the last line.
fn figure(output: &str, word: &str) -> Result<f64> {
    let mut words = output.lines().last().unwrap_or("").split(' ').skip_while(|w| *w != word);
    Ok(words.nth(1).with_context(|| format!("no {word} in {output}"))?.parse()?)
}

/// One run of the script, which also checks what was stored.
pub fn run(mode: &str, workload: &str, seconds: u32) -> Result<Rate> {
    run_script("sqlite", mode, workload, seconds)
}

/// The product on one of the script's stores.
pub fn run_with(store: &str, workload: &str) -> Result<Rate> {
    run_script(store, "onsale", workload, SECONDS)
}

fn run_script(store: &str, mode: &str, workload: &str, seconds: u32) -> Result<Rate> {
    let mut script = Command::new(bench_folder().join("run"));
    script.env("STORE", store);
    let output = output(script.args([mode, workload, &seconds.to_string()]))?;
    Ok(Rate { per_second: figure(&output, workload)?, p99_ms: figure(&output, "p99")? })
}

pub struct Load<'a> {
    pub url: &'a str,
    pub script: &'a str,
    pub arguments: Vec<String>,
    pub connections: u32,
    pub seconds: u32,
}

impl<'a> Load<'a> {
    pub fn new(url: &'a str, script: &'a str, arguments: &[&str]) -> Load<'a> {
        let arguments = arguments.iter().map(|&argument| argument.to_owned()).collect();
        Load { url, script, arguments, connections: CONNECTIONS, seconds: SECONDS }
    }

    fn wrk(&self) -> Result<String> {
        let mut wrk = Command::new("wrk");
        wrk.env("BENCH", bench_folder()).args(["-t1", "--timeout", "10s"]);
        wrk.arg(format!("-c{}", self.connections)).arg(format!("-d{}s", self.seconds));
        wrk.arg("-s").arg(bench_folder().join(self.script));
        output(wrk.args([self.url, "--"]).args(&self.arguments))
    }

    /// The number of requests and their rate. Every one must succeed.
    pub fn measure(&self) -> Result<(f64, Rate)> {
        let output = self.wrk()?;
        let figure = |word| figure(&output, word);
        ensure!(figure("refused")? + figure("socket_errors")? == 0.0, "requests failed: {output}");
        Ok((figure("requests")?, Rate { per_second: figure("rate")?, p99_ms: figure("p99_ms")? }))
    }
}

/// Sends exactly `count` requests of one of the kinds in `load/exactly.lua`.
pub fn exactly(url: &str, count: u32, kind: &[&str]) -> Result<()> {
    let count = count.to_string();
    let load = Load::new(url, "load/exactly.lua", &[&[count.as_str()], kind].concat());
    Load { seconds: 600, ..load }.wrk().map(drop)
}
