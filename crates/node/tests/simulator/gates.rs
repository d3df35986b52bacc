//! A simulation of gates, online and offline, among refunds, changes, new codes and faults.
//! It keeps its own list of who has come in, and predicts each answer from that.

use std::collections::{BTreeMap, BTreeSet};

use onsale_engine::catalog::Fare;
use onsale_engine::records::{Destination, End, GateFault, Order, Status, TicketState};
use onsale_engine::values::{KeyedHash, Serial};
use onsale_engine::{
    Action, Actor, Buyer, Cancellation, Checkpoint, Command, GateAction, GateRefusal, Issue,
    Outcome, Refusal, Scan, StaffChange, Target,
};

use crate::coverage::Coverage;
use crate::dice::Dice;
use crate::gig::{change_to, gig};
use crate::journal::Fault;
use crate::sale::{CONFIRM, Sale, on, receive};
use crate::seeds::{self, Progress};
use crate::server::Answer;
use crate::wire;

const NIGHTS: [&str; 2] = ["monday", "tuesday"];
const CALLED_OFF_AT: u64 = 360;
const CASES: &str = "online None, online Some(Used), online Some(Refunded), online Some(Changed), \
    online Some(OldCode), online Some(Unpaid), online Some(WrongEvent), online Some(CalledOff), \
    offline None, offline Some(Used), offline Some(Refunded), offline Some(OldCode), \
    offline Some(WrongEvent), document admits, document admits again, document refused, reissued, \
    used so not reissued, used so not refunded, used so not changed, used and refunded by staff, \
    change dropped by a scan, dismissed, append failed";

#[test]
fn each_ticket_admits_once_through_random_gates_and_faults() {
    let missed = |coverage: &Coverage| {
        CASES.split(", ").filter(|case| !coverage.has(case)).map(str::to_owned).collect()
    };
    seeds::run(|seed, steps| Gates::new(seed).run(seed, steps), missed);
}

struct Gates {
    sale: Sale,
    dice: Dice,
    /// The tickets on which somebody has come in, each with that scan.
    entered: BTreeMap<(Serial, u8), KeyedHash>,
    /// The offline scans that staff have to see to.
    flagged: BTreeSet<(Serial, KeyedHash)>,
    coverage: Coverage,
}

fn as_buyer(order: &Order, action: Action) -> Command {
    let actor = Actor::Buyer(Buyer { secret: order.keys.secret, confined_to: None });
    Command::OnOrder { target: Target::Serial(order.serial), actor, action }
}

impl Gates {
    fn new(seed: u64) -> Gates {
        let mut nights = NIGHTS.map(|night| gig(night, 500));
        nights.iter_mut().for_each(|night| night.terms.per_person = 3);
        let (entered, flagged, coverage) = Default::default();
        let sale = Sale::of(nights.into()).followed();
        Gates { sale, dice: Dice::new(seed), entered, flagged, coverage }
    }

    fn run(mut self, seed: u64, steps: u64) -> Coverage {
        let mut progress = Progress { seed, step: 0 };
        for step in 1..=steps {
            progress.step = step;
            self.sale.wait(self.dice.within(0..40));
            if step == CALLED_OFF_AT {
                self.send(Command::Change(StaffChange::CallOff(NIGHTS[1].into()))).unwrap();
            }
            self.sale.finish_work();
            let orders: Vec<_> = self.sale.journal.orders.values().cloned().collect();
            if orders.is_empty() || self.dice.percent(15) {
                self.order(step);
                continue;
            }
            let order = self.dice.pick_recent(&orders, 4);
            let index = self.dice.within(0..order.tickets.len()) as u8;
            match self.dice.within(0..100) {
                0..35 => self.scan(&order, index),
                35..45 => self.show_document(&order, index),
                45..60 => self.reissue(&order, index),
                60..68 => self.refund(&order, index),
                68..82 => self.change(&order, index),
                82..87 => self.pay(order.serial),
                87..92 => self.dismiss(),
                92..94 => self.sale.reload_writer(),
                94..97 => self.sale.take_over(self.dice.percent(30)),
                _ => self.sale.server.fold(usize::MAX),
            }
            self.check();
        }
        assert_eq!(self.sale.findings(), [""; 0], "the audit's findings");
        self.coverage
    }

    /// As a gate does, it sends again what got no answer.
    fn send(&mut self, command: Command) -> Answer {
        let command = [wire::send(&command)];
        if self.dice.percent(4) {
            let fault = self.dice.pick(&[Fault::BeforeLanding, Fault::AfterLanding]);
            if self.sale.attempt(&command, Some(fault)).is_none() {
                self.coverage.note("append failed");
                self.sale.reload_writer();
            }
        }
        let answer = self.sale.answers(&command).remove(0);
        wire::check_answer(&answer);
        answer
    }

    /// The second time must be answered alike, and change nothing.
    fn send_twice(&mut self, command: Command) -> Answer {
        let answer = self.send(command.clone());
        let changes = self.sale.journal.order_changes;
        assert_eq!(self.send(command), answer);
        assert_eq!(self.sale.journal.order_changes, changes, "a resend left a trace");
        answer
    }

    /// Its people come from a few, so that documents have several tickets.
    fn order(&mut self, step: u64) {
        let mut command = self.sale.form(self.dice.pick(&NIGHTS), Default::default());
        let (form, people) = (&mut command.forms_mut()[0], self.dice.within(1..3));
        form.wish.class = self.dice.pick(&["standing", "balcony"]).into();
        form.wish.fares = (0..people).map(|_| Fare::Adult).collect();
        form.people =
            (0..people).map(|at| KeyedHash(0).within(&format!("{} {at}", step / 30))).collect();
        if let Ok(Outcome::Placed { order, .. }) = self.send(command)
            && self.dice.percent(85)
        {
            self.pay(order.serial);
        }
    }

    /// The money may come after the gate has dropped the change that it was for.
    fn pay(&mut self, serial: Serial) {
        if self.sale.order(serial.0).payments.iter().all(|payment| payment.received.is_some()) {
            let _ = self.send(on(serial.0, CONFIRM));
        }
        if let Some(last) = self.sale.order(serial.0).payments.len().checked_sub(1) {
            let _ = self.send(on(serial.0, receive(last as u8)));
        }
    }

    fn new_scan(&mut self, night: &str, is_offline: bool) -> Box<Scan> {
        let checkpoint = Checkpoint { offers: vec![night.into()], station: None };
        let offline_at = is_offline.then(|| self.sale.now.plus(self.dice.within(-600..60)));
        let id = KeyedHash(self.dice.hash());
        Box::new(Scan { id, gate: "north".into(), checkpoint, offline_at })
    }

    fn expect(&self, order: &Order, index: u8, night: &str, is_old: bool) -> Option<GateFault> {
        let ticket = &order.tickets[usize::from(index)];
        Some(match (ticket.state, ticket.extra().end) {
            (_, Some(End::Replaced)) => GateFault::Changed,
            (_, Some(End::CalledOff)) => GateFault::CalledOff,
            (_, Some(End::Refunded)) => GateFault::Refunded,
            (TicketState::Valid, _) if ticket.offer.as_str() != night => GateFault::WrongEvent,
            (TicketState::Valid, _) if self.has_entered(order, index) => GateFault::Used,
            (TicketState::Valid, _) if is_old => GateFault::OldCode,
            (TicketState::Valid, _) => return None,
            _ => GateFault::Unpaid,
        })
    }

    fn has_entered(&self, order: &Order, index: u8) -> bool {
        self.entered.contains_key(&(order.serial, index))
    }

    fn scan(&mut self, order: &Order, index: u8) {
        let ticket = &order.tickets[usize::from(index)];
        let night = if self.dice.percent(80) { &ticket.offer } else { self.dice.pick(&NIGHTS) };
        let is_old = ticket.code_version > 1 && self.dice.percent(60);
        // No gate has a code for a ticket that was never issued.
        let is_offline = ticket.code_version > 0 && self.dice.percent(35);
        let (scan, present) = (self.new_scan(night, is_offline), order.issue(ticket));
        let issue = Some(Issue { version: present.version - u16::from(is_old), ..present });
        let (id, fault) = (scan.id, self.expect(order, index, night, is_old));
        let action = Action::Gate(GateAction::Scan { ticket: index, issue, scan });
        let answer = self.send_twice(on(order.serial.0, action));
        self.coverage.note(&format!("{} {fault:?}", if is_offline { "offline" } else { "online" }));
        if let (Some(fault), false) = (fault, is_offline) {
            let refusal = GateRefusal::TurnedAway { order: order.serial, ticket: index, fault };
            assert_eq!(answer, Err(refusal.into()));
            return assert_eq!(self.sale.order(order.serial.0), order, "a refusal left a trace");
        }
        let now = answer.unwrap().into_order().order;
        let passage = now.tickets[usize::from(index)].passage(id).expect("it is recorded");
        assert_eq!((passage.conflict, passage.at <= self.sale.now), (fault, true));
        self.flagged.extend(fault.map(|_| (order.serial, id)));
        if fault != Some(GateFault::WrongEvent) {
            self.entered.entry((order.serial, index)).or_insert(id);
        }
        let is_dropped = now.change_tickets().count() < order.change_tickets().count();
        self.coverage.note_if(is_dropped, "change dropped by a scan");
    }

    fn show_document(&mut self, order: &Order, index: u8) {
        let (person, night) = (order.tickets[usize::from(index)].person, self.dice.pick(&NIGHTS));
        let theirs: Vec<_> = (self.sale.journal.orders.values())
            .flat_map(|order| (0..order.tickets.len() as u8).map(move |index| (order, index)))
            .filter(|(order, index)| order.tickets[usize::from(*index)].person == person)
            .map(|(order, index)| (order.serial, index, self.expect(order, index, night, false)))
            .collect();
        let scan = self.new_scan(night, false);
        let (id, people) = (scan.id, vec![KeyedHash(self.dice.hash()), person]);
        let answer = self.send_twice(Command::CheckIn { people, scan });
        let was_in = theirs.iter().any(|&(.., fault)| fault == Some(GateFault::Used));
        match theirs.iter().find(|(.., fault)| fault.is_none()) {
            Some(&(serial, index, _)) => {
                assert_eq!(answer.unwrap().into_order().order.serial, serial);
                self.entered.insert((serial, index), id);
                self.coverage.note(if was_in {
                    "document admits again"
                } else {
                    "document admits"
                });
            }
            None => {
                let Err(Refusal::Gate(refusal)) = answer else { panic!("{answer:?}") };
                let is_used =
                    matches!(refusal, GateRefusal::TurnedAway { fault: GateFault::Used, .. });
                assert_eq!(is_used, was_in, "{refusal:?}");
                self.coverage.note("document refused");
            }
        }
    }

    /// Whether it stands and has been used, so that its buyer must be told so.
    fn is_spent(&self, order: &Order, index: u8) -> bool {
        self.has_entered(order, index) && order.tickets[usize::from(index)].is_live()
    }

    fn check_spent(&mut self, answer: &Answer, is_spent: bool, case: &str) {
        assert_eq!(*answer == Err(GateRefusal::TicketUsed.into()), is_spent, "{answer:?}");
        self.coverage.note_if(is_spent, &format!("used so not {case}"));
    }

    fn reissue(&mut self, order: &Order, index: u8) {
        let replaces = Some(order.tickets[usize::from(index)].code_version);
        let action = Action::Gate(GateAction::Reissue { ticket: index, replaces });
        let answer = self.send_twice(as_buyer(order, action));
        self.check_spent(&answer, self.is_spent(order, index), "reissued");
        let mut expected: Vec<_> = order.tickets.iter().map(|t| t.code_version).collect();
        expected[usize::from(index)] += u16::from(answer.is_ok());
        let tickets = &self.sale.order(order.serial.0).tickets;
        assert!(tickets.iter().map(|t| t.code_version).eq(expected), "{tickets:#?}");
        self.coverage.note_if(answer.is_ok(), "reissued");
    }

    fn refund(&mut self, order: &Order, index: u8) {
        let wish = Cancellation { tickets: Some(vec![index]), ..Cancellation::default() };
        let answer = self.send(as_buyer(order, Action::Cancel(wish.clone())));
        self.check_spent(&answer, self.is_spent(order, index), "refunded");
        if self.is_spent(order, index) && self.dice.percent(50) {
            self.send(on(order.serial.0, Action::Cancel(wish))).unwrap();
            self.coverage.note("used and refunded by staff");
        }
    }

    /// From the balcony it costs more, and so waits for its payment.
    fn change(&mut self, order: &Order, index: u8) {
        let ticket = &order.tickets[usize::from(index)];
        let class = if ticket.class.as_str() == "balcony" { "standing" } else { "balcony" };
        let action = change_to(&ticket.offer, class, Some(vec![index]));
        let is_of_staff = self.dice.percent(30);
        let command =
            if is_of_staff { on(order.serial.0, action) } else { as_buyer(order, action) };
        let answer = self.send(command);
        self.check_spent(&answer, self.is_spent(order, index), "changed");
        if answer.is_ok() && order.status == Status::Paid && self.dice.percent(50) {
            let _ = self.send(on(order.serial.0, CONFIRM));
        }
    }

    fn dismiss(&mut self) {
        if let Some((serial, scan)) = self.flagged.pop_first() {
            self.send_twice(on(serial.0, Action::Gate(GateAction::Dismiss(scan)))).unwrap();
            self.coverage.note("dismissed");
        }
    }

    fn check(&mut self) {
        for (earlier, order) in std::mem::take(&mut self.sale.journal.versions) {
            for (was, is) in earlier.iter().flat_map(|e| &e.tickets).zip(&order.tickets) {
                let is_replaced = is.extra().end == Some(End::Replaced) && was.is_live();
                assert!(!is_replaced || was.used().is_none(), "used, and made fresh: {order:#?}");
            }
        }
        let tickets = self.sale.journal.orders.values().flat_map(|order| {
            let used = order.tickets.iter().zip(0..);
            used.filter_map(|(ticket, index)| Some(((order.serial, index), ticket.used()?.scan)))
        });
        assert_eq!(BTreeMap::from_iter(tickets), self.entered);

        let follower = &self.sale.follower.as_ref().expect("it is followed").replica;
        let destination = Destination::GateConflicts;
        for replica in [&self.sale.server.leader, follower] {
            let read = Command::ReadOutbox { destination, after: None, most: u32::MAX };
            let Ok(Outcome::Outbox(page)) = replica.writer.engine.read(&read) else { panic!() };
            let listed = page.iter().flat_map(|(message, stored)| {
                stored.order.gate_conflicts().map(|(_, passage)| (message.order, passage.scan))
            });
            assert_eq!(BTreeSet::from_iter(listed), self.flagged);
        }
    }
}
