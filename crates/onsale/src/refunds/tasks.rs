//! The `tasks` command.

use std::io::Write;

use anyhow::Result;
use clap::Args;
use onsale_web::{Task, Tasks};
use serde_json::json;

use super::order::print_standing;
use crate::cli::Server;
use crate::remote::{get, path_part, post};

#[derive(Args)]
pub struct Options {
    /// The task to settle; without one, all are listed
    #[arg(requires = "decision")]
    task: Option<String>,
    /// seat, refund, paid_by_hand or dismiss, as the list says
    decision: Option<String>,
    #[command(flatten)]
    server: Server,
}

pub fn run(Options { task, decision, server }: Options) -> Result<()> {
    let Some(task) = task else { return list(&server) };
    let path = format!("/v1/tasks/{}", path_part(&task));
    let order = post(&server, &path, &json!({"decision": decision}))?;
    match decision.as_deref() {
        Some("dismiss") => {
            println!("{task} is dismissed. What its buyer owes stays in the ledger.")
        }
        _ => print_standing(&order),
    }
    Ok(())
}

fn list(server: &Server) -> Result<()> {
    let Tasks { tasks } = get(server, "/v1/tasks")?;
    let mut out = std::io::stdout().lock();
    for Task {
        task,
        kind,
        order,
        offer,
        method,
        amount,
        currency,
        since,
        deadline,
        cause,
        decisions,
    } in &tasks
    {
        writeln!(out, "{task}  {kind}  {amount} {currency} by {method}")?;
        writeln!(out, "  order {order} for {offer}, since {since}")?;
        // A provider may have written it.
        writeln!(out, "  cause: {}", cause.replace(char::is_control, " "))?;
        let by = deadline.as_ref().map(|time| format!(" by {time}")).unwrap_or_default();
        writeln!(out, "  decide{by}: {}", decisions.join(", "))?;
    }
    Ok(match tasks.len() {
        0 => writeln!(out, "No tasks."),
        count => writeln!(out, "{count} in all. Settle one with `onsale tasks TASK DECISION`."),
    }?)
}
