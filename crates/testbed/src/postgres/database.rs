use std::sync::Arc;

use super::psql::{Session, psql};
use super::{PASSWORD, Server};
use crate::template::loopback;

/// An empty database, owned by the plain role `onsale`. It keeps its server running.
#[derive(Clone)]
pub struct Database {
    pub(super) server: Arc<Server>,
    pub(super) name: String,
}

impl Database {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// It has a password and no query.
    pub fn url(&self) -> String {
        self.url_through(&[self.server.port])
    }

    /// The same database at other ports: of relays, or of standbys.
    pub fn url_through(&self, ports: &[u16]) -> String {
        url_of(ports, &self.name)
    }

    /// Runs `sql` as the superuser, with the schema `onsale` on the search path. Gives a line for
    /// each row, with `|` between its columns.
    pub fn sql(&self, sql: &str) -> String {
        self.session().sql(sql)
    }

    pub fn try_sql(&self, sql: &str) -> Result<String, String> {
        self.session().try_sql(sql)
    }

    pub fn session(&self) -> Session {
        Session::open(psql(&self.server.scratch, self.server.port, &self.name))
    }
}

pub fn url_of(ports: &[u16], database: &str) -> String {
    let hosts: Vec<_> = ports.iter().map(|port| loopback(*port)).collect();
    format!("postgresql://onsale:{PASSWORD}@{}/{database}", hosts.join(","))
}
