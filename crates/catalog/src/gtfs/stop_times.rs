//! `stop_times.txt`.

use onsale_engine::catalog::{Access, Train};

use super::stops::Stops;
use super::trips::FeedTrip;
use super::{Ids, MOST_CALLS, Options, STOP_TIMES, distance};
use crate::error::Result;
use crate::input::{Folder, Mark, Row, Table};
use crate::words::{clock, quoted};

const DISTANCE: &str = "shape_dist_traveled";

/// A call as the feed gives it, blanks and all.
#[derive(Clone, Copy)]
pub(super) struct FeedCall {
    pub stop: u32,
    /// Arrival and departure. A trip's first and last calls always have them.
    pub times: Option<[u32; 2]>,
    /// In the feed's unit.
    pub distance: Option<f32>,
    pub access: Access,
    trip: u32,
    sequence: u32,
    mark: Mark,
}

/// Reads all calls, and tells each trip of two or more stops which are its own.
pub(super) fn read(
    folder: &Folder,
    stops: &Stops,
    trip_ids: &Ids,
    trips: &mut [FeedTrip],
    options: &Options,
) -> Result<Vec<FeedCall>> {
    let required = ["trip_id", "stop_id", "stop_sequence", "arrival_time|departure_time"];
    let table = folder.table(STOP_TIMES, &required)?;
    let mut calls = by_trip(read_rows(&table, &stops.ids, trip_ids)?, trips);
    for trip in trips.iter_mut() {
        let calls = &mut calls[trip.calls.clone()];
        if calls.len() < 2 {
            trip.calls = 0..0;
            continue;
        }
        calls.sort_unstable_by_key(|call| (call.sequence, call.mark));
        check_sequence(&table, &trip.id, calls)?;
        check_times(&table, &trip.id, calls)?;
        check_distances(&table, &trip.id, calls, options)?;
    }
    if options.priced_by_distance && options.unit.is_none() {
        let trips = trips.iter().map(|trip| &calls[trip.calls.clone()]);
        distance::check_kilometres(trips, &stops.points).map_err(|problem| table.error(problem))?;
    }
    Ok(calls)
}

fn read_rows(table: &Table, stop_ids: &Ids, trip_ids: &Ids) -> Result<Vec<FeedCall>> {
    let [trip, stop, sequence, distance] =
        ["trip_id", "stop_id", "stop_sequence", DISTANCE].map(|name| table.column(name));
    let [arrival, departure, pickup, drop_off] =
        ["arrival_time", "departure_time", "pickup_type", "drop_off_type"].map(|c| table.column(c));
    let window = table.column("start_pickup_drop_off_window");
    let mut calls = Vec::new();
    table.each_row(MOST_CALLS, |row| {
        // Service on demand has no departure to sell, and often an area in place of a stop.
        if !row.get(window).is_empty() {
            return Ok(());
        }
        let (trip, stop) = (trip_ids.find(&row, trip)?, stop_ids.find(&row, stop)?);
        let (arrives, departs) = (row.time(arrival)?, row.time(departure)?);
        // Types 2 and 3 only ask the traveller to tell someone.
        let allowed = |column| row.choice(column, 0, 3).map(|kind| kind != Some(1));
        calls.push(FeedCall {
            trip,
            stop,
            sequence: row.required(sequence, Row::whole)?,
            times: arrives.or(departs).zip(departs.or(arrives)).map(Into::into),
            distance: row.decimal(distance)?.filter(|&d| d >= 0.0).map(|d| d.min(1e12) as f32),
            access: match (allowed(pickup)?, allowed(drop_off)?) {
                (true, true) => Access::Both,
                (true, false) => Access::BoardOnly,
                (false, true) => Access::AlightOnly,
                (false, false) => Access::Neither,
            },
            mark: row.mark,
        });
        Ok(())
    })?;
    Ok(calls)
}

/// Brings each trip's calls together. Most feeds have them so, and need no sorting.
fn by_trip(mut calls: Vec<FeedCall>, trips: &mut [FeedTrip]) -> Vec<FeedCall> {
    let mut seen = vec![false; trips.len()];
    let scattered = calls
        .chunk_by(|a, b| a.trip == b.trip)
        .any(|chunk| std::mem::replace(&mut seen[chunk[0].trip as usize], true));
    if scattered {
        calls.sort_unstable_by_key(|call| call.trip);
    }
    let mut start = 0;
    for chunk in calls.chunk_by(|a, b| a.trip == b.trip) {
        trips[chunk[0].trip as usize].calls = start..start + chunk.len();
        start += chunk.len();
    }
    calls
}

fn check_sequence(table: &Table, trip: &str, calls: &[FeedCall]) -> Result<()> {
    if let Some(call) = calls.get(Train::MOST_CALLS) {
        let problem = format!("trip {} has over {} stops", quoted(trip), Train::MOST_CALLS);
        return Err(table.row_error(call.mark, problem + "; split it"));
    }
    let Some(pair) = calls.windows(2).find(|pair| pair[0].sequence == pair[1].sequence) else {
        return Ok(());
    };
    let (trip, number, line) = (quoted(trip), pair[0].sequence, table.line(pair[0].mark));
    let problem = format!("trip {trip} has number {number} on line {line} too; renumber one");
    Err(table.cell_error(pair[1].mark, "stop_sequence", problem))
}

fn check_times(table: &Table, trip: &str, calls: &[FeedCall]) -> Result<()> {
    if let Some(end) = [calls[0], calls[calls.len() - 1]].iter().find(|end| end.times.is_none()) {
        let problem = format!("trip {} needs times at its first and last stops", quoted(trip));
        return Err(table.row_error(end.mark, problem + "; fill them in"));
    }
    let mut latest = 0;
    for call in calls {
        let Some(times) = call.times else { continue };
        for (time, column) in times.into_iter().zip(["arrival_time", "departure_time"]) {
            if time < latest {
                let (trip, time, latest) = (quoted(trip), clock(time), clock(latest));
                let problem = format!(
                    "trip {trip} goes back in time, from {latest} to {time}; correct it, \
                     writing times after midnight as 24:00:00 and later"
                );
                return Err(table.cell_error(call.mark, column, problem));
            }
            latest = time;
        }
    }
    Ok(())
}

/// Blanks the distances that cannot be right, unless a price would hang on the guess.
fn check_distances(
    table: &Table,
    trip: &str,
    calls: &mut [FeedCall],
    options: &Options,
) -> Result<()> {
    let first = calls.iter().find_map(|call| call.distance);
    let Some(mut furthest) = first else { return Ok(()) };
    for call in calls.iter_mut() {
        match call.distance {
            Some(distance) if distance >= furthest => furthest = distance,
            Some(distance) if options.priced_by_distance => {
                let problem = format!(
                    "the distance of trip {} falls from {furthest} to {distance}; correct it or \
                     leave it blank",
                    quoted(trip)
                );
                return Err(table.cell_error(call.mark, DISTANCE, problem));
            }
            _ => call.distance = None,
        }
    }
    // Some exporters write 0 at every stop for "unknown".
    if first == Some(furthest) {
        calls.iter_mut().for_each(|call| call.distance = None);
    }
    Ok(())
}
