//! What several commands write: long replies, CSV for Excel, and the sum of a file's results.

use std::collections::BTreeMap;
use std::io::{BufWriter, ErrorKind, Read, Write};

use anyhow::{Context, Result, ensure};

use crate::progress::Bar;

pub fn byte_order_mark(is_wanted: bool) -> &'static [u8] {
    if is_wanted { "\u{feff}".as_bytes() } else { b"" }
}

/// Copies it to stdout.
pub fn pass_on(reply: impl Read) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, std::io::stdout().lock());
    let copied = std::io::copy(&mut Bar::beside_output().receiving(reply), &mut out);
    match copied.and_then(|_| out.flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        copied => copied.context("the output is incomplete"),
    }
}

/// Says how many rows had each result, and fails if any was refused.
pub fn sum_up(counts: &BTreeMap<&str, u64>) -> Result<()> {
    let summary: Vec<_> = counts.iter().map(|(result, rows)| format!("{rows} {result}")).collect();
    eprintln!("Rows: {}.", summary.join(", "));
    ensure!(!counts.contains_key("refused"), "some rows were refused; see the `detail` column");
    Ok(())
}
