//! The commands that show and move the destinations of events.

use std::io::Write;

use anyhow::Result;
use clap::Subcommand;
use onsale_web::{DestinationList, DestinationView};
use reqwest::Method;
use serde_json::json;

use crate::cli::Server;
use crate::remote::{get, path_part, request, send};

#[derive(Subcommand)]
pub enum WebhookCommand {
    /// Show how far each webhook has come, and mail and SMS too
    List(Server),
    /// Send a webhook its events again, or turn on one that has answered 410
    Replay {
        /// As in the configuration
        name: String,
        /// Send the events after this number; 0 for all [default: go on from where it is]
        #[arg(long, value_name = "NUMBER")]
        after: Option<u64>,
        /// Needed where the webhook has several
        #[arg(long)]
        seller: Option<String>,
        #[command(flatten)]
        server: Server,
    },
}

pub fn run(command: WebhookCommand) -> Result<()> {
    let destinations = match command {
        WebhookCommand::List(server) => {
            let DestinationList { webhooks, messages } = get(&server, "/v1/webhooks")?;
            webhooks.into_iter().chain(messages).collect()
        }
        WebhookCommand::Replay { name, after, seller, server } => {
            let path = format!("/v1/webhooks/{}/replay", path_part(&name));
            let body = json!({"after": after, "seller": seller});
            vec![send(&server, request(&server, Method::POST, &path)?.json(&body))?.json()?]
        }
    };
    let mut out = std::io::stdout().lock();
    if destinations.is_empty() {
        writeln!(out, "Nothing is sent. In test mode a destination needs `use_in_test_mode`.")?;
    }
    for one in destinations {
        let DestinationView { name, seller, state, after, backlog, given_up, .. } = &one;
        writeln!(out, "{name}, seller {seller}: {state}, after event {after}, {backlog} to go")?;
        one.failure.iter().try_for_each(|failure| writeln!(out, "  {failure}"))?;
        if let Some(last) = one.last_given_up {
            writeln!(out, "  {given_up} given up, the last of them event {last}")?;
        }
    }
    Ok(())
}
