//! What only the embedded store has: its files, and the disk under them.

mod audit;
mod backup;
mod disk;
mod files;

use rusqlite::Connection;

use crate::harness::*;

const JOURNAL: &str = "journal.db";
const TABLES: &str = "tables.db";

fn open(site: &Site, file: &str) -> Connection {
    let connection = Connection::open(site.store_file(file)).unwrap();
    connection.busy_timeout(PATIENCE).unwrap();
    connection
}

fn count(site: &Site, file: &str, table: &str) -> u64 {
    open(site, file).query_row(&format!("SELECT count(*) FROM {table}"), [], |r| r.get(0)).unwrap()
}

/// Runs `sell` while nothing can be folded, and kills the server: only the journal has those sales.
fn crash_before_folding<T>(server: Server, sell: impl FnOnce(&Server) -> T) -> (Site, T) {
    let tables = open(&server.site, TABLES);
    tables.execute_batch("BEGIN IMMEDIATE").unwrap();
    let sold = sell(&server);
    (server.kill(), sold)
}
