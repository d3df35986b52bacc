//! Every unit of money received is a ticket, a fee, a refund or a refund that is on its way.

use std::collections::BTreeMap;

use super::Report;
use crate::records::{
    Account, BankBatch, Checkout, Counters, Entry, Order, Payment, Phase, RefundState, TicketState,
};
use crate::values::{Amount, Currency};

/// In one currency. Tickets and fees include their tax.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub received: Amount,
    pub tickets: Amount,
    pub fees: Amount,
    pub refunded: Amount,
    pub owed: Amount,
    /// By entries on the waitlist.
    pub prepaid: Amount,
    /// What buyers have had twice. It is no part of the others.
    pub receivable: Amount,
}

#[derive(Default)]
pub(super) struct MoneyAudit {
    receipts: Vec<u64>,
    /// How many payments and refunds wait for the answer to each batch.
    unanswered: BTreeMap<u32, u32>,
}

impl MoneyAudit {
    pub fn add(&mut self, order: &Order, entries: &[Entry], report: &mut Report) -> Vec<String> {
        let mut findings = Vec::new();
        let foreign = order.payments.iter().filter_map(|payment| payment.currency);
        let mut currencies: Vec<_> =
            foreign.chain(entries.iter().map(|e| e.currency)).chain([order.currency]).collect();
        currencies.sort_unstable();
        currencies.dedup();
        for currency in currencies {
            let own = check_sums(order, currency, entries, &mut findings);
            if own != Totals::default() {
                let all = report.money.entry(currency).or_default();
                *all = Totals {
                    received: all.received + own.received,
                    tickets: all.tickets + own.tickets,
                    fees: all.fees + own.fees,
                    refunded: all.refunded + own.refunded,
                    owed: all.owed + own.owed,
                    prepaid: all.prepaid + own.prepaid,
                    receivable: all.receivable + own.receivable,
                };
            }
        }
        if !entries.iter().map(|entry| entry.index).eq(0..order.entries) {
            findings.push(format!(
                "it has {} ledger entries, not {}",
                entries.len(),
                order.entries
            ));
        }
        for payment in &order.payments {
            findings.extend(check_payment(order, payment).map(str::to_owned));
            self.receipts.extend(payment.receipt);
            let refunds = payment.refunds.iter().filter_map(|refund| match refund.state {
                RefundState::Batched(batch) => Some(batch),
                _ => None,
            });
            let debit = if let Phase::Batched(batch) = payment.phase { Some(batch) } else { None };
            refunds.chain(debit).for_each(|batch| *self.unanswered.entry(batch).or_default() += 1);
        }
        findings
    }

    pub fn finish(&mut self, counters: Counters, batches: &[BankBatch], report: &mut Report) {
        self.receipts.sort_unstable();
        if !self.receipts.iter().copied().eq(1..=counters.receipts) {
            report.fault(format!(
                "the receipts are not numbered 1 to {}, each once",
                counters.receipts
            ));
        }
        for (&number, &unanswered) in &self.unanswered {
            if !batches.iter().any(|batch| batch.number == number && unanswered <= batch.count) {
                report.fault(format!(
                    "bank batch {number} does not have the {unanswered} items that wait for it"
                ));
            }
        }
    }
}

fn check_sums(
    order: &Order,
    currency: Currency,
    entries: &[Entry],
    findings: &mut Vec<String>,
) -> Totals {
    let mut expect = |what: &str, found: Amount, expected: Amount| {
        if found != expected {
            let [found, expected] = [found, expected].map(|sum| currency.format(sum));
            findings.push(format!("{what} is {found}, but should be {expected}"));
        }
    };
    let credited = |account, attempt: Option<u8>| -> Amount {
        let counts = |e: &&Entry| {
            e.currency == currency && attempt.is_none_or(|_| e.payment.map(|p| p.0) == attempt)
        };
        let side = |of: fn(&Entry) -> Account| -> Amount {
            entries
                .iter()
                .filter(counts)
                .filter(|entry| of(entry) == account)
                .map(|entry| entry.amount)
                .sum()
        };
        side(|e| e.credit) - side(|e| e.debit)
    };

    let (mut totals, [mut by_hand, mut tax, mut at_providers]) =
        (Totals::default(), [Amount::ZERO; 3]);
    for (payment, attempt) in order.payments.iter().zip(0..) {
        if payment.currency.unwrap_or(order.currency) == currency {
            let (received, shortfall) = (
                payment.received.unwrap_or_default(),
                payment.reversal.map_or(Amount::ZERO, |r| r.shortfall),
            );
            let returned = payment.refunds_that(|refund| {
                refund.state.is_paid_out() || refund.state == RefundState::Offset
            });
            let twice = payment.refunds_that(|r| matches!(r.state, RefundState::Twice { .. }));
            let kept = received - returned - shortfall;
            expect(
                "the ledger's provider account",
                Amount::ZERO - credited(Account::Provider, Some(attempt)),
                kept,
            );
            totals.received = totals.received + received;
            totals.refunded =
                totals.refunded + payment.refunds_that(|refund| refund.state.is_back());
            totals.owed = totals.owed + payment.refunds_that(|refund| refund.state.is_owed());
            by_hand = by_hand + twice + payment.refunds_that(|r| r.state == RefundState::ByHand);
            totals.receivable = totals.receivable + shortfall + twice;
            at_providers = at_providers + kept;
        }
    }
    if currency == order.currency {
        for ticket in order.tickets.iter().filter(|ticket| ticket.state == TicketState::Valid) {
            (totals.tickets, tax) =
                (totals.tickets + ticket.price, tax + ticket.extra().tax.included_in(ticket.price));
        }
        (totals.fees, totals.prepaid) = (order.fees(), order.prepaid());
    }
    let Totals { received, tickets, fees, refunded, owed, prepaid, receivable } = totals;
    let of = |account| credited(account, None);
    expect("the money received", received, tickets + fees + refunded + owed + prepaid);
    expect("the ledger's prepaid account", of(Account::Prepaid), prepaid);
    expect("the ledger's ticket account", of(Account::Tickets), tickets - tax);
    expect("the ledger's tax on tickets", of(Account::TicketTax), tax);
    expect(
        "the sum of the ledger's fees",
        of(Account::BookingFees) + of(Account::RefundFees) + of(Account::FeeTax),
        fees,
    );
    expect("the ledger's account of refunds owed", of(Account::RefundsOwed), owed);
    expect("the ledger's account of refunds by hand", of(Account::ByHand), by_hand);
    expect("the ledger's receivable account", Amount::ZERO - of(Account::Receivable), receivable);
    expect(
        "the sum of the ledger's provider accounts",
        Amount::ZERO - of(Account::Provider),
        at_providers,
    );
    totals
}

fn check_payment(order: &Order, payment: &Payment) -> Option<&'static str> {
    let is_outlived = |checkout: &Checkout| order.awaits(payment) && order.pay_by < checkout.until;
    if payment.kept() < Amount::ZERO {
        Some("a refund is larger than its payment")
    } else if payment.receipt.is_none() && payment.kept() > order.prepaid() {
        Some("money is kept without a receipt")
    } else if payment.receipt.is_some()
        && (payment.received, payment.currency) != (Some(payment.asked), None)
    {
        Some("tickets were issued for another sum than was asked")
    } else if payment.checkout().is_some_and(is_outlived) {
        Some("a checkout can be paid after its hold has ended")
    } else {
        None
    }
}
