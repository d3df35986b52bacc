//! The same trade, while buyers ask to be erased and the retention period ends.

use onsale_engine::records::{Erasure, Method, Order, RefundState, Status, TicketState};
use onsale_engine::values::{Serial, Time};
use onsale_engine::{Command, Erase, Outcome};

use super::Market;
use crate::coverage::Coverage;
use crate::seeds;
use crate::world::DAY;

const CASES: [&str; 7] = [
    "erased in memory",
    "erased after it had retired",
    "erasure waits: Undecided",
    "erasure waits: Ticket",
    "erasure waits: Money",
    "erasure waits: Recent",
    "money moved after erasure",
];

#[test]
fn erasure_takes_the_people_and_leaves_the_accounts() {
    let missed = |coverage: &Coverage| {
        CASES.into_iter().filter(|case| !coverage.has(case)).map(str::to_owned).collect()
    };
    seeds::run(|seed, steps| Market::new(seed).run_with_erasure(steps), missed);
}

fn erase(orders: Vec<Serial>, ended_by: Option<Time>) -> Command {
    Command::Erase(Box::new(Erase { orders, ended_by, registrations: Vec::new() }))
}

/// All that the books, the providers and the stock know of an order.
fn accounts(order: &Order) -> String {
    let tickets = order.tickets.iter().map(|t| (&t.offer, t.state, t.price, &t.claims));
    let payments = order.payments.iter().map(|p| (p.received, &p.reference, p.receipt, p.kept()));
    let sums = [order.total(), order.paid(), order.refunded(), order.fees()];
    let lists = (Vec::from_iter(tickets), Vec::from_iter(payments));
    format!("{:?}", (order.status, order.mark(), order.entries, sums, lists))
}

impl Market {
    fn run_with_erasure(mut self, steps: u64) -> Coverage {
        for step in 1..=steps {
            self.take_turn(step);
            match self.dice.within(0..100) {
                0..12 => self.ask_for_erasure(),
                12..16 => self.erase_what_is_due(),
                _ => {}
            }
        }
        self.is_healed = true;
        self.wind_down();
        self.erase_what_is_due();
        assert!(self.orders().all(Order::is_erased), "an order has outlived its retention");
        (0..10).for_each(|_| self.reconsider());
        self.wind_down();
        self.coverage
    }

    fn ask_for_erasure(&mut self) {
        let serial = Serial(self.dice.within(1..self.sale.journal.orders.len() as u64 + 2));
        let Some(answer) = self.send_alone(erase(vec![serial], None)) else { return };
        let Ok(Outcome::Erasure(hindrance)) = answer else { panic!("{answer:?}") };
        if let Some(order) = self.sale.journal.orders.get(&serial) {
            assert_eq!(
                (order.is_erased(), order.awaits_erasure()),
                (hindrance.is_none(), hindrance.is_some())
            );
        }
        hindrance.inspect(|hindrance| self.coverage.note(&format!("erasure waits: {hindrance:?}")));
    }

    /// As a node does it: by what the tables list.
    fn erase_what_is_due(&mut self) {
        self.sale.server.fold(usize::MAX);
        let (server, ended_by) = (&self.sale.server, Some(self.now().plus(-3 * DAY)));
        let tables = server.store.tables.snapshot(&server.seller).unwrap();
        let due = tables.retained(None, ended_by, 100_000).unwrap();
        let due: Vec<_> = due.iter().map(|retained| retained.order).collect();
        drop(tables);
        let is_listed = |order: &Order| !order.awaits_erasure() || due.contains(&order.serial);
        assert!(self.orders().all(is_listed), "a request is lost");
        if due.iter().any(|&serial| !self.engine().holds(serial)) {
            self.coverage.note("erased after it had retired");
        }
        self.send(&[erase(due, ended_by)]);
    }

    /// For each new version of an order.
    pub(super) fn check_erasure(&mut self, earlier: &Order, order: &Order, now: Time) {
        if earlier.is_erased() {
            assert_eq!(order.extra().erasure, earlier.extra().erasure, "erasure is for good");
            assert!(order.live_tickets().count() <= earlier.live_tickets().count(), "{order:#?}");
            let by_bank = order.payments.iter().filter(|payment| payment.method == Method::Bank);
            assert!(by_bank.flat_map(|p| &p.refunds).all(|r| r.state != RefundState::Owed));
            if accounts(order) != accounts(earlier) {
                self.coverage.note("money moved after erasure");
            }
        } else if order.is_erased() {
            assert_eq!(accounts(order), accounts(earlier), "erasure has changed the accounts");
            assert_eq!(earlier.messages().count(), 0, "money was pending: {earlier:#?}");
            let catalog = self.inventory().catalog();
            let is_over = |offer| catalog.offer(offer).is_none_or(|offer| offer.retires() <= now);
            let mut standing = earlier.tickets.iter().filter(|t| t.state != TicketState::Released);
            assert!(standing.all(|ticket| is_over(&ticket.offer)), "it was in use: {earlier:#?}");
            if earlier.status != Status::Paid && !is_over(&earlier.tickets[0].offer) {
                self.coverage.note("erased in memory");
            }
        } else if let Some(Erasure::Asked(_)) = earlier.extra().erasure {
            assert!(order.awaits_erasure(), "a request is lost: {order:#?}");
        }
    }
}
