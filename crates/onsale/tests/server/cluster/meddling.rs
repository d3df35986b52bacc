//! Holds a cluster at one point of its work, for as long as a test needs.

use onsale_testbed::Session;

use super::*;

/// No node can take a lease until it ends.
pub struct Vacancy(Database);

impl Vacancy {
    pub fn begin(site: &Site) -> Vacancy {
        site.database().sql(
            "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
             CREATE TRIGGER vacancy BEFORE UPDATE ON leases FOR EACH ROW
                 WHEN (new.holder IS NOT NULL) EXECUTE FUNCTION skip();
             UPDATE leases SET holder = NULL, epoch = epoch + 1",
        );
        Vacancy(site.database().clone())
    }

    pub fn end(self) {
        self.0.sql("DROP FUNCTION skip CASCADE");
    }
}

/// Stops the next transaction that inserts into a table, just before its commit. Others pass.
pub struct Gate(Session);

impl Gate {
    pub fn on(site: &Site, table: &str) -> Gate {
        let mut session = site.database().session();
        session.sql(&format!(
            "SELECT pg_advisory_lock(0, 0);
             CREATE SEQUENCE IF NOT EXISTS arrivals;
             ALTER SEQUENCE arrivals RESTART;
             CREATE OR REPLACE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql
             SECURITY DEFINER AS '
             BEGIN
                 PERFORM pg_advisory_xact_lock(0, 0) WHERE nextval(''arrivals'') = 1;
                 RETURN NULL;
             END';
             CREATE OR REPLACE TRIGGER gate AFTER INSERT ON {table} FOR EACH ROW
                 EXECUTE FUNCTION gate()"
        ));
        Gate(session)
    }

    /// Gives the id of the transaction's process.
    pub fn await_arrival(&mut self) -> String {
        let waiting = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted
                       AND pg_backend_pid() = ANY (pg_blocking_pids(pid))";
        let mut process = String::new();
        wait_until("a transaction is at the gate", || {
            process = self.0.sql(waiting);
            !process.is_empty()
        });
        process
    }

    pub fn open(mut self) {
        self.0.sql("SELECT pg_advisory_unlock(0, 0)");
    }
}
