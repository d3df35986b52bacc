//! The bank, which answers each row of a batch once and may take a debit back later.

use onsale_engine::records::{BatchKind, Destination, Method};
use onsale_engine::{Action, Command};

use super::post::notice;
use crate::market::Market;

impl Market {
    /// Makes the batches that are due, and brings the answer to every row that has none yet.
    pub(super) fn exchange_files(&mut self) {
        self.send(&[BatchKind::Debits, BatchKind::Refunds].map(Command::FillBatch));
        let lanes = self.engine().outbox_lengths().map(|(lane, _)| lane);
        let mut lanes: Vec<_> =
            lanes.filter(|lane| matches!(lane, Destination::BankAnswers(_))).collect();
        lanes.retain(|_| self.is_healed || self.dice.percent(50));
        let rows: Vec<_> = lanes.into_iter().flat_map(|lane| self.lane(lane)).collect();
        for (row, order) in rows {
            let attempt = row.attempt.expect("it is about a payment");
            let trade = self.outside.trades.entry((order.serial, attempt)).or_default();
            let answer = match trade.news(attempt) {
                _ if row.refund.is_some() => self.refund(row, &order, false),
                Some(taken) => taken,
                None if trade.is_closed || self.dice.percent(30) => {
                    trade.is_closed = true;
                    Action::Declined { attempt }
                }
                None => self.take((order.serial, attempt)),
            };
            self.post(notice(&order, attempt, answer));
        }
    }

    pub(super) fn take_debit_back(&mut self) {
        let orders = &self.sale.journal.orders;
        let debits = self.outside.trades.iter().filter(|((serial, attempt), trade)| {
            let is_debit = orders[serial].payments[usize::from(*attempt)].method == Method::Bank;
            is_debit && trade.taken.is_some() && !trade.is_taken_back
        });
        let debits: Vec<_> = debits.map(|(key, _)| *key).collect();
        if !debits.is_empty() && self.dice.percent(60) {
            let (serial, attempt) = self.dice.pick(&debits);
            self.outside.trades.get_mut(&(serial, attempt)).unwrap().is_taken_back = true;
            self.post_until_taken(notice(&orders[&serial], attempt, Action::Reversed { attempt }));
        }
    }
}
