//! `cargo xtask api [SECONDS]`: sends generated requests to every route of a server of its own,
//! for that long as a buyer and then as the administrator. A 5xx fails, and so does a reply that
//! contradicts the OpenAPI document.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::{env, fs};

use crate::python::Environment;
use crate::{Result, command};

pub const TESTER: Environment = Environment { folder: "fuzz/api", home: "target/schemathesis" };
/// Each run's store and log, and whatever the tester keeps.
const SCRATCH: &str = "target/api";
const CATALOGS: [&str; 5] = [
    "examples/concert",
    "examples/exam",
    "examples/railway",
    "examples/shop",
    "crates/onsale/demo",
];
const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,\
                      response_headers_conformance,response_schema_conformance";
/// Of the orders that `hooks.py` places.
const SECRET: &str = "correct-horse";

pub fn run(seconds: &str) -> Result {
    TESTER.prepare()?;
    let onsale = match env::var_os("ONSALE") {
        Some(built) => built.into(),
        None => {
            command::run(command::cargo().arg("build"))?;
            command::target_folder().join("debug/onsale")
        }
    };
    let token = [1, 2].map(|part| format!("{:016x}", RandomState::new().hash_one(part))).concat();
    let outcomes = [("buyer", SECRET), ("administrator", &token)].map(|(caller, bearer)| {
        let scratch = command::repository().join(SCRATCH).join(caller);
        let _ = fs::remove_dir_all(&scratch);
        let log = fs::create_dir_all(&scratch).and_then(|()| File::create(scratch.join("log")));
        let log = log.map_err(|error| format!("cannot write in {SCRATCH}: {error}"))?;
        let mut serve = command::new(&onsale);
        serve.args(["serve", "--test-mode", "--now", "2030-03-01T06:00:00+08:00", "--data"]);
        serve.arg(scratch.join("store")).args(["--config", "fuzz/api/server.toml"]);
        serve.args(["--listen", "127.0.0.1:0"]).env("ONSALE_ADMIN_TOKEN", &token);
        let server = serve.stdout(Stdio::piped()).stderr(log).spawn();
        let mut server = server.map_err(|error| format!("cannot start onsale: {error}"))?;
        let tested = address_of(&mut server).and_then(|url| {
            for folder in CATALOGS {
                let mut apply = command::new(&onsale);
                apply.args(["apply", &format!("{folder}/catalog.toml"), "--url", &url]);
                command::run(apply.env("ONSALE_ADMIN_TOKEN", &token).stdout(Stdio::null()))?;
            }
            test(&url, bearer, seconds, &scratch)
        });
        if let Ok(Some(status)) = server.try_wait() {
            return Err(format!("the server ended with {status}; see {SCRATCH}/{caller}/log"));
        }
        let _ = server.kill().and_then(|()| server.wait());
        tested
    });
    outcomes.into_iter().collect()
}

fn address_of(server: &mut Child) -> Result<String> {
    let said = server.stdout.as_mut().and_then(|out| BufReader::new(out).lines().next()?.ok());
    let url = said.and_then(|line| Some(line.strip_prefix("listening on ")?.to_owned()));
    url.ok_or_else(|| "the server does not listen".to_owned())
}

fn test(url: &str, bearer: &str, seconds: &str, scratch: &Path) -> Result {
    let mut tester = TESTER.program("schemathesis");
    tester.args(["run", &format!("{url}/openapi.json"), "--max-time", seconds, "--checks", CHECKS]);
    tester.args(["--header", &format!("Authorization: Bearer {bearer}")]);
    tester.args(["--workers", "1", "--phases", "coverage,fuzzing", "--max-redirects", "0"]);
    tester.args(["--continue-on-failure", "--no-shrink", "--suppress-health-check", "all"]);
    tester.env("SCHEMATHESIS_HOOKS", command::repository().join(TESTER.folder).join("hooks.py"));
    tester.envs([("ONSALE_URL", url), ("ONSALE_SECRET", SECRET), ("NO_PROXY", "*")]);
    command::run(tester.env("PYTHONDONTWRITEBYTECODE", "1").current_dir(scratch))
}
