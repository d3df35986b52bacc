//! Fills in the times and distances that a feed leaves blank.

use onsale_engine::catalog::Call;

use super::distance::{Point, Unit, straight_metres};
use super::stop_times::FeedCall;

/// 80 km/h, for a leg with neither a distance nor coordinates.
const ASSUMED_METRES_PER_SECOND: f64 = 80.0 / 3.6;

/// Leg `n` runs from call `n` to the next.
struct Legs<'a> {
    given: &'a [FeedCall],
    points: &'a [Option<Point>],
    unit: Unit,
}

pub(super) fn fill(given: &[FeedCall], points: &[Option<Point>], unit: Unit) -> Vec<Call> {
    let legs = Legs { given, points, unit };
    let call = |given: &FeedCall| {
        let [arrives, departs] = given.times.unwrap_or_default();
        Call { stop: given.stop, arrives, departs, metres: 0 }
    };
    let mut calls: Vec<Call> = given.iter().map(call).collect();
    legs.fill_times(&mut calls);
    legs.fill_distances(&mut calls);
    calls
}

impl Legs<'_> {
    fn stated_metres(&self, from: usize, to: usize) -> Option<f64> {
        let [from, to] = [self.given[from].distance?, self.given[to].distance?].map(f64::from);
        Some((to - from) * self.unit.metres)
    }

    fn straight_metres(&self, leg: usize) -> Option<f64> {
        straight_metres(self.points, self.given[leg].stop, self.given[leg + 1].stop)
    }

    fn fill_times(&self, calls: &mut [Call]) {
        let mut from = 0;
        for to in (1..calls.len()).filter(|&to| self.given[to].times.is_some()) {
            if to > from + 1 {
                let (start, seconds) =
                    (calls[from].departs, calls[to].arrives - calls[from].departs);
                let length = |leg| self.stated_metres(leg, leg + 1).or(self.straight_metres(leg));
                let mut elapsed = 0.0;
                for (call, share) in calls[from + 1..to].iter_mut().zip(shares(from, to, length)) {
                    elapsed += share * f64::from(seconds);
                    call.arrives = start + (elapsed.round() as u32).min(seconds);
                    call.departs = call.arrives;
                }
            }
            from = to;
        }
    }

    fn fill_distances(&self, calls: &mut [Call]) {
        let (mut from, mut metres) = (0, 0.0);
        let mut advance = |call: &mut Call, by: f64| {
            metres += by;
            call.metres = f64::round(metres) as u32;
        };
        while from + 1 < calls.len() {
            let next_stated =
                |_| (from + 1..calls.len()).find(|&to| self.given[to].distance.is_some());
            let to = self.given[from].distance.and_then(next_stated).unwrap_or(from + 1);
            let estimate = |leg: usize| {
                let seconds = f64::from(calls[leg + 1].arrives - calls[leg].departs);
                self.straight_metres(leg).unwrap_or(seconds * ASSUMED_METRES_PER_SECOND)
            };
            match self.stated_metres(from, to) {
                Some(stated) if to > from + 1 => {
                    let shares = shares(from, to, |leg| Some(estimate(leg)));
                    for (call, share) in calls[from + 1..=to].iter_mut().zip(shares) {
                        advance(call, share * stated);
                    }
                }
                stated => {
                    let length = stated.unwrap_or_else(|| estimate(from));
                    advance(&mut calls[to], length);
                }
            }
            from = to;
        }
    }
}

/// Each leg's part of the way between two calls; equal parts unless every length is known.
fn shares(from: usize, to: usize, length: impl Fn(usize) -> Option<f64>) -> Vec<f64> {
    let lengths: Vec<f64> = (from..to).map(length).collect::<Option<_>>().unwrap_or_default();
    let total: f64 = lengths.iter().sum();
    if total > 0.0 {
        lengths.into_iter().map(|length| length / total).collect()
    } else {
        vec![1.0 / (to - from) as f64; to - from]
    }
}
