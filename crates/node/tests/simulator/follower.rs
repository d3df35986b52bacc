//! A second node's engine for the same seller, which replays each batch as it lands.

use std::mem::swap;
use std::sync::Arc;

use onsale_engine::catalog::Catalog;
use onsale_engine::records::{Activation, Batch};
use onsale_engine::values::Time;

use crate::server::{Replica, Server};

pub struct Follower {
    pub replica: Replica,
    /// Of the last batch, or of its own last step if no batch has come since it led.
    pub time: Time,
}

impl Follower {
    /// `time` is that of the last batch.
    pub fn load(server: &Server, time: Time) -> Follower {
        Follower { replica: Replica::load(&server.seller, &server.store, server.limits), time }
    }

    /// `time` is that of `batch`.
    pub fn follow(&mut self, server: &Server, batch: &Batch, time: Time) {
        let read_catalog = |activation: &Activation| {
            let content = server.store.tables.snapshot(&server.seller)?.blob(&activation.blob)?;
            Ok(Arc::new(Catalog::decode(&content.expect("the catalog was staged"))?))
        };
        self.replica.writer.follow(batch, read_catalog).expect("it follows");
        self.replica.publish();
        self.time = time;
    }

    /// Changes places with the writer, whose time is `now`, and gives the new writer's time.
    pub fn take_over(&mut self, server: &mut Server, now: Time) -> Time {
        swap(&mut self.replica, &mut server.leader);
        std::mem::replace(&mut self.time, now)
    }
}
