//! Journeys with one change, against a search that tries every station.

use onsale_catalog::{Directory, Ride, parse_date};
use onsale_engine::catalog::Offer;

use crate::support::{Railway, SECOND, rides};

const DATE: &str = "2030-01-07";
const STOPS: &str = "stop_id,stop_name,parent_station\nA,Anyang,\nH,Hub,\nH1,One,H\nH2,Two,H\n\
                     K,Kaifeng,\nW,West,\nE,East,\nZ,Zibo,\n";

fn railway(trips: &[(&str, &str)]) -> Railway {
    let ids: Vec<_> = trips.iter().map(|(name, _)| format!("fast,daily,{name},{name}")).collect();
    let trips: Vec<_> = ids.iter().zip(trips).map(|(id, (_, calls))| (&**id, *calls)).collect();
    Railway::new().file("stops.txt", STOPS).trips(&trips)
}

fn search<'a>(
    directory: &'a Directory,
    [from, to, date]: [&str; 3],
    full: &str,
) -> Vec<[Ride<'a>; 2]> {
    let [from, to] = [from, to].map(|text| directory.place(text).unwrap());
    let is_open = |ride: &Ride| ride.trip.name.as_str() != full;
    directory.connections(&from, &to, parse_date(date).unwrap(), is_open)
}

/// From A to Z, while the train `full` has no places.
fn found(railway: &Railway, full: &str) -> Vec<String> {
    let told = |[a, b]: &[Ride; 2]| {
        let days = b.run.day.0 - a.run.day.0;
        format!("{} {} {}+{days}", a.trip.name, b.run.stop(b.legs.from).id, b.trip.name)
    };
    search(&railway.directory(), ["A", "Z", DATE], full).iter().rev().map(told).collect()
}

#[test]
fn a_change_takes_its_time_and_may_wait_for_the_next_day() {
    let railway = railway(&[
        ("early", "A 7:00, H1 8:00"),
        ("good", "A 8:00, H1 9:00"),
        ("late", "A 23:30, H1 24:30"),
        ("tight", "H2 9:14, Z 10:00"),
        ("next", "H2 9:15, Z 10:30"),
        ("slow", "H2 9:20, Z 10:40"),
    ]);
    assert_eq!(found(&railway, ""), ["early H2 tight+0", "good H2 next+0", "late H2 tight+1"]);
    assert_eq!(found(&railway, "tight"), ["good H2 next+0", "late H2 next+1"]);
    assert_eq!(found(&railway, "next")[1], "good H2 slow+0");
    assert_eq!(found(&railway, "good"), ["early H2 tight+0", "late H2 tight+1"]);
}

#[test]
fn a_direct_train_that_is_as_good_hides_a_change_until_it_is_full() {
    let railway = railway(&[
        ("one", "A 8:00, K 9:00"),
        ("two", "K 9:30, Z 11:00"),
        ("night", "A 23:00, K 24:00"),
        ("direct", "A 8:00, Z 11:00"),
    ]);
    assert_eq!(found(&railway, ""), [""; 0]);
    assert_eq!(found(&railway, "direct"), ["one K two+0", "night K two+1"]);
}

#[test]
fn a_train_that_waits_is_no_connection_with_itself() {
    let railway = railway(&[("only", "A 8:00, H1 9:00, H2 9:30, Z 11:00")]);
    let directory = railway.directory();
    let [from, to] = ["A", "Z"].map(|text| directory.place(text).unwrap());
    let is_part = |ride: &Ride| ride.legs.range().len() < 3;
    let found = directory.connections(&from, &to, parse_date(DATE).unwrap(), is_part);
    assert!(found.iter().all(|[a, b]| a.run.day != b.run.day));
}

#[test]
fn a_change_across_town_takes_longer() {
    let trips =
        [("in", "A 8:00, W 9:00"), ("soon", "E 10:29, Z 11:00"), ("out", "E 10:30, Z 12:00")];
    assert_eq!(found(&railway(&trips), ""), [""; 0]);
    let listed = railway(&trips).file("list", "telecode,name,city\nW,West,Town\nE,East,Town\n");
    let listed = listed.settings(&format!("stations = 'feed/list'\n{SECOND}"));
    assert_eq!(found(&listed, ""), ["in E out+0"]);
}

fn china() -> Option<Railway> {
    let feed = crate::real_feeds::data("china-rail-2019.gtfs.zip")?;
    let mut railway = Railway::new();
    railway.0.files = [("feed".into(), feed)].into();
    Some(railway)
}

const PAIRS: [[&str; 2]; 5] =
    [["VNP", "AOH"], ["IZQ", "AOH"], ["NKH", "ICW"], ["BXP", "HGH"], ["HBB", "KMM"]];

#[test]
fn in_china_it_finds_what_trying_every_station_finds() {
    let Some(railway) = china() else { return };
    let (directory, stops) = (railway.directory(), railway.timetable().network.stops);
    let days = ["2019-10-15", "2019-10-16", "2019-10-17", "2019-10-18", "2019-10-19"];
    let span = |a: &Ride, b: &Ride| (a.run.departs(a.legs).0, b.run.arrives(b.legs).0);
    let metres = |ride: &Ride| u64::from(Offer::Run(ride.run).metres(ride.legs));
    let passes = |ride: &Ride, id: &str| {
        (ride.legs.from..=ride.legs.to).any(|call| ride.run.stop(call).id.as_str() == id)
    };
    let mut total = 0;
    for [from, to] in PAIRS {
        let direct: Vec<_> =
            days[..2].iter().flat_map(|day| rides(&directory, from, to, day)).collect();
        let mut all = Vec::new();
        for hub in &stops {
            let firsts = rides(&directory, from, &hub.id, days[0]);
            for second in days.iter().flat_map(|day| rides(&directory, &hub.id, to, day)) {
                for first in
                    firsts.iter().filter(|first| !passes(first, to) && !passes(&second, from))
                {
                    let wait = second.run.departs(second.legs).0 - first.run.arrives(first.legs).0;
                    if (900..=86_400).contains(&wait) && first.run.id() != second.run.id() {
                        all.push((span(first, &second), metres(first) + metres(&second)));
                    }
                }
            }
        }
        let shortest = all.iter().map(|one| one.1).chain(direct.iter().map(metres)).min().unwrap();
        all.retain(|one| one.1 <= shortest * 3 / 2 + 30_000);
        // A direct train wins a tie.
        let mut all: Vec<_> = all.iter().map(|one| (one.0, true)).collect();
        all.extend(direct.iter().map(|ride| (span(ride, ride), false)));
        all.sort_by_key(|&((departs, arrives), changes)| (-departs, arrives, changes));
        let mut limit = i64::MAX;
        all.retain(|&((_, arrives), changes)| {
            let is_sooner = arrives < limit;
            limit = limit.min(arrives);
            is_sooner && changes
        });
        let found = search(&directory, [from, to, days[0]], "");
        let found: Vec<_> = found.iter().map(|[a, b]| (span(a, b), true)).collect();
        assert_eq!(found, all, "{from} to {to}");
        total += found.len();
    }
    assert!(total > 20, "{total}");
}
