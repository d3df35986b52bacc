//! Lets each ticket through a gate once, records what gates did offline, and replaces codes.

use crate::Engine;
use crate::catalog::Offer;
use crate::command::{Actor, Checkpoint, GateAction, GateRefusal, Issue, Outcome, Refusal, Scan};
use crate::records::{End, GateFault, Order, Passage, Ticket, TicketState};
use crate::stock::Inventory;
use crate::values::{KeyedHash, Serial, Time};

/// Shows run long and trains run late.
const LATE_SECONDS: u32 = 12 * 3600;
/// Of one ticket. Beyond that, each new one pushes out the oldest but that which used it.
const MOST_PASSAGES: usize = 32;
/// A reissue that names no code is taken for a resend if it comes this soon after the last.
const RESEND_SECONDS: u32 = 60;
const MOST_REISSUES: u8 = 10;

impl Offer<'_> {
    /// A gate that is left as it was admits nobody after this.
    pub fn gates_close(&self) -> Time {
        self.ends().plus(LATE_SECONDS)
    }

    /// Goods are shipped, and applicants have their admission cards.
    pub fn has_gates(&self) -> bool {
        let is_post = matches!(self, Offer::Event(event) if event.post.is_some());
        !is_post && !self.terms().booking.is_delivered
    }
}

impl Order {
    /// Of the present code of one of its tickets.
    pub fn issue(&self, ticket: &Ticket) -> Issue {
        Issue { version: ticket.code_version, mark: self.mark() as u16 }
    }
}

impl Ticket {
    /// Why it does not admit here, if others do. `version` is that of the code, if one was shown.
    pub fn gate_fault(&self, version: Option<u16>, checkpoint: &Checkpoint) -> Option<GateFault> {
        let of_state = match (self.state, self.extra().end) {
            (TicketState::Valid, _) => None,
            (_, Some(End::Replaced)) => Some(GateFault::Changed),
            (_, Some(End::CalledOff)) => Some(GateFault::CalledOff),
            _ if self.code_version > 0 => Some(GateFault::Refunded),
            _ => Some(GateFault::Unpaid),
        };
        let is_old = version.is_some_and(|shown| shown != self.code_version);
        of_state
            .or_else(|| checkpoint.fault(self))
            .or(self.used().map(|_| GateFault::Used))
            .or(is_old.then_some(GateFault::OldCode))
    }

    pub(super) fn check_unused(&self) -> Result<(), Refusal> {
        self.used().map_or(Ok(()), |_| Err(GateRefusal::TicketUsed.into()))
    }
}

impl Checkpoint {
    /// None if `ticket` is for here.
    pub fn fault(&self, ticket: &Ticket) -> Option<GateFault> {
        // A run's id ends with its date.
        let train = |offer| str::rsplit_once(offer, '~').map(|(train, _)| train);
        if self.offers.contains(&ticket.offer) {
            let is_elsewhere =
                ticket.station().is_some_and(|own| Some(own) != self.station.as_ref());
            is_elsewhere.then_some(GateFault::WrongStation)
        } else if ticket.journey.is_none() || self.station.is_none() {
            Some(GateFault::WrongEvent)
        } else if self.offers.iter().any(|own| train(own) == train(&ticket.offer)) {
            Some(GateFault::WrongDay)
        } else {
            Some(GateFault::WrongTrain)
        }
    }
}

impl Inventory {
    /// Why nobody at all is let in for `offer`.
    pub fn shut_gates(&self, offer: &str, now: Time) -> Option<GateFault> {
        if self.facts.is_called_off(offer) {
            Some(GateFault::CalledOff)
        } else if self.catalog().offer(offer).is_none_or(|offer| offer.gates_close() <= now) {
            Some(GateFault::Over)
        } else {
            self.is_suspended(offer).then_some(GateFault::Suspended)
        }
    }

    fn gate_fault(
        &self,
        ticket: &Ticket,
        version: Option<u16>,
        checkpoint: &Checkpoint,
        now: Time,
    ) -> Option<GateFault> {
        ticket.gate_fault(version, checkpoint).or_else(|| self.shut_gates(&ticket.offer, now))
    }
}

impl Engine {
    pub(super) fn at_gate(
        &mut self,
        order: &mut Order,
        action: &GateAction,
        actor: Actor,
    ) -> Result<(), Refusal> {
        match *action {
            GateAction::Reissue { ticket, replaces } => {
                self.reissue(order, ticket, replaces, actor)
            }
            _ if actor.is_customer() => Err(Refusal::StaffOnly),
            GateAction::Scan { ticket, issue, ref scan } => self.scan(order, ticket, issue, scan),
            GateAction::Dismiss(scan) => {
                let passage =
                    order.passages_mut().find(|one| one.scan == scan && one.conflict.is_some());
                if std::mem::take(&mut passage.ok_or(Refusal::NoSuchTask)?.needs_staff) {
                    self.put_order(order);
                }
                Ok(())
            }
        }
    }

    fn scan(
        &mut self,
        order: &mut Order,
        index: u8,
        issue: Option<Issue>,
        scan: &Scan,
    ) -> Result<(), Refusal> {
        let is_named = |own: &&Ticket| issue.is_none_or(|it| it.mark == order.issue(own).mark);
        let ticket = order.tickets.get(usize::from(index)).filter(is_named);
        let ticket = ticket.ok_or(GateRefusal::NoTicket)?;
        // A gate that lost the answer to a document may have picked another of that person's tickets.
        let is_on_another = || {
            let orders = self.held_by(&[ticket.person]);
            let mut theirs = orders.iter().flat_map(|order| &order.tickets);
            theirs.any(|one| one.person == ticket.person && one.passage(scan.id).is_some())
        };
        if ticket.passage(scan.id).is_some() || issue.is_none() && is_on_another() {
            return Ok(());
        }
        let at = scan.offline_at.map_or(self.state.now, |at| at.min(self.state.now));
        let version = issue.map(|issue| issue.version);
        let conflict = self.inventory().gate_fault(ticket, version, &scan.checkpoint, at);
        if let (Some(fault), None) = (conflict, scan.offline_at) {
            return Err(
                GateRefusal::TurnedAway { order: order.serial, ticket: index, fault }.into()
            );
        }
        let passage = Passage {
            scan: scan.id,
            at,
            gate: scan.gate.clone(),
            was_offline: scan.offline_at.is_some(),
            conflict,
            needs_staff: conflict.is_some(),
        };
        // Or paying for the change would turn a used ticket into a fresh one.
        if passage.uses_ticket() && order.change_tickets().any(|(_, from)| from.ticket == index) {
            order.drop_change();
        }
        let passages = &mut order.tickets[usize::from(index)].gate_log().passages;
        if passages.len() >= MOST_PASSAGES {
            passages.remove(usize::from(passages[0].uses_ticket()));
        }
        passages.push(passage);
        self.put_order(order);
        Ok(())
    }

    /// The orders in which any of `people` has a ticket that stands, oldest first, and rarely others.
    fn held_by(&self, people: &[KeyedHash]) -> Vec<Order> {
        let orders = people.iter().flat_map(|&person| self.state.orders_of(person, Serial::NONE));
        let mut orders: Vec<_> = orders.collect();
        orders.sort_by_key(|order| order.serial);
        orders.dedup_by_key(|order| order.serial);
        orders
    }

    /// Admits one ticket of a document. `people` are its hashes under each type that it may be of.
    pub(crate) fn check_in(
        &mut self,
        people: &[KeyedHash],
        scan: &Scan,
    ) -> Result<Outcome, Refusal> {
        let mut orders = self.held_by(people);
        orders.iter_mut().for_each(|order| self.catch_up(order));
        let (inventory, now) = (self.inventory(), self.state.now);
        // A resend, then what admits, and then the refusal that tells the most.
        let rank = |ticket: &Ticket| {
            let fault = inventory.gate_fault(ticket, None, &scan.checkpoint, now);
            let nearness = match fault {
                _ if ticket.passage(scan.id).is_some() => 0,
                None => 1,
                Some(GateFault::Used) => 2,
                Some(_) if scan.checkpoint.offers.contains(&ticket.offer) => 3,
                Some(GateFault::WrongDay) => 4,
                Some(_) => 5,
            };
            (nearness, inventory.catalog().locate(ticket).map(|(offer, legs)| offer.starts(legs)))
        };
        let tickets = orders.iter().enumerate().flat_map(|(at, order)| {
            order.tickets.iter().zip(0..=u8::MAX).map(move |(ticket, index)| (ticket, at, index))
        });
        let theirs = tickets.filter(|(ticket, ..)| people.contains(&ticket.person));
        let best = theirs.min_by_key(|(ticket, ..)| rank(ticket));
        let (_, at, index) = best.ok_or(GateRefusal::NoTicket)?;
        let mut order = orders.swap_remove(at);
        self.scan(&mut order, index, None, scan)?;
        Ok(Outcome::Order(self.state.with_personal(order)))
    }

    fn reissue(
        &mut self,
        order: &mut Order,
        index: u8,
        replaces: Option<u16>,
        actor: Actor,
    ) -> Result<(), Refusal> {
        let (ticket, now) = (order.tickets.get_mut(usize::from(index)), self.state.now);
        let ticket = ticket.filter(|ticket| ticket.state == TicketState::Valid);
        let ticket = ticket.ok_or(Refusal::TicketNotValid)?;
        let earlier = ticket.extra().gate.as_ref().and_then(|log| log.reissued);
        let is_done = match replaces {
            Some(version) => version < ticket.code_version,
            None => earlier.is_some_and(|(_, at)| now < at.plus(RESEND_SECONDS)),
        };
        if is_done {
            return Ok(());
        }
        ticket.check_unused()?;
        let count = earlier.map_or(0, |(count, _)| count);
        let most = if actor.is_customer() { MOST_REISSUES } else { u8::MAX };
        if count >= most {
            return Err(GateRefusal::ReissueLimit { most }.into());
        }
        ticket.code_version += 1;
        ticket.gate_log().reissued = Some((count + 1, now));
        self.put_order(order);
        Ok(())
    }
}
