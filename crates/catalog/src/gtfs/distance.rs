//! Units of distance, and straight lines between stops.

use hashbrown::HashSet;

use super::stop_times::FeedCall;

#[derive(Clone, Copy)]
pub(crate) struct Unit {
    pub(super) metres: f64,
}

impl Unit {
    pub const KILOMETRE: Unit = Unit { metres: 1000.0 };

    pub fn named(name: &str) -> Option<Unit> {
        let units = [("km", 1000.0), ("m", 1.0), ("mi", 1609.344), ("ft", 0.3048)];
        let (_, metres) = units.into_iter().find(|(unit, _)| unit.eq_ignore_ascii_case(name))?;
        Some(Unit { metres })
    }
}

/// In radians.
#[derive(Clone, Copy)]
pub(super) struct Point {
    latitude: f64,
    longitude: f64,
}

impl Point {
    /// Exporters write `0,0` for "unknown".
    pub fn new(latitude: Option<f64>, longitude: Option<f64>) -> Option<Point> {
        let (latitude, longitude) = latitude.zip(longitude).filter(|&at| at != (0.0, 0.0))?;
        Some(Point { latitude: latitude.to_radians(), longitude: longitude.to_radians() })
    }
}

/// The great-circle distance between two stops, if both have coordinates.
pub(super) fn straight_metres(points: &[Option<Point>], from: u32, to: u32) -> Option<f64> {
    const EARTH_RADIUS_METRES: f64 = 6_371_008.8;
    let (from, to) = (points[from as usize]?, points[to as usize]?);
    let haversine = |angle: f64| (angle / 2.0).sin().powi(2);
    let across = from.latitude.cos() * to.latitude.cos() * haversine(to.longitude - from.longitude);
    let chord = (haversine(to.latitude - from.latitude) + across).sqrt();
    Some(2.0 * EARTH_RADIUS_METRES * chord.min(1.0).asin())
}

/// Compares the feed's distances with straight lines, on the median leg.
pub(super) fn check_kilometres<'a>(
    trips: impl Iterator<Item = &'a [FeedCall]>,
    points: &[Option<Point>],
) -> Result<(), String> {
    /// Miles are so near to kilometres that a few rough coordinates must not decide.
    const LEGS_TO_TELL_MILES: usize = 20;
    const SHORTEST_LEG_METRES: f64 = 100.0;

    let mut seen = HashSet::new();
    let ratio = |leg: &[FeedCall]| {
        let stated = f64::from(leg[1].distance? - leg[0].distance?);
        let (from, to) = (leg[0].stop, leg[1].stop);
        seen.insert((from, to)).then_some(())?;
        let straight = straight_metres(points, from, to).filter(|&m| m >= SHORTEST_LEG_METRES)?;
        Some(stated * Unit::KILOMETRE.metres / straight)
    };
    let mut ratios: Vec<f64> = trips.flat_map(|calls| calls.windows(2)).filter_map(ratio).collect();
    let legs = ratios.len();
    if legs == 0 {
        return Ok(());
    }
    let median = *ratios.select_nth_unstable_by(legs / 2, f64::total_cmp).1;
    let likely = match median {
        2800.0.. => "ft",
        100.0.. => "m",
        // No track is shorter than the straight line.
        ..0.85 if legs >= LEGS_TO_TELL_MILES => "mi",
        _ => return Ok(()),
    };
    Err(format!(
        "read as kilometres, shape_dist_traveled is {median:.2} times the straight line between \
         stops, which would make prices wrong; state the unit in the timetable, probably \
         distance_unit = \"{likely}\""
    ))
}
