//! The online providers, and the server's calls to them.

use onsale_engine::records::{Checkout, Destination, Message, Order, Provider};
use onsale_engine::values::{Amount, Currency};
use onsale_engine::{Action, Actor, Command, RefundNews, Taken};

use super::post::notice;
use super::{Fate, Trade, TradeKey};
use crate::market::{Market, on};

impl Fate {
    pub(super) fn news(self) -> RefundNews {
        match self {
            Fate::Pending => RefundNews::Accepted,
            Fate::Paid => RefundNews::Returned,
            Fate::Failed => RefundNews::Failed { cause: "closed account".into(), is_final: true },
        }
    }
}

impl Trade {
    /// What its provider says when it is asked.
    pub(super) fn news(&self, attempt: u8) -> Option<Action> {
        let (amount, currency) = self.taken?;
        let taken = Taken { amount: Some(amount), currency: Some(currency), reference: None };
        Some(Action::Receive { attempt, taken })
    }
}

impl Market {
    /// Works on each of the provider's lanes.
    pub(super) fn call(&mut self, provider: Provider) {
        use Destination::{Checkouts, Closings, Polls, Refunds};
        let is_down = self.outside.down.contains(&provider);
        for destination in [Checkouts, Polls, Closings, Refunds].map(|lane| lane(provider)) {
            for (message, order) in self.lane(destination) {
                let attempt = message.attempt.expect("it is about a payment");
                let trade = self.outside.trades.entry((order.serial, attempt)).or_default();
                let answer = match destination {
                    Checkouts(_) => self.open(&order, attempt, is_down),
                    Refunds(_) => Some(self.refund(message, &order, is_down)),
                    _ if is_down => None,
                    Polls(_) => trade.news(attempt),
                    _ => {
                        trade.is_closed = true;
                        trade.news(attempt).or(Some(Action::Closed { attempt }))
                    }
                };
                answer.into_iter().for_each(|a| self.post(on(order.serial, Actor::Provider, a)));
            }
        }
    }

    fn open(&mut self, order: &Order, attempt: u8, is_down: bool) -> Option<Action> {
        let now = self.engine().position().time;
        if is_down {
            return self.dice.percent(10).then_some(Action::Opened { attempt, checkout: None });
        }
        let trade = self.outside.trades.entry((order.serial, attempt)).or_default();
        let checkout = order.checkout_deadline(attempt, now).map(|until| {
            // A second call under one id changes nothing.
            if trade.until == Default::default() {
                trade.until = until;
            }
            let (until, link_until) = (trade.until, now.plus(self.dice.pick(&[60, 7200])));
            Box::new(Checkout {
                opened_at: now,
                until,
                link: "qr".into(),
                link_until,
                handle: None,
            })
        });
        Some(Action::Opened { attempt, checkout })
    }

    /// The request may get through although its answer does not.
    pub(super) fn refund(&mut self, message: Message, order: &Order, is_down: bool) -> Action {
        let (attempt, index) = message.attempt.zip(message.refund).expect("it is about a refund");
        let payment = &order.payments[usize::from(attempt)];
        let (owed, is_online) =
            (&payment.refunds[usize::from(index)], payment.method.provider().is_online());
        let (refund, trade) =
            ((index, owed.round), self.outside.trades.entry((order.serial, attempt)).or_default());
        if !is_down || self.dice.percent(30) {
            let fate = match self.dice.within(0..10) {
                _ if self.is_healed => Fate::Paid,
                _ if trade.is_blocked => Fate::Failed,
                0..3 if is_online => Fate::Pending,
                3 => Fate::Failed,
                _ => Fate::Paid,
            };
            trade.refunds.entry(refund).or_insert((owed.amount, fate));
        }
        let is_covered = trade.taken.is_some_and(|(taken, _)| trade.refunded() <= taken);
        assert!(self.is_wild || is_covered, "more goes back than came: {trade:?}");
        let news = match is_down {
            true => RefundNews::Failed { cause: "no answer".into(), is_final: false },
            false => trade.refunds[&refund].1.news(),
        };
        Action::Refund { attempt, refund, news }
    }

    /// Somebody who has been shown a checkout pays it. Not every provider keeps to its deadline.
    pub(super) fn buyer_pays(&mut self) {
        let (now, is_lax) = (self.now(), self.dice.percent(40));
        let is_payable = |t: &Trade| {
            t.is_shown && !t.is_closed && t.taken.is_none() && (is_lax || now < t.until)
        };
        let payable = self.outside.trades.iter().filter(|(_, trade)| is_payable(trade));
        let payable: Vec<_> = payable.map(|(key, _)| *key).collect();
        if !payable.is_empty() && self.dice.percent(25) {
            let (serial, attempt) = self.dice.pick(&payable);
            let paid = self.take((serial, attempt));
            self.post(notice(self.sale.order(serial.0), attempt, paid));
        }
    }

    /// Money moves, nearly always as it was asked for.
    pub(super) fn take(&mut self, (serial, attempt): TradeKey) -> Action {
        let asked = self.sale.order(serial.0).payments[usize::from(attempt)].asked;
        let trade = self.outside.trades.entry((serial, attempt)).or_default();
        trade.taken = Some(match self.dice.within(0..30) {
            0 => (Amount(self.dice.within(0..9000)), self.currency),
            1 => (asked, Currency::from_code("USD").unwrap()),
            _ => (asked, self.currency),
        });
        trade.is_blocked = self.dice.percent(20);
        trade.news(attempt).unwrap()
    }

    pub(super) fn finish_refunds(&mut self) {
        for (key, refund) in self.refunds_that_are(Fate::Pending) {
            let fate = self.dice.pick(&[Fate::Paid, Fate::Paid, Fate::Failed]);
            let news = self.settle_refund(key, refund, fate);
            self.post(news);
        }
    }

    /// A refund bounces, or the bank takes a debit back.
    pub(in crate::market) fn reconsider(&mut self) {
        let paid = self.refunds_that_are(Fate::Paid);
        if paid.is_empty() || self.dice.percent(50) {
            return self.take_debit_back();
        }
        let (key, refund) = self.dice.pick_recent(&paid, 5);
        let news = self.settle_refund(key, refund, Fate::Failed);
        self.post_until_taken(news);
    }

    fn refunds_that_are(&self, fate: Fate) -> Vec<(TradeKey, (u8, u8))> {
        let trades = self.outside.trades.iter();
        let all = trades.flat_map(|(key, trade)| trade.refunds.iter().map(move |r| (*key, r)));
        all.filter(|(_, (_, its))| its.1 == fate).map(|(key, (id, _))| (key, *id)).collect()
    }

    fn settle_refund(&mut self, key: TradeKey, refund: (u8, u8), fate: Fate) -> Command {
        let (trade, attempt) = (self.outside.trades.get_mut(&key).unwrap(), key.1);
        trade.refunds.get_mut(&refund).unwrap().1 = fate;
        let action = Action::Refund { attempt, refund, news: fate.news() };
        notice(self.sale.order(key.0.0), attempt, action)
    }
}
