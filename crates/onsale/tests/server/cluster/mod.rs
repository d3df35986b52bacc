//! Several nodes on one PostgreSQL, and what becomes of a sale when they or it fail.

mod any_node;
mod clocks;
mod connecting;
mod databases;
mod failover;
mod fencing;
mod following;
mod limits;
mod meddling;
mod nodes;
mod outages;
mod outbox;
mod promises;
mod reports;
mod rivals;
mod roles;
mod rooms;
mod safety;
mod spreading;
mod staff;
mod versions;

use onsale_testbed::{Database, Postgres, Relay};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::*;
use meddling::{Gate, Vacancy};
use nodes::*;
