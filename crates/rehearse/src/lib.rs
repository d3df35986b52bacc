//! Plays a crowd against a server in test mode, and reports how the sale went.
//!
//! It knows the server only by its HTTP API, as buyers do.

mod api;
mod checks;
mod clock;
mod crowd;
mod figures;
mod hints;
mod options;
mod play;
mod report;
mod server;
mod survey;
mod tally;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::figures::Figures;
use crate::hints::Hints;
pub use crate::options::Options;
use crate::play::Stage;
use crate::server::Server;

/// Fails if the server is live, or if any of the closing checks does. In the second case the
/// report has been written.
pub fn run(options: Options, url: &str, admin_token: &str) -> Result<()> {
    options.validate()?;
    let hints = Hints::gather(&options)?;
    let server = Server::new(url, admin_token, options.connections)?;
    let figures = tokio::runtime::Runtime::new()?.block_on(rehearse(&options, server, hints))?;

    write(&options.report, &report::html(&figures)?)?;
    if let Some(path) = &options.json {
        write(path, &serde_json::to_string_pretty(&figures)?)?;
    }
    let (summary, report) = (report::summary(&figures)?, options.report.display());
    writeln!(std::io::stdout(), "{summary}\nThe report is in {report}.")?;
    let failed = figures.checks.iter().filter(|check| !check.passed);
    let failed: Vec<_> = failed.map(|check| check.detail.as_str()).collect();
    ensure!(failed.is_empty(), "the rehearsal failed. {}", failed.join(" "));
    Ok(())
}

async fn rehearse(options: &Options, server: Server, hints: Hints) -> Result<Figures> {
    let survey = survey::survey(&server, options, &hints).await?;
    // A rehearsal uses up the stock, so a path that cannot be written must show before it.
    for path in [&options.report].into_iter().chain(&options.json) {
        File::options().create(true).append(true).open(path).with_context(|| unwritable(path))?;
    }
    let stage = Arc::new(Stage::new(options.clone(), server, survey, hints));
    let ending = play::play(&stage).await;
    let closing = checks::close(&stage, ending).await;
    Ok(Figures::gather(&stage, closing))
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| unwritable(path))
}

fn unwritable(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
