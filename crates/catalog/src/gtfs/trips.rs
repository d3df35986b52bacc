//! `routes.txt` and `trips.txt`.

use std::ops::Range;

use onsale_engine::values::Id;

use super::{Ids, MOST_ROUTES, MOST_TRIPS};
use crate::error::Result;
use crate::input::{Folder, Mark};

pub(crate) struct Route {
    pub id: Id,
    pub short_name: Id,
    long_name: Id,
    mark: Mark,
}

pub(crate) struct FeedTrip {
    pub id: Id,
    pub name: Id,
    pub route: u32,
    pub service: u32,
    /// Its part of the feed's calls.
    pub calls: Range<usize>,
    /// Its departures from the first stop, if it runs at a frequency.
    pub starts: Option<Vec<u32>>,
    mark: Mark,
}

pub(super) fn read_routes(folder: &Folder) -> Result<Vec<Route>> {
    let table = folder.table("routes.txt", &["route_id"])?;
    let [id, short_name, long_name] =
        ["route_id", "route_short_name", "route_long_name"].map(|name| table.column(name));
    let mut routes = Vec::new();
    table.each_row(MOST_ROUTES, |row| {
        routes.push(Route {
            id: row.id(id)?.into(),
            short_name: row.text(short_name)?.into(),
            long_name: row.text(long_name)?.into(),
            mark: row.mark,
        });
        Ok(())
    })?;
    table.sort_by_id(&mut routes, |route| (&route.id, route.mark))?;
    Ok(routes)
}

pub(super) fn read(folder: &Folder, routes: &[Route], services: &Ids) -> Result<Vec<FeedTrip>> {
    let table = folder.table("trips.txt", &["trip_id", "route_id", "service_id"])?;
    let [id, route, service, short_name] =
        ["trip_id", "route_id", "service_id", "trip_short_name"].map(|name| table.column(name));
    let route_ids = Ids::new("route", "routes.txt", routes.iter().map(|route| &route.id));
    let mut trips = Vec::new();
    table.each_row(MOST_TRIPS, |row| {
        let (id, route) = (row.id(id)?, route_ids.find(&row, route)?);
        let line = &routes[route as usize];
        let names: [&str; 3] = [&row.text(short_name)?, &line.short_name, &line.long_name];
        trips.push(FeedTrip {
            id: id.into(),
            name: names.into_iter().find(|name| !name.is_empty()).unwrap_or(id).into(),
            route,
            service: services.find(&row, service)?,
            calls: 0..0,
            starts: None,
            mark: row.mark,
        });
        Ok(())
    })?;
    table.sort_by_id(&mut trips, |trip| (&trip.id, trip.mark))?;
    Ok(trips)
}
