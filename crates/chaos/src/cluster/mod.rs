//! Three nodes on a Patroni cluster.

mod addresses;
pub mod fencing;
mod node;
mod program;

use std::fs;
use std::time::Duration;

pub use addresses::Addresses;
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use node::Node;
use onsale_testbed::Patroni;
use program::ADMIN_TOKEN;
pub use program::Program;
use reqwest::blocking::{Client, Response};
use serde_json::Value;

use crate::history::Exported;
use crate::sale::{self, SELLERS};
use crate::wait::keep_trying;

pub const NODES: usize = 3;
const CONFIG: &str = "config.toml";

pub struct Cluster {
    pub nodes: [Node; NODES],
    pub patroni: Patroni,
    pub addresses: Addresses,
    program: Program,
    client: Client,
}

impl Cluster {
    pub fn new(program: Program) -> Result<Cluster> {
        fs::write(program.folder.join(CONFIG), "[limits]\nexempt_networks = ['127.0.0.0/8']\n")?;
        let client = Client::builder().no_proxy().timeout(Duration::from_secs(5)).build()?;
        let (patroni, addresses) = (Patroni::start_without_tls(), Addresses::default());
        let nodes = std::array::from_fn(|number| {
            Node::new(number, &patroni, program.clone(), addresses.clone())
        });
        Ok(Cluster { nodes, patroni, addresses, program, client })
    }

    pub fn open_sale(&mut self) -> Result<()> {
        for node in &mut self.nodes {
            node.set_clock(0)?;
            node.start()?;
        }
        for seller in SELLERS {
            let (catalog, url) = (sale::catalog(seller), self.nodes[0].url()?);
            keep_trying(|| {
                self.program.run(&["apply", &catalog.to_string_lossy(), "--url", &url])
            })?;
        }
        // Until a node has heard of a seller, its offers are unknown there.
        (0..NODES).try_for_each(|node| self.writers_known_to(node).map(drop))
    }

    fn get(&self, node: usize, path: &str) -> Result<Response> {
        let request = self.client.get(self.nodes[node].url()? + path).bearer_auth(ADMIN_TOKEN);
        Ok(request.send()?.error_for_status()?)
    }

    /// The node of each of `SELLERS`, once all have one.
    pub fn writers_known_to(&self, node: usize) -> Result<Vec<usize>> {
        keep_trying(|| {
            let cluster: Value = self.get(node, "/v1/cluster")?.json()?;
            let writer = |seller: &str| {
                let known =
                    cluster["sellers"].as_array()?.iter().find(|s| s["seller"] == seller)?;
                self.nodes.iter().position(|node| known["writer"] == node.name)
            };
            let writers: Option<_> = SELLERS.into_iter().map(writer).collect();
            writers.with_context(|| format!("a seller has no writer: {cluster}"))
        })
    }

    /// Goes by the `Date` header, which a server never sets back.
    pub fn wait_for_skew(&self, node: usize, hours_ahead: i64) -> Result<()> {
        keep_trying(|| {
            let response = self.get(node, "/v1/time")?;
            let date = response.headers().get("date").context("a reply has no date")?;
            let date = DateTimeParser::new().parse_timestamp(date)?;
            let hours = (date.duration_since(Timestamp::now()).as_secs_f64() / 3600.0).round();
            ensure!(
                hours as i64 == hours_ahead,
                "node {node}'s clock is not skewed by libfaketime"
            );
            Ok(())
        })
    }

    pub fn export(&self) -> Result<Vec<Exported>> {
        let csv = self.program.run(&["export", "tickets", "--url", &self.nodes[0].url()?])?;
        fs::write(self.program.folder.join("tickets.csv"), &csv)?;
        Ok(csv::Reader::from_reader(csv.as_bytes()).deserialize().collect::<Result<_, _>>()?)
    }

    pub fn audit(&self) -> Result<String> {
        self.program.run(&["audit", "--database", &self.patroni.url()])
    }

    pub fn save_database_logs(&self) -> Result<()> {
        for member in 0..self.patroni.ports().len() {
            let path = self.program.folder.join(format!("member{member}.log"));
            fs::write(path, self.patroni.log(member))?;
        }
        Ok(())
    }
}
