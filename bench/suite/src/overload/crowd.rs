//! A crowd of whom half look at the offer and half send a form. A quarter of the holders pay.

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tokio::task::{JoinSet, spawn_local};
use tokio::time::{sleep, timeout};

use crate::forms::{SECRET, form, form_id, now};
use crate::wire::{Pool, request};

const IN_TIME: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(15);
const PROBE_TIME: Duration = Duration::from_secs(1);
const PAYERS_CONNECTIONS: usize = 4000;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub offered: f64,
    /// Offered while every connection was waiting for an answer.
    pub unsent: f64,
    pub shed: f64,
    /// Forms decided, and payment calls answered, within two seconds.
    pub useful: f64,
    pub failed_payments: f64,
    pub failed_probes: f64,
}

pub struct Crowd {
    address: SocketAddr,
    visitors: Pool,
    payers: Pool,
    issued_at: String,
    next_person: Cell<u64>,
    pub tally: RefCell<Tally>,
}

impl Crowd {
    pub fn new(address: SocketAddr, connections: usize) -> Rc<Crowd> {
        Rc::new(Crowd {
            address,
            visitors: Pool::new(address, connections),
            payers: Pool::new(address, PAYERS_CONNECTIONS),
            issued_at: now(),
            next_person: Cell::new(0),
            tally: RefCell::default(),
        })
    }

    /// Nobody obeys `Retry-After`: a refused connection is free for the next visitor at once.
    async fn visit(self: Rc<Crowd>, planned: Instant) {
        let person = self.next_person.replace(self.next_person.get() + 1);
        let sent = self.visitors.send(|| match person % 2 {
            0 => request("POST", "/v1/orders", "", &form("bench", person, &self.issued_at, "")),
            _ => request("GET", "/v1/offers/bench", "", ""),
        });
        self.tally.borrow_mut().offered += 1.0;
        match sent.await.map(|reply| reply.map_or(0, |reply| reply.status)) {
            None => self.tally.borrow_mut().unsent += 1.0,
            Some(503) => self.tally.borrow_mut().shed += 1.0,
            Some(201) => {
                self.tally.borrow_mut().useful += f64::from(planned.elapsed() <= IN_TIME);
                if person.is_multiple_of(8) {
                    spawn_local(self.pay(person));
                }
            }
            Some(_) => {}
        }
    }

    async fn pay(self: Rc<Crowd>, person: u64) {
        let call = async |path: String, headers: &str, body: &str| {
            let started = Instant::now();
            let sent =
                timeout(PATIENCE, self.payers.send(|| request("POST", &path, headers, body)));
            let reply = sent.await.ok()??.ok().filter(|reply| reply.status == 200)?;
            self.tally.borrow_mut().useful += f64::from(started.elapsed() <= IN_TIME);
            serde_json::from_str::<serde_json::Value>(&reply.body).ok()
        };
        let paid = async {
            let (order, secret) =
                (form_id("bench", person), format!("authorization: Bearer {SECRET}\r\n"));
            let started =
                call(format!("/v1/orders/{order}/confirm"), &secret, r#"{"method":"test"}"#)
                    .await?;
            let notice = format!("/v1/test/payments/{}/succeed", started["payment"].as_str()?);
            call(notice, "", "").await.filter(|answer| answer["status"] == "paid")
        };
        let failed = paid.await.is_none();
        self.tally.borrow_mut().failed_payments += f64::from(failed);
    }

    /// As a load balancer does: on a new connection each second.
    pub async fn probe(self: Rc<Crowd>) {
        loop {
            sleep(PROBE_TIME).await;
            let pool = Pool::new(self.address, 1);
            let reply = timeout(PROBE_TIME, pool.send(|| request("GET", "/healthz", "", ""))).await;
            let passed = matches!(reply, Ok(Some(Ok(reply))) if reply.status == 200);
            self.tally.borrow_mut().failed_probes += f64::from(!passed);
        }
    }

    /// Each of `count` visitors comes again as soon as it has its answer.
    pub async fn keep_busy(self: Rc<Crowd>, count: usize) {
        let mut visitors = JoinSet::new();
        for crowd in std::iter::repeat_n(self, count) {
            visitors.spawn_local(async move {
                loop {
                    crowd.clone().visit(Instant::now()).await;
                }
            });
        }
        visitors.join_next().await;
    }

    /// Visitors come on time, however the server fares.
    pub async fn arrive(self: Rc<Crowd>, per_second: f64) {
        let started = Instant::now();
        for visitor in 0u64.. {
            let planned = started + Duration::from_secs_f64(visitor as f64 / per_second);
            if planned > Instant::now() {
                tokio::time::sleep_until(planned.into()).await;
            }
            spawn_local(self.clone().visit(planned));
        }
    }
}
