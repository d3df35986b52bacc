//! Journeys that two sellers have sold to one person for the same time are both flagged.
//!
//! The server flags them a moment after the sale. Time alone does not prove that it has had that
//! moment, since it may have been stopped or on a test clock. Seconds in which it took orders do.

use std::collections::{BTreeMap, VecDeque};

use super::Scene;
use crate::records::{Account, Entry, Order};
use crate::values::{KeyedHash, OrderNumber, SellerCode, Serial, Time};

/// In so many different seconds both sellers must have taken orders since. A writer that
/// catches up with promised forms can pass through 600 of them in a moment.
const GRACE_SECONDS: usize = 900;

/// Takes one seller after another.
#[derive(Default)]
pub struct RivalAudit {
    sellers: Vec<Seller>,
    rides: Vec<Ride>,
}

struct Seller {
    code: SellerCode,
    /// The last seconds in which it took orders, rising.
    steps: VecDeque<Time>,
}

/// All sellers' rides are in memory together, so their times take four bytes.
struct Ride {
    person: KeyedHash,
    order: Serial,
    departs: u32,
    arrives: u32,
    /// When it had its place at the latest.
    since: u32,
    seller: u16,
    is_flagged: bool,
}

fn seconds(time: Time) -> u32 {
    time.0.try_into().unwrap_or(u32::MAX)
}

impl RivalAudit {
    pub fn begin(&mut self, code: SellerCode) {
        self.sellers.push(Seller { code, steps: VecDeque::new() });
    }

    /// Takes every order of the seller that was begun last, by rising serial.
    pub fn add(&mut self, order: &Order, entries: &[Entry], scene: &Scene) {
        let seller = self.sellers.len() - 1;
        let steps = &mut self.sellers[seller].steps;
        if steps.back() < Some(&order.placed_at) {
            if steps.len() == GRACE_SECONDS {
                steps.pop_front();
            }
            steps.push_back(order.placed_at);
        }
        // A queued form, a late payer and a change get their places long after `placed_at`.
        let paid = entries.iter().rfind(|entry| entry.credit == Account::Tickets);
        let since = seconds(
            paid.filter(|_| order.bill().changes == 0).map_or(order.pay_by, |entry| entry.at),
        );
        for ticket in order.live_tickets() {
            // What is over can no longer be flagged, so a fault there could never be cleared.
            if let Some(journey) = &ticket.journey
                && scene.open_offer(ticket).is_some()
            {
                self.rides.push(Ride {
                    person: ticket.person,
                    order: order.serial,
                    departs: seconds(journey.departs),
                    arrives: seconds(journey.arrives),
                    since,
                    seller: seller as u16,
                    is_flagged: order.extra().has_conflict,
                });
            }
        }
    }

    /// Each finding with the index of its seller.
    pub fn finish(self) -> impl Iterator<Item = (usize, String)> {
        let RivalAudit { sellers, mut rides } = self;
        let had_time = |ride: &Ride, since: u32| {
            let steps = &sellers[usize::from(ride.seller)].steps;
            steps.len() == GRACE_SECONDS && since < seconds(steps[0])
        };
        rides.sort_unstable_by_key(|ride| (ride.person, ride.departs));
        let mut unflagged = BTreeMap::new();
        for (index, a) in rides.iter().enumerate() {
            let later = rides[index + 1..].iter();
            for b in later.take_while(|b| b.person == a.person && b.departs < a.arrives) {
                let since = a.since.max(b.since);
                let conflicts = a.seller != b.seller && a.departs < b.arrives;
                if conflicts && had_time(a, since) && had_time(b, since) {
                    for (ride, other) in [(a, b), (b, a)].into_iter().filter(|p| !p.0.is_flagged) {
                        unflagged.insert((ride.seller, ride.order), (other.seller, other.order));
                    }
                }
            }
        }
        unflagged.into_iter().map(move |(own, other)| {
            let [order, other] = [own, other].map(|(seller, serial)| OrderNumber {
                seller: sellers[usize::from(seller)].code,
                serial,
            });
            let finding = format!("it overlaps another seller's order {other}, but has no flag");
            (own.0.into(), format!("order {order}: {finding}"))
        })
    }
}
