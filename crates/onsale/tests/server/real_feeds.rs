//! Published feeds, against facts counted from their rows by other means. The feeds may not be
//! redistributed, so they sit beside the repository, in `../shared/data/`.

use std::io::Write;
use std::path::Path;

use serde_json::Value;

use crate::harness::*;

/// A server that sells `feed`, with its clock some days before the dates that are asked about.
fn selling(feed: &str, now: &'static str, settings: &str) -> Option<Server> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !data.is_dir() {
        // Written directly, since the test runner hides what a passing test prints.
        let mut stderr = std::io::stderr();
        writeln!(stderr, "skipped: data absent: ../shared/data/{feed}.gtfs.zip").unwrap();
        return None;
    }
    let mut site = Site::new();
    site.now = Some(now);
    std::os::unix::fs::symlink(data, site.path("data")).unwrap();
    let rail = RAIL.replace("'feed'", &format!("'data/{feed}.gtfs.zip'\n{settings}"));
    let rail = rail.replace("presale_days = 3", "presale_days = 15");
    Some(site.selling(&format!("{HEADER}{rail}coaches = 11\nrows = 20\nlayout = 'ABC DF'")))
}

/// Checks the count and the first departure, and buys a ticket on that train.
#[track_caller]
fn check(server: &Server, [from, to]: [&str; 2], count: usize, first: &str) -> Vec<Value> {
    let journeys = server.journeys(from, to, &first[..10]);
    assert_eq!((journeys.len(), text(&journeys[0]["departs"])), (count, first));
    assert!(journeys.is_sorted_by_key(|journey| time(&journey["departs"])));
    let order = server.buy(&Form::for_journey(&journeys[0]));
    assert_eq!(order["tickets"][0]["departs"], first);
    assert_eq!(order["total"], journeys[0]["classes"][0]["price"]);
    journeys
}

#[test]
fn china_is_searched_by_id_name_city_pinyin_and_initials() {
    let stations = "stations = 'data/china-rail-extras.zip'";
    let Some(server) = selling("china-rail-2019", "2019-10-10T00:00:00Z", stations) else { return };
    let first = check(&server, ["VNP", "AOH"], 40, "2019-10-15T06:36:00+08:00").remove(0);
    assert_eq!(first["train"], "G101");
    let search = |from, to| server.journeys(from, to, "2019-10-15");
    let by_id = search("VNP", "AOH");
    assert_eq!(by_id[0]["classes"][0]["available"], 1099);
    assert_eq!(search("北京南", "上海虹桥"), by_id);
    assert_eq!(search("beijingnan", "shanghaihongqiao"), by_id);
    // Other stations have these initials too.
    let by_initials = search("bjn", "shhq");
    assert!(by_id.iter().all(|journey| by_initials.contains(journey)));
    let by_city = search("北京", "上海");
    assert!(by_city.len() > by_id.len() && by_city.contains(&by_id[0]));
    assert_eq!(search("beijing", "shanghai"), by_city);
    assert_eq!(server.get("/v1/stops?q=shanghaihong")["stops"][0]["id"], "AOH");
}

#[test]
fn via_rail_keeps_its_boarding_rules_and_sells_trips_of_over_64_legs() {
    let Some(server) = selling("via-rail-canada", "2022-07-10T00:00:00Z", "") else { return };
    check(&server, ["119", "226"], 6, "2022-07-15T06:40:00-04:00");
    check(&server, ["226", "332"], 4, "2022-07-15T09:00:00-04:00");

    // Vancouver to Toronto has 66 legs, and Washago is the last stop on the way.
    let [from, late, to] = ["8", "59", "119"];
    let mut week = (13..20).flat_map(|day| server.journeys(from, to, &format!("2022-07-{day}")));
    let journey = week.next().unwrap();
    server.buy(&Form::for_journey(&journey));
    let last_leg = format!("{}?from={late}&to={to}", text(&journey["offer"]));
    assert_eq!(server.counts(&last_leg), Counts { available: 1099, held: 0, sold: 1 });
    server.site.audit().succeeds();
}

#[test]
fn in_germany_a_parent_station_stands_for_its_platforms() {
    let Some(server) = selling("germany-long-distance", "2025-11-12T00:00:00Z", "") else { return };
    check(&server, ["78293", "42736"], 14, "2025-11-18T02:58:00+01:00");
    assert!(server.journeys("377396", "78293", "2025-11-18").is_empty());
}

#[test]
fn slovakia_runs_by_calendar_dates_alone() {
    let Some(server) = selling("slovakia-zssk", "2024-11-22T00:00:00Z", "") else { return };
    check(&server, ["132068", "136002"], 11, "2024-11-27T05:27:00+01:00");
}

#[test]
fn the_official_sample_has_a_removed_date_and_frequencies() {
    let Some(server) = selling("official-sample", "2007-06-01T00:00:00Z", "") else { return };
    check(&server, ["BEATTY_AIRPORT", "BULLFROG"], 1, "2007-06-05T08:00:00-07:00");
    assert!(server.journeys("BEATTY_AIRPORT", "BULLFROG", "2007-06-04").is_empty());
    let shuttles =
        check(&server, ["STAGECOACH", "BEATTY_AIRPORT"], 32, "2007-06-05T06:00:00-07:00");
    assert_ne!(shuttles[0]["offer"], shuttles[1]["offer"]);
}
