//! The `refund` command.

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};

use crate::cli::Server;
use crate::remote::{path_part, post, text};

#[derive(Args)]
pub struct Options {
    /// The order's number
    order: String,
    /// Only this ticket, like KDR000000042-2; it can be given several times
    #[arg(long = "ticket", value_name = "TICKET")]
    tickets: Vec<String>,
    /// Keep no refund fee and, with the last ticket, no booking fee
    #[arg(long)]
    waive_fee: bool,
    /// Show what would go back, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    server: Server,
}

pub fn run(Options { order, tickets, waive_fee, dry_run, server }: Options) -> Result<()> {
    let path = format!("/v1/orders/{}/cancel", path_part(&order));
    let named = (!tickets.is_empty()).then_some(tickets);
    let wish = json!({"tickets": named, "waive_fee": waive_fee});
    let quote = post(&server, &format!("{path}/quote"), &wish)?;
    let quoted = quote["tickets"].as_array().map_or(&[][..], Vec::as_slice);
    let cause = match wish["tickets"].is_null() {
        true => format!("{order} is not paid, or is refunded already"),
        false => "each of these tickets is refunded already".to_owned(),
    };
    ensure!(!quoted.is_empty(), "nothing to refund: {cause}");

    let print = |what: &str, part: &Value| {
        let [refund, fee, currency] = [&part["refund"], &part["fee"], &quote["currency"]].map(text);
        println!("{what}: {refund} {currency} back, fee {fee}");
    };
    quoted.iter().for_each(|ticket| print(text(&ticket["ticket"]), ticket));
    print("In all", &quote);
    if dry_run {
        println!("This was a dry run: nothing was changed.");
        return Ok(());
    }
    let tickets: Vec<_> = quoted.iter().map(|ticket| &ticket["ticket"]).collect();
    let wish = json!({"tickets": tickets, "fee": quote["fee"], "waive_fee": waive_fee});
    print_standing(&post(&server, &path, &wish)?);
    Ok(())
}

pub(super) fn print_standing(order: &Value) {
    let [number, status, refunded, due, currency] =
        ["order", "status", "refunded", "refund_due", "currency"].map(|field| text(&order[field]));
    println!("{number} is {status}. {refunded} {currency} has gone back, and {due} is still owed.");
}
