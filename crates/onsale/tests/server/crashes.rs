//! SIGKILL in mid-sale, again and again on one store.

use std::collections::BTreeSet;
use std::sync::Mutex;

use jiff::Timestamp;
use rustix::process::Signal;
use serde_json::json;

use crate::harness::*;

const ROUNDS: usize = 15;
const BUYERS: usize = 6;

/// How far a buyer was told that their order had come.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Told {
    Nothing,
    Held,
    Paid,
    Refunded,
}

struct Purchase {
    form: Form,
    told: Told,
    order: Option<Reply>,
}

impl Purchase {
    fn new(turn: usize) -> Purchase {
        let (from, to) = [("A", "B"), ("B", "D"), ("A", "C"), ("C", "D")][turn % 4];
        let form = Form::ride(&run("G1"), from, to).for_people(1 + turn % 2);
        Purchase { form, told: Told::Nothing, order: None }
    }

    /// None if the server dies on the way.
    fn pursue(&mut self, client: &Client, now: Timestamp, goal: Told) -> Option<()> {
        let order =
            self.order.insert(client.try_post("/v1/orders", &self.form.dated(now))?.is(201));
        let call = |path: String, body| Some(client.try_post(&path, &body)?.is(200));
        self.told = Told::Held;
        if goal >= Told::Paid {
            let started =
                call(format!("/v1/orders/{}/confirm", order.id()), json!({"method": "test"}))?;
            call(format!("/v1/test/payments/{}/succeed", text(&started["payment"])), json!({}))?;
            self.told = Told::Paid;
        }
        if goal == Told::Refunded {
            call(format!("/v1/orders/{}/cancel", order.id()), json!({}))?;
            self.told = Told::Refunded;
        }
        Some(())
    }

    fn check(&self, server: &Server) {
        let Some(order) = &self.order else {
            // It may or may not have been stored, and the buyer just sends it again.
            assert!(matches!(server.order(&self.form).status, 200 | 201));
            return;
        };
        let stored = server.look_up(self.form.id()).is(200);
        let tickets = |order: &Reply| {
            let mut tickets = order.list("tickets").to_vec();
            tickets.iter_mut().for_each(|ticket| drop(ticket["state"].take()));
            tickets
        };
        assert_eq!((stored.id(), tickets(&stored)), (order.id(), tickets(order)));
        let total = text(&order["total"]);
        let reached = match stored.standing() {
            ["held", "0.00", "0.00"] => Told::Held,
            ["paid", paid, "0.00"] if paid == total => Told::Paid,
            ["cancelled", paid, back] if paid == total && back == total => Told::Refunded,
            _ => panic!("the money is wrong in {}", stored.body),
        };
        assert!(reached >= self.told, "it was {:?}, but is {}", self.told, stored.body);
    }
}

fn sell_until_killed(server: &Server, round: usize) -> Vec<Purchase> {
    let (now, purchases) = (server.now(), Mutex::new(Vec::new()));
    let buy = |buyer| {
        for turn in buyer..buyer + 400 {
            let mut purchase = Purchase::new(turn);
            let goal = [Told::Held, Told::Paid, Told::Refunded][turn % 3];
            let is_alive = purchase.pursue(server, now, goal).is_some();
            purchases.lock().unwrap().push(purchase);
            if !is_alive {
                return;
            }
        }
    };
    let has_sold = |count| wait_until("more is sold", || purchases.lock().unwrap().len() >= count);
    std::thread::scope(|scope| {
        scope.spawn(|| at_once(BUYERS, buy));
        has_sold(10);
        let audit = round.is_multiple_of(3).then(|| server.site.audit());
        has_sold(15 + 3 * round);
        server.signal(Signal::KILL);
        audit.map(Finished::succeeds);
    });
    purchases.into_inner().unwrap()
}

#[test]
fn every_acknowledged_order_and_payment_survives_being_killed() {
    let mut server = railway("coaches = 200\nrows = 20\nlayout = 'ABC DF'");
    let mut all = Vec::new();
    for round in 0..ROUNDS {
        let purchases = sell_until_killed(&server, round);
        let site = server.kill();
        site.audit().succeeds();
        server = site.start();
        wait_until("unsent refunds are sent", || server.writer().is_outbox_empty());
        purchases.iter().for_each(|purchase| purchase.check(&server));
        all.extend(purchases);
    }
    all.iter().for_each(|purchase| purchase.check(&server));
    let orders: BTreeSet<_> = server.export().iter().map(|row| row["order"].clone()).collect();
    assert_eq!(orders.len(), all.len(), "each form makes exactly one order");
    server.site.audit().succeeds();
}
