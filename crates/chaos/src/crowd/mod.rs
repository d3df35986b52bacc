//! A steady crowd, and single buyers who show whether the cluster sells.

mod buyer;
mod visitor;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tokio::runtime::{Builder, Runtime};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{Instant, MissedTickBehavior};
use visitor::Visitor;

use crate::cluster::{Addresses, NODES};
use crate::recorder::Recorder;
use crate::sale::{Form, SELLERS, Sale};
use crate::wait::PATIENCE;

const BETWEEN_BUYERS: Duration = Duration::from_millis(50);
/// While the cluster is down, no more than these pile up.
const MOST_BUYERS: usize = 150;
/// Longer than a node waits for a writer, and than most freezes.
const REPLY_TIME: Duration = Duration::from_secs(8);
const LAST_LOOKS_AT_ONCE: usize = 32;

/// What all visitors share.
struct Street {
    client: reqwest::Client,
    addresses: Addresses,
    recorder: Arc<Recorder>,
    seed: u64,
    /// Tells buyers to leave after the call that they are making.
    is_closed: AtomicBool,
}

pub struct Crowd {
    street: Arc<Street>,
    arrivals: Option<JoinHandle<()>>,
    runtime: Runtime,
}

impl Crowd {
    pub fn start(addresses: Addresses, recorder: Arc<Recorder>, seed: u64) -> Result<Crowd> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let client = reqwest::Client::builder().no_proxy().timeout(REPLY_TIME).build()?;
        let street =
            Arc::new(Street { client, addresses, recorder, seed, is_closed: false.into() });
        Ok(Crowd { arrivals: Some(runtime.spawn(arrive(street.clone()))), street, runtime })
    }

    /// Waits until each of `nodes` has sold a new ticket of each seller.
    pub fn wait_until_selling(&self, nodes: &[usize]) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        let mut tries = JoinSet::new();
        for (&node, seller) in nodes.iter().flat_map(|node| SELLERS.map(|seller| (node, seller))) {
            let visitor = Visitor::new(&self.street, |serial| Form::sure(serial, seller));
            let buy = async move { (node, seller, visitor.gets_a_hold_at(node, deadline).await) };
            tries.spawn_on(buy, self.runtime.handle());
        }
        for (node, seller, has_sold) in self.runtime.block_on(tries.join_all()) {
            ensure!(has_sold, "node {node} does not sell for the {seller}");
        }
        Ok(())
    }

    pub fn wait_until_all_sell(&self) -> Result<()> {
        self.wait_until_selling(&Vec::from_iter(0..NODES))
    }

    /// Returns when every call has ended.
    pub fn leave(&mut self) -> Result<()> {
        self.street.is_closed.store(true, Relaxed);
        Ok(self.arrivals.take().map_or(Ok(()), |arrivals| self.runtime.block_on(arrivals))?)
    }

    /// Looks at every form until its order is settled.
    pub fn take_last_looks(&self) -> Result<()> {
        let stories = self.street.recorder.stories();
        let deadline = Instant::now() + PATIENCE + Duration::from_millis(10) * stories.len() as u32;
        self.runtime.block_on(async {
            let mut looks = JoinSet::new();
            for (serial, story) in stories.into_iter().enumerate() {
                if looks.len() == LAST_LOOKS_AT_ONCE {
                    looks.join_next().await;
                }
                looks.spawn(Visitor::of(&self.street, serial, story.form).last_look(deadline));
            }
            looks.join_all().await;
        });
        let stories = self.street.recorder.stories();
        let missed = stories.iter().filter(|story| story.last_look().is_none()).count();
        ensure!(missed == 0, "{missed} forms could not be looked up at the end");
        Ok(())
    }
}

async fn arrive(street: Arc<Street>) {
    let (sale, mut dice) = (Sale::new(), ChaCha8Rng::seed_from_u64(street.seed));
    let (mut buyers, mut beat) = (JoinSet::new(), tokio::time::interval(BETWEEN_BUYERS));
    beat.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while !street.is_closed.load(Relaxed) {
        beat.tick().await;
        while buyers.try_join_next().is_some() {}
        if buyers.len() < MOST_BUYERS {
            let mut dice = ChaCha8Rng::seed_from_u64(dice.random());
            buyers.spawn(Visitor::new(&street, |serial| sale.seats(serial, &mut dice)).buy());
        }
    }
    buyers.join_all().await;
}
