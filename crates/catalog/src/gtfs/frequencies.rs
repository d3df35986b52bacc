//! `frequencies.txt`.

use super::trips::FeedTrip;
use super::{Ids, MOST_CALLS, MOST_TRIPS};
use crate::error::Result;
use crate::input::{Folder, Row};
use crate::words::{clock, grouped};

/// Gives each trip that runs at a frequency its departures.
pub(super) fn read(folder: &Folder, trip_ids: &Ids, trips: &mut [FeedTrip]) -> Result<()> {
    let required = ["trip_id", "start_time", "end_time", "headway_secs"];
    let Some(table) = folder.optional_table("frequencies.txt", &required)? else { return Ok(()) };
    let [trip, start, end, headway] = required.map(|name| table.column(name));
    let (mut departures, mut calls) = (0, 0);
    table.each_row(MOST_TRIPS, |row| {
        let trip = &mut trips[trip_ids.find(&row, trip)? as usize];
        let (first, until) = (row.required(start, Row::time)?, row.required(end, Row::time)?);
        if until < first {
            let problem = format!("{} is before the start, {}", clock(until), clock(first));
            return Err(row.error(end, problem + "; write times after midnight as 24:00:00 on"));
        }
        let seconds = row.required(headway, Row::whole)?;
        if seconds == 0 {
            return Err(row.error(headway, "cannot use `0`; write the seconds between departures"));
        }
        let starts = (first..until).step_by(seconds as usize);
        departures += starts.len();
        calls += starts.len() * trip.calls.len();
        if departures > MOST_TRIPS || calls > MOST_CALLS {
            let (trips, calls) = (grouped(MOST_TRIPS), grouped(MOST_CALLS));
            let problem = format!("frequencies make over {trips} departures or {calls} calls");
            return Err(row.error(headway, problem + "; check that this is in seconds"));
        }
        trip.starts.get_or_insert_default().extend(starts);
        Ok(())
    })?;
    for starts in trips.iter_mut().filter_map(|trip| trip.starts.as_mut()) {
        starts.sort_unstable();
        starts.dedup();
    }
    Ok(())
}
