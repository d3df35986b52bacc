//! Our books add up, and in the end they are the providers' and the bank's.

use std::collections::BTreeMap;

use onsale_engine::records::{
    Account, Destination, Method, Order, RefundState, Status, TicketState,
};
use onsale_engine::values::Amount;

use crate::market::Market;
use crate::market::parties::Fate;

pub fn order_adds_up(order: &Order) {
    let valid = order.tickets.iter().filter(|ticket| ticket.state == TicketState::Valid);
    let tickets: Amount = valid.map(|ticket| ticket.price).sum();
    let spent = tickets + order.prepaid() + order.fees() + order.refunded() + order.refunds_owed();
    assert_eq!(order.paid(), spent, "money went astray: {order:#?}");
    assert!(order.refunds().all(|refund| refund.amount > Amount::ZERO), "{order:#?}");
    let is_withheld = order.refunds().any(|refund| refund.state == RefundState::Withheld);
    assert!(!is_withheld || order.status == Status::Expired, "withheld for nothing: {order:#?}");
}

/// A receipt keeps its number and its lines, which come to what was paid.
pub(super) fn receipts_stand(earlier: &Order, order: &Order) {
    for (was, payment) in
        earlier.payments.iter().zip(&order.payments).filter(|(was, _)| was.receipt.is_some())
    {
        let lines = order.receipt_charges(payment);
        assert_eq!(
            (payment.receipt, &lines),
            (was.receipt, &earlier.receipt_charges(was)),
            "{order:#?}"
        );
        assert_eq!(
            Some(lines.iter().map(|line| line.amount).sum()),
            payment.received,
            "{order:#?}"
        );
    }
}

impl Market {
    /// Once the faults have healed and the lanes are empty.
    pub(in crate::market) fn check_books(&mut self) {
        let owes = |order: &&Order| order.refunds().any(|refund| refund.state.is_owed());
        assert_eq!(self.orders().find(owes), None, "money is still owed");
        self.check_batches();
        if !self.is_wild {
            self.check_trades();
            self.check_shop();
        }
    }

    fn check_trades(&self) {
        let mut ours = BTreeMap::new();
        for entry in &self.sale.journal.ledger {
            let Some((attempt, _)) = entry.payment else { continue };
            let sign = if entry.debit == Account::Provider { 1 } else { -1 };
            *ours.entry((entry.order, attempt, entry.currency)).or_insert(0) +=
                sign * entry.amount.0;
        }
        for (&(serial, attempt), trade) in &self.outside.trades {
            let order = self.sale.order(serial.0);
            let (taken, currency) = trade.taken.unwrap_or((Amount::ZERO, self.currency));
            let theirs = if trade.is_taken_back { 0 } else { taken.0 } - trade.refunded().0;
            let ours = ours.get(&(serial, attempt, currency)).copied().unwrap_or(0);
            assert_eq!(ours, theirs, "the books differ on {attempt}: {trade:?} {order:#?}");

            let payment = &order.payments[usize::from(attempt)];
            let mut by_hand = Amount::ZERO;
            for (refund, index) in payment.refunds.iter().zip(0..) {
                let rounds = trade.refunds.range((index, 0)..=(index, u8::MAX));
                let paid = rounds.filter(|(_, (_, fate))| *fate == Fate::Paid).count();
                let is_by_hand = refund.state == RefundState::ByHand;
                assert!(paid + usize::from(is_by_hand) <= 1, "paid twice: {trade:?} {order:#?}");
                by_hand = by_hand + if is_by_hand { refund.amount } else { Amount::ZERO };
            }
            if let Some(reversal) = payment.reversal {
                assert_eq!(reversal.shortfall, trade.refunded() + by_hand, "{trade:?} {order:#?}");
                assert_ne!((payment.receipt.is_some(), order.status), (true, Status::Paid));
            }
        }
    }

    fn check_shop(&self) {
        let payments = self.orders().flat_map(|o| o.payments.iter().map(|p| (o.serial, p)));
        let ours = payments.filter(|(_, payment)| payment.method == Method::Shop);
        let mut ours: Vec<_> = ours
            .filter_map(|(serial, p)| Some(((serial, p.reference.clone()?), p.received?)))
            .collect();
        ours.sort();
        assert_eq!(ours, Vec::from_iter(self.outside.shop_takings.clone()), "the shop's takings");
    }

    /// A batch's control totals are those of the rows that went into it.
    fn check_batches(&self) {
        let mut rows = self.outside.batch_rows.clone();
        for batch in self.inventory().facts.batches() {
            let own: Vec<_> = rows.extract_if(.., |(number, _)| *number == batch.number).collect();
            let total = own.iter().map(|(_, amount)| *amount).sum();
            assert_eq!((batch.count as usize, batch.total), (own.len(), total), "{batch:?}");
        }
        assert_eq!(rows, [], "rows of no batch");
    }

    /// Notes the rows that the bank gets.
    pub(super) fn note_batch_rows(&mut self, earlier: &Order, order: &Order) {
        for row in order.messages().filter(|row| earlier.messages().all(|old| old != *row)) {
            if let (Destination::BankAnswers(number), Some(attempt)) =
                (row.destination, row.attempt)
            {
                let payment = &order.payments[usize::from(attempt)];
                let amount =
                    row.refund.map_or(payment.asked, |i| payment.refunds[usize::from(i)].amount);
                self.outside.batch_rows.push((number, amount));
            }
        }
    }
}
