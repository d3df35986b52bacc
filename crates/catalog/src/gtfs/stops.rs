//! `stops.txt`, and the time zone in `agency.txt`.

use onsale_engine::catalog::Stop;
use onsale_engine::values::{Id, Zone};

use super::distance::Point;
use super::{Ids, MOST_ROUTES, MOST_STOPS};
use crate::error::Result;
use crate::input::{Column, Folder, Mark, Row, Table};
use crate::words::quoted;

pub(super) struct Stops {
    pub list: Vec<Stop>,
    pub points: Vec<Option<Point>>,
    pub ids: Ids,
}

struct Listed {
    stop: Stop,
    parent: Id,
    code: Id,
    point: Option<Point>,
    mark: Mark,
}

pub(super) fn agency_zone(folder: &Folder) -> Result<Option<Zone>> {
    let Some(table) = folder.optional_table("agency.txt", &["agency_timezone"])? else {
        return Ok(None);
    };
    let (column, mut first) = (table.column("agency_timezone"), None);
    table.each_row(MOST_ROUTES, |row| {
        let zone = row.required(column, time_zone)?;
        let first = first.get_or_insert_with(|| zone.clone());
        if *first == zone {
            return Ok(());
        }
        let problem = format!("`{}` differs from `{}` above", zone.name(), first.name());
        Err(row.error(column, problem + "; a feed's agencies must share one time zone"))
    })?;
    first.map(Some).ok_or_else(|| table.error("no agency is listed; add one with its time zone"))
}

fn time_zone(row: &Row, column: Column) -> Result<Option<Zone>> {
    row.parse(column, Zone::named, "write an IANA time zone, like Asia/Shanghai")
}

/// The stops, and the `stop_code` of each.
pub(super) fn read(folder: &Folder, feed_zone: &Zone) -> Result<(Stops, Vec<Id>)> {
    let table = folder.table("stops.txt", &["stop_id"])?;
    let mut listed = read_rows(&table, feed_zone)?;
    table.sort_by_id(&mut listed, |listed| (&listed.stop.id, listed.mark))?;
    let ids = Ids::new("stop", "stops.txt", listed.iter().map(|listed| &listed.stop.id));
    for index in 0..listed.len() {
        if !listed[index].parent.is_empty() {
            let mark = listed[index].mark;
            adopt(&mut listed, index, &ids)
                .map_err(|problem| table.cell_error(mark, "parent_station", problem))?;
        }
    }
    let points = listed.iter().map(|listed| listed.point).collect();
    let (mut list, codes): (Vec<Stop>, _) = listed.into_iter().map(|l| (l.stop, l.code)).unzip();
    for stop in list.iter_mut().filter(|stop| stop.name.is_empty()) {
        stop.name = stop.id.to_string();
    }
    Ok((Stops { list, points, ids }, codes))
}

fn read_rows(table: &Table, feed_zone: &Zone) -> Result<Vec<Listed>> {
    let [id, code, name, parent] =
        ["stop_id", "stop_code", "stop_name", "parent_station"].map(|name| table.column(name));
    let [kind, latitude, longitude, zone] =
        ["location_type", "stop_lat", "stop_lon", "stop_timezone"].map(|name| table.column(name));
    let mut listed = Vec::new();
    table.each_row(MOST_STOPS, |row| {
        // No train calls at an entrance, a path node or a part of a platform.
        if row.choice(kind, 0, 4)? > Some(1) {
            return Ok(());
        }
        let stop = Stop {
            id: row.id(id)?.into(),
            name: row.text(name)?.into_owned(),
            parent: None,
            zone: time_zone(&row, zone)?.filter(|zone| zone != feed_zone),
            city: None,
            pinyin: None,
            short_forms: Vec::new(),
        };
        let point = Point::new(row.degrees(latitude, 90.0)?, row.degrees(longitude, 180.0)?);
        let (parent, code) = (row.get(parent).into(), row.get(code).into());
        listed.push(Listed { stop, parent, code, point, mark: row.mark });
        Ok(())
    })?;
    Ok(listed)
}

/// Ties a platform to its station, whose zone it takes, and whose name and place if it has none.
fn adopt(listed: &mut [Listed], child: usize, ids: &Ids) -> Result<(), String> {
    let id = &listed[child].parent;
    let index = *ids.indexes.get(id).ok_or_else(|| ids.unknown(id))?;
    let parent = &listed[index as usize];
    if !parent.parent.is_empty() {
        return Err(format!("{} has a parent itself; name a station that has none", quoted(id)));
    }
    let (zone, name, point) = (parent.stop.zone.clone(), parent.stop.name.clone(), parent.point);
    let child = &mut listed[child];
    (child.stop.parent, child.stop.zone, child.point) = (Some(index), zone, child.point.or(point));
    if child.stop.name.is_empty() {
        child.stop.name = name;
    }
    Ok(())
}
