//! What only the embedded store has: its files, and the disk under them.

mod audit;
mod backup;
mod clock;
mod damage;
mod disk;
mod files;
mod released;
mod terminal;

use crate::harness::*;

const JOURNAL: &str = "journal.db";
const TABLES: &str = "tables.db";

fn gala(capacity: u32) -> Server {
    Site::embedded().selling_gala(capacity)
}

fn count(site: &Site, file: &str, table: &str) -> u64 {
    site.open(file).query_row(&format!("SELECT count(*) FROM {table}"), [], |r| r.get(0)).unwrap()
}

/// Runs `sell` while nothing can be folded, and kills the server: only the journal has those sales.
fn crash_before_folding<T>(server: Server, sell: impl FnOnce(&Server) -> T) -> (Site, T) {
    let tables = server.site.open(TABLES);
    tables.execute_batch("BEGIN IMMEDIATE").unwrap();
    let sold = sell(&server);
    (server.kill(), sold)
}
