//! Real servers for tests: on loopback, on free ports, in a temporary folder and never as root.
//!
//! Every call blocks, and panics with the cause if it fails. A server and its folder are gone once
//! it is dropped or the test process has died.

mod certificates;
mod daemon;
pub mod fakes;
mod haproxy;
mod nginx;
mod patroni;
mod ports;
mod postgres;
mod process;
mod prometheus;
mod python;
mod relay;
mod scratch;
mod smtp;
mod template;
mod wait;

pub use haproxy::{DatabasePorts, HaProxy};
pub use nginx::Nginx;
pub use patroni::Patroni;
pub use ports::free_port;
pub use postgres::{Database, PASSWORD, Postgres, Session};
pub use prometheus::Prometheus;
pub use python::{ask_peer, python};
pub use relay::Relay;
pub use smtp::{Mail, Smtp};
pub use template::{Template, deploy_file, loopback};
pub use wait::wait_until;
