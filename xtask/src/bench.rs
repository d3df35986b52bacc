//! `cargo xtask bench [GOAL...]`: measures the release build beside the baselines.

use crate::install::{self, Tool};
use crate::{Result, command};

pub fn run(goals: &[&str]) -> Result {
    install::ensure(&[
        Tool { program: "wrk", package: "wrk" },
        Tool { program: "initdb", package: "postgresql" },
        Tool { program: "curl", package: "curl" },
        Tool { program: "redis-server", package: "redis-server" },
    ])?;
    command::run(command::cargo().args(["build", "--release"]))?;

    let target = command::target_folder();
    let in_bench = |job| {
        let mut cargo = command::cargo();
        cargo.args([job, "--release", "--manifest-path", "bench/Cargo.toml"]);
        cargo.env("CARGO_TARGET_DIR", target.join("bench"));
        cargo.env("ONSALE", target.join("release/onsale"));
        cargo
    };
    command::run(&mut in_bench("build"))?;
    command::run(in_bench("run").args(["--package", "suite", "--"]).args(goals))
}
