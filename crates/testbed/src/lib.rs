//! Real servers for tests: on loopback, on free ports, in a temporary folder and never as root.
//!
//! Every call blocks, and panics with the cause if it fails. A server and its folder are gone once
//! it is dropped or the test process has died.

mod certificates;
mod ports;
mod postgres;
mod process;
mod relay;
mod scratch;
mod wait;

pub use ports::free_port;
pub use postgres::{Database, Postgres, Session};
pub use relay::Relay;
pub use wait::wait_until;
