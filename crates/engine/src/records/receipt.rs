//! What an order's money was charged for: when it was paid, and after its refunds.

use std::collections::BTreeMap;

use super::{Order, Payment, Ticket, TicketState};
use crate::values::{Amount, Share};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Charge {
    pub item: Item,
    /// With its tax. It is negative for a ticket that was handed in.
    pub amount: Amount,
    pub rate: Share,
}

/// Tickets are named by their index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Ticket(usize),
    HandedIn(usize),
    BookingFee,
    /// For a refund or a change.
    Fee,
}

/// The charges at one rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Taxed {
    pub gross: Amount,
    pub tax: Amount,
}

impl Charge {
    pub fn tax(self) -> Amount {
        let tax = self.rate.included_in(Amount(self.amount.0.abs()));
        Amount(tax.0 * self.amount.0.signum())
    }

    /// Tax is rounded on each charge, as in the ledger.
    pub fn by_rate(charges: impl IntoIterator<Item = Charge>) -> BTreeMap<Share, Taxed> {
        let mut rates = BTreeMap::<Share, Taxed>::new();
        for charge in charges {
            let sum = rates.entry(charge.rate).or_default();
            *sum = Taxed { gross: sum.gross + charge.amount, tax: sum.tax + charge.tax() };
        }
        rates
    }

    fn for_ticket(index: usize, ticket: &Ticket) -> Charge {
        Charge { item: Item::Ticket(index), amount: ticket.price, rate: ticket.extra().tax }
    }
}

impl Order {
    fn fee_charge(&self, item: Item, amount: Amount) -> Option<Charge> {
        (amount > Amount::ZERO).then(|| Charge { item, amount, rate: self.bill().fee_tax })
    }

    /// What the seller keeps as things stand.
    pub fn kept_charges(&self) -> impl Iterator<Item = Charge> {
        let of_tickets = self.tickets.iter().enumerate().flat_map(|(index, ticket)| {
            let is_valid = ticket.state == TicketState::Valid;
            let price = is_valid.then(|| Charge::for_ticket(index, ticket));
            price.into_iter().chain(self.fee_charge(Item::Fee, ticket.fees()))
        });
        of_tickets.chain(self.fee_charge(Item::BookingFee, self.kept_booking_fee()))
    }

    /// The lines of the receipt of `payment`. They come only from what no later step changes.
    pub fn receipt_charges(&self, payment: &Payment) -> Vec<Charge> {
        let mut charges = Vec::new();
        for (index, ticket) in self.tickets.iter().enumerate() {
            let origin = ticket.extra().origin;
            if origin.map_or(0, |origin| origin.change) == payment.change {
                charges.push(Charge::for_ticket(index, ticket));
                charges.extend(origin.map(|origin| {
                    let index = usize::from(origin.ticket);
                    let Charge { amount, rate, .. } =
                        Charge::for_ticket(index, &self.tickets[index]);
                    Charge { item: Item::HandedIn(index), amount: Amount::ZERO - amount, rate }
                }));
            }
        }
        // The record forgets a change's fee when that is given back.
        let fee = payment.charged() - charges.iter().map(|charge| charge.amount).sum();
        let item = if payment.change == 0 { Item::BookingFee } else { Item::Fee };
        charges.extend(self.fee_charge(item, fee));
        charges
    }

    /// What is kept, at every rate that was ever charged: one whose money went back stays, at zero.
    pub fn kept_by_rate(&self) -> BTreeMap<Share, Taxed> {
        let mut rates = Charge::by_rate(self.kept_charges());
        let issued = self.tickets.iter().filter(|ticket| ticket.code_version > 0);
        let of_fee = (self.bill().booking_fee > Amount::ZERO).then_some(self.bill().fee_tax);
        for rate in issued.map(|ticket| ticket.extra().tax).chain(of_fee) {
            rates.entry(rate).or_default();
        }
        rates
    }
}
