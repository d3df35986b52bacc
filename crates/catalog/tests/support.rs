//! A small railway that each test bends to its purpose.

use std::io::{Cursor, Write};
use std::sync::Arc;

use onsale_catalog::{Bundle, Directory, Draft, Ride, compile, merge, parse_date};
use onsale_engine::catalog::{Catalog, Timetable};

pub const HEAD: &str = "currency = \"CNY\"\ntime_zone = \"Asia/Shanghai\"\n";
pub const SECOND: &str = "[[timetable.class]]\nid = 'second'\nbase_price = '5.00'\ncapacity = 9\n";

const TABLES: [(&str, &str); 6] = [
    ("agency.txt", "agency_name,agency_timezone\nRail,Asia/Shanghai\n"),
    // On a meridian, one degree is 111,195 m.
    (
        "stops.txt",
        "stop_id,stop_name,stop_lat,stop_lon\nA,Ash,30,120\nB,Birch,31,120\nC,Cedar,34,120\n",
    ),
    ("routes.txt", "route_id,route_short_name,route_long_name\nfast,G,\nslow,K,\n"),
    (
        "calendar.txt",
        "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n\
         daily,1,1,1,1,1,1,1,20300101,20301231\nmondays,1,0,0,0,0,0,0,20300101,20301231\n",
    ),
    ("trips.txt", "route_id,service_id,trip_id,trip_short_name\nfast,daily,G1,G1\n"),
    (
        "stop_times.txt",
        "trip_id,arrival_time,departure_time,stop_id,stop_sequence,shape_dist_traveled\n\
         G1,08:00:00,08:00:00,A,1,0\nG1,09:00:00,09:05:00,B,2,120.5\n\
         G1,12:00:00,12:00:00,C,3,480\n",
    ),
];

#[derive(Clone)]
pub struct Railway(pub Bundle);

impl Railway {
    pub fn new() -> Railway {
        let empty = Railway(Bundle { name: "catalog.toml".into(), ..Bundle::default() });
        TABLES.iter().fold(empty.settings(SECOND), |railway, (name, text)| railway.file(name, text))
    }

    /// What follows the timetable's id and feed, from line 6.
    pub fn settings(mut self, text: &str) -> Railway {
        self.0.text = format!("{HEAD}[[timetable]]\nid = 'rail'\ngtfs = 'feed'\n{text}");
        self
    }

    pub fn file(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Railway {
        self.0.files.insert(format!("feed/{name}"), bytes.as_ref().to_vec());
        self
    }

    pub fn without(mut self, name: &str) -> Railway {
        self.0.files.remove(&format!("feed/{name}")).unwrap();
        self
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.0.files[&format!("feed/{name}")].clone()).unwrap()
    }

    pub fn edit(self, name: &str, old: &str, new: &str) -> Railway {
        let text = self.text(name);
        assert!(text.contains(old), "{name} has no {old}");
        self.file(name, text.replace(old, new))
    }

    /// Trips as `route,service,id,name`, each with calls like `A 08:00, B 09:00`.
    pub fn trips(self, trips: &[(&str, &str)]) -> Railway {
        let mut listed = "route_id,service_id,trip_id,trip_short_name\n".to_owned();
        let mut times =
            "trip_id,stop_sequence,stop_id,departure_time,pickup_type,drop_off_type\n".to_owned();
        for (trip, calls) in trips {
            listed += &format!("{trip}\n");
            let id = trip.split(',').nth(2).unwrap();
            for (number, call) in calls.split(", ").enumerate() {
                times += &format!("{id},{number},{}\n", call.replace(' ', ","));
            }
        }
        self.file("trips.txt", listed).file("stop_times.txt", times)
    }

    pub fn draft(&self) -> Draft {
        compile(&self.0).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn timetable(&self) -> Timetable {
        self.draft().timetables.remove(0)
    }

    pub fn catalog(&self) -> Catalog {
        merge(&Catalog::default(), self.draft()).0
    }

    pub fn directory(&self) -> Directory {
        Directory::new(Arc::new(self.catalog()))
    }

    #[track_caller]
    pub fn is_refused(&self, words: &[&str]) {
        assert_says(&compile(&self.0).expect_err("it compiled").to_string(), words);
    }
}

#[track_caller]
pub fn assert_says(message: &str, words: &[&str]) {
    for words in words {
        assert!(message.contains(words), "expected \"{words}\" in: {message}");
    }
}

pub fn keys(timetable: &Timetable) -> Vec<&str> {
    timetable.network.trains.iter().map(|train| train.key.as_str()).collect()
}

/// Earliest first.
pub fn rides<'a>(directory: &'a Directory, from: &str, to: &str, date: &str) -> Vec<Ride<'a>> {
    let [from, to] =
        [from, to].map(|text| directory.place(text).unwrap_or_else(|| panic!("no place {text}")));
    let mut found = Vec::new();
    directory.journeys(&from, &to, parse_date(date).unwrap(), &mut found);
    found.sort_by_key(|ride| (ride.run.departs(ride.legs), &ride.trip.name));
    found
}

pub fn departure(ride: &Ride) -> String {
    ride.run.zone_at(ride.legs.from).display(ride.run.departs(ride.legs)).to_string()
}

pub fn zip(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(&bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
