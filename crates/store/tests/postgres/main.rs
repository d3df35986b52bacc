//! The store of a cluster, on real PostgreSQL servers.

mod beside;
mod connecting;
mod folding;
mod inbox;
mod leases;
mod records;
mod standbys;
mod support;
