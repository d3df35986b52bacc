//! When a timetable's stations start and stop selling, and how long a change takes.

use onsale_engine::catalog::{Door, Hours, Moment, Network, Terms, Timetable};

use super::stop_names::StopNames;
use crate::error::Result;
use crate::file::Context;
use crate::file::schema::TimetableTable;
use crate::file::source::Source;
use crate::words::duration;

/// `listed` has each stop's sale time from the station list.
pub(super) fn hours(
    context: &Context,
    table: &TimetableTable,
    terms: &Terms,
    network: &Network,
    names: &StopNames,
    listed: &[Option<u32>],
) -> Result<Hours> {
    let source = context.source;
    let usual = table.sale_time.as_ref().map_or(Ok(0), |field| context.time_of_day(field))?;
    let mut stated = vec![None; network.stops.len()];
    for (name, field) in &table.sale_times {
        let stop = names.find(name.trim()).map_err(|problem| source.error(field, problem))?;
        if stated[stop as usize].replace(context.time_of_day(field)?).is_some() {
            return Err(source.error(field, "this station is listed twice; remove one"));
        }
    }
    let time_at = |stop: u32| {
        let station = network.stops[stop as usize].parent.unwrap_or(stop);
        let from = |times: &[Option<u32>]| times[stop as usize].or(times[station as usize]);
        from(&stated).or(from(listed)).unwrap_or(usual)
    };
    // A stop that no train leaves from must not open the sale early.
    let mut is_left = vec![false; network.stops.len()];
    for train in &network.trains {
        train.calls.iter().rev().skip(1).for_each(|call| is_left[call.stop as usize] = true);
    }
    let times = (0..).zip(&is_left).filter(|(_, left)| **left).map(|(at, _)| (at, time_at(at)));
    let opens = times.clone().map(|(_, time)| time).min().unwrap_or(usual);
    let later: Vec<_> = times.filter(|at| at.1 > opens).map(|at| (at.0, at.1 - opens)).collect();
    if terms.admission.presale.is_some() && !later.is_empty() {
        let field = table.sale_times.values().next().or(table.stations.as_ref());
        let problem = "stations cannot have sale times of their own together with a presale; give \
                       them all one `sale_time`, or remove the presale";
        return Err(source.error(field.unwrap_or(&table.id), problem));
    }
    let default = Hours::default();
    Ok(Hours {
        opens,
        later,
        closes: context.lapse(&table.sale_stops)?.unwrap_or(default.closes),
        change: context.lapse(&table.change_time)?.unwrap_or(default.change),
        change_across_town: (context.lapse(&table.change_across_town)?)
            .unwrap_or(default.change_across_town),
    })
}

/// A draw has to close while every station of every run is selling.
pub(super) fn check_draw(source: Source, table: &TimetableTable, rail: &Timetable) -> Result<()> {
    let (Door::Draw { closes, .. }, Some(field), Some(days)) =
        (rail.terms.admission.door, table.terms().draw_closes, rail.presale_days.checked_sub(1))
    else {
        return Ok(());
    };
    let earliest = rail.network.trains.iter().map(|train| train.calls[0].departs).min();
    let Hours { opens, closes: stops, later, .. } = &rail.hours;
    let until_leaving = (u32::from(days) * 86_400 + earliest.unwrap_or(0)).saturating_sub(*opens);
    let after_opening = match closes {
        Moment::FromOpening(seconds) => seconds.unsigned_abs(),
        Moment::BeforeStart(seconds) => until_leaving.saturating_sub(seconds),
        Moment::At(_) => return Ok(()),
    };
    let remedy = if after_opening + stops >= until_leaving {
        "close the draw sooner"
    } else if after_opening <= later.iter().map(|at| at.1).max().unwrap_or(0) {
        "close the draw after every station has opened"
    } else {
        return Ok(());
    };
    let problem = format!(
        "the earliest train leaves {} after its sale opens; {remedy}, or raise `presale_days`",
        duration(until_leaving)
    );
    Err(source.error(field, problem))
}
