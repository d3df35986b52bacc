//! What GTFS means.

use onsale_engine::catalog::{Access, Call};

use crate::support::{Railway, SECOND, keys};

const PER_KM: &str = "price_per_km = '0.46'\n";

fn of_calls(railway: &Railway, value: impl Fn(&Call) -> u32) -> Vec<u32> {
    railway.timetable().network.trains[0].calls.iter().map(value).collect()
}

fn metres(railway: &Railway) -> Vec<u32> {
    of_calls(railway, |call| call.metres)
}

fn distances(values: [&str; 3]) -> Railway {
    let rows = ["A,1,0", "B,2,120.5", "C,3,480"].into_iter().zip(values);
    rows.fold(Railway::new(), |railway, (row, value)| {
        railway.edit("stop_times.txt", row, &format!("{}{value}", &row[..4]))
    })
}

#[test]
fn blank_times_follow_the_distance() {
    let blank = |railway: Railway| {
        let railway = railway.edit("stop_times.txt", "09:00:00,09:05:00", ",");
        of_calls(&railway, |call| call.departs / 60)
    };
    assert_eq!(blank(distances(["0", "240", "480"])), [480, 600, 720]);
    assert_eq!(blank(distances(["", "", ""])), [480, 540, 720], "by coordinates");
    let nowhere = distances(["", "", ""]).edit("stops.txt", "31,120", ",");
    assert_eq!(blank(nowhere), [480, 600, 720], "evenly");
}

#[test]
fn blank_distances_are_estimated() {
    assert_eq!(metres(&distances(["100", "220.5", "580"])), [0, 120_500, 480_000]);
    assert_eq!(metres(&distances(["0", "", "600"])), [0, 150_000, 600_000]);
    assert_eq!(metres(&distances(["0", "120", "-1"])), [0, 120_000, 453_585]);
    for unknown in ["", "0"] {
        assert_eq!(metres(&distances([unknown; 3])), [0, 111_195, 444_780]);
    }
    let nowhere = distances(["", "", ""]).edit("stops.txt", "30,120", "0,0");
    assert_eq!(metres(&nowhere), [0, 80_000, 413_585], "an hour at 80 km/h");
}

#[test]
fn a_price_never_rests_on_doubtful_distances() {
    let priced = format!("{SECOND}{PER_KM}");
    let in_metres = distances(["0", "120500", "480000"]);
    in_metres.clone().settings(&priced).is_refused(&["distance_unit = \"m\""]);
    let stated = in_metres.settings(&format!("distance_unit = 'm'\n{priced}"));
    assert_eq!(metres(&stated), [0, 120_500, 480_000]);

    let falling = distances(["0", "120", "90"]);
    assert_eq!(metres(&falling), [0, 120_000, 453_585]);
    falling.settings(&priced).is_refused(&["line 4 (shape_dist_traveled)", "from 120 to 90"]);
}

#[test]
fn miles_are_noticed_on_a_long_line() {
    let mut stops = "stop_id,stop_lat,stop_lon\n".to_owned();
    let mut times = "trip_id,stop_id,stop_sequence,arrival_time,shape_dist_traveled\n".to_owned();
    for n in 0..25 {
        stops += &format!("S{n},{n},120\n");
        times += &format!("G1,S{n},{n},{n}:00,{}\n", n * 75);
    }
    let line = Railway::new().file("stops.txt", stops).file("stop_times.txt", times);
    line.clone().settings(&format!("{SECOND}{PER_KM}")).is_refused(&["distance_unit = \"mi\""]);
    assert_eq!(metres(&line.settings(&format!("distance_unit = 'mi'\n{SECOND}")))[1], 120_701);
}

#[test]
fn identical_trips_are_one_train_unless_the_catalog_says_otherwise() {
    let railway = Railway::new().trips(&[
        ("fast,mondays,D34,D34", "A 8:00, B 9:00 1 3, C 10:00"),
        ("fast,daily,D31,D31", "A 8:00, B 9:00 2 1, C 10:00"),
        ("fast,daily,D5,D5", "A 8:00, B 9:01, C 10:00"),
        ("fast,daily,lonely,", "A 8:00"),
    ]);
    let rail = railway.timetable();
    assert_eq!(keys(&rail), ["D31", "D5"]);
    let trips = rail.network.trains[0].trips.iter().map(|trip| (&*trip.name, trip.access[1]));
    assert_eq!(
        trips.collect::<Vec<_>>(),
        [("D31", Access::BoardOnly), ("D34", Access::AlightOnly)]
    );
    let apart = railway.settings(&format!("merge_identical_trips = false\n{SECOND}"));
    assert_eq!(keys(&apart.timetable()), ["D31", "D34", "D5"]);
}

#[test]
fn keys_are_safe_and_unique_and_names_fall_back() {
    let rail = Railway::new()
        .file("routes.txt", "route_id,route_short_name,route_long_name\nr,R,Long\nl,,Long\nn,,\n")
        .trips(&[
            ("r,daily,a/1,IC 1", "A 1:00, B 9:00"),
            ("r,daily,a:1,", "A 2:00, B 9:00"),
            ("l,daily,a~1,", "A 3:00, B 9:00"),
            ("n,daily,甲,", "A 4:00, B 9:00"),
        ])
        .timetable();
    assert_eq!(keys(&rail), ["a_1", "a_1.2", "a_1.3", "_"]);
    let names = rail.network.trains.iter().map(|train| train.trips[0].name.as_str());
    assert_eq!(names.collect::<Vec<_>>(), ["IC 1", "R", "Long", "甲"]);
}

#[test]
fn each_departure_of_a_frequency_is_a_train() {
    let every = |rows: &str| {
        Railway::new()
            .file("frequencies.txt", format!("trip_id,start_time,end_time,headway_secs\n{rows}"))
    };
    let rail = every("G1,7:00:00,7:01:00,45\nG1,6:00:00,7:00:01,1800\n").timetable();
    assert_eq!(keys(&rail), ["G1-0600", "G1-0630", "G1-0700", "G1-070045"]);
    let middle = rail.network.trains[1].calls[1];
    assert_eq!((middle.arrives / 60, middle.departs / 60), (450, 455));
    assert_eq!(keys(&every("G1,6:00,7:00,1800").timetable()), ["G1-0600", "G1-0630"]);
    every("G1,0:00,700:00,1").is_refused(&["frequencies.txt line 2", "500,000 departures"]);
    every("G1,6:00,7:00,0").is_refused(&["(headway_secs)"]);
}

#[test]
fn dates_alone_make_a_calendar() {
    let dates = "service_id,date,exception_type\ndaily,20300105,1\ndaily,20300102,1\n";
    let railway = Railway::new().without("calendar.txt");
    railway.is_refused(&["add calendar.txt or calendar_dates.txt"]);
    let network = railway.clone().file("calendar_dates.txt", dates).timetable().network;
    let first = onsale_catalog::parse_date("2030-01-01").unwrap();
    let days: Vec<i32> = (0..9).filter(|&n| network.services[0].runs_on(first.plus(n))).collect();
    assert_eq!(days, [1, 4]);
    let torn = railway.file("calendar_dates.txt", format!("{dates}daily,20300105,2\n"));
    torn.is_refused(&["line 4", "line 2 says the opposite for 2030-01-05"]);
}

#[test]
fn a_platform_takes_its_stations_zone() {
    let stops = "stop_id,stop_name,parent_station,stop_timezone,location_type\n\
                 A,,S,Asia/Tokyo,\nB,Birch,,Asia/Shanghai,\nC,Cedar,,,\n\
                 S,Ash,,Asia/Urumqi,1\nE,Gate,S,,2\n";
    let network = Railway::new().file("stops.txt", stops).timetable().network;
    let [a, b, _, _] = &network.stops[..] else { panic!("the entrance is kept") };
    assert_eq!(
        (a.name.as_str(), a.parent, network.zone_at(0).name()),
        ("Ash", Some(3), "Asia/Urumqi")
    );
    assert_eq!(b.zone, None);
}

#[test]
fn a_fault_is_named_with_file_line_and_value() {
    for (file, old, new, place, cause) in [
        ("stop_times.txt", "B,2", "Z,2", "feed/stop_times.txt line 3 (stop_id)", "no stop `Z`"),
        ("stop_times.txt", "G1,12", "G2,12", "line 4 (trip_id)", "add it to trips.txt"),
        ("stop_times.txt", "09:05:00", "9h05", "line 3 (departure_time)", "`9h05`"),
        ("stop_times.txt", "12:00:00", "01:00:00", "line 4", "from 09:05:00 to 01:00:00"),
        ("stop_times.txt", "09:05:00", "08:59:00", "line 3 (departure_time)", "back in time"),
        ("stop_times.txt", "12:00:00", "", "line 4", "first and last stops"),
        ("stop_times.txt", "C,3", "C,2", "line 4 (stop_sequence)", "on line 3 too"),
        ("stop_times.txt", "stop_id", "halt", "line 1", "no column `stop_id`"),
        ("stops.txt", "C,Cedar", "A,Cedar", "stops.txt line 4", "`A` is already on line 2"),
        ("stops.txt", "34,120", "120,34", "line 4 (stop_lat)", "`120`"),
        ("trips.txt", "daily", "never", "trips.txt line 2 (service_id)", "no service `never`"),
        ("trips.txt", "fast", "", "line 2 (route_id)", "blank"),
        ("calendar.txt", "20301231", "20300231", "line 2 (end_date)", "`20300231`"),
        ("calendar.txt", "20301231", "20291231", "line 2 (end_date)", "before the start"),
        ("calendar.txt", "daily,1", "daily,", "line 2 (monday)", "blank"),
        ("agency.txt", "Rail,Asia/Shanghai", "", "agency.txt", "no agency"),
        ("agency.txt", "Asia/Shanghai", "CST", "line 2 (agency_timezone)", "IANA"),
        ("agency.txt", "Shanghai\n", "Shanghai\nBus,Asia/Tokyo", "line 3", "one time zone"),
    ] {
        Railway::new().edit(file, old, new).is_refused(&[place, cause]);
    }
    Railway::new().without("trips.txt").is_refused(&["trips.txt is missing"]);
    Railway::new()
        .file("frequencies.txt", "\n")
        .is_refused(&["frequencies.txt: the file is empty"]);
    let endless = vec!["A 8:00"; 1001].join(", ");
    Railway::new().trips(&[("fast,daily,G1,", &endless)]).is_refused(&["over 1000 stops"]);
}

#[test]
fn service_on_demand_is_passed_over() {
    let calls = "trip_id,arrival_time,departure_time,stop_id,stop_sequence,location_id,\
        start_pickup_drop_off_window,end_pickup_drop_off_window\n\
        G1,08:00:00,08:00:00,A,1,,,\nG1,,,,2,valley,08:00:00,12:00:00\nG1,12:00:00,12:00:00,C,3,,,\n\
        taxi,,,A,1,,06:00:00,22:00:00\ntaxi,,,,2,valley,06:00:00,22:00:00\n";
    let railway = Railway::new().edit("trips.txt", "G1,G1\n", "G1,G1\nslow,daily,taxi,\n");
    let railway = railway.file("stop_times.txt", calls);
    assert_eq!(keys(&railway.timetable()), ["G1"]);
    assert_eq!(of_calls(&railway, |call| call.departs / 3600), [8, 12]);
}
