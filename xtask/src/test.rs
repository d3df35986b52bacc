//! `cargo xtask test`: every test, on a machine that may have nothing but Rust.

use std::env;

use crate::install::{self, Tool};
use crate::{Result, browser, chaos, command, python, servers};

/// These modules of the behaviour suite choose their stores themselves, so one pass is enough.
const OWN_STORES: [&str; 3] = ["cluster::", "embedded::", "migrate::"];

pub fn run() -> Result {
    if cfg!(target_os = "linux") {
        install::ensure(&[Tool { program: "strace", package: "strace" }])?;
        servers::ensure_for_tests()?;
    }
    python::PEERS.prepare()?;
    command::run(command::cargo().args(["test", "--workspace"]))?;
    for store in ["postgres", "follower"] {
        let mut suite = command::cargo();
        suite.args(["test", "--workspace", "--test", "server", "--"]);
        suite.args(OWN_STORES.iter().flat_map(|module| ["--skip", module]));
        command::run(suite.env("ONSALE_TEST_STORE", store))?;
    }

    if env::var_os("CHROMIUM").is_none() {
        install::ensure(&[Tool { program: "chromium", package: "chromium" }])
            .map_err(|message| format!("{message}, or set CHROMIUM to the path of a Chrome"))?;
    }
    browser::prepare()?;
    command::run(command::cargo().arg("build"))?;
    // Wherever the target folder is, the server lands beside this program.
    let xtask = env::current_exe().map_err(|error| format!("cannot find the build: {error}"))?;
    command::run(browser::npm().arg("test").env("ONSALE", xtask.with_file_name("onsale")))?;

    chaos::run(&["--faults", "8"])
}
