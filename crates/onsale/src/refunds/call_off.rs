//! The `call-off` command.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use onsale_web::CallOff;
use reqwest::Method;

use crate::cli::Server;
use crate::remote::{path_part, request, send};

const PAUSE: Duration = Duration::from_millis(500);
/// Refunds by cash, shop or bank wait for people, so it stops following when nothing moves.
const MOST_STILL_POLLS: u32 = 10;
const REST: &str = "The server goes on with the refunds. Those that need a person are in \
                    `onsale tasks`, or go into the bank's next file.";

#[derive(Args)]
pub struct Options {
    /// An event or a run
    id: String,
    /// Go ahead; it cannot be undone
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    server: Server,
}

pub fn run(Options { id, yes, server }: Options) -> Result<()> {
    let path = format!("/v1/offers/{}/call-off", path_part(&id));
    let (mut method, mut last, mut still_polls) = (Method::GET, None, 0);
    loop {
        let asking = request(&server, std::mem::replace(&mut method, Method::GET), &path)?;
        match send(&server, asking)?.json()? {
            CallOff::NotCalledOff {
                paid_orders,
                tickets,
                worth,
                currency,
                unpaid_orders,
                shipped_orders,
            } => {
                println!("Calling off {id}:");
                println!("  paid orders to refund: {paid_orders}");
                println!(
                    "  their tickets: {tickets}, worth {worth} {currency} before booking fees"
                );
                println!("  unpaid orders to end: {unpaid_orders}");
                if shipped_orders > 0 {
                    println!("  shipped orders, which are not refunded: {shipped_orders}");
                }
                ensure!(yes, "nothing was changed; add --yes to go ahead, which cannot be undone");
                method = Method::POST;
            }
            CallOff::CalledOff { percent, orders, owed, failed, .. } => {
                let counts = Some((percent, orders, owed, failed));
                still_polls = if std::mem::replace(&mut last, counts) == counts {
                    still_polls + 1
                } else {
                    0
                };
                if still_polls == 0 {
                    println!(
                        "{percent}% searched. Orders ended: {orders}, still owed money: {owed}, failed: {failed}."
                    );
                }
                if percent == 100 && (owed == failed || still_polls >= MOST_STILL_POLLS) {
                    println!(
                        "{id} is called off. {}",
                        if owed == 0 { "Nobody is owed money." } else { REST }
                    );
                    return Ok(());
                }
                std::thread::sleep(PAUSE);
            }
        }
    }
}
