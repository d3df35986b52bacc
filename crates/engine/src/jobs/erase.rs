//! Erases the people of orders, once those can do without them. The accounts stay as they are.

use minicbor::{Decode, Encode};

use crate::Engine;
use crate::command::{Action, Outcome, StoredOrder};
use crate::people::STRIKE_SECONDS;
use crate::records::{Erasure, Fact, Method, Order, Record, RefundState, Status};
use crate::values::{KeyedHash, Serial, Time};

/// The most orders that one command should have.
pub const ERASURE_SLICE: usize = 128;

/// It can be sent again without effect.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Erase {
    #[n(0)]
    pub orders: Vec<Serial>,
    /// None if somebody asks for it. Otherwise it is for orders whose offers had ended by then, and
    /// for those that were asked for earlier.
    #[n(1)]
    pub ended_by: Option<Time>,
    /// Those that the orders' people have. Only their sealed data tells.
    #[n(2)]
    pub registrations: Vec<Registered>,
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Registered {
    #[n(0)]
    pub order: Serial,
    /// As on their tickets.
    #[n(1)]
    pub person: KeyedHash,
    #[n(2)]
    pub registration: KeyedHash,
}

/// Why an order still needs its people.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(index_only)]
pub enum Hindrance {
    /// It is held, queued, in line or in review.
    #[n(0)]
    Undecided,
    #[n(1)]
    Money,
    #[n(2)]
    Ticket,
    #[n(3)]
    Delivery,
    /// Its form could be sent again, or its unpaid hold still counts against its buyer.
    #[n(4)]
    Recent,
}

impl Action {
    /// Money can move for as long as there are accounts. All else needs the people.
    pub(crate) fn suits_erased_order(&self) -> bool {
        use Action::*;
        matches!(self, Look | Cancel(_) | ShopTook(_) | ShopRefunded | FlagConflict)
            || matches!(self, Receive { .. } | Refund { .. } | Closed { .. } | Decide { .. })
            || matches!(self, Opened { .. } | Declined { .. } | Reversed { .. })
            || matches!(self, IdentityChecked { .. })
    }
}

impl Order {
    /// Whatever a rule has done to it since. A bank cannot pay back to an account that is gone.
    pub(crate) fn stay_erased(&mut self, now: Time) {
        let by_bank = self.payments.iter_mut().filter(|payment| payment.method == Method::Bank);
        for refund in by_bank.flat_map(|payment| &mut payment.refunds) {
            if refund.state == RefundState::Owed {
                (refund.state, refund.at) = (RefundState::Failed, now);
                refund.failure = Some("the account has been erased; pay it by hand".to_owned());
            }
        }
        self.clear_personal();
    }
}

impl Engine {
    /// Tells what the first order that was asked for still waits for.
    pub(crate) fn erase(&mut self, wish: &Erase) -> Outcome {
        let mut hindrance = None;
        for &serial in &wish.orders {
            let Some(mut order) = self.state.order(serial) else { continue };
            self.catch_up(&mut order);
            let earlier = order.clone();
            match self.judge(&order, wish) {
                None => {}
                Some(Ok(())) => {
                    order.erase(self.state.now);
                    self.write_order(&order, Some(earlier));
                    self.put(&Record::Personal(serial, &[]));
                    self.unregister(serial, wish);
                }
                Some(Err(cause)) => {
                    hindrance = hindrance.or(Some(cause));
                    if wish.ended_by.is_none() && !order.awaits_erasure() {
                        order.extra_mut().erasure = Some(Erasure::Asked(self.state.now));
                        self.write_order(&order, Some(earlier));
                    }
                }
            }
        }
        Outcome::Erasure(hindrance)
    }

    /// Goes before `wish` for each of its orders that has retired. One that can be erased comes back
    /// without its people, so that they do not pass through the journal again.
    pub fn recall_to_erase(&mut self, mut stored: StoredOrder, wish: &Erase) {
        match self.judge(&stored.order, wish) {
            Some(Ok(())) => {
                stored.order.erase(self.state.now);
                stored.sealed.clear();
                self.recall(&stored);
                self.unregister(stored.order.serial, wish);
                self.sweep_soon();
            }
            Some(Err(_)) if wish.ended_by.is_none() => self.recall(&stored),
            Some(Err(_)) | None => {}
        }
    }

    /// None if there is nothing to do.
    fn judge(&self, order: &Order, wish: &Erase) -> Option<Result<(), Hindrance>> {
        let is_old = wish.ended_by.is_some_and(|time| self.end_of(order) <= time);
        let is_wanted = is_old || wish.ended_by.is_none() || order.awaits_erasure();
        // Not every seller marks goods as shipped, so they wait no longer than any order does.
        let hindrance = self.hindrance(order).filter(|&h| !is_old || h != Hindrance::Delivery);
        (is_wanted && !order.is_erased()).then(|| hindrance.map_or(Ok(()), Err))
    }

    fn hindrance(&self, order: &Order) -> Option<Hindrance> {
        let (catalog, extra) = (self.inventory().catalog(), order.extra());
        let is_delivered = |offer| catalog.terms_of(offer).is_some_and(|t| t.booking.is_delivered);
        let latest = order.placed_at.max(extra.struck_at.unwrap_or_default());
        // Offline gates have to know of a refunded ticket, or they take its code for a new sale.
        let had_codes = order.tickets.iter().any(|ticket| ticket.code_version > 0);
        if order.status.is_pending() {
            Some(Hindrance::Undecided)
        } else if (order.status == Status::Paid || had_codes) && !self.has_had_its_day(order) {
            Some(Hindrance::Ticket)
        } else if order.deadline().is_some() || order.messages().next().is_some() {
            Some(Hindrance::Money)
        } else if self.state.now < latest.plus(STRIKE_SECONDS) {
            Some(Hindrance::Recent)
        } else {
            let is_awaited = order.live_tickets().any(|ticket| is_delivered(&ticket.offer));
            (is_awaited && !order.has_shipped()).then_some(Hindrance::Delivery)
        }
    }

    /// A registration goes with its person's last order.
    fn unregister(&mut self, order: Serial, wish: &Erase) {
        let own = wish.registrations.iter().filter(|registered| registered.order == order);
        for &Registered { person, registration, .. } in own {
            let names = |other: Order| other.tickets.iter().any(|ticket| ticket.person == person);
            let is_in_use = self.state.orders_of(person, order).any(names);
            if !is_in_use && self.facts().is_registered(registration) {
                self.forget(Fact::Registration(registration).key());
            }
        }
    }
}
