//! Books the difference between two versions of an order.

use smallvec::SmallVec;

use crate::Engine;
use crate::records::{Account, Entry, Item, Order, Provider, Record, RefundState};
use crate::values::{Amount, Currency};

#[derive(Clone, Copy, PartialEq)]
struct Place {
    account: Account,
    payment: Option<(u8, Provider)>,
    currency: Currency,
}

/// Debits are positive.
#[derive(Default)]
struct Balances(SmallVec<[(Place, i64); 8]>);

impl Balances {
    fn add(&mut self, place: Place, amount: i64) {
        match self.0.iter_mut().find(|(known, _)| *known == place) {
            Some((_, balance)) => *balance += amount,
            None => self.0.extend((amount != 0).then_some((place, amount))),
        }
    }

    /// Adds what `order` has in each account, or takes it away if `sign` is -1.
    fn count(&mut self, order: &Order, sign: i64) {
        let own = |account| Place { account, payment: None, currency: order.currency };
        for (payment, attempt) in order.payments.iter().zip(0..) {
            let Some(received) = payment.received else { continue };
            let place = |account| Place {
                currency: payment.currency.unwrap_or(order.currency),
                ..own(account)
            };
            let at_provider = Place {
                payment: Some((attempt, payment.method.provider())),
                ..place(Account::Provider)
            };
            let in_state = |state| payment.refunds_that(|refund| refund.state == state);
            let shortfall = payment.reversal.map_or(Amount::ZERO, |reversal| reversal.shortfall);
            let twice = payment.refunds_that(|r| matches!(r.state, RefundState::Twice { .. }));
            let back = in_state(RefundState::Returned) + in_state(RefundState::Offset);
            self.add(at_provider, sign * (received - back - twice - shortfall).0);
            self.add(place(Account::Receivable), sign * (shortfall + twice).0);
            self.add(place(Account::ByHand), -sign * (in_state(RefundState::ByHand) + twice).0);
            self.add(
                place(Account::RefundsOwed),
                -sign * payment.refunds_that(|r| r.state.is_owed()).0,
            );
        }
        self.add(own(Account::Prepaid), -sign * order.prepaid().0);
        for charge in order.kept_charges() {
            let (account, tax_account) = match charge.item {
                Item::Ticket(_) | Item::HandedIn(_) => (Account::Tickets, Account::TicketTax),
                Item::BookingFee => (Account::BookingFees, Account::FeeTax),
                Item::Fee => (Account::RefundFees, Account::FeeTax),
            };
            let tax = charge.tax();
            self.add(own(account), -sign * (charge.amount - tax).0);
            self.add(own(tax_account), -sign * tax.0);
        }
    }
}

impl Engine {
    pub(crate) fn book(&mut self, earlier: &Order, order: &mut Order) {
        if order.payments.iter().all(|payment| payment.received.is_none()) {
            return;
        }
        let mut moved = Balances::default();
        moved.count(order, 1);
        moved.count(earlier, -1);
        // What is given back goes through what is owed, and any fee is taken from there.
        let owed = Place { account: Account::RefundsOwed, payment: None, currency: order.currency };
        for index in 0..moved.0.len() {
            let (place, amount) = moved.0[index];
            if place.account.is_kept() && amount > 0 {
                self.enter(order, [place, owed], amount);
                moved.add(place, -amount);
                moved.add(owed, amount);
            }
        }
        let moved = &mut moved.0;
        while let Some(to) = moved.iter().position(|&(_, amount)| amount > 0) {
            let debit = moved[to].0;
            // An entry names one payment, so no money goes straight from one to another.
            let fits = |&(place, amount): &(Place, i64)| {
                amount < 0
                    && place.currency == debit.currency
                    && debit.payment.and(place.payment).is_none()
            };
            let from = moved.iter().position(fits).expect("an order's money adds up");
            let (credit, amount) = (moved[from].0, moved[to].1.min(-moved[from].1));
            moved[to].1 -= amount;
            moved[from].1 += amount;
            self.enter(order, [debit, credit], amount);
        }
        assert!(moved.iter().all(|&(_, amount)| amount == 0), "an order's money adds up");
    }

    fn enter(&mut self, order: &mut Order, [debit, credit]: [Place; 2], amount: i64) {
        let entry = Entry {
            order: order.serial,
            index: order.entries,
            payment: debit.payment.or(credit.payment),
            at: self.state.now,
            debit: debit.account,
            credit: credit.account,
            amount: Amount(amount),
            currency: debit.currency,
            shift: None,
        };
        let shift = self.count_in_shift(&entry);
        self.put(&Record::Entry(Entry { shift, ..entry }));
        order.entries += 1;
    }
}
