//! The store of a cluster, on real PostgreSQL servers.

mod connecting;
mod folding;
mod inbox;
mod leases;
mod records;
mod standbys;
mod support;
