//! The order of rows, and of the seats along one. A plan may list either in any order.

use super::pretix::{Point, Row, Seat};

/// Runs of digits or of letters that count in a number.
const MOST_PARTS: usize = 16;

/// Sorts `2` before `10` and `Z` before `AA`.
pub(super) fn rank(number: &str) -> Vec<(bool, usize, Vec<u8>)> {
    let parts = number.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |part: &[u8]| {
        let zeros = part.iter().take_while(|&&byte| byte == b'0').count();
        (!part[0].is_ascii_digit(), part.len() - zeros, part[zeros..].to_ascii_uppercase())
    };
    parts.take(MOST_PARTS).map(key).collect()
}

/// Puts neighbours next to each other, from the end that has the lower number.
pub(super) fn line_up(row: &mut Row) {
    let Some(listed_first) = row.seats.first().map(|seat| seat.position) else { return };
    let farthest = |from: Point| {
        let points = row.seats.iter().map(|seat| seat.position);
        points.max_by(|a, b| from.distance(*a).total_cmp(&from.distance(*b))).unwrap_or(from)
    };
    let start = farthest(listed_first);
    let end = farthest(start);
    let along = |at: Point| at.x * (end.x - start.x) + at.y * (end.y - start.y);
    let mut straight: Vec<Point> = row.seats.iter().map(|seat| seat.position).collect();
    straight.sort_by(|a, b| along(*a).total_cmp(&along(*b)));
    // Seats round a table lie along no line, and their listed order is the shorter walk.
    let walk: f64 = straight.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    if walk < gaps(&row.seats).sum() {
        row.seats.sort_by(|a, b| along(a.position).total_cmp(&along(b.position)));
    }
    if rank(&row.seats[0].seat_number) > rank(&row.seats[row.seats.len() - 1].seat_number) {
        row.seats.reverse();
    }
}

pub(super) fn gaps(seats: &[Seat]) -> impl Iterator<Item = f64> {
    seats.windows(2).map(|pair| pair[0].position.distance(pair[1].position))
}

/// The median.
pub(super) fn usual(gaps: impl Iterator<Item = f64>) -> f64 {
    let mut gaps: Vec<f64> = gaps.collect();
    gaps.sort_unstable_by(f64::total_cmp);
    gaps.get(gaps.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

/// The runs of seats between aisles. A short row cannot show its own spacing, and goes by that of
/// the hall.
pub(super) fn benches(seats: &[Seat], hall_spacing: f64) -> impl Iterator<Item = &[Seat]> {
    let spacing = if seats.len() > 2 { usual(gaps(seats)) } else { hall_spacing };
    seats.chunk_by(move |a, b| a.position.distance(b.position) <= spacing * 1.5)
}
