//! Reads and changes a store behind its server's back.

use std::fs;

use rusqlite::Connection;

use super::store::Store;
use super::{PATIENCE, Site};

impl Site {
    /// `sql` has to suit both stores, unless the test has chosen one.
    pub fn tamper(&self, sql: &str) {
        self.run_sql("tables.db", sql, sql);
    }

    /// From now on, adding a row to `table` fails with the message `worn`.
    pub fn wear_out(&self, table: &str) {
        let trigger = format!("CREATE TRIGGER fault BEFORE INSERT ON {table}");
        self.run_sql(
            file_of(table),
            &format!("{trigger} BEGIN SELECT RAISE(FAIL, 'worn'); END"),
            &format!(
                "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql
                 AS $$ BEGIN RAISE 'worn'; END $$; {trigger} EXECUTE FUNCTION fault()"
            ),
        );
    }

    pub fn mend(&self, table: &str) {
        self.run_sql(file_of(table), "DROP TRIGGER fault", "DROP FUNCTION fault CASCADE");
    }

    /// What an error calls the place where `table` is.
    pub fn home_of(&self, table: &str) -> &str {
        match &self.store {
            Store::Embedded => file_of(table),
            Store::Postgres { database, .. } => database.name(),
        }
    }

    /// Keeps a copy of the rows that a database holds only for a while, for `stored_bytes`.
    pub fn keep_passing_rows(&self) {
        let Store::Postgres { database, .. } = &self.store else { return };
        database.sql(
            "CREATE TABLE passed (content text); GRANT INSERT ON passed TO onsale;
             CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql
             AS $$ BEGIN INSERT INTO onsale.passed VALUES (NEW::text); RETURN NULL; END $$;
             CREATE TRIGGER keep AFTER INSERT ON inbox FOR EACH ROW EXECUTE FUNCTION keep();
             CREATE TRIGGER keep AFTER INSERT ON journal FOR EACH ROW EXECUTE FUNCTION keep()",
        );
    }

    /// Every file of an embedded store, or every row of a database, with its bytes in hexadecimal.
    pub fn stored_bytes(&self) -> Vec<u8> {
        let Store::Postgres { database, .. } = &self.store else {
            let files = self.store_file("").read_dir().unwrap();
            return files.flat_map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
        };
        let mut session = database.session();
        let tables = session.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'onsale'");
        let rows = tables.lines().map(|table| session.sql(&format!("TABLE {table}")));
        rows.collect::<String>().into()
    }

    /// A file of the embedded store.
    pub fn open(&self, file: &str) -> Connection {
        let connection = Connection::open(self.store_file(file)).unwrap();
        connection.busy_timeout(PATIENCE).unwrap();
        connection
    }

    fn run_sql(&self, file: &str, for_sqlite: &str, for_postgres: &str) {
        match &self.store {
            Store::Embedded => self.open(file).execute_batch(for_sqlite).unwrap(),
            Store::Postgres { database, .. } => drop(database.sql(for_postgres)),
        }
    }
}

fn file_of(table: &str) -> &'static str {
    if table == "journal" { "journal.db" } else { "tables.db" }
}
