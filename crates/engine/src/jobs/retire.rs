//! Lets finished orders leave memory, and brings one back when it has to change.

use std::collections::BTreeMap;

use crate::catalog::retirement_after;
use crate::command::StoredOrder;
use crate::records::{Archived, Order, Record, Status, Ticket, TicketState};
use crate::stock::PoolKey;
use crate::values::{Serial, Time};
use crate::{Engine, FORM_LIFE_SECONDS};

const PAGES_PER_SLICE: usize = 8;
/// How long a stored form that was refused still answers its resends.
const REFUSAL_SECONDS: u32 = 86_400;
const CONFLICT_SECONDS: u32 = 30 * 86_400;
const SOON_SECONDS: u32 = 600;

/// A walk through all orders, once a day.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sweep {
    pub due: Time,
    next: Serial,
    /// The batch that has to be folded before it can go on, or 0.
    pub waits_for: u64,
}

impl Sweep {
    pub fn after(now: Time) -> Sweep {
        Sweep { due: now.next_midnight(), ..Sweep::default() }
    }
}

impl Engine {
    /// `folded` is the last batch that the tables have. Only what they have may leave.
    pub(crate) fn retire_slice(&mut self, folded: u64) {
        if self.state.now < self.sweep.due || folded < self.sweep.waits_for {
            return;
        }
        self.sweep.waits_for = 0;
        for _ in 0..PAGES_PER_SLICE {
            let Some(page) = self.state.shelf.page_from(self.sweep.next) else {
                self.sweep = Sweep::after(self.state.now);
                return;
            };
            let orders = page.serials().filter_map(|serial| self.state.order(serial));
            let has_conflict = |order: &Order| order.gate_conflicts().next().is_some();
            let orders = orders.filter(|order| self.is_finished(order) || has_conflict(order));
            let (in_conflict, finished): (Vec<_>, Vec<_>) = orders.partition(has_conflict);
            if !finished.is_empty() && page.changed_in > folded {
                self.sweep.waits_for = page.changed_in;
                return;
            }
            self.sweep.next = page.end();
            in_conflict.into_iter().for_each(|order| self.drop_stale_conflicts(order));
            for order in &finished {
                self.put(&Record::Retired(order.serial, self.end_of(order)));
            }
            self.count_archived(&finished, 1);
        }
    }

    /// For work that brings many orders back.
    pub(super) fn sweep_soon(&mut self) {
        self.sweep.due = self.sweep.due.min(self.state.now.plus(SOON_SECONDS));
    }

    /// Conflicts that nobody dismisses would keep their orders, and their people, for ever.
    fn drop_stale_conflicts(&mut self, mut order: Order) {
        if self.end_of(&order).plus(CONFLICT_SECONDS) <= self.state.now {
            order.passages_mut().for_each(|passage| passage.needs_staff = false);
            self.put_order(&mut order);
        }
    }

    fn is_finished(&self, order: &Order) -> bool {
        if order.messages().next().is_some() {
            return false;
        }
        if order.status == Status::Refused {
            return order.pay_by.plus(REFUSAL_SECONDS) <= self.state.now;
        }
        // A time mark may be ahead by as much as it may be behind.
        let is_too_old_to_resend = order.placed_at.plus(2 * FORM_LIFE_SECONDS) < self.state.now;
        order.deadline().is_none() && is_too_old_to_resend && self.has_had_its_day(order)
    }

    /// Whether nothing depends on its tickets any more.
    pub(super) fn has_had_its_day(&self, order: &Order) -> bool {
        let (now, catalog) = (self.state.now, self.inventory().catalog());
        let mut journeys = order.tickets.iter().flat_map(|ticket| &ticket.journey);
        order.tickets.iter().all(|ticket| !self.state.calling_off.contains(&ticket.offer))
            && order.tickets.iter().all(|ticket| catalog.has_retired(&ticket.offer, now))
            && order.live_tickets().all(|ticket| !catalog.binds_group(&ticket.offer, now))
            && self.check_undisturbed(order).is_ok()
            // A run that was dropped may be brought back, and its forms be sent again.
            && journeys.all(|journey| retirement_after(journey.arrives) <= now)
    }

    /// When the last of its offers ends.
    pub(super) fn end_of(&self, order: &Order) -> Time {
        let ends = |ticket: &Ticket| {
            let listed = self.inventory().catalog().offer(&ticket.offer).map(|offer| offer.ends());
            listed.max(ticket.journey.as_ref().map(|journey| journey.arrives))
        };
        order.tickets.iter().filter_map(ends).fold(order.placed_at, Time::max)
    }

    /// Brings a retired order back from the tables, within a step, so that a command can change it.
    pub fn recall(&mut self, StoredOrder { order, sealed, .. }: &StoredOrder) {
        if !self.holds(order.serial) {
            self.count_archived(std::slice::from_ref(order), -1);
            self.write_order(order, None);
            self.put(&Record::Personal(order.serial, sealed));
        }
    }

    /// Events stay in the catalog, so their counts have to outlast their orders. Released tickets
    /// count too: were the event sold again, resending their forms would make second orders.
    fn count_archived(&mut self, orders: &[Order], change: i32) {
        let mut changes = BTreeMap::<PoolKey, i32>::new();
        let taken = orders.iter().filter(|order| order.status != Status::Refused);
        for ticket in taken.flat_map(|o| &o.tickets).filter(|t| t.journey.is_none()) {
            for claim in ticket.places() {
                let pool = match ticket.state {
                    TicketState::Held | TicketState::Valid => claim.pool.clone(),
                    TicketState::Released | TicketState::Wanted => Archived::RELEASED.into(),
                };
                let key = PoolKey { offer: ticket.offer.clone(), pool };
                *changes.entry(key).or_default() += change;
            }
        }
        for (PoolKey { offer, pool }, change) in changes {
            let before = self.state.claims.inventory.pools.get(&offer, &pool);
            let sold = before.map_or(0, |pool| pool.archived).saturating_add_signed(change);
            self.put(&Record::Archived(Archived { offer, pool, sold }));
        }
    }
}
