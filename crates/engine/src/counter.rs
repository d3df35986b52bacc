//! The counter: clerks' shifts, voiding a mistaken sale, and printing.

use minicbor::{Decode, Encode};

use crate::Engine;
use crate::command::{Actor, Refusal};
use crate::records::{Account, Channel, Entry, Fact, Method, Order, Provider, Shift, TicketState};
use crate::values::{Amount, Currency, Id, KeyedHash, Time};

/// How long a clerk can take back a sale without a fee.
pub const VOID_SECONDS: u32 = 15 * 60;

/// Each can be sent again without effect.
#[derive(Clone, Debug, Encode, Decode)]
pub enum ShiftChange {
    #[n(0)]
    Open {
        #[n(0)]
        clerk: KeyedHash,
        #[n(1)]
        name: Id,
        #[n(2)]
        float: Amount,
        #[n(3)]
        currency: Currency,
    },
    #[n(1)]
    Close {
        #[n(0)]
        number: u32,
        #[n(1)]
        counted: Amount,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(index_only)]
pub enum CounterRefusal {
    /// The clerk has another that is not cashed up.
    #[n(0)]
    ShiftIsOpen,
    #[n(1)]
    ShiftIsOver,
    #[n(2)]
    NotVoidable,
}

impl From<CounterRefusal> for Refusal {
    fn from(refusal: CounterRefusal) -> Refusal {
        Refusal::Counter(refusal)
    }
}

impl Order {
    /// Only the clerk's own recent sale for cash, as it was sold.
    pub fn is_voidable_by(&self, clerk: KeyedHash, now: Time) -> bool {
        (self.channel, self.keys.network) == (Channel::Clerk, clerk)
            && now <= self.placed_at.plus(VOID_SECONDS)
            && self.payments.iter().all(|p| p.method == Method::Cash || p.received.is_none())
            && self.bill().changes == 0
            && !self.has_shipped()
            && self.tickets.iter().all(|ticket| ticket.used().is_none())
    }
}

impl Engine {
    pub(crate) fn change_shift(&mut self, change: &ShiftChange) -> Result<(), Refusal> {
        match *change {
            ShiftChange::Open { clerk, ref name, float, currency } => {
                match self.facts().shift_of(clerk).filter(|shift| shift.closed.is_none()) {
                    Some(open) if (open.float, open.currency) == (float, currency) => {}
                    Some(_) => return Err(CounterRefusal::ShiftIsOpen.into()),
                    None => {
                        let shift = self.next_shift(clerk, name.clone(), currency);
                        self.put_fact(Fact::Shift(Shift { float, ..shift }));
                    }
                }
            }
            ShiftChange::Close { number, counted } => {
                let shift = self.facts().shift(number).ok_or(CounterRefusal::ShiftIsOver)?.clone();
                match shift.closed {
                    Some((_, earlier)) if earlier == counted => {}
                    Some(_) => return Err(CounterRefusal::ShiftIsOver.into()),
                    None => {
                        let closed = Some((self.state.now, counted));
                        self.put_fact(Fact::Shift(Shift { closed, ..shift }));
                    }
                }
            }
        }
        Ok(())
    }

    /// Memory keeps only each clerk's latest shift.
    fn next_shift(&mut self, clerk: KeyedHash, name: Id, currency: Currency) -> Shift {
        let number = self.facts().shifts().next_back().map_or(0, |latest| latest.number) + 1;
        if let Some(earlier) = self.facts().shift_of(clerk) {
            self.forget(Fact::Shift(earlier.clone()).key());
        }
        let [float, taken, paid_out] = [Amount::ZERO; 3];
        let opened_at = self.state.now;
        Shift { number, clerk, name, opened_at, currency, float, taken, paid_out, closed: None }
    }

    /// Counts an entry in the shift of the clerk who is acting, if it moves cash. A clerk who goes
    /// on after cashing up begins a new shift. One who has never had any, like a kiosk, has none.
    pub(crate) fn count_in_shift(&mut self, entry: &Entry) -> Option<u32> {
        let is_cash = matches!(entry.payment, Some((_, Provider::Cash)));
        let mut shift = self.facts().shift_of(self.clerk.filter(|_| is_cash)?)?.clone();
        if shift.closed.is_some() {
            shift = self.next_shift(shift.clerk, shift.name, entry.currency);
        } else if shift.currency != entry.currency {
            return None;
        }
        let side =
            if entry.debit == Account::Provider { &mut shift.taken } else { &mut shift.paid_out };
        *side = *side + entry.amount;
        let number = shift.number;
        self.put_fact(Fact::Shift(shift));
        Some(number)
    }

    /// `tickets` are indexes.
    pub(crate) fn print(
        &mut self,
        order: &mut Order,
        tickets: &[u8],
        actor: Actor,
    ) -> Result<(), Refusal> {
        if actor.is_customer() {
            return Err(Refusal::StaffOnly);
        }
        let is_valid = |&index: &u8| {
            order.tickets.get(usize::from(index)).is_some_and(|t| t.state == TicketState::Valid)
        };
        if tickets.is_empty() || !tickets.iter().all(is_valid) {
            return Err(Refusal::TicketNotValid);
        }
        for &index in tickets {
            let prints = &mut order.tickets[usize::from(index)].extra_mut().prints;
            *prints = Some(prints.unwrap_or(0).saturating_add(1));
        }
        self.put_order(order);
        Ok(())
    }
}
