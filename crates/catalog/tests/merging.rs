//! Applying a catalog over another.

use std::sync::Arc;

use onsale_catalog::{merge, parse_date};
use onsale_engine::catalog::{Catalog, Run};

use crate::support::{HEAD, Railway, SECOND, keys};

/// Applies `railway`, checks that doing so again changes nothing, and gives the lines shown.
fn apply(catalog: &mut Catalog, railway: &Railway) -> Vec<String> {
    let (merged, changes) = merge(catalog, railway.draft());
    *catalog = Catalog::decode(&merged.encode()).unwrap();
    assert_eq!(merge(catalog, railway.draft()).1, []);
    changes.into_iter().flat_map(|change| change.details).collect()
}

fn event(id: &str, settings: &str, price: &str) -> Railway {
    let mut railway = Railway::new();
    railway.0.text = format!(
        "{HEAD}[[event]]\nid = '{id}'\nname = 'Gala'\nstarts = 2035-01-01T19:30\n{settings}\n\
         [[event.class]]\nid = 'standard'\nprice = '{price}'\ncapacity = 1000\n"
    );
    railway
}

/// Trips from A to B, by id and hour.
fn shuttles(trips: &[(&str, u32)]) -> Railway {
    let trips: Vec<_> = (trips.iter())
        .map(|(id, hour)| (format!("fast,daily,{id},{id}"), format!("A {hour}:00, B {hour}:50")))
        .collect();
    Railway::new().trips(&trips.iter().map(|(trip, calls)| (&**trip, &**calls)).collect::<Vec<_>>())
}

#[test]
fn what_is_not_mentioned_or_not_changed_is_left_alone() {
    let before = Railway::new().catalog();
    let (after, changes) = merge(&before, event("gala", "", "553").draft());
    assert_eq!((changes.len(), &*changes[0].id, changes[0].kind), (1, "gala", "event"));
    assert!(changes[0].created);
    let (again, changes) = merge(&after, Railway::new().draft());
    assert_eq!(changes, []);
    assert!(Arc::ptr_eq(&before.timetables()[0], &again.timetables()[0]));
    assert!(Arc::ptr_eq(&after.events()[0], &again.events()[0]));
}

#[test]
fn an_events_changes_are_spelt_out() {
    let mut catalog = event("gala", "", "553").catalog();
    assert_eq!(
        apply(&mut catalog, &event("gala", "hold = '90m'", "600")),
        ["hold 10m -> 1h30m", "class standard: price 553.00 -> 600.00"]
    );
}

#[test]
fn codes_and_answers_are_only_counted() {
    let gala = |codes: &str, answer: &str| {
        let settings = format!(
            "door = 'room'\npresale.codes = [{codes}]\nlimits.phone.interval = '2s'\n\
             [[event.quiz]]\nquestion = 'Who?'\nanswer = '{answer}'"
        );
        event("gala", &settings, "553")
    };
    let mut catalog = Catalog::default();
    assert_eq!(
        apply(&mut catalog, &gala("'FAN1'", "Mei"))[1..7],
        [
            "door room (size 1,000)",
            "presale for the whole sale",
            "presale codes 1",
            "presale uses 1",
            "quiz questions 1",
            "limits.phone 120 a minute, 2000ms apart"
        ]
    );
    assert_eq!(
        apply(&mut catalog, &gala("'FAN2'", "Tom")),
        ["presale codes changed (still 1)", "quiz questions changed (still 1)"]
    );
    assert_eq!(apply(&mut catalog, &gala("'FAN2', 'FAN3'", "Tom")), ["presale codes 1 -> 2"]);
}

#[test]
fn what_is_held_back_is_reported_part_by_part() {
    let rail = |keys: &str| Railway::new().settings(&format!("{SECOND}{keys}"));
    let before = rail("reserve = 1\nwave = [{ size = 2, at = '+1h' }, { size = 3 }]");
    let mut catalog = Catalog::default();
    assert_eq!(
        apply(&mut catalog, &before)[1],
        "class second: price 5.00 CNY, capacity 9, reserve 1, 5 in 2 waves"
    );
    let after = rail("wave = [{ size = 2 }]\nallotment = [{ institution = 'school', size = 4 }]");
    assert_eq!(
        apply(&mut catalog, &after),
        [
            "class second: reserve 1 -> 0",
            "class second: wave 1 (2 at +1h) -> (2 for staff to release)",
            "class second: added allotment for school (4)",
            "class second: removed wave 2"
        ]
    );
}

#[test]
fn an_id_may_pass_from_a_timetable_to_an_event() {
    let mut catalog = Railway::new().catalog();
    let lines = apply(&mut catalog, &event("rail", "", "1"));
    assert_eq!(lines[0], "replaces the timetable with this id");
    assert_eq!((catalog.events().len(), catalog.timetables().len()), (1, 0));
}

#[test]
fn a_timetables_changes_are_counted() {
    assert_eq!(
        apply(&mut Catalog::default(), &Railway::new()),
        ["1 train (1 number), 3 stops", "class second: price 5.00 CNY, capacity 9"]
    );
    let edited = |file, old, new| Railway::new().edit(file, old, new);
    let seats = SECOND.replace("capacity = 9", "rows = 2\nlayout = 'AB C'");
    for (railway, line) in [
        (edited("stop_times.txt", "09:05", "09:06"), "1 train retimed (G1)"),
        (edited("stop_times.txt", "480", "481"), "1 train with other distances (G1)"),
        (edited("stop_times.txt", "B,2", "A,2"), "1 train with other stops (G1)"),
        (edited("trips.txt", "daily", "mondays"), "1 train with other dates (G1)"),
        (edited("trips.txt", "G1,G1", "G1,G7"), "1 train renumbered (G7)"),
        (edited("stops.txt", "Cedar", "Cypress,34,120\nD,Date"), "1 stop added (D), 1 renamed (C)"),
        (
            Railway::new().settings(&seats),
            "class second: capacity 9 -> 6 (coach 1, rows 1-2, AB C)",
        ),
    ] {
        assert_eq!(apply(&mut Railway::new().catalog(), &railway), [line]);
    }
}

#[test]
fn a_train_keeps_its_key_when_renumbered_or_retimed() {
    let mut catalog = shuttles(&[("G1", 8), ("G2", 9), ("G3", 10), ("G4", 11)]).catalog();
    // G1 moves into the times of G2, which moves on. G3 becomes G7, G4 goes and G5 comes.
    let lines = apply(&mut catalog, &shuttles(&[("G1", 9), ("G2", 12), ("G5", 13), ("G7", 10)]));
    assert_eq!(
        lines,
        ["1 train added (G5), 1 removed (G4), 2 retimed (G1, G2), 1 renumbered (G7)"]
    );
    assert_eq!(keys(&catalog.timetables()[0]), ["G1", "G2", "G5", "G3"]);
}

#[test]
fn a_stranger_never_takes_over_a_key() {
    let mut catalog = shuttles(&[("G1", 8)]).catalog();
    apply(&mut catalog, &shuttles(&[("G9", 8)]));
    assert_eq!(keys(&catalog.timetables()[0]), ["G1"]);
    apply(&mut catalog, &shuttles(&[("G1", 15)]));
    assert_eq!(
        keys(&catalog.timetables()[0]),
        ["G1.2"],
        "the 8:00's tickets are not for the 15:00"
    );
}

#[test]
fn identical_trains_kept_apart_do_not_swap_keys() {
    let apart =
        |trips| shuttles(trips).settings(&format!("merge_identical_trips = false\n{SECOND}"));
    let mut catalog = apart(&[("G2", 8), ("G3", 8)]).catalog();
    apply(&mut catalog, &apart(&[("G1", 8), ("G3", 8), ("G2", 8)]));
    assert_eq!(keys(&catalog.timetables()[0]), ["G1", "G2", "G3"]);
    apply(&mut catalog, &apart(&[("G1", 8), ("G2", 9), ("G3", 8)]));
    assert_eq!(keys(&catalog.timetables()[0]), ["G1", "G2", "G3"]);
}

#[test]
fn a_frequency_is_continued_departure_by_departure() {
    let hourly = |from: u32, until: u32| {
        let rows =
            format!("trip_id,start_time,end_time,headway_secs\nG1,{from}:00,{until}:00,3600");
        Railway::new().file("frequencies.txt", rows)
    };
    let mut catalog = hourly(6, 9).catalog();
    let lines = apply(&mut catalog, &hourly(7, 10).edit("stop_times.txt", "12:00", "12:10"));
    assert_eq!(lines, ["1 train added (G1), 1 removed (G1), 2 retimed (G1)"]);
    assert_eq!(keys(&catalog.timetables()[0]), ["G1-0700", "G1-0800", "G1-0900"]);
}

#[test]
fn a_train_that_arrives_a_day_later_is_another_train() {
    let mut catalog = shuttles(&[("G1", 8)]).catalog();
    apply(&mut catalog, &shuttles(&[("G1", 31)]));
    assert_eq!(keys(&catalog.timetables()[0]), ["G1"]);
    apply(&mut catalog, &shuttles(&[("G1", 55)]));
    assert_eq!(keys(&catalog.timetables()[0]), ["G1.2"]);
}

/// Trips as `service,id,number`, each with its time from A.
fn seasonal(trips: &[(&str, &str)]) -> Railway {
    let trips: Vec<_> = trips
        .iter()
        .map(|(trip, at)| (format!("fast,{trip}"), format!("A {at}, B 23:00")))
        .collect();
    let more = "mondays,1,0,0,0,0,0,0,20300101,20301231\nothers,0,1,1,1,1,1,1,20300101,20301231\n\
                early,1,1,1,1,1,1,1,20300101,20300109\nlate,1,1,1,1,1,1,1,20300110,99991230";
    Railway::new()
        .edit("calendar.txt", "mondays,1,0,0,0,0,0,0,20300101,20301231", more)
        .trips(&trips.iter().map(|(trip, calls)| (&**trip, &**calls)).collect::<Vec<_>>())
}

/// The key and trip of each run on a day of January 2030. The 7th and 14th are Mondays.
fn runs(catalog: &Catalog, day: u32) -> String {
    let (rail, day) = (&catalog.timetables()[0], parse_date(&format!("2030-01-{day:02}")).unwrap());
    let runs = rail.network.trains.iter().map(|train| Run::new(rail, train, day));
    let runs =
        runs.flat_map(|run| run.trips().map(move |trip| format!("{}={}", run.train.key, trip.id)));
    let mut runs: Vec<_> = runs.collect();
    runs.sort_unstable();
    runs.join(" ")
}

#[test]
fn a_key_follows_its_number_from_date_to_date() {
    let mut catalog = seasonal(&[("daily,a,G7", "8:00")]).catalog();
    let lines = apply(&mut catalog, &seasonal(&[("early,a,G7", "8:00"), ("late,x,G7", "8:02")]));
    assert_eq!(lines, ["1 train retimed (G7), 2 with other dates (G7)"]);
    assert_eq!([9, 10].map(|day| runs(&catalog, day)), ["a=a", "a=x"]);
    apply(&mut catalog, &seasonal(&[("late,x,G7", "8:02")]));
    assert_eq!(keys(&catalog.timetables()[0]), ["a"]);
    apply(&mut catalog, &seasonal(&[("daily,y,G7", "8:04")]));
    assert_eq!(keys(&catalog.timetables()[0]), ["a"]);
}

#[test]
fn one_trip_that_replaces_two_has_the_key_of_each_on_its_dates() {
    let apart = seasonal(&[("mondays,m,G7", "8:00"), ("others,o,G7", "9:00")]);
    let mut catalog = apart.catalog();
    for (trip, id) in [("daily,o,G7", "o"), ("daily,x,G7", "x")] {
        apply(&mut catalog, &seasonal(&[(trip, "9:00")]));
        for day in 1..=31 {
            assert_eq!(
                runs(&catalog, day),
                format!("{}={id}", if day % 7 == 0 { "m" } else { "o" })
            );
        }
    }
    apply(&mut catalog, &apart);
    assert_eq!(catalog.timetables(), apart.catalog().timetables());
}

#[test]
fn a_number_that_two_trains_have_on_one_date_decides_nothing() {
    let mut catalog = seasonal(&[("daily,a,S1", "8:00"), ("daily,b,S1", "9:00")]).catalog();
    apply(&mut catalog, &seasonal(&[("daily,a,S1", "8:00"), ("daily,c,S1", "15:00")]));
    assert_eq!(runs(&catalog, 9), "a=a c=c");
}

#[test]
fn a_stand_in_that_overlaps_its_train_has_another_key_on_those_dates() {
    let mut catalog = seasonal(&[("daily,a,G7", "8:00")]).catalog();
    apply(&mut catalog, &seasonal(&[("mondays,a,G7", "8:00"), ("late,x,G7", "8:02")]));
    assert_eq!([7, 13, 14].map(|day| runs(&catalog, day)), ["a=a", "a=x", "a=a x=x"]);
}
