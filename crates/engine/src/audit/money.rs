//! Every unit of money received is a ticket, a refund or a refund that is on its way.

use crate::records::{Account, Effect, Entry, Message, Order, Status};
use crate::values::Amount;

pub(super) fn check(order: &Order, entries: &[Entry], outbox: &[Message]) -> Vec<String> {
    let mut findings = Vec::new();
    let mut expect = |what: &str, found: Amount, expected: Amount| {
        if found != expected {
            let [found, expected] = [found, expected].map(|sum| order.currency.format(sum));
            findings.push(format!("{what} is {found}, but should be {expected}"));
        }
    };
    let tickets = if order.status == Status::Paid { order.total() } else { Amount::ZERO };
    let (refunded, owed) = (order.refunded(), order.refunds_owed());
    expect("the money received", order.paid(), tickets + refunded + owed);

    let credited = |account| -> Amount {
        let side = |of: fn(&Entry) -> Account| {
            entries.iter().filter(|entry| of(entry) == account).map(|entry| entry.amount).sum()
        };
        let (credits, debits): (Amount, Amount) = (side(|e| e.credit), side(|e| e.debit));
        credits - debits
    };
    expect("the ledger's ticket account", credited(Account::Tickets), tickets);
    expect("the ledger's account of refunds owed", credited(Account::RefundsOwed), owed);
    let at_provider = Amount::ZERO - credited(Account::Provider);
    expect("the ledger's provider account", at_provider, order.paid() - refunded);

    let queued = outbox.iter().map(|message| match message.effect {
        Effect::Refund { amount, .. } => amount,
        Effect::CheckIdentity => Amount::ZERO,
    });
    expect("the sum of refunds in the outbox", queued.sum(), owed);

    if !entries.iter().map(|entry| entry.index).eq(0..order.entries) {
        findings.push(format!("it has {} ledger entries, not {}", entries.len(), order.entries));
    }
    if order.payments.iter().any(|p| p.refund.is_some_and(|r| Some(r.amount) > p.received)) {
        findings.push("a refund is larger than its payment".to_owned());
    }
    findings
}
