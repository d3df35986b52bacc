//! Shares out an order's ledger entries among its tickets.
//!
//! An entry names no ticket, so all go to the first. Each ticket then takes its own charges from
//! that one, on the days when it was issued and given back. So a day's total is always the
//! ledger's, and a ticket's total is what the seller keeps of it.

use onsale_engine::records::{Account, Charge, End, Entry, Item, Order, Ticket, TicketState};
use onsale_engine::values::{Amount, Day, Zone};

const ACCOUNTS: [Account; 5] = [
    Account::Tickets,
    Account::TicketTax,
    Account::BookingFees,
    Account::RefundFees,
    Account::FeeTax,
];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Takings {
    pub sold: u64,
    pub returned: u64,
    /// What each of `ACCOUNTS` has gained, in minor units.
    pub money: [i64; ACCOUNTS.len()],
}

impl Takings {
    pub fn add(&mut self, other: Takings) {
        (self.sold, self.returned) = (self.sold + other.sold, self.returned + other.returned);
        self.money.iter_mut().zip(other.money).for_each(|(sum, more)| *sum += more);
    }

    fn of(money: [i64; ACCOUNTS.len()]) -> Takings {
        Takings { money, ..Takings::default() }
    }
}

fn gains(entry: &Entry) -> [i64; ACCOUNTS.len()] {
    let sign = |account| i64::from(entry.credit == account) - i64::from(entry.debit == account);
    ACCOUNTS.map(|account| sign(account) * entry.amount.0)
}

/// Without its tax, and the tax.
fn split(charge: Charge) -> (i64, i64) {
    ((charge.amount - charge.tax()).0, charge.tax().0)
}

fn price(order: &Order, index: usize) -> [i64; ACCOUNTS.len()] {
    let ticket = &order.tickets[index];
    let (net, tax) =
        split(Charge { item: Item::Ticket(index), amount: ticket.price, rate: ticket.extra().tax });
    [net, tax, 0, 0, 0]
}

fn fee(order: &Order, amount: Amount) -> [i64; ACCOUNTS.len()] {
    let (net, tax) = split(Charge { item: Item::Fee, amount, rate: order.bill().fee_tax });
    [0, 0, 0, net, tax]
}

/// What the account of tickets has gained, and lost, on each day, as far as no ticket explains it yet.
struct Unexplained(Vec<(Day, i64)>);

impl Unexplained {
    fn of(entries: &[Entry], zone: &Zone) -> Unexplained {
        let mut sums = Vec::<(Day, i64)>::new();
        for entry in entries {
            match (zone.day(entry.at), gains(entry)[0], sums.last_mut()) {
                (_, 0, _) => {}
                (day, gain, Some(last)) if last.0 == day && last.1.signum() == gain.signum() => {
                    last.1 += gain;
                }
                (day, gain, _) => sums.push((day, gain)),
            }
        }
        Unexplained(sums)
    }

    /// The day of a gain or loss: one of just that size, or else the first that is large enough.
    fn take(&mut self, gain: i64, from: Option<Day>) -> Option<Day> {
        let fits = |&(day, left): &(Day, i64)| {
            from <= Some(day) && left.signum() * gain.signum() > 0 && left.abs() >= gain.abs()
        };
        let fitting = self.0.iter_mut().filter(|sum| fits(sum));
        let (day, left) = fitting.min_by_key(|sum| from.is_some() && sum.1 != gain)?;
        *left -= gain;
        Some(*day)
    }
}

/// For each ticket, the day when it was issued, if it ever was.
fn days_of_issue(order: &Order, first_day: Day, unexplained: &mut Unexplained) -> Vec<Option<Day>> {
    let mut days = Vec::<Option<Day>>::new();
    let bought = unexplained.0.first().map_or(first_day, |&(day, _)| day);
    for (index, ticket) in order.tickets.iter().enumerate() {
        let old = ticket.extra().origin.map(|origin| usize::from(origin.ticket));
        let gain = price(order, index)[0] - old.map_or(0, |old| price(order, old)[0]);
        let earlier = old.and_then(|old| *days.get(old)?);
        let issued = || unexplained.take(gain, earlier).or(earlier).unwrap_or(bought);
        days.push((ticket.code_version > 0).then(issued));
    }
    days
}

pub(super) fn each_share<'a>(
    order: &'a Order,
    entries: &[Entry],
    zone: &Zone,
    mut visit: impl FnMut(Day, &'a Ticket, Takings),
) {
    // An order from the waitlist also has the options that it did not get.
    let Some(first) = order.tickets.iter().find(|ticket| ticket.code_version > 0) else { return };
    for entry in entries {
        visit(zone.day(entry.at), first, Takings::of(gains(entry)));
    }
    let day_of = |entry: Option<&Entry>| zone.day(entry.map_or(order.placed_at, |entry| entry.at));
    let mut unexplained = Unexplained::of(entries, zone);
    let issued = days_of_issue(order, day_of(entries.first()), &mut unexplained);

    for (index, ticket) in order.tickets.iter().enumerate() {
        let Some(sold_on) = issued[index] else { continue };
        let mut take = |day, counts: Takings, money: [i64; ACCOUNTS.len()]| {
            visit(day, ticket, counts);
            if !entries.is_empty() && (&ticket.offer, &ticket.class) != (&first.offer, &first.class)
            {
                visit(day, ticket, Takings::of(money));
                visit(day, first, Takings::of(money.map(|amount| -amount)));
            }
        };
        let (price, none) = (price(order, index), Takings::default());
        let change_fee = fee(order, ticket.fees() - ticket.extra().refund_fee.unwrap_or_default());
        take(sold_on, Takings { sold: 1, ..none }, price);
        take(sold_on, none, change_fee);
        if ticket.state == TicketState::Valid {
            continue;
        }
        let ended_on = if ticket.extra().end == Some(End::Replaced) {
            let replaces =
                |new: &Ticket| new.extra().origin.is_some_and(|o| usize::from(o.ticket) == index);
            order.tickets.iter().zip(&issued).find_map(|(new, day)| day.filter(|_| replaces(new)))
        } else {
            unexplained.take(-price[0], Some(sold_on))
        };
        let ended_on = ended_on.unwrap_or_else(|| day_of(entries.last()).max(sold_on));
        take(ended_on, Takings { returned: 1, ..none }, price.map(|amount| -amount));
        // Tax is rounded on a ticket's fees together.
        let all_fees = fee(order, ticket.fees());
        take(ended_on, none, std::array::from_fn(|at| all_fees[at] - change_fee[at]));
    }
}
