//! The scripts of `peers/`, which check our work with packages that others wrote.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::process::run;

/// A Python that has the packages of `peers/requirements.txt`. It runs in `peers/`.
pub fn python() -> Command {
    let testbed = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut python = Command::new(testbed.join("../../target/python/bin/python"));
    // Isolated, so that a script may have the name of the package that it imports.
    python.args(["-I", "-X", "utf8"]).current_dir(testbed.join("peers"));
    python
}

/// Runs a script that reads JSON and prints JSON.
pub fn ask_peer(script: &str, question: &Value) -> Value {
    let mut input = tempfile::tempfile().expect("a temporary file");
    write!(input, "{question}").and_then(|()| input.rewind()).expect("room for the question");
    let answer = run(python().arg(script).stdin(input));
    serde_json::from_str(&answer).unwrap_or_else(|_| panic!("{script} printed {answer}"))
}
