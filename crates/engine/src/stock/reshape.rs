//! Carries a pool's claims over to another catalog.

use std::borrow::Cow;

use minicbor::{Decode, Encode};

use super::pool::{Group, Pool};
use super::{PoolKey, seat_map::SeatMap};
use crate::catalog::{Capacity, Legs, Offer};

/// Claims that a catalog has no place for.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Stranded {
    #[n(0)]
    pub pool: PoolKey,
    #[n(1)]
    pub tickets: u32,
    #[n(2)]
    pub cause: Cow<'static, str>,
}

/// The pool as it is once its offer has changed from `before` to `after`, or none if it needs no change.
pub(crate) fn reshape(
    key: &PoolKey,
    pool: &Pool,
    before: Option<Offer>,
    after: Option<Offer>,
) -> Result<Option<Pool>, Stranded> {
    let stranded =
        |tickets, cause: &'static str| Stranded { pool: key.clone(), tickets, cause: cause.into() };
    let all = |cause| stranded(pool.claims(), cause);
    let (Some(before), Some(after)) = (before, after) else {
        return Err(all("the train would not run on that date"));
    };
    let (Some(class_before), Some(class_after)) = (before.class(&key.pool), after.class(&key.pool))
    else {
        return Err(all("the class would be gone"));
    };
    let seatings = match (&class_before.capacity, &class_after.capacity) {
        (Capacity::Counted(_), Capacity::Counted(_)) => None,
        (Capacity::Numbered(old), Capacity::Numbered(new)) => Some((old, new)),
        _ => return Err(all("the class would change between counted and numbered")),
    };
    let calls = CallMap::new(&before, &after);

    let lost_call = pool.groups.iter().filter(|group| calls.legs(group.legs).is_none());
    let lost_call: u32 = lost_call.map(|group| group.count).sum();
    let same_seats = seatings.is_none_or(|(old, new)| new.extends(old));
    let mut seats = SeatMap::new(after.all_legs().range().len());
    let mut lost_seat = 0;
    if let Some((old, new)) = seatings.filter(|_| !same_seats || calls.moved.is_some()) {
        for (seat, legs) in pool.seats.claims() {
            let Some(legs) = calls.legs(legs) else { continue };
            match new.seat(&old.label(seat)).filter(|&seat| seats.is_free(seat, legs)) {
                Some(seat) => seats.set(seat, legs, true),
                None => lost_seat += 1,
            }
        }
    }
    if lost_call > 0 {
        return Err(stranded(lost_call + lost_seat, "the train would not serve their stops"));
    }
    if lost_seat > 0 {
        return Err(stranded(lost_seat, "their seats would be gone"));
    }

    let reshaped = (!same_seats || calls.moved.is_some()).then(|| {
        let mut reshaped = Pool { seats, archived: pool.archived, ..Pool::new(after.all_legs()) };
        for group in &pool.groups {
            calls.legs(group.legs).inspect(|&legs| reshaped.add(Group { legs, ..*group }));
        }
        for (institution, claims) in &pool.allotted {
            for (&legs, &count) in claims {
                calls.legs(legs).inspect(|&legs| reshaped.allot(institution, legs, count as i32));
            }
        }
        reshaped
    });
    let peak = reshaped.as_ref().unwrap_or(pool).peak_load(after.all_legs());
    match peak.saturating_sub(class_after.capacity.size()) {
        0 => Ok(reshaped),
        over => Err(stranded(over, "the capacity would be too small for them")),
    }
}

/// Finds an offer's calls in its next version.
struct CallMap<'a> {
    after: &'a Offer<'a>,
    /// Each call's new index, unless the train calls at the same stops as before.
    moved: Option<Vec<Option<u16>>>,
}

impl<'a> CallMap<'a> {
    fn new(before: &Offer, after: &'a Offer) -> CallMap<'a> {
        let calls = 0..=before.all_legs().to;
        let moved = before.run().zip(after.run()).and_then(|(old, new)| {
            let same = before.all_legs() == after.all_legs()
                && calls.clone().all(|call| old.stop(call).id == new.stop(call).id);
            (!same).then(|| calls.map(|call| new.find_call(&old.call_ref(call))).collect())
        });
        CallMap { after, moved }
    }

    fn legs(&self, legs: Legs) -> Option<Legs> {
        let legs = match &self.moved {
            Some(moved) => {
                Legs { from: moved[usize::from(legs.from)]?, to: moved[usize::from(legs.to)]? }
            }
            None => legs,
        };
        (legs.from < legs.to && self.after.run().is_none_or(|run| run.serves(legs))).then_some(legs)
    }
}
