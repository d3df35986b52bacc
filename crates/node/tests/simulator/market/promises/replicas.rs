//! What an engine derives from the orders is the same however it came by them.

use std::collections::{BTreeMap, BTreeSet};

use onsale_engine::records::{End, Order, RefundState};
use onsale_engine::values::Id;
use onsale_engine::{Action, Command, Outcome, Refusal, Target};

use crate::market::Market;
use crate::server::Replica;

impl Market {
    pub(super) fn replicas(&self) -> [&Replica; 2] {
        [&self.sale.server.leader, &self.sale.follower.as_ref().expect("it is followed").replica]
    }

    pub(super) fn check_replicas(&self) {
        let mut lanes = BTreeMap::<_, Vec<_>>::new();
        for message in self.orders().flat_map(Order::messages) {
            lanes.entry(message.destination).or_default().push(message);
        }
        let deadline = self.orders().filter_map(Order::deadline).min();
        assert!(deadline.is_none_or(|at| self.sale.journal.time < at), "an order is overdue");
        let called_off = self.called_off();
        for engine in self.replicas().map(|replica| &replica.writer.engine) {
            let lengths = lanes.iter().map(|(destination, lane)| (*destination, lane.len()));
            assert!(engine.outbox_lengths().eq(lengths), "the outbox should be {lanes:#?}");
            let firsts = lanes.values().filter_map(|lane| lane.iter().min().copied());
            assert!(engine.first_messages().eq(firsts), "the outbox should be {lanes:#?}");
            assert_eq!(engine.last_event(), self.sale.journal.events.len() as u64);
            assert!(deadline.is_none_or(|at| engine.next_deadline(0) <= at), "it would oversleep");
            for (&offer, &counts) in &called_off {
                let progress = engine.read(&Command::CallOffProgress(offer.clone()));
                let Ok(Outcome::CallOff(progress)) = progress else { panic!("{progress:?}") };
                assert_eq!([progress.orders, progress.owed, progress.failed], counts, "{offer}");
            }
        }
    }

    /// For each offer: the orders in memory that lost places, are owed money, and wait for staff.
    fn called_off(&self) -> BTreeMap<&Id, [u32; 3]> {
        let mut counts = BTreeMap::<_, [u32; 3]>::new();
        for order in self.orders().filter(|order| self.engine().holds(order.serial)) {
            let lost = order.tickets.iter().filter(|t| t.extra().end == Some(End::CalledOff));
            for offer in BTreeSet::from_iter(lost.map(|ticket| &ticket.offer)) {
                let [orders, owed, failed] = counts.entry(offer).or_default();
                *orders += 1;
                *owed += u32::from(order.refunds().any(|refund| refund.state.is_owed()));
                *failed += u32::from(order.refunds().any(|r| r.state == RefundState::Failed));
            }
        }
        counts
    }

    /// The audit finds a limit that was passed. This finds one that was only thought to be.
    pub(in crate::market) fn check_refusal(&self, command: &Command, refusal: &Refusal) {
        let Command::OnOrder {
            target: Target::Retired(serial),
            action: Action::Confirm { .. },
            ..
        } = command
        else {
            return;
        };
        let &Refusal::BankLimit { most, is_per_person } = refusal else { return };
        let order = self.sale.order(serial.0);
        let debits = self.orders().filter(|other| other.waits_for_bank()).chain([order]);
        let tickets: Vec<_> = debits.flat_map(|order| &order.tickets).collect();
        let is_reached = order.tickets.iter().any(|own| {
            let alike = tickets.iter().filter(|ticket| match is_per_person {
                true => ticket.person == own.person,
                false => ticket.offer == own.offer,
            });
            alike.count() > most as usize
        });
        assert!(is_reached, "{refusal:?} is not reached: {order:#?}");
    }
}
