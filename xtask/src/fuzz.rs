//! `cargo xtask fuzz [SECONDS]`: runs each target in `fuzz/` for that long.

use std::path::Path;
use std::{fs, io};

use crate::install::{self, Tool};
use crate::{Result, command};

const CARGO_FUZZ: &str = "cargo-fuzz@0.13.2";
const TOOLS: &str = "target/tools";
/// The build, the inputs that were worth keeping, and those that failed.
const HOME: &str = "target/fuzz";

/// Each with the folders of its seeds, and whether a seed starts with its path.
const TARGETS: [(&str, &[&str], bool); 4] = [
    ("text", &["fuzz/seeds/text"], false),
    ("records", &[], false),
    ("workbook", &["fuzz/seeds/workbook"], true),
    ("catalog", &["examples", "fuzz/seeds/catalog"], true),
];

pub fn run(seconds: &str) -> Result {
    let seconds = seconds.parse::<u32>().ok().filter(|&seconds| seconds > 0);
    let seconds = seconds.ok_or("give the seconds for each target, like 60")?;
    install::ensure(&[Tool { program: "c++", package: "g++" }])?;
    let install = ["install", "--debug", "--locked", "--root", TOOLS, CARGO_FUZZ];
    command::run(command::cargo().args(install))?;
    for (target, folders, has_paths) in TARGETS {
        let corpus = command::repository().join(HOME).join("corpus").join(target);
        sow(folders, has_paths, &corpus).map_err(|error| format!("cannot copy seeds: {error}"))?;
        let mut fuzz = command::new(command::repository().join(TOOLS).join("bin/cargo-fuzz"));
        // A sanitizer needs nightly Rust, and we have no `unsafe` for it to watch.
        fuzz.args(["run", "--release", "--sanitizer", "none", "--codegen-units", "16"]);
        fuzz.args(["--target-dir", HOME, target]).arg(corpus).arg("--");
        fuzz.args(["-dict=fuzz/extremes.dict", "-timeout=30", "-rss_limit_mb=2048"]);
        fuzz.arg(format!("-artifact_prefix={HOME}/{target}-"));
        command::run(fuzz.arg(format!("-max_total_time={seconds}")))?;
    }
    Ok(())
}

fn sow(folders: &[&str], has_paths: bool, corpus: &Path) -> io::Result<()> {
    fs::create_dir_all(corpus)?;
    for folder in folders {
        let top = command::repository().join(folder);
        let mut left = vec![top.clone()];
        while let Some(path) = left.pop() {
            if path.is_dir() {
                for entry in fs::read_dir(path)? {
                    left.push(entry?.path());
                }
                continue;
            }
            let name = path.strip_prefix(&top).unwrap_or(&path).display().to_string();
            let first_line = if has_paths { format!("{name}\n") } else { String::new() };
            let seed = [first_line.into_bytes(), fs::read(&path)?].concat();
            fs::write(corpus.join(name.replace('/', "-")), seed)?;
        }
    }
    Ok(())
}
