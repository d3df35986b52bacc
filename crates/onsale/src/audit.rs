//! The `audit` command.

use std::path::Path;

use anyhow::{Result, ensure};
use onsale_store::Store;

pub fn run(data: &Path) -> Result<()> {
    let mut faults = 0;
    for (seller, report) in onsale_node::audit(&Store::open_to_read(data)?)? {
        println!(
            "seller {}: orders {}, held or valid tickets {}, ledger entries {}, faults {}",
            seller.id, report.orders, report.live_tickets, report.entries, report.faults
        );
        report.findings.iter().for_each(|finding| eprintln!("{finding}"));
        faults += report.faults;
    }
    ensure!(faults == 0, "the audit of {} failed; faults: {faults}", data.display());
    println!("The audit passed.");
    Ok(())
}
