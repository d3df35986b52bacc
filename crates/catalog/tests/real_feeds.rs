//! Published feeds, against facts counted from their rows by other means. The feeds may not be
//! redistributed, so they sit beside the repository, in `../shared/data/`.

use std::collections::{BTreeSet, HashSet};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use onsale_catalog::{Directory, merge, parse_date};
use onsale_engine::catalog::{Catalog, Network, Run, Train};

use crate::support::{Railway, SECOND, departure, rides};

struct Feed {
    railway: Railway,
    catalog: Arc<Catalog>,
    directory: Directory,
}

pub fn data(name: &str) -> Option<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !folder.is_dir() {
        // Written directly, since the harness hides what a passing test prints.
        let mut stderr = std::io::stderr();
        writeln!(stderr, "skipped: data absent: ../shared/data/{name}").unwrap();
        return None;
    }
    Some(std::fs::read(folder.join(name)).unwrap())
}

impl Feed {
    /// Also checks what must hold for every feed.
    fn load(name: &str, settings: &str) -> Option<Feed> {
        let mut railway =
            Railway::new().settings(&format!("{settings}\n{SECOND}price_per_km = '1'"));
        railway.0.files = [("feed".into(), data(&format!("{name}.gtfs.zip"))?)].into();
        railway.0.files.insert("extras".into(), data("china-rail-extras.zip")?);
        let draft = railway.draft();
        let catalog = merge(&Catalog::default(), draft.clone()).0;
        let catalog = Arc::new(Catalog::decode(&catalog.encode()).unwrap());
        assert_eq!(merge(&catalog, draft).1, []);
        let feed = Feed { railway, directory: Directory::new(catalog.clone()), catalog };
        for leg in feed.trains().flat_map(|train| train.calls.windows(2)) {
            assert!([leg[0].arrives, leg[0].departs, leg[1].arrives, leg[1].departs].is_sorted());
            assert!(leg[0].metres <= leg[1].metres);
        }
        let keys: HashSet<_> = feed.trains().map(|train| &train.key).collect();
        assert_eq!(keys.len(), feed.trains().count());
        feed.check_search_against_a_scan();
        Some(feed)
    }

    fn network(&self) -> &Network {
        &self.catalog.timetables()[0].network
    }

    fn trains(&self) -> impl Iterator<Item = &Train> {
        self.network().trains.iter()
    }

    fn trips_where(&self, test: impl Fn(&Train) -> bool) -> usize {
        let trips = self.trains().filter(|train| test(train)).flat_map(|train| &train.trips);
        trips.map(|trip| &trip.id).collect::<HashSet<_>>().len()
    }

    /// Stops, trips, and the stops of the longest trip.
    fn size(&self) -> (usize, usize, usize) {
        let longest = self.trains().map(|train| train.calls.len()).max().unwrap();
        (self.network().stops.len(), self.trips_where(|_| true), longest)
    }

    fn latest_minute(&self) -> u32 {
        self.trains().flat_map(|train| &train.calls).map(|call| call.departs / 60).max().unwrap()
    }

    fn runs(&self, date: &str) -> impl Iterator<Item = Run<'_>> {
        let (timetable, day) = (&self.catalog.timetables()[0], parse_date(date).unwrap());
        self.trains().map(move |train| Run::new(timetable, train, day))
    }

    fn trips_on(&self, date: &str) -> usize {
        let trips = self.runs(date).flat_map(|run| run.trips());
        trips.map(|trip| &trip.id).collect::<HashSet<_>>().len()
    }

    /// Direct trips on a service date, and the first one's time as the feed writes it.
    fn direct(&self, from: &str, to: &str, date: &str) -> (usize, String) {
        let mut minutes = Vec::new();
        for run in self.runs(date) {
            for trip in run.trips() {
                let legs = run.ride(trip, |stop| self.is(from, stop), |stop| self.is(to, stop));
                minutes.extend(legs.map(|legs| run.call(legs.from).departs / 60));
            }
        }
        let first = minutes.iter().min().map(|m| format!("{:02}:{:02}", m / 60, m % 60));
        (minutes.len(), first.unwrap_or_default())
    }

    /// The same by calendar date, through search.
    fn journeys(&self, from: &str, to: &str, date: &str) -> (usize, String) {
        let rides = rides(&self.directory, from, to, date);
        (rides.len(), rides.first().map(|ride| departure(ride)[11..16].into()).unwrap_or_default())
    }

    #[track_caller]
    fn check_both(&self, from: &str, to: &str, date: &str, count: usize, first: &str) {
        assert_eq!(self.direct(from, to, date), (count, first.into()), "by service date");
        assert_eq!(self.journeys(from, to, date), (count, first.into()), "by calendar date");
    }

    fn ignoring_rules(&self, from: &str, to: &str, date: &str) -> usize {
        let passes = |run: &Run| {
            let mut stops = run.train.calls.iter().map(|call| call.stop);
            stops.any(|stop| self.is(from, stop)) && stops.any(|stop| self.is(to, stop))
        };
        self.runs(date).filter(passes).map(|run| run.trips().count()).sum()
    }

    fn is(&self, id: &str, stop: u32) -> bool {
        let stops = &self.network().stops;
        let family = [Some(stop), stops[stop as usize].parent];
        family.into_iter().flatten().any(|stop| *stops[stop as usize].id == *id)
    }

    /// Search must agree with trying every train on every nearby service date.
    fn check_search_against_a_scan(&self) {
        let (network, timetable) = (self.network(), &self.catalog.timetables()[0]);
        let mut compared = 0;
        for sample in self.trains().step_by(network.trains.len() / 20) {
            let service = &network.services[sample.trips[0].service as usize];
            let date = service.added.first().copied().unwrap_or(service.first.plus(7));
            let last = sample.calls.len() - 1;
            let [from, to] = [last / 2, last].map(|call| sample.calls[call].stop);
            let mut expected = BTreeSet::new();
            for train in self.trains().filter(|train| train.calls.iter().any(|c| c.stop == from)) {
                for run in (-6..=2).map(|days| Run::new(timetable, train, date.plus(days))) {
                    for trip in run.trips() {
                        let legs = run.ride(trip, |stop| stop == from, |stop| stop == to);
                        let legs =
                            legs.filter(|&l| run.zone_at(l.from).day(run.departs(l)) == date);
                        expected.extend(legs.map(|legs| (run.id(), &trip.name, legs)));
                    }
                }
            }
            let [from, to] = [from, to].map(|stop| &network.stops[stop as usize].id);
            let found = rides(&self.directory, from, to, &date.date().to_string());
            let mut found: Vec<_> =
                found.iter().map(|r| (r.run.id(), &r.trip.name, r.legs)).collect();
            found.sort();
            assert_eq!(found, Vec::from_iter(expected), "{from} to {to}");
            compared += found.len();
        }
        assert!(compared > 0);
    }
}

fn passes_midnight(train: &Train) -> bool {
    train.calls.iter().any(|call| call.departs >= 24 * 3600)
}

#[test]
fn china() {
    let Some(feed) = Feed::load("china-rail-2019", "stations = 'extras'") else { return };
    let date = "2019-10-15";
    assert_eq!((feed.size(), feed.trips_on(date)), ((3016, 10_139, 57), 10_139));
    feed.check_both("VNP", "AOH", date, 40, "06:36");
    assert_eq!(&*rides(&feed.directory, "VNP", "AOH", date)[0].trip.name, "G101");
    for (from, to) in [("北京南", "上海虹桥站"), ("Bei Jing Nan", "shhq"), ("vnp", "aoh")] {
        assert_eq!(feed.journeys(from, to, date).0, 40, "{from}");
    }
    let between_cities = feed.journeys("北京", "上海", date);
    assert!(between_cities.0 > 40);
    assert_eq!(feed.journeys("beijing", "shanghai", date), between_cities);

    let calls = feed.trains().map(|train| train.calls.len() * train.trips.len());
    assert_eq!((calls.sum::<usize>(), feed.latest_minute()), (111_682, 89 * 60 + 42));
    assert_eq!(feed.trips_where(passes_midnight), 1950);
    assert_eq!(feed.trips_where(|train| train.calls.len() > 33), 144);
    let stops = |train: &Train| train.calls.iter().map(|c| c.stop).collect::<HashSet<_>>().len();
    assert_eq!(feed.trips_where(|train| stops(train) < train.calls.len()), 52);

    let summary = merge(&Catalog::default(), feed.railway.draft()).1.remove(0).details;
    assert_eq!(summary[0], "8,049 trains (10,139 numbers), 3,016 stops");
    let mut extras = zip::ZipArchive::new(std::io::Cursor::new(&feed.railway.0.files["extras"]));
    let mut pairs = String::new();
    extras.as_mut().unwrap().by_name("same-train.csv").unwrap().read_to_string(&mut pairs).unwrap();
    let train_of: std::collections::HashMap<&str, &str> =
        feed.trains().flat_map(|t| t.trips.iter().map(|trip| (&*trip.id, &*t.key))).collect();
    let pairs = pairs.lines().skip(1).filter_map(|line| line.split_once(','));
    assert_eq!(pairs.filter(|(first, other)| train_of[first] == train_of[other]).count(), 2090);
}

#[test]
fn via_rail() {
    let Some(feed) = Feed::load("via-rail-canada", "") else { return };
    let date = "2022-07-15";
    assert_eq!((feed.size(), feed.trips_on(date)), ((631, 110, 71), 72));
    feed.check_both("119", "226", date, 6, "06:40");
    feed.check_both("226", "332", date, 4, "09:00");
    assert_eq!(feed.ignoring_rules("226", "332", date), 13);
    assert_eq!(feed.journeys("toronto", "Montreal", date).0, 6);
    assert_eq!(feed.trips_where(|train| train.calls.len() > 65), 4);
    assert_eq!(feed.latest_minute(), 110 * 60 + 29);
    let zones: HashSet<_> = (0..631).map(|stop| feed.network().zone_at(stop).name()).collect();
    assert_eq!(zones.len(), 7);
    assert_eq!(feed.trains().filter(|train| *train.trips[0].id == *"554").count(), 32);
}

#[test]
fn germany() {
    let Some(feed) = Feed::load("germany-long-distance", "") else { return };
    let date = "2025-11-18";
    // Of 4,863 trips, 18 have under two stops.
    assert_eq!((feed.size(), feed.trips_on(date)), ((1139, 4845, 29), 992));
    feed.check_both("78293", "42736", date, 14, "02:58");
    feed.check_both("377396", "78293", date, 0, "");
    assert_eq!(feed.ignoring_rules("377396", "78293", date), 46);
    assert_eq!(feed.journeys("hamburg hbf", "Muenchen Hbf", date).0, 14);
    assert_eq!(feed.network().stops.iter().filter(|stop| stop.parent.is_some()).count(), 610);
    assert_eq!(feed.trips_where(passes_midnight), 0);
}

#[test]
fn slovakia() {
    let Some(feed) = Feed::load("slovakia-zssk", "") else { return };
    let date = "2024-11-27";
    assert_eq!((feed.size(), feed.trips_on(date)), ((896, 2503, 42), 2044));
    feed.check_both("132068", "136002", date, 11, "05:27");
    assert_eq!(feed.journeys("bratislava hlavna stanica", "kosice", date).0, 11);
    assert_eq!(feed.trips_where(passes_midnight), 41);
}

#[test]
fn official_sample() {
    let Some(feed) = Feed::load("official-sample", "") else { return };
    assert_eq!(feed.size(), (9, 11, 5));
    assert_eq!((feed.trips_on("2007-06-05"), feed.trips_on("2007-06-04")), (7, 0));
    feed.check_both("BEATTY_AIRPORT", "BULLFROG", "2007-06-05", 1, "08:00");
    feed.check_both("BEATTY_AIRPORT", "BULLFROG", "2007-06-04", 0, "");
    feed.check_both("STAGECOACH", "BEATTY_AIRPORT", "2007-06-05", 32, "06:00");
}
