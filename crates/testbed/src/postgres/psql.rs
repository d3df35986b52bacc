//! SQL as the superuser, through the socket in a server's private folder.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::scratch::Scratch;

const END_OF_ROWS: &str = "-- end of rows --";

pub fn psql(scratch: &Scratch, port: u16, database: &str) -> Command {
    let mut psql = scratch.command("psql");
    psql.args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]);
    psql.args(["-h", scratch.path(), "-p", &port.to_string(), "-U", "postgres", "-d", database]);
    psql.env("PGOPTIONS", "-c search_path=onsale").env("PGCONNECT_TIMEOUT", "30");
    psql.env("PGPASSWORD", super::PASSWORD);
    psql
}

/// A connection that stays open, with its transaction and locks, until it is dropped.
pub struct Session {
    psql: Child,
    rows: BufReader<ChildStdout>,
}

impl Session {
    pub(crate) fn open(mut psql: Command) -> Session {
        psql.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut psql = psql.spawn().expect("psql");
        Session { rows: BufReader::new(psql.stdout.take().expect("a pipe")), psql }
    }

    /// A line for each row, with `|` between its columns.
    pub fn sql(&mut self, sql: &str) -> String {
        self.try_sql(sql).unwrap_or_else(|complaint| panic!("`{sql}` failed: {complaint}"))
    }

    /// An error ends the session.
    pub fn try_sql(&mut self, sql: &str) -> Result<String, String> {
        // If psql has gone, its complaint is read below.
        let _ =
            writeln!(self.psql.stdin.as_ref().expect("a pipe"), "{sql}\n;\n\\echo {END_OF_ROWS}");
        let mut rows = Vec::new();
        for row in self.rows.by_ref().lines().map_while(Result::ok) {
            if row == END_OF_ROWS {
                return Ok(rows.join("\n"));
            }
            rows.push(row);
        }
        let mut complaint = String::new();
        let _ = self.psql.stderr.as_mut().expect("a pipe").read_to_string(&mut complaint);
        Err(complaint)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.psql.kill();
        let _ = self.psql.wait();
    }
}
