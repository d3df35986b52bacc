//! Sets a provider's rows against the orders, one order at a time.

use std::collections::HashMap;

use jiff::tz::TimeZone;
use onsale_engine::records::{Order, Payment, Refund, RefundState};
use onsale_engine::values::{Amount, Day, OrderNumber, Time};

use super::names::{Name, Row};
use super::{DifferenceKind, Reconciled};
use crate::{Booked, Books};

const UNKNOWN_REFUND: &str = "this server did not order this refund; it may have been made in the \
                              provider's dashboard, and then the tickets are still valid";
const FOREIGN: &str = "it is for no order of this server's; another program or store may use the \
                       same account";

pub(super) struct Comparison {
    pub result: Reconciled,
    /// What the ledger has on its days, and the rows do not.
    pub missing: Vec<Missing>,
    /// That of the provider's days. Without one, they are those of each order.
    zone: Option<TimeZone>,
    /// What was booked later may be newer than the rows.
    as_of: Time,
    by_order: HashMap<OrderNumber, Vec<Row>>,
    by_reference: HashMap<String, Vec<Row>>,
}

pub(super) struct Missing {
    pub booked: Booked,
    pub earliest_day: Day,
}

/// One of the order's movements.
struct Candidate {
    booked: Booked,
    is_due: bool,
    is_found: bool,
}

impl Comparison {
    pub fn new(result: Reconciled, zone: Option<TimeZone>, as_of: Time) -> Comparison {
        let (missing, by_order, by_reference) = Default::default();
        Comparison { result, missing, zone, as_of, by_order, by_reference }
    }

    pub fn add(&mut self, row: Row) {
        let rows = match row.name.order() {
            Some(number) => self.by_order.entry(number).or_default(),
            None => self.by_reference.entry(row.stated.id.clone()).or_default(),
        };
        // Most orders have one row, and a vector would make room for four.
        rows.reserve_exact(usize::from(rows.is_empty()));
        rows.push(row);
    }

    /// The rows are looked for among all of the order's money, whenever that was booked.
    pub fn compare(&mut self, books: &Books, movements: &[Booked]) {
        let (order, provider, (from, to)) = (books.order, self.result.provider, self.result.days);
        let mut rows = self.by_order.remove(&books.number).unwrap_or_default();
        let own = order.payments.iter().filter(|payment| payment.method.provider() == provider);
        rows.extend(
            own.filter_map(|one| self.by_reference.remove(one.reference.as_ref()?)).flatten(),
        );
        rows.sort_by_key(|row| row.name.rank());

        let zone = self.zone.as_ref().unwrap_or(books.zone.rules()).clone();
        let day = |time: Time| Day::from(zone.to_datetime(time.timestamp()).date());
        let candidate = |&booked: &Booked| {
            let is_due = (from..=to).contains(&day(booked.at)) && booked.at <= self.as_of;
            Candidate { booked, is_due, is_found: false }
        };
        let own = movements.iter().filter(|booked| booked.provider == provider);
        let mut candidates: Vec<_> = own.map(candidate).collect();
        candidates.sort_by_key(|candidate| !candidate.is_due);

        rows.retain(|row| !self.find_equal(row, &mut candidates, order));
        for row in rows {
            self.explain(row, &mut candidates, books);
        }
        let missing = candidates.into_iter().filter(|one| one.is_due && !one.is_found);
        let missing = missing
            .map(|Candidate { booked, .. }| Missing { booked, earliest_day: day(booked.earliest) });
        self.missing.extend(missing);
    }

    fn find_equal(&mut self, row: &Row, candidates: &mut [Candidate], order: &Order) -> bool {
        let mut open: Vec<_> = candidates
            .iter_mut()
            .filter(|one| !one.is_found && row.fits(&one.booked, order))
            .collect();
        if let Some(equal) = open.iter().position(|one| row.has_sum_of(&one.booked)) {
            open = vec![open.swap_remove(equal)];
        } else {
            // A counter or a shop hands several refunds over as one sum.
            open.retain(|one| {
                one.is_due && one.booked.is_refund && one.booked.currency == row.stated.currency
            });
            if open.iter().map(|one| one.booked.amount).sum::<Amount>() != row.stated.amount {
                return false;
            }
        }
        open.iter_mut().for_each(|one| one.is_found = true);
        self.result.matched += open.len() as u64;
        !open.is_empty()
    }

    /// For a row that nothing in the ledger equals.
    fn explain(&mut self, row: Row, candidates: &mut [Candidate], books: &Books) {
        let (order, result) = (books.order, &mut self.result);
        // A payment's id names one sum that came in, but any number that went back.
        let is_exact = matches!(row.name, Name::Exact(_))
            || !row.stated.is_refund && row.name.trade().is_some();
        let mut fitting: Vec<_> =
            candidates.iter_mut().filter(|one| row.fits(&one.booked, order)).collect();
        if let Some(one) = fitting.iter_mut().find(|one| !one.is_found && (one.is_due || is_exact))
        {
            one.is_found = true;
            return result.pair(row.stated, one.booked);
        }
        if let Some(one) =
            fitting.iter().find(|one| one.is_found && (is_exact || row.has_sum_of(&one.booked)))
        {
            let detail = "the provider has it more than once";
            return result.note(DifferenceKind::Twice, Some(row.stated), Some(one.booked), detail);
        }
        if row.name.trade().is_some_and(|id| id.mark != order.mark()) {
            return note_stranger(result, row);
        }
        let (kind, detail) = match refund_named(&row, order, result) {
            _ if !row.stated.is_refund => (
                DifferenceKind::OnlyAtProvider,
                "the ledger has not received this money".to_owned(),
            ),
            None => (DifferenceKind::UnknownRefund, UNKNOWN_REFUND.to_owned()),
            Some(refund)
                if row
                    .name
                    .trade()
                    .and_then(|id| id.refund)
                    .is_some_and(|(_, round)| round != refund.round) =>
            {
                let detail = "the refund under this id had failed, so its buyer may be paid twice";
                (DifferenceKind::OnlyAtProvider, detail.to_owned())
            }
            Some(Refund { state: RefundState::Accepted, amount, .. })
                if *amount == row.stated.amount =>
            {
                return result.pending += 1;
            }
            Some(refund) => (
                DifferenceKind::OnlyAtProvider,
                format!("the order has this refund as `{}`", refund.state.name()),
            ),
        };
        result.note_unbooked(kind, row.stated, Some(books.number), detail);
    }

    /// Once every order has been seen.
    pub fn note_strangers(&mut self) {
        let by_order = std::mem::take(&mut self.by_order).into_values();
        for row in by_order.chain(std::mem::take(&mut self.by_reference).into_values()).flatten() {
            note_stranger(&mut self.result, row);
        }
    }
}

/// The refund that a row is about, among those that the ledger has not seen go out.
fn refund_named<'a>(row: &Row, order: &'a Order, result: &Reconciled) -> Option<&'a Refund> {
    let is_providers = |payment: &&Payment| payment.method.provider() == result.provider;
    if let Name::Exact(id) = row.name {
        let payment = order.payments.get(usize::from(id.payment.attempt)).filter(is_providers)?;
        return payment.refunds.get(usize::from(id.refund?.0));
    }
    let mut refunds =
        order.payments.iter().filter(is_providers).flat_map(|payment| &payment.refunds);
    refunds.find(|refund| refund.state.is_owed())
}

fn note_stranger(result: &mut Reconciled, row: Row) {
    // A refund from a dashboard has an id of the provider's making.
    let (kind, detail) = match row.name {
        Name::Other if row.stated.is_refund => (DifferenceKind::UnknownRefund, UNKNOWN_REFUND),
        _ => (DifferenceKind::Foreign, FOREIGN),
    };
    result.note_unbooked(kind, row.stated, None, detail);
}
