//! The `audit` command.

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use onsale_node::{audit, audit_result};
use onsale_store::Store;

use crate::cli::Location;

pub fn run(location: Location) -> Result<()> {
    let data = match location {
        Location::Folder(folder) => folder,
        Location::Database(_url) => bail!("this version cannot audit a database; use --data"),
    };
    let store = Store::open_to_read(&data)?;
    let audited = audit(&store);
    let result = audit_result(&audited, Timestamp::now().into());
    if let Err(error) = store.tables.put_last_audit(&result) {
        eprintln!("warning: a server on this store will not learn of this audit: {error}");
    }
    let mut faults = 0;
    for (seller, report) in audited? {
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
