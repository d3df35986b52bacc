//! Checks a plan's seats, labels them and puts the best first.

use hashbrown::{HashMap, HashSet};
use onsale_engine::catalog::{Mark, Marks, Position, Seat, Seating};
use onsale_engine::values::Id;

use super::pretix::{self, Document, Row, Zone};
use super::rows;
use crate::words::{grouped, quoted};

const MOST_LABEL_BYTES: usize = 64;
/// A longer id was made by a program, and the zone's name reads better.
const MOST_ZONE_ID_CHARS: usize = 24;
const MOST_ZONES_OR_CATEGORIES: usize = 10_000;
const FARTHEST: f64 = 1e7;

pub(in crate::file) struct Hall {
    pub(super) categories: Vec<String>,
    /// Each zone's label, id and name.
    pub(super) zones: Vec<[String; 3]>,
    /// With the index of its category. Its section is that of its zone.
    pub(super) seats: Vec<(Seat, usize)>,
}

impl Hall {
    pub(super) fn new(mut plan: Document) -> Result<Hall, String> {
        check_size(&plan)?;
        plan.zones.iter_mut().flat_map(|zone| &mut zone.rows).for_each(rows::line_up);
        let mut categories = HashMap::new();
        for (index, category) in plan.categories.iter().enumerate() {
            if categories.insert(&*category.name, index).is_some() {
                let name = quoted(&category.name);
                return Err(format!("two categories are called {name}; rename one"));
            }
        }
        let zones: Vec<_> = plan.zones.iter().zip(1..).map(names).collect();
        let mut lined: Vec<(usize, &Row)> = (plan.zones.iter().enumerate())
            .flat_map(|(index, zone)| zone.rows.iter().map(move |row| (index, row)))
            .collect();
        lined.sort_by_cached_key(|(_, row)| rows::rank(&row.row_number));
        let spacing = rows::usual(lined.iter().flat_map(|(_, row)| rows::gaps(&row.seats)));

        let (mut seats, mut labels, mut guids) = (Vec::new(), HashSet::new(), HashMap::new());
        for ((zone, row), row_index) in lined.into_iter().zip(0..) {
            for (run, bench) in rows::benches(&row.seats, spacing).zip(0..) {
                for (index, seat) in run.iter().enumerate() {
                    let label = label(&zones[zone][0], row, seat)?;
                    let refusal = |problem: &str| format!("seat {}: {problem}", quoted(&label));
                    if !labels.insert(label.clone()) {
                        return Err(refusal(
                            "another seat has this zone, row and number; renumber one, or give \
                             each block a zone of its own",
                        ));
                    }
                    let twin = guids.insert(&*seat.seat_guid, label.clone());
                    if let Some(twin) = twin.filter(|_| !seat.seat_guid.is_empty()) {
                        return Err(refusal(&format!("`{twin}` has its seat_guid; change one")));
                    }
                    let category = *categories.get(&*seat.category).ok_or_else(|| {
                        let name = quoted(&seat.category);
                        refusal(&format!("no category {name}; add it to the plan's `categories`"))
                    })?;
                    let point = point(&plan.zones[zone], row, seat)
                        .ok_or_else(|| refusal("it is far outside any hall; move it"))?;
                    let marks = Marks::NONE.with(Mark::Aisle, index == 0 || index + 1 == run.len());
                    let position = Position { section: zone as u32, row: row_index, bench, marks };
                    seats.push((Seat { label, position, point: Some(point) }, category));
                }
            }
        }
        let categories = plan.categories.iter().map(|category| category.name.clone()).collect();
        Ok(Hall { categories, zones, seats })
    }
}

fn check_size(plan: &Document) -> Result<(), String> {
    let rows = || plan.zones.iter().flat_map(|zone| &zone.rows);
    let seats = rows().map(|row| row.seats.len()).sum();
    for (count, most, noun) in [
        (seats, Seating::MOST_SEATS as usize, "seats"),
        (rows().count(), Seating::MOST_SEATS as usize, "rows"),
        (plan.zones.len(), MOST_ZONES_OR_CATEGORIES, "zones"),
        (plan.categories.len(), MOST_ZONES_OR_CATEGORIES, "categories"),
    ] {
        if count > most {
            let (count, most) = (grouped(count), grouped(most));
            return Err(format!("{count} {noun} are over the limit of {most}; split it"));
        }
    }
    if seats == 0 {
        return Err("the plan has no seats; add some, or sell standing room with `capacity`".into());
    }
    Ok(())
}

fn names((zone, number): (&Zone, usize)) -> [String; 3] {
    let label = match (zone.zone_id.chars().count(), &*zone.name) {
        (1..=MOST_ZONE_ID_CHARS, _) => zone.zone_id.clone(),
        (_, "") => number.to_string(),
        (_, name) => name.to_owned(),
    };
    [label, zone.zone_id.clone(), zone.name.clone()]
}

fn label(zone: &str, row: &Row, seat: &pretix::Seat) -> Result<Id, String> {
    let label = format!("{zone}-{}-{}", row.row_number, seat.seat_number);
    let problem = if row.row_number.is_empty() || seat.seat_number.is_empty() {
        "its row_number or seat_number is blank; fill it in".to_owned()
    } else if label.len() > MOST_LABEL_BYTES {
        format!("its label is over {MOST_LABEL_BYTES} bytes; give the zone a short zone_id")
    } else if label.contains(char::is_control) || label.contains("..") {
        "its label holds a control character or `..`; remove that".to_owned()
    } else {
        return Ok(label.into());
    };
    Err(format!("seat {}: {problem}", quoted(&label)))
}

fn point(zone: &Zone, row: &Row, seat: &pretix::Seat) -> Option<(i32, i32)> {
    let parts = [zone.position, row.position, seat.position];
    let whole = |sum: f64| (sum.abs() <= FARTHEST).then(|| sum.round() as i32);
    whole(parts.iter().map(|at| at.x).sum()).zip(whole(parts.iter().map(|at| at.y).sum()))
}
