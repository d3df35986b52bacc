use std::process::{Command, Output};

/// Sends each statement by itself, over one connection.
pub fn psql(url: &str, statements: &[&str]) -> Output {
    let statements = statements.iter().flat_map(|sql| ["-c", sql]);
    Command::new("psql").args(["-XqAt", url]).args(statements).output().unwrap()
}
