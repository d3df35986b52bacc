//! What one document and one contact may have at a time.

use crate::catalog::Catalog;
use crate::command::Refusal;
use crate::records::Ticket;
use crate::state::State;
use crate::stock::Selection;
use crate::values::{KeyedHash, Time};

/// Limits that hold across a seller's offers.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub unpaid_orders_per_phone: u32,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { unpaid_orders_per_phone: 20 }
    }
}

/// Whether each of `people` may have one more ticket for `selection`.
pub(crate) fn check_people(
    state: &State,
    offer_id: &str,
    selection: &Selection,
    people: &[KeyedHash],
) -> Result<(), Refusal> {
    let Selection { offer, legs, .. } = *selection;
    let travels = offer.run().map(|run| (run.departs(legs), run.arrives(legs)));
    let catalog = state.claims.inventory.catalog();
    let mut conflict = false;
    for &person in people {
        let mut tickets = people.iter().filter(|&&other| other == person).count();
        for order in state.orders_of(person) {
            for ticket in order.live_tickets().filter(|ticket| ticket.person == person) {
                if ticket.offer.as_str() == offer_id {
                    tickets += 1;
                } else if let Some((departs, arrives)) = travels {
                    conflict |= travel_times(ticket, catalog)
                        .any(|(from, until)| from < arrives && departs < until);
                }
            }
        }
        if tickets > offer.terms().per_person.into() {
            return Err(Refusal::PersonLimit);
        }
    }
    if conflict { Err(Refusal::TripConflict) } else { Ok(()) }
}

/// When a ticket's holder is on the train: as it was sold, and by today's timetable.
fn travel_times(ticket: &Ticket, catalog: &Catalog) -> impl Iterator<Item = (Time, Time)> {
    let sold = ticket.journey.as_ref().map(|journey| (journey.departs, journey.arrives));
    let today = catalog
        .locate(ticket)
        .and_then(|(offer, legs)| offer.run().map(|run| (run.departs(legs), run.arrives(legs))));
    sold.into_iter().chain(today)
}

pub(crate) fn check_unpaid(
    state: &State,
    limits: &Limits,
    contact: KeyedHash,
) -> Result<(), Refusal> {
    let most = limits.unpaid_orders_per_phone;
    if state.has_unpaid_orders(contact, most as usize) {
        return Err(Refusal::UnpaidLimit { most });
    }
    Ok(())
}
