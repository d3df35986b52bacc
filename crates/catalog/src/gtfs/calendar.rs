//! `calendar.txt` and `calendar_dates.txt`.

use onsale_engine::catalog::Service;
use onsale_engine::values::Id;

use super::{Ids, MOST_CALLS, MOST_TRIPS};
use crate::error::Result;
use crate::input::{Folder, Row, Table};

const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

pub(super) fn read(folder: &Folder) -> Result<(Vec<Service>, Ids)> {
    let required = [&["service_id", "start_date", "end_date"][..], &WEEKDAYS].concat();
    let weekly = folder.optional_table("calendar.txt", &required)?;
    let dates =
        folder.optional_table("calendar_dates.txt", &["service_id", "date", "exception_type"])?;
    if weekly.is_none() && dates.is_none() {
        return Err(folder.error("no days are given; add calendar.txt or calendar_dates.txt"));
    }
    let (ids, mut services) = weekly.as_ref().map(read_weekly).transpose()?.unwrap_or_default();
    let mut ids = Ids::new("service", "calendar.txt or calendar_dates.txt", ids.iter());
    if let Some(table) = dates {
        read_exceptions(&table, &mut services, &mut ids)?;
    }
    Ok((services, ids))
}

fn read_weekly(table: &Table) -> Result<(Vec<Id>, Vec<Service>)> {
    let [id, start, end] = ["service_id", "start_date", "end_date"].map(|name| table.column(name));
    let weekday_columns = WEEKDAYS.map(|name| table.column(name));
    let mut listed = Vec::new();
    table.each_row(MOST_TRIPS, |row| {
        let id = Id::from(row.id(id)?);
        let (first, last) = (row.required(start, Row::date)?, row.required(end, Row::date)?);
        if last < first {
            let problem = format!("{} is before the start, {}", last.date(), first.date());
            return Err(row.error(end, problem + "; correct one of them"));
        }
        let mut weekdays = 0;
        for (bit, &column) in weekday_columns.iter().enumerate() {
            weekdays |= (row.required(column, |row, day| row.choice(day, 0, 1))? as u8) << bit;
        }
        listed.push((id, row.mark, Service { weekdays, first, last, ..Service::default() }));
        Ok(())
    })?;
    table.sort_by_id(&mut listed, |(id, mark, _)| (id, *mark))?;
    Ok(listed.into_iter().map(|(id, _, service)| (id, service)).unzip())
}

fn read_exceptions(table: &Table, services: &mut Vec<Service>, ids: &mut Ids) -> Result<()> {
    let [id, date, kind] = ["service_id", "date", "exception_type"].map(|name| table.column(name));
    let mut exceptions = Vec::new();
    table.each_row(MOST_CALLS, |row| {
        let id = row.id(id)?;
        let service = ids.indexes.get(id).copied().unwrap_or_else(|| {
            ids.indexes.insert(id.into(), services.len() as u32);
            services.push(Service::default());
            services.len() as u32 - 1
        });
        let day = row.required(date, Row::date)?;
        let added = row.required(kind, |row, kind| row.choice(kind, 1, 2))? == 1;
        exceptions.push((service, day, row.mark, added));
        Ok(())
    })?;
    exceptions.sort_unstable();
    for same_day in exceptions.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (service, day, mark, added) = same_day[0];
        if let Some(&(_, _, other, _)) = same_day.iter().find(|other| other.3 != added) {
            let (date, line) = (day.date(), table.line(mark));
            let problem = format!("line {line} says the opposite for {date}; remove one of them");
            return Err(table.cell_error(other, "exception_type", problem));
        }
        let service = &mut services[service as usize];
        if added { &mut service.added } else { &mut service.removed }.push(day);
    }
    Ok(())
}
