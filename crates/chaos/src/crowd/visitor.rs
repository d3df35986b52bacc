//! Someone with one form, whose every call is recorded.

use std::sync::Arc;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::Street;
use crate::cluster::NODES;
use crate::history::{Ask, Call};
use crate::recorder::now;
use crate::reply::{Order, Reply, Status};
use crate::sale::{Form, SECRET};

const RETRY: Duration = Duration::from_millis(50);

pub struct Visitor {
    pub(super) street: Arc<Street>,
    pub(super) dice: ChaCha8Rng,
    serial: usize,
    form: Form,
    last_node: usize,
}

impl Visitor {
    pub(super) fn new(street: &Arc<Street>, make: impl FnOnce(usize) -> Form) -> Visitor {
        let (serial, form) = street.recorder.begin(make);
        Visitor::of(street, serial, form)
    }

    pub(super) fn of(street: &Arc<Street>, serial: usize, form: Form) -> Visitor {
        let mut dice = ChaCha8Rng::seed_from_u64(street.seed);
        dice.set_stream(serial as u64 + 1);
        Visitor { street: street.clone(), dice, serial, form, last_node: serial % NODES }
    }

    /// Any but the one that was chosen last.
    pub(super) fn another_node(&mut self) -> usize {
        self.last_node = (self.last_node + self.dice.random_range(1..NODES)) % NODES;
        self.last_node
    }

    pub(super) async fn call(&self, node: usize, ask: Ask) -> Reply {
        // The port of a node that is down may be anybody's.
        let Some(url) = self.street.addresses.of(node) else { return Reply::Unknown };
        let (client, order) = (&self.street.client, format!("{url}/v1/orders/{}", self.form.id));
        let request = match &ask {
            Ask::Place => client.post(format!("{url}/v1/orders")).json(&self.form.body()),
            Ask::Look | Ask::LastLook => client.get(order).bearer_auth(SECRET),
            Ask::Confirm => {
                client.post(order + "/confirm").bearer_auth(SECRET).json(&json!({"method": "test"}))
            }
            Ask::Pay(payment) => client.post(format!("{url}/v1/test/payments/{payment}/succeed")),
            Ask::Cancel => client.post(order + "/cancel").bearer_auth(SECRET),
        };
        let start = now();
        let answer = async {
            let response = request.send().await?;
            reqwest::Result::Ok((response.status().as_u16(), response.text().await?))
        };
        let (http_status, reply, text) = match answer.await {
            Ok((status, body)) => (Some(status), Reply::read(&ask, status, &body), body),
            Err(error) => (None, Reply::Unknown, format!("{:#}", anyhow::Error::from(error))),
        };
        let call = Call { ask, node, start, end: now(), http_status, reply: reply.clone() };
        self.street.recorder.add(self.serial, call, &text);
        reply
    }

    pub(super) async fn gets_a_hold_at(self, node: usize, deadline: Instant) -> bool {
        let (mut ask, start) = (Ask::Place, Instant::now());
        while Instant::now() < deadline {
            let reply = self.call(node, ask.clone()).await;
            match reply.status() {
                Some(Status::Queued) => ask = Ask::Look,
                Some(status) => return status.was_granted(),
                None if ask == Ask::Place && reply.is_definite() => return false,
                // A form that has been lost must not also pass for a cluster that is down.
                None => ask = Ask::Place,
            }
            sleep(RETRY.max(start.elapsed() / 30)).await;
        }
        false
    }

    pub(super) async fn last_look(mut self, deadline: Instant) {
        while Instant::now() < deadline {
            let node = self.another_node();
            let reply = self.call(node, Ask::LastLook).await;
            if reply.is_definite() && reply.order().is_none_or(Order::is_settled) {
                return;
            }
            sleep(10 * RETRY).await;
        }
    }
}
