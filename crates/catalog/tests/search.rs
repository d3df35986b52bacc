//! Places, journeys, suggestions and dates.

use std::sync::Arc;

use onsale_catalog::{Directory, merge, parse_date};

use crate::support::{Railway, SECOND, departure, rides, zip};

const DATE: &str = "2030-01-07";
const STOPS: &str = "stop_id,stop_code,stop_name,parent_station\n\
    END,,Terminus\nBJP,,北京\n1,VNP,北京南\nCQW,,重庆\nUAH,,六安\nLHV,,吕梁\nLRM,,陆良\nXAY,,西安\n\
    MTL,,Montréal\nKE,,Košice\nMUC,,München Hbf\nM1,,Gleis 1,MUC\nM2,,Gleis 2,MUC\nbj,,Łódź\n";
const LIST: &str = "telecode,name,pinyin,initials,abbrev,city\n\
    BJP,北京,beijing,bj,bji,北京\nVNP,renamed,beijingnan,bjn,bjn,北京\n,六安,luan,la,lan,六安\n";

/// One trip to the terminus from each of `origins`, named after it.
fn star(origins: &str) -> Railway {
    let trips: Vec<_> = (origins.split(' ').enumerate())
        .map(|(n, id)| (format!("fast,daily,t{n},{id}"), format!("{id} 8:{n:02}, END 9:00")))
        .collect();
    let trips: Vec<_> = trips.iter().map(|(trip, calls)| (&**trip, &**calls)).collect();
    Railway::new().file("stops.txt", STOPS).trips(&trips)
}

fn everywhere() -> Railway {
    star("BJP 1 CQW UAH LHV LRM XAY MTL KE M1 M2 bj")
}

fn listed(railway: Railway, list: impl AsRef<[u8]>) -> Railway {
    railway.file("list", list).settings(&format!("stations = 'feed/list'\n{SECOND}"))
}

fn origins(directory: &Directory, text: &str) -> String {
    let rides = rides(directory, text, "END", DATE);
    rides.iter().map(|ride| &*ride.trip.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn names_are_found_as_people_type_them() {
    let directory = everywhere().directory();
    for (texts, stops) in [
        ("MTL|mtl|Montreal| MONTRÉAL |Montre\u{301}al|Ｍｏｎｔｒｅａｌ", "MTL"),
        ("kosice", "KE"),
        ("lodz|bj", "bj"),
        ("MUC|munchen hbf.|Muenchen Hbf", "M1 M2"),
        ("M2|gleis 2", "M2"),
        ("北京南|北京南站|北京南火车站|Bei Jing Nan|běijīngnán|BJN", "1"),
        ("chongqing|cq", "CQW"),
        ("lu'an|liuan", "UAH"),
        ("xi'an|Xi’an", "XAY"),
        ("lvliang|Lüliang|lyuliang", "LHV"),
        ("luliang", "LRM"),
    ] {
        for text in texts.split('|') {
            assert_eq!(origins(&directory, text), stops, "{text}");
        }
    }
    for text in ["", "-", "Paris", "Hbf", "beij"] {
        assert!(directory.place(text).is_none(), "{text}");
    }
}

#[test]
fn a_station_list_adds_cities_and_settles_readings() {
    for list in [LIST.into(), zip([("lists/stations.csv".into(), LIST.into())])] {
        let directory = listed(everywhere(), list).directory();
        for text in ["北京", "北京市", "beijing", "BJ"] {
            assert_eq!(origins(&directory, text), "BJP 1", "{text}");
        }
        for (text, stop) in [("北京站", "BJP"), ("bji", "BJP"), ("bj", "bj"), ("lan", "UAH")] {
            assert_eq!(origins(&directory, text), stop, "{text}");
        }
        assert!(directory.place("liuan").is_none());
    }
    let cities = listed(everywhere(), "sname,cname\n北京南,北京\n北京,北京\n");
    assert_eq!(origins(&cities.directory(), "beijing"), "BJP 1");
    listed(everywhere(), "name,city\nParis,Paris\n").is_refused(&["feed/list: no row"]);
    listed(everywhere(), "name,city\n北京,a\n北京,b\n").is_refused(&["line 3", "line 2 too"]);
}

#[test]
fn suggestions_are_stations_exact_first_then_busiest() {
    let directory = listed(star("1 1 BJP M1 M2 MTL"), LIST).directory();
    let ids = |prefix, most| {
        let stops = directory.suggest(prefix, most);
        stops.iter().map(|stop| &*stop.id).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(ids("北", 9), "1 BJP");
    assert_eq!(ids("北京", 9), "BJP 1");
    assert_eq!(ids("Bei J", 1), "1");
    assert_eq!(ids("m", 9), "MUC MTL");
    assert_eq!((ids("hb", 9), ids("gleis", 9)), ("MUC".into(), "MUC".into()));
    assert_eq!((ids("", 9), ids("zz", 9)), (String::new(), String::new()));
}

fn journeys(railway: &Railway, from: &str, to: &str, date: &str) -> Vec<String> {
    let directory = railway.directory();
    let rides = rides(&directory, from, to, date);
    rides.iter().map(|ride| format!("{} {}", ride.run.id(), departure(ride))).collect()
}

#[test]
fn a_journey_goes_by_the_day_on_which_the_traveller_leaves() {
    let long = Railway::new().trips(&[("slow,mondays,K1,", "A 20:00, B 270:30, C 271:00")]);
    assert_eq!(journeys(&long, "A", "C", DATE), ["rail~K1~20300107 2030-01-07T20:00:00+08:00"]);
    assert_eq!(
        journeys(&long, "B", "C", "2030-01-18"),
        ["rail~K1~20300107 2030-01-18T06:30:00+08:00"]
    );
    assert!(journeys(&long, "B", "C", DATE).is_empty());
    assert!(journeys(&long, "C", "A", DATE).is_empty());
}

#[test]
fn the_origins_own_calendar_counts() {
    let stops = "stop_id,stop_timezone\nA,Asia/Karachi\nB,Asia/Tokyo\nC,\n";
    let trips = [("fast,mondays,G1,", "A 1:00, B 23:30, C 23:50")];
    let railway = Railway::new().file("stops.txt", stops).trips(&trips);
    assert_eq!(
        journeys(&railway, "A", "C", "2030-01-06"),
        ["rail~G1~20300107 2030-01-06T22:00:00+05:00"]
    );
    assert_eq!(
        journeys(&railway, "B", "C", "2030-01-08"),
        ["rail~G1~20300107 2030-01-08T00:30:00+09:00"]
    );
}

#[test]
fn no_run_is_lost_or_repeated_when_clocks_change() {
    let railway = Railway::new()
        .edit("agency.txt", "Asia/Shanghai", "Europe/Berlin")
        .trips(&[("fast,daily,G1,", "A 0:30, B 5:00")]);
    assert_eq!(
        journeys(&railway, "A", "B", "2030-03-30"),
        [
            "rail~G1~20300330 2030-03-30T00:30:00+01:00",
            "rail~G1~20300331 2030-03-30T23:30:00+01:00"
        ]
    );
    assert!(journeys(&railway, "A", "B", "2030-03-31").is_empty());
    assert_eq!(
        journeys(&railway, "A", "B", "2030-10-27"),
        ["rail~G1~20301027 2030-10-27T01:30:00+02:00"]
    );
}

#[test]
fn each_number_is_one_journey_on_a_shared_run() {
    let calls = "A 8:00, B 9:00, A 10:00, C 11:00";
    let directory = Railway::new()
        .trips(&[
            ("fast,daily,1,D31", calls),
            ("fast,mondays,2,D31", calls),
            ("fast,daily,3,D34", calls),
            ("fast,daily,4,D35", "A 8:00, B 9:00, A 10:00, C 11:00 0 1"),
        ])
        .directory();
    let found = rides(&directory, "A", "C", DATE);
    let found: Vec<_> =
        found.iter().map(|r| (&*r.trip.name, &*r.run.train.key, r.legs.from)).collect();
    assert_eq!(found, [("D31", "1", 2), ("D34", "1", 2)]);
    assert_eq!(rides(&directory, "A", "A", DATE).len(), 3, "a round trip");
}

#[test]
fn a_search_covers_every_timetable() {
    let mut bus = Railway::new()
        .file("stops.txt", "stop_id,stop_name\n7,Cedar\n8,Elm\n9,Ash\n")
        .trips(&[("slow,daily,X,", "9 7:00, 8 8:00, 7 9:00")]);
    bus.0.text = bus.0.text.replace("'rail'", "'bus'");
    let directory = Directory::new(Arc::new(merge(&Railway::new().catalog(), bus.draft()).0));
    let offers = |from, to| -> Vec<String> {
        rides(&directory, from, to, DATE).iter().map(|ride| ride.run.id().to_string()).collect()
    };
    assert_eq!(offers("Ash", "Cedar"), ["bus~X~20300107", "rail~G1~20300107"]);
    assert!(offers("Birch", "Elm").is_empty());
    assert_eq!(directory.suggest("elm", 5)[0].id.as_str(), "8");
}

#[test]
fn dates_are_read_only_with_the_year_first() {
    for text in [
        "2019-01-05",
        "20190105",
        "2019/01/05",
        " 2019-1-5 ",
        "2019.1.05",
        "2019年1月5日",
        "２０１９－１－５",
    ] {
        assert_eq!(parse_date(text).unwrap().date().to_string(), "2019-01-05", "{text}");
    }
    for text in
        ["", "01/05/2019", "19-1-5", "2019115", "2019-02-30", "2019-1/5", "2019-+1-5", "2019年"]
    {
        assert_eq!(parse_date(text), None, "{text}");
    }
}

#[test]
fn a_station_is_found_by_the_name_that_its_list_gives() {
    let list = "telecode,name,city\nMTL,蒙特利尔,Québec\nKE,Kaschau,\n";
    let directory = listed(everywhere(), list).directory();
    for (text, stop) in
        [("蒙特利尔", "MTL"), ("蒙特利尔站", "MTL"), ("Montreal", "MTL"), ("kaschau", "KE")]
    {
        assert_eq!(origins(&directory, text), stop);
    }
}
