//! A wallet's trades and refunds. Sums are in fen, and times in Unix seconds.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::{TimeZone, offset};

use crate::fakes::Clock;

pub(crate) const BEIJING: TimeZone = TimeZone::fixed(offset(8));

#[derive(Default)]
pub struct Books {
    pub clock: Clock,
    pub trades: BTreeMap<String, Trade>,
    pub refunds: BTreeMap<String, Refund>,
    /// By call, until it is removed: `open`, `query`, `close`, `refund`, `refund_query`, `bill`
    /// or `download`.
    pub faults: BTreeMap<&'static str, Fault>,
    /// Those that were rightly signed.
    pub calls: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// It is not carried out, and is answered with this code.
    Refused(&'static str),
    /// It is carried out, and a proxy answers 502.
    LostReply,
    /// It is carried out, and the answer fails its signature or its hash.
    Garbled,
    /// It is answered with success, and nothing is done yet.
    Idle,
}

#[derive(Clone, Debug)]
pub struct Trade {
    pub fen: i64,
    pub subject: String,
    pub until: i64,
    pub notify_url: String,
    /// Where the buyer is sent afterwards, if anywhere.
    pub return_url: Option<String>,
    /// The buyer's IP address, as the merchant gave it.
    pub payer_address: Option<String>,
    pub opened_at: i64,
    pub paid_at: Option<i64>,
    pub is_closed: bool,
    /// The provider's name for it.
    pub reference: String,
}

#[derive(Clone, Debug)]
pub struct Refund {
    pub trade: String,
    pub fen: i64,
    pub at: i64,
    pub notify_url: String,
    /// `PROCESSING`, `SUCCESS`, `CLOSED` or `ABNORMAL`.
    pub status: &'static str,
}

/// What a new refund can be refused for.
pub(crate) enum Unrefundable {
    Unpaid,
    TooMuch,
    TooSoon,
    /// Its id was used for another sum or trade.
    Different,
}

/// A line of a bill: its time, its trade, and the refund if it is one.
pub(crate) type Entry<'a> = (i64, &'a str, &'a Trade, Option<(&'a str, &'a Refund)>);

impl Books {
    pub(crate) fn open(
        &mut self,
        id: &str,
        fen: i64,
        subject: &str,
        until: i64,
        notify_url: &str,
    ) -> &mut Trade {
        let trade = Trade {
            fen,
            subject: subject.to_owned(),
            until,
            notify_url: notify_url.to_owned(),
            return_url: None,
            payer_address: None,
            opened_at: self.clock.now(),
            paid_at: None,
            is_closed: false,
            reference: format!("42{:026}", self.trades.len() + 1),
        };
        self.trades.entry(id.to_owned()).or_insert(trade)
    }

    pub fn pay(&mut self, id: &str) -> Result<(), &'static str> {
        let (now, trade) = (self.clock.now(), self.trades.get_mut(id).ok_or("unknown")?);
        match trade.paid_at {
            Some(_) => return Err("paid"),
            None if trade.is_closed => return Err("closed"),
            None if trade.until <= now => return Err("expired"),
            None => trade.paid_at = Some(now),
        }
        Ok(())
    }

    /// What has gone back out of a trade, or is on its way.
    pub fn refunded(&self, trade: &str) -> i64 {
        let refunds = self.refunds.values().filter(|r| r.trade == trade && r.status != "CLOSED");
        refunds.map(|refund| refund.fen).sum()
    }

    /// Says whether it is new.
    pub(crate) fn refund(
        &mut self,
        id: &str,
        refund: Refund,
        spacing: i64,
    ) -> Result<bool, Unrefundable> {
        if let Some(known) = self.refunds.get(id) {
            let is_same = (&known.trade, known.fen) == (&refund.trade, refund.fen);
            return is_same.then_some(false).ok_or(Unrefundable::Different);
        }
        let trade = self.trades.get(&refund.trade).filter(|trade| trade.paid_at.is_some());
        let left = trade.ok_or(Unrefundable::Unpaid)?.fen - self.refunded(&refund.trade);
        if !(1..=left).contains(&refund.fen) {
            return Err(Unrefundable::TooMuch);
        }
        if self.refunds.values().any(|r| r.trade == refund.trade && refund.at < r.at + spacing) {
            return Err(Unrefundable::TooSoon);
        }
        self.refunds.insert(id.to_owned(), refund);
        Ok(true)
    }

    /// Notes a call, and gives what is to go wrong with it.
    pub(crate) fn take_call(&mut self, call: &'static str) -> Option<Fault> {
        self.calls.push(call);
        self.faults.get(call).copied()
    }

    pub fn count(&self, call: &str) -> usize {
        self.calls.iter().filter(|made| **made == call).count()
    }

    /// A day's bill is made at nine on the next.
    pub(crate) fn has_bill(&self, date: &str) -> bool {
        *date < local_time(self.clock.now() - 9 * 3600)[..10]
    }

    pub(crate) fn entries(&self, date: &str) -> Vec<Entry<'_>> {
        let payments = self.trades.iter();
        let payments =
            payments.filter_map(|(id, trade)| Some((trade.paid_at?, &**id, trade, None)));
        let refunds = self.refunds.iter().map(|(id, refund)| {
            (refund.at, &*refund.trade, &self.trades[&refund.trade], Some((&**id, refund)))
        });
        payments.chain(refunds).filter(|entry| local_time(entry.0).starts_with(date)).collect()
    }
}

pub(crate) fn local_time(seconds: i64) -> String {
    BEIJING.to_datetime(Timestamp::from_second(seconds).unwrap()).strftime("%F %T").to_string()
}

pub(crate) fn yuan(fen: i64) -> String {
    format!("{}.{:02}", fen / 100, fen % 100)
}
