//! The store of a cluster: schema `onsale` in a PostgreSQL database.
//!
//! Every call blocks, and must not be made on a thread that drives a tokio runtime.

mod address;
mod attendance;
mod cluster;
mod connection;
mod exchange;
mod journal;
mod locks;
mod pinned;
mod pool;
mod safety;
mod schema;
pub(crate) mod side;
mod side_rows;
mod statements;
mod tables;
mod tls;
mod url;
mod wire;

use std::sync::Arc;

use self::connection::QUICK;
use self::pool::Pool;
use crate::{LEASE_TIME, Result, Store};

const LEASE_MS: i64 = LEASE_TIME.as_millis() as i64;

struct Postgres(Arc<Pool>);

impl Store {
    /// Finds the primary among the hosts of a libpq URL, refuses it if it could lose a commit, and
    /// creates or migrates the store in it.
    pub fn connect(url: &str) -> Result<Store> {
        let pool = Pool::new(url, true)?;
        schema::migrate(pool.open_to_write()?)?;
        side::check_is_open(&*pool.to_read(QUICK)?)?;
        let store = Arc::new(Postgres(Arc::new(pool)));
        Ok(Store { journal: store.clone(), tables: store.clone(), cluster: Some(store) })
    }

    /// Connects for reading, to a primary or a standby.
    pub fn connect_to_read(url: &str) -> Result<Store> {
        let pool = Pool::new(url, false)?;
        schema::check(&*pool.to_read(QUICK)?)?;
        let store = Arc::new(Postgres(Arc::new(pool)));
        Ok(Store { journal: store.clone(), tables: store, cluster: None })
    }
}
