//! What one document, one contact and one network may have at a time.

use smallvec::SmallVec;

use super::travels::{Travel, travels_on};
use crate::catalog::Terms;
use crate::command::Refusal;
use crate::records::{Channel, Order, Status, Ticket, WaitOption};
use crate::state::State;
use crate::stock::Selection;
use crate::values::{KeyedHash, Time};

/// An unpaid hold is forgiven after this long without another.
pub const STRIKE_SECONDS: u32 = 86_400;

/// Limits that hold across a seller's offers.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub unpaid_orders_per_phone: u32,
    /// Forms that are stored and not decided. It bounds the memory that they take.
    pub queued_forms: u32,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { unpaid_orders_per_phone: 20, queued_forms: 10_000_000 }
    }
}

/// An entry is dear to read, so a person and a network have only so many.
const MOST_ENTRIES: usize = 10;
const MOST_UNPAID_AWAITED_TICKETS: u32 = 20_000;

/// For each of some tickets, its holder's other orders. Most people have none.
pub(crate) struct OtherOrders(SmallVec<[Vec<Order>; 5]>);

impl OtherOrders {
    /// An application that `order` replaces does not count.
    pub fn of(state: &State, order: &Order, tickets: &[Ticket]) -> OtherOrders {
        let replaced = order.application().and_then(|application| application.replaces);
        let of_holder = |ticket: &Ticket| {
            state
                .orders_of(ticket.person, order.serial)
                .filter(|other| Some(other.serial) != replaced)
                .collect()
        };
        OtherOrders(tickets.iter().map(of_holder).collect())
    }

    /// `own` has the tickets that stay in an order, beside those that a change would add.
    pub fn with(mut self, own: &Order) -> OtherOrders {
        self.0.iter_mut().for_each(|orders| orders.push(own.clone()));
        self
    }
}

/// Whether each holder of `tickets`, which are some of those of `order`, may have one more for
/// `selection`. Against a new form, the person's queued ones count too.
pub(crate) fn check_people(
    state: &State,
    order: &Order,
    tickets: &[Ticket],
    selection: &Selection,
) -> Result<(), Refusal> {
    check_people_among(state, (order, tickets), &OtherOrders::of(state, order, tickets), selection)
}

pub(crate) fn check_people_among(
    state: &State,
    (order, new): (&Order, &[Ticket]),
    others: &OtherOrders,
    selection: &Selection,
) -> Result<(), Refusal> {
    let Selection { offer, legs, way, .. } = *selection;
    let (offer_id, is_new) = (&new[0].offer, order.serial > state.last_serial);
    let travels = offer.travel_times(legs);
    let (catalog, group) = (state.claims.inventory.catalog(), &offer.terms().booking.limit_group);
    let counts_too = |other: &Ticket| {
        other.offer == *offer_id
            || group.is_some()
                && catalog
                    .event(&other.offer)
                    .is_some_and(|e| e.terms.booking.limit_group == *group)
    };
    let mut conflict = false;
    for (Ticket { person, .. }, others) in new.iter().zip(&others.0) {
        let is_theirs = |ticket: &&Ticket| ticket.person == *person;
        let mut tickets = new.iter().filter(is_theirs).count();
        for other in others {
            if is_new && other.status == Status::Queued && other.tickets[0].offer == *offer_id {
                let queued =
                    other.tickets.iter().filter(is_theirs).filter(|t| t.offer == *offer_id).count();
                if queued > 0 && way.is_entry() {
                    return Err(Refusal::PersonLimit);
                }
                tickets += queued;
            }
            for ticket in other.live_tickets().filter(is_theirs) {
                if counts_too(ticket) {
                    tickets += 1;
                } else if let Some(times) = travels {
                    conflict |= travels_on(other, ticket, catalog)
                        .any(|travel| travel.overlaps(*person, times));
                }
            }
        }
        if tickets > offer.terms().per_person.into() {
            return Err(Refusal::PersonLimit);
        }
    }
    if conflict { Err(Refusal::TripConflict) } else { Ok(()) }
}

/// A person has one place in an offer's line. An entry that is not prepaid has none, or a stranger
/// could keep them out of the line for nothing.
pub(crate) fn check_waiting(others: &OtherOrders, options: &[WaitOption]) -> Result<(), Refusal> {
    let is_wanted =
        |theirs: &[Ticket]| options.iter().any(|own| own.tickets[0].offer == theirs[0].offer);
    for (Ticket { person, .. }, others) in options[0].tickets.iter().zip(&others.0) {
        let mut in_line = others
            .iter()
            .filter(|o| o.turn().is_some() && o.tickets.iter().any(|t| t.person == *person));
        if in_line.clone().count() >= MOST_ENTRIES
            || in_line.any(|other| other.awaited().any(is_wanted))
        {
            return Err(Refusal::PersonLimit);
        }
    }
    Ok(())
}

pub(crate) fn check_unpaid_entries(
    state: &State,
    order: &Order,
    options: &[WaitOption],
) -> Result<(), Refusal> {
    let (most, own) = (MOST_UNPAID_AWAITED_TICKETS, options.len() * options[0].tickets.len());
    match order.unpaid_entry_key().filter(|&key| state.tallies.get(key) + own as u32 > most) {
        Some(_) => Err(Refusal::NetworkLimit { most }),
        None => Ok(()),
    }
}

/// Whether the journey of `order` is clear of its people's journeys with other sellers.
pub(crate) fn check_elsewhere(order: &Order, elsewhere: &[Travel]) -> Result<(), Refusal> {
    let is_in_the_way = |travel: &Travel| {
        let mut journeys = order.tickets.iter().filter_map(|t| Some((t.person, t.sold_times()?)));
        journeys.any(|(person, times)| travel.overlaps(person, times))
    };
    if elsewhere.iter().any(is_in_the_way) { Err(Refusal::TripConflict) } else { Ok(()) }
}

/// The unpaid tickets of a class that one network or institution may hold. One whole order
/// always fits.
pub fn most_unpaid(terms: &Terms, class_size: u32, channel: Channel) -> u32 {
    let share = |percent: u8| (u64::from(class_size) * u64::from(percent) / 100) as u32;
    let (caps, wholesale) = (&terms.caps, &terms.wholesale);
    match channel {
        Channel::Institution => share(wholesale.unpaid_percent).max(wholesale.max_attendees.into()),
        _ => share(caps.unpaid_percent).max(caps.unpaid_tickets).max(terms.max_attendees.into()),
    }
}

/// Whether the contact of `order` may have one more order unpaid.
pub(crate) fn check_contact(state: &State, limits: &Limits, order: &Order) -> Result<(), Refusal> {
    let most = limits.unpaid_orders_per_phone;
    if order.counts_against_contact() && state.has_unpaid_orders(order, most as usize) {
        return Err(Refusal::UnpaidLimit { most });
    }
    Ok(())
}

/// Whether the network of `order` may hold `tickets` unpaid, in place of any that it holds now.
pub(crate) fn check_hoard(
    state: &State,
    order: &Order,
    tickets: &[Ticket],
    selection: &Selection,
) -> Result<(), Refusal> {
    let Selection { offer, class, allotment, .. } = selection;
    if let Some(key) = order.hoard_key(&tickets[0]).filter(|_| allotment.is_none()) {
        // Only a change has tickets that are counted already.
        let own = if order.status == Status::Paid { order.hoards().next() } else { None };
        let own = own.filter(|own| own.key == key).map_or(0, |own| own.count);
        // Or a share of the class could be all of a small first wave.
        let held_back =
            state.claims.inventory.held_back(selection.stretch(&tickets[0].offer), state.now);
        let most = most_unpaid(
            offer.terms(),
            class.capacity.size().saturating_sub(held_back),
            order.channel,
        );
        if state.tallies.get(key) - own + tickets.len() as u32 > most {
            return Err(Refusal::NetworkLimit { most });
        }
    }
    Ok(())
}

/// How many holds in a row the buyer of `order` has left unpaid, unless they have to wait for it.
/// Holds that ran at the same time count as one.
pub(crate) fn check_strikes(
    state: &State,
    order: &Order,
    selection: &Selection,
) -> Result<u8, Refusal> {
    let last = order.strike_key().and_then(|key| last_strike(state, key));
    let recent = last.filter(|&(_, at)| state.now < at.plus(STRIKE_SECONDS));
    let Some((strikes, at)) = recent else { return Ok(0) };
    let caps = &selection.offer.terms().caps;
    let until = at.plus(caps.cool_down_seconds);
    if caps.strikes > 0 && strikes >= caps.strikes && state.now < until {
        return Err(Refusal::CoolingDown { seconds: (until.0 - state.now.0) as u32 });
    }
    Ok(strikes)
}

fn last_strike(state: &State, key: KeyedHash) -> Option<(u8, Time)> {
    let order = state.last_struck(key).filter(|order| !order.clears_strikes())?;
    Some((order.extra().strikes.saturating_add(1), order.extra().struck_at?))
}
