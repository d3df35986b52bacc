//! The commands on staff's accounts, and the link that leads to the first.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use clap::Subcommand;
use onsale_node::Node;
use onsale_node::accounts::Accounts;
use serde_json::{Value, json};

use crate::cli::Server;
use crate::remote::{get, path_part, post, text};

#[derive(Subcommand)]
pub enum MemberCommand {
    /// Print each member's name, role, seller and status
    List {
        #[command(flatten)]
        server: Server,
    },
    /// Add a member, and print the link with which they choose a password
    Add {
        name: String,
        #[arg(long, value_parser = ["administrator", "sales", "finance", "reviewer", "clerk", "gate"])]
        role: String,
        /// Without it, they have all sellers
        #[arg(long)]
        seller: Option<String>,
        /// Make an API key for a program, and print that
        #[arg(long)]
        api_key: bool,
        #[command(flatten)]
        server: Server,
    },
    /// End a lost password, and print a link for choosing another
    Reset {
        name: String,
        /// Also remove their authenticator app
        #[arg(long)]
        totp: bool,
        #[command(flatten)]
        server: Server,
    },
    /// Remove a member, or revoke an API key
    Remove {
        name: String,
        #[command(flatten)]
        server: Server,
    },
}

fn member_path(name: &str) -> String {
    format!("/v1/staff/members/{}", path_part(name))
}

fn print_link(server: &Server, invitation: &Value) {
    let name = text(&invitation["name"]);
    eprintln!("Give this link to {name} alone. It works once, within three days:");
    println!("{}{}", server.url.trim_end_matches('/'), text(&invitation["link"]));
}

pub fn run(command: MemberCommand) -> Result<()> {
    match command {
        MemberCommand::List { server } => {
            let team: Value = get(&server, "/v1/staff/members")?;
            for member in team["members"].as_array().into_iter().flatten() {
                let [name, role, status] = ["name", "role", "status"].map(|at| text(&member[at]));
                let seller = member["seller"].as_str().unwrap_or("(all)");
                let kind = if member["api_key"] == true { "API key" } else { "person" };
                println!("{name}\t{role}\t{seller}\t{status}\t{kind}");
            }
        }
        MemberCommand::Add { name, role, seller, api_key, server } => {
            let member = json!({"name": name, "role": role, "seller": seller});
            if api_key {
                let made = post(&server, "/v1/staff/api-keys", &member)?;
                eprintln!("The API key {name}. It is shown only now:");
                println!("{}", text(&made["key"]));
            } else {
                print_link(&server, &post(&server, "/v1/staff/members", &member)?);
            }
        }
        MemberCommand::Reset { name, totp, server } => {
            let invitation = post(&server, &(member_path(&name) + "/reset"), &json!({}))?;
            if totp {
                post(&server, &member_path(&name), &json!({"reset_totp": true}))?;
            }
            print_link(&server, &invitation);
        }
        MemberCommand::Remove { name, server } => {
            post(&server, &(member_path(&name) + "/remove"), &json!({}))?;
            println!("{name} is removed.");
        }
    }
    Ok(())
}

/// What a starting server prints after its address: a way into the console, where there is no other.
pub async fn way_in(
    node: &Arc<Node>,
    (public_url, address): (Option<&str>, SocketAddr),
    is_demo: bool,
    has_token: bool,
) -> Result<String> {
    let own = format!("http://{address}");
    let page = format!("{}/console/#/sign-in", public_url.unwrap_or(&own).trim_end_matches('/'));
    let accounts = Accounts::new(node.clone());
    Ok(if is_demo {
        format!("console: {page}/demo/{}\n", accounts.set_up_demo("demo").await?)
    } else if has_token || accounts.is_set_up().await? {
        String::new()
    } else {
        format!("make the first account at {page}/set-up/{}\n", accounts.set_up_token())
    })
}
