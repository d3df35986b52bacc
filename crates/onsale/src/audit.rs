//! The `audit` command, and the audit's part in copying a store.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use onsale_engine::audit::{Report, Totals};
use onsale_node::{audit, audit_result, sellers_elsewhere};
use onsale_store::{Seller, Store, StoreError};

use crate::cli::Location;
use crate::progress::Bar;

pub type Reports = Vec<(Seller, Report)>;

pub fn run(location: Location) -> Result<()> {
    let store = match location {
        Location::Folder(folder) => Store::open_to_read(&folder)?,
        Location::Database(url) => Store::connect_to_read(&url)?,
    };
    for seller in sellers_elsewhere(&store)? {
        println!("seller {seller}: not audited, since it is in another database; audit that too");
    }
    tell(&Bar::new().during("Auditing", || audit_and_record(&store))?)
}

pub fn audit_and_record(store: &Store) -> Result<Reports, StoreError> {
    let audited = audit(store);
    let result = audit_result(&audited, Timestamp::now().into());
    if let Err(error) = store.tables.put_last_audit(&result) {
        eprintln!("warning: a server on this store will not learn of this audit: {error}");
    }
    audited
}

/// Prints the reports, and fails if they have faults.
pub fn tell(reports: &Reports) -> Result<()> {
    let mut faults = 0;
    for (seller, report) in reports {
        println!(
            "seller {}: orders {}, held or valid tickets {}, ledger entries {}, faults {}",
            seller.id, report.orders, report.live_tickets, report.entries, report.faults
        );
        for (currency, totals) in &report.money {
            let Totals { received, tickets, fees, refunded, owed, prepaid, receivable } = *totals;
            let sign =
                if received == tickets + fees + refunded + owed + prepaid { "=" } else { "≠" };
            let prepaid = match prepaid.0 {
                0 => String::new(),
                _ => format!(" + prepaid on waitlists {}", currency.format(prepaid)),
            };
            let [received, tickets, fees, refunded, owed] =
                [received, tickets, fees, refunded, owed].map(|sum| currency.format(sum));
            println!(
                "  {}: received {received} {sign} tickets {tickets} + fees {fees} \
                 + refunds {refunded} + refunds owed {owed}{prepaid}",
                currency.code()
            );
            if receivable.0 > 0 {
                println!("  {}: receivable {}", currency.code(), currency.format(receivable));
            }
        }
        report.findings.iter().for_each(|finding| eprintln!("{finding}"));
        faults += report.faults;
    }
    ensure!(faults == 0, "the audit failed; faults: {faults}");
    println!("The audit passed.");
    Ok(())
}
