//! Starts payments, and decides what arriving money buys.

use super::payment_mut;
use crate::Engine;
use crate::command::{Actor, Refusal, Taken};
use crate::orders::set_status;
use crate::records::{Method, Order, Payment, Phase, Refund, RefundReason, Sealed, Status, Ticket};
use crate::values::{Amount, Time};

/// Bounds the size of an order's record.
const MOST_PAYMENTS: usize = 50;
/// A shop reports money that it has taken already, so there is room for it beyond those.
const MOST_REPORTED: usize = 100;

impl Engine {
    pub(crate) fn confirm(
        &mut self,
        order: &mut Order,
        (method, shown): (Method, Option<Amount>),
        payer: Option<&Sealed>,
        actor: Actor,
    ) -> Result<(), Refusal> {
        if method == Method::Cash && actor.clerk().is_none() {
            return Err(Refusal::CashIsForClerks);
        }
        let is_over =
            order.bill().closing_until.is_some() || method != Method::Test && self.has_left(order);
        let due = order.due().filter(|_| !is_over).ok_or(Refusal::NotPayable)?;
        // Cash counts as taken at once, and a buyer can swap one change for a dearer at any time.
        let is_blind = method == Method::Cash && order.status == Status::Paid;
        if shown.map_or(is_blind, |shown| shown != due) {
            return Err(Refusal::OtherSum { amount: due, currency: order.currency });
        }
        let latest = order.latest_by(method).map(usize::from);
        if let Some(index) =
            latest.filter(|&index| can_go_on(order, &order.payments[index], self.state.now))
        {
            // An account can be corrected until it has gone to the bank.
            let payment = &mut order.payments[index];
            match payment.phase {
                _ if payer.is_none() || payer == payment.payer.as_ref() => {}
                Phase::Agreed => {
                    payment.payer = payer.cloned();
                    self.put_order(order);
                }
                Phase::Batched(_) => return Err(Refusal::DebitIsOut),
                _ => {}
            }
            return Ok(());
        }
        if order.payments.len() >= MOST_PAYMENTS {
            return Err(Refusal::TooManyPayments);
        }
        if method == Method::Bank {
            order.pay_by = order.pay_by.max(self.bank_cut_off(order)?);
        }
        order.payments.push(Payment {
            payer: payer.cloned(),
            ..Payment::new(method, due, order.bill().changes)
        });
        if method == Method::Cash {
            return self.receive(order, order.payments.len() as u8 - 1, &Taken::default());
        }
        self.put_order(order);
        Ok(())
    }

    /// The shop has taken money at its own checkout. Its reference tells a repeat from more money.
    pub(crate) fn receive_from_shop(
        &mut self,
        order: &mut Order,
        taken: &Taken,
    ) -> Result<(), Refusal> {
        let is_shops = |payment: &Payment| payment.method == Method::Shop;
        let mut reported = order.payments.iter().filter(|p| is_shops(p) && p.received.is_some());
        if let Some(earlier) = reported.find(|payment| payment.reference == taken.reference) {
            let is_same = earlier.received == taken.amount.or(Some(earlier.asked))
                && earlier.currency == taken.currency.filter(|&other| other != order.currency);
            return if is_same { Ok(()) } else { Err(Refusal::ReferenceReused) };
        }
        let change = order.bill().changes;
        let begun = order
            .payments
            .iter()
            .rposition(|p| is_shops(p) && p.received.is_none() && p.change == change);
        if begun.is_none() {
            if order.payments.len() >= MOST_REPORTED {
                return Err(Refusal::TooManyPayments);
            }
            order.payments.push(Payment::new(
                Method::Shop,
                order.due().unwrap_or(order.total()),
                change,
            ));
        }
        self.receive(order, begun.unwrap_or(order.payments.len() - 1) as u8, taken)
    }

    /// A train can be brought forward, so that it leaves before the hold ends. And a ticket whose
    /// event has started cannot be changed any more.
    fn has_left(&self, order: &Order) -> bool {
        let has_left = |ticket: &Ticket| ticket.journey.is_some() && self.has_started(ticket);
        match order.status {
            Status::Held => order.tickets.iter().any(has_left),
            _ => order.change_tickets().any(|(new, origin)| {
                has_left(new) || self.has_started(&order.tickets[usize::from(origin.ticket)])
            }),
        }
    }

    /// Money is never refused: it becomes tickets or a refund.
    pub(crate) fn receive(
        &mut self,
        order: &mut Order,
        attempt: u8,
        taken: &Taken,
    ) -> Result<(), Refusal> {
        let payment = payment_mut(order, attempt)?;
        if payment.received.is_some() || payment.reversal.is_some() {
            return Ok(());
        }
        if self.has_left(order) {
            self.give_up_hold(order);
        }
        let (now, own_currency, index) = (self.state.now, order.currency, usize::from(attempt));
        let is_awaited = order.awaits(&order.payments[index]);
        let payment = &mut order.payments[index];
        let (amount, change) = (taken.amount.unwrap_or(payment.asked), payment.change);
        (payment.received, payment.received_at) = (Some(amount), Some(now));
        payment.currency = taken.currency.filter(|&currency| currency != own_currency);
        payment.reference = taken.reference.clone();
        payment.close(Phase::Closed);

        let (is_foreign, is_exact) = (payment.currency.is_some(), amount == payment.asked);
        let is_paid = || match change {
            0 => order.status == Status::Paid || order.turn().is_some(),
            _ => {
                order.payments.iter().any(|other| other.change == change && other.receipt.is_some())
            }
        };
        let unwanted = if is_foreign {
            Some(RefundReason::WrongCurrency)
        } else if (is_awaited || order.status == Status::Expired) && !is_exact {
            Some(RefundReason::WrongAmount)
        } else if is_awaited {
            None
        } else if is_paid() {
            Some(RefundReason::SecondPayment)
        } else {
            (!self.seat_again(order)).then_some(RefundReason::LatePayment)
        };
        match unwanted {
            None if order.live_wait().is_some() => {
                self.take_prepayment(order, attempt);
                return Ok(());
            }
            None => self.issue(order, attempt),
            Some(_) if amount == Amount::ZERO => {}
            Some(reason) => {
                let refund = self.withhold_if_late(order, Refund::new(amount, reason, now));
                order.payments[index].refunds.push(refund);
            }
        }
        self.put_order(order);
        Ok(())
    }

    /// Its train may have left already, which is no reason to give the money back.
    pub(crate) fn take_imported(&mut self, order: &mut Order) {
        let payment = &mut order.payments[0];
        (payment.received, payment.received_at) = (Some(payment.asked), Some(self.state.now));
        payment.close(Phase::Closed);
        self.issue(order, 0);
        self.put_order(order);
    }

    /// Turns a payment into the tickets that it was for, which have their places.
    pub(crate) fn issue(&mut self, order: &mut Order, attempt: u8) {
        self.state.counters.receipts += 1;
        order.payments[usize::from(attempt)].receipt = Some(self.state.counters.receipts);
        order.end_closing();
        order.release_withheld(self.state.now);
        if order.status == Status::Paid {
            return order.complete_change();
        }
        set_status(order, Status::Paid);
        if order.bill().booking_fee > Amount::ZERO {
            order.bill_mut().keeps_booking_fee = true;
        }
    }
}

/// Whether agreeing again leads to `payment`. A second checkout would use up the provider's
/// patience, and invite a second payment.
fn can_go_on(order: &Order, payment: &Payment, now: Time) -> bool {
    payment.method != Method::Test
        && order.awaits(payment)
        && match &payment.phase {
            Phase::Agreed | Phase::Queued { .. } | Phase::Batched(_) => true,
            Phase::Open(checkout) => now < checkout.link_until,
            Phase::Closed | Phase::Failed | Phase::Declined => false,
        }
}

impl Payment {
    /// Only a bank account is still needed then, for refunds.
    pub(super) fn close(&mut self, phase: Phase) {
        if self.phase != Phase::Declined {
            self.phase = phase;
        }
        self.payer.take_if(|_| self.method != Method::Bank);
    }
}
