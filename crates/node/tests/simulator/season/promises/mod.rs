//! What must be so of each new version of an order, and whenever the engine is at rest.

mod exams;
mod fares;
mod line;
mod places;
mod upsets;

use onsale_engine::catalog::Catalog;
use onsale_engine::records::{Order, Ticket};
use onsale_engine::values::Time;
use onsale_engine::{Action, Actor, Command, Form, Outcome, Target};

use super::book::Book;
use super::{Season, cases};
use crate::market::order_adds_up;

/// One new version of an order.
pub struct Turn<'a> {
    pub earlier: Option<&'a Order>,
    pub order: &'a Order,
    pub form: &'a Form,
    /// As it was just before.
    pub book: &'a Book,
    pub catalog: &'a Catalog,
    pub now: Time,
    /// Of its step.
    pub commands: &'a [Command],
}

impl Turn<'_> {
    /// The tickets that had no places before, for each trip and class.
    pub fn new_parties(&self) -> Vec<Vec<Ticket>> {
        let is_new = |&(index, ticket): &(usize, &Ticket)| {
            let was = self.earlier.and_then(|earlier| earlier.tickets.get(index));
            // A change takes the index of the unpaid one that it drops.
            ticket.is_live()
                && was.is_none_or(|was| {
                    !was.is_live()
                        || was.extra().origin.map(|o| o.change)
                            != ticket.extra().origin.map(|o| o.change)
                })
        };
        let new: Vec<_> =
            self.order.tickets.iter().enumerate().filter(is_new).map(|(_, t)| t.clone()).collect();
        new.chunk_by(Ticket::is_beside).map(<[_]>::to_vec).collect()
    }

    pub fn is_import(&self) -> bool {
        self.earlier.is_none() && self.form.wish.extra().imported.is_some()
    }

    /// Whether its step asked this of the order.
    pub fn was_asked(&self, is_it: impl Fn(&Action) -> bool) -> bool {
        self.commands.iter().any(|command| {
            matches!(command, Command::OnOrder { target, action, .. } if *target == Target::Retired(self.order.serial) && is_it(action))
        })
    }
}

impl Season {
    pub(super) fn check_batch(&mut self, commands: &[Command]) {
        let (catalog, now) = (self.inventory().catalog().clone(), self.sale.journal.time);
        for (earlier, order) in &std::mem::take(&mut self.sale.journal.versions) {
            let (form, book) = (&self.forms[&order.keys.form], &self.book);
            let turn = Turn {
                earlier: earlier.as_ref(),
                order,
                form,
                book,
                catalog: &catalog,
                now,
                commands,
            };
            order_adds_up(order);
            fares::are_as_listed(&turn, &mut self.coverage);
            fares::entry_pays_as_agreed(&turn, &mut self.agreed);
            places::are_there_to_give(&turn, &mut self.coverage);
            places::journey_is_whole(&turn);
            line::goes_first(&turn, &mut self.coverage);
            upsets::take_only_what_is_gone(&turn);
            upsets::suspension_holds(&turn, &self.sale.server.leader.published);
            exams::stages_are_kept(&turn);
            super::service::does_only_what_it_says(&turn, &mut self.coverage);
            cases::note(&turn, &mut self.coverage);
            self.book.put(order);
        }
    }

    pub(super) fn check_at_rest(&mut self) {
        self.come_to_rest();
        self.check_nobody_waits_in_vain();
        self.check_stock();
        self.check_holders();
        self.check_desks();
        self.check_replicas();
    }

    fn check_replicas(&self) {
        let follower = &self.sale.follower.as_ref().expect("it is followed").replica;
        let replicas = [&self.sale.server.leader, follower];
        for order in self.book.orders().filter(|order| order.turn().is_some()) {
            let look = super::on(order, Actor::Staff, Action::Look);
            let ahead = |party: &[Ticket]| {
                let is_alike = |theirs: &[Ticket]| {
                    (&theirs[0].offer, &theirs[0].class) == (&party[0].offer, &party[0].class)
                };
                let line =
                    self.book.orders().filter(|o| o.turn().is_some() && o.turn() <= order.turn());
                line.filter(|other| other.awaited().any(is_alike)).count() as u32
            };
            for replica in replicas {
                let Ok(Outcome::Order(told)) = replica.writer.engine.read(&look) else {
                    panic!("{order:#?}")
                };
                assert_eq!((&told.order, told.place), (order, order.awaited().map(ahead).min()));
            }
        }
        for offer in self.book.offers() {
            let [own, followed] = replicas.map(|replica| replica.published.crowd(offer));
            assert_eq!(own, followed, "the crowd at {offer}");
        }
    }
}
