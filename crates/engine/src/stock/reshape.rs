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
    /// Whether the change could go ahead by reseating or refunding them.
    #[cbor(n(3), default)]
    pub can_rebook: bool,
}

/// A pool as it is once its offer has changed.
pub(crate) struct Reshaped {
    /// None if it needs no change. It keeps the claims that have lost only their seat, or are too many.
    pub pool: Option<Pool>,
    /// How many claims it has dropped, since their stops are gone.
    pub dropped: u32,
    pub stranded: Option<Stranded>,
}

/// The error says that nothing of the pool is left.
pub(crate) fn reshape(
    key: &PoolKey,
    pool: &Pool,
    before: Option<Offer>,
    after: Option<Offer>,
) -> Result<Reshaped, Stranded> {
    let stranded = |tickets, cause: &'static str| Stranded {
        pool: key.clone(),
        tickets,
        cause: cause.into(),
        can_rebook: true,
    };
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
    let count = |counts: &dyn Fn(Legs) -> bool| {
        pool.trips().filter(|t| counts(t.0)).map(|t| t.1).sum::<u32>()
    };
    let dropped = count(&|legs| calls.legs(legs).is_none());
    // A change of seat needs no stop where travellers can board.
    let serves = |offer: &Offer, legs| offer.run().is_none_or(|run| run.serves(legs));
    let access = |offer: &Offer, legs: Legs| offer.run().map(|run| run.access(legs));
    let unserved = count(&|legs| {
        calls.legs(legs).is_some_and(|new| {
            !serves(&after, new)
                && (serves(&before, legs) || access(&before, legs) != access(&after, new))
        })
    });

    let same_seats = seatings.is_none_or(|(old, new)| new.extends(old));
    let mut seats = SeatMap::new(after.all_legs().range().len());
    let (mut lost_seat, mut clashes) = (0, 0);
    if let Some((old, new)) = seatings.filter(|_| !same_seats || calls.moved.is_some()) {
        for (seat, legs) in pool.seats.claims() {
            let Some(legs) = calls.legs(legs) else { continue };
            match new.seat(&old.label(seat)) {
                Some(seat) if seats.is_free(seat, legs) => seats.set(seat, legs, true),
                Some(_) => clashes += 1,
                None => lost_seat += 1,
            }
        }
    }
    if clashes > 0 {
        let cause = "with the stops in that order, they would share their seats with others";
        return Err(Stranded { can_rebook: false, ..stranded(clashes, cause) });
    }

    let reshaped = (!same_seats || calls.moved.is_some()).then(|| {
        let (archived, in_review) = (pool.archived, pool.in_review);
        let mut reshaped = Pool { seats, archived, in_review, ..Pool::new(after.all_legs()) };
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
    let stranded =
        match (dropped + unserved, lost_seat, peak.saturating_sub(class_after.capacity.size())) {
            (0, 0, 0) => None,
            (0, 0, over) => Some(stranded(over, "the capacity would be too small for them")),
            (0, seatless, _) => Some(stranded(seatless, "their seats would be gone")),
            (stopless, seatless, _) => {
                Some(stranded(stopless + seatless, "the train would not serve their stops"))
            }
        };
    Ok(Reshaped { pool: reshaped, dropped, stranded })
}

/// Finds an offer's calls in its next version.
struct CallMap {
    /// Each call's new index, unless the train calls at the same stops as before.
    moved: Option<Vec<Option<u16>>>,
}

impl CallMap {
    fn new(before: &Offer, after: &Offer) -> CallMap {
        let calls = 0..=before.all_legs().to;
        let moved = before.run().zip(after.run()).and_then(|(old, new)| {
            let same = before.all_legs() == after.all_legs()
                && calls.clone().all(|call| old.station(call) == new.station(call));
            (!same).then(|| calls.map(|call| new.find_call(&old.call_ref(call))).collect())
        });
        CallMap { moved }
    }

    fn legs(&self, legs: Legs) -> Option<Legs> {
        let legs = match &self.moved {
            Some(moved) => {
                Legs { from: moved[usize::from(legs.from)]?, to: moved[usize::from(legs.to)]? }
            }
            None => legs,
        };
        (legs.from < legs.to).then_some(legs)
    }
}
