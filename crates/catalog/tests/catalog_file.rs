//! The keys of a catalog file.

use onsale_catalog::Bundle;
use onsale_engine::catalog::{Capacity, Class, Event, Fare, FareRate};
use onsale_engine::values::Amount;

use crate::support::{HEAD, Railway, SECOND, keys};

const GALA: &str = r#"[[event]]
id = "gala"
name = "New Year Gala"
starts = "2035-01-01T19:30"
#settings
[[event.class]]
id = "standard"
price = "553.00"
capacity = 1000
"#;

pub fn gala(edits: &[(&str, &str)]) -> Railway {
    let text = edits.iter().fold(format!("{HEAD}{GALA}"), |text, (old, new)| {
        assert!(text.contains(old));
        text.replace(old, new)
    });
    Railway(Bundle { name: "catalog.toml".into(), text, ..Bundle::default() })
}

pub fn event(edits: &[(&str, &str)]) -> Event {
    gala(edits).draft().events.remove(0)
}

/// The first and last seat of each class.
fn labels(classes: &[Class]) -> Vec<String> {
    let seatings = classes.iter().filter_map(|class| class.capacity.seating());
    seatings.map(|seats| format!("{} {}", seats.label(0), seats.label(seats.size() - 1))).collect()
}

#[test]
fn what_is_left_out_has_its_default() {
    let draft = gala(&[]).draft();
    let (event, class) = (&draft.events[0], &draft.events[0].classes[0]);
    assert_eq!(draft.seller.as_str(), "default");
    assert_eq!(event.starts.to_string(), "2035-01-01T11:30:00Z");
    assert_eq!((event.sale_opens, event.sale_closes), (None, event.starts));
    let terms = &event.terms;
    assert_eq!((terms.hold_seconds, terms.per_person, terms.max_attendees), (600, 1, 5));
    assert_eq!((class.name.as_str(), class.base_price), ("standard", Amount(55_300)));
    assert_eq!(class.capacity, Capacity::Counted(1000));

    let rail = Railway::new().timetable();
    assert_eq!(
        (rail.name.as_str(), rail.presale_days, rail.terms.hold_seconds),
        ("rail", 15, 1800)
    );
}

#[test]
fn terms_are_read() {
    let settings = "per_person = 2\nmax_attendees = 50\nmax_total = '2000'\ndoor = 'open'\n\
                    fares = { student = '75%', child = '50 %' }";
    let terms = event(&[("#settings", settings)]).terms;
    assert_eq!((terms.per_person, terms.max_attendees), (2, 50));
    assert_eq!(terms.max_total, Some(Amount(200_000)));
    let rate = |fare, percent| FareRate { fare, percent, conditions: Default::default() };
    assert_eq!(terms.fares, [rate(Fare::Child, 50), rate(Fare::Student, 75)]);
    for (hold, seconds) in [("90s", 90), ("1h30m", 5400), ("2d", 172_800), ("10 minutes", 600)] {
        let terms = event(&[("#settings", &format!("hold = '{hold}'"))]).terms;
        assert_eq!(terms.hold_seconds, seconds);
    }
}

#[test]
fn every_spelling_of_an_instant_agrees() {
    for written in [
        "'2035-01-01 19:30'",
        "'2035/1/1 19:30'",
        "'2035-01-01 6:30-05:00'",
        "'2035-01-01T19:30:00+08:00'",
        "'2035-01-01T11:30Z'",
        "2035-01-01T19:30:00",
        "2035-01-01 19:30",
        "2035-01-01T06:30:00-05:00",
    ] {
        assert_eq!(event(&[("\"2035-01-01T19:30\"", written)]), event(&[]), "{written}");
    }
}

#[test]
fn a_local_time_must_name_one_instant() {
    let berlin = |time| gala(&[("Asia/Shanghai", "Europe/Berlin"), ("2035-01-01T19:30", time)]);
    berlin("2035-03-25T02:30").is_refused(&["line 6, column 10 (starts)", "skip"]);
    berlin("2035-10-28T02:30").is_refused(&["twice", "add an offset"]);
    berlin("2035-10-28").is_refused(&["no time of day"]);
    let starts = berlin("2035-10-28T02:30+01:00").draft().events[0].starts;
    assert_eq!(starts.to_string(), "2035-10-28T01:30:00Z");
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (old, new, place, cause) in [
        ("capacity", "capasity", "catalog.toml line 11, column 1", "unknown field `capasity`"),
        ("\"553.00\"", "553.00", "line 10, column 9 (price)", "quote it: \"553.00\""),
        ("553.00", "553.005", "line 10", "CNY has 2 decimal places"),
        ("price = \"553.00\"", "", "line 9", "has no `price`"),
        ("price", "base_price", "(base_price)", "is for timetables"),
        ("1000", "100_000_001", "(capacity)", "0 to 100,000,000"),
        ("1000", "-1", "(capacity)", "`-1`"),
        ("1000", "1000\nrows = 2", "line 12", "counted or numbered"),
        ("capacity = 1000", "rows = 2", "line 9", "has no size"),
        ("capacity = 1000", "rows = 2\nlayout = 'ABA'", "(layout)", "each once"),
        ("capacity = 1000", "rows = 201\nseats_per_row = 1000", "line 9", "201,000 numbered"),
        ("CNY", "RMB", "line 1, column 12 (currency)", "ISO 4217"),
        ("Asia/Shanghai", "Beijing", "line 2", "IANA"),
        ("currency = \"CNY\"", "", "line 1", "missing field `currency`"),
        ("\"gala\"", "\"a~b\"", "line 4", "1 to 64"),
        ("\"gala\"", "\"..\"", "line 4", "not only dots"),
        ("\"gala\"", "\"gala", "line 4", "string"),
        ("\"gala\"", "“gala”", "line 4", "plain ASCII"),
        ("[[event]]", "[event]", "line 3", "double brackets"),
        ("#settings", "hold = '31d'", "(hold)", "30 days"),
        ("#settings", "hold = 600", "(hold)", "\"10m\""),
        ("#settings", "per_person = 0", "(per_person)", "from 1"),
        ("#settings", "max_attendees = 51", "(max_attendees)", "to 50"),
        ("#settings", "fares = { dog = '5%' }", "(dog)", "adult, child"),
        ("#settings", "fares.child = '101%'", "line 7", "\"100%\""),
        (
            "#settings",
            "sale_opens = 2034-01-01T10:00\nsale_closes = 2034-01-01T10:00",
            "(sale_closes)",
            "after sale_opens",
        ),
    ] {
        gala(&[(old, new)]).is_refused(&[place, cause]);
    }
}

#[test]
fn events_and_timetables_share_one_namespace() {
    let clash = format!("{SECOND}{}", GALA.replace("gala", "rail"));
    Railway::new().settings(&clash).is_refused(&["line 4", "is called `rail`"]);
}

#[test]
fn an_events_rows_are_numbered_on() {
    let hall = |pin: &str| {
        let stalls = format!(
            "rows = 2\nlayout = 'ab c'\n\
             [[event.class]]\nid = 'stalls'\nprice = '1'\nrows = 3\n{pin}"
        );
        gala(&[("capacity = 1000", &stalls)])
    };
    let classes = hall("seats_per_row = 12").draft().events.remove(0).classes;
    assert_eq!(labels(&classes), ["1A 2C", "R3-1 R5-12"]);
    let places = &classes[0].capacity.seating().unwrap().grid().unwrap().places;
    assert_eq!(places.iter().map(|place| place.bench).collect::<Vec<_>>(), [0, 0, 1]);
    let pinned = hall("layout = 'CD'\nfirst_row = 10").draft();
    assert_eq!(labels(&pinned.events[0].classes), ["1A 2C", "10C 12D"]);
    hall("layout = 'CD'\nfirst_row = 2").is_refused(&["`standard` and `stalls` share seats"]);
}

fn class(id: &str, coaches: u32, more: &str) -> String {
    let seats = format!("coaches = {coaches}\nrows = 2\nlayout = 'A F'");
    format!("[[timetable.class]]\nid = '{id}'\nbase_price = '1'\n{seats}\n{more}\n")
}

fn two_routes(slow_calls: &str, classes: &[String]) -> Railway {
    let trips = [("fast,daily,G1,", "A 8:00, B 9:00"), ("slow,daily,K1,", slow_calls)];
    Railway::new().trips(&trips).settings(&classes.concat())
}

#[test]
fn routes_narrow_classes_into_makeups() {
    let railway = |classes: &[String]| two_routes("A 8:00, B 11:00", classes);
    let rail = railway(&[
        class("first", 1, "routes = ['G']"),
        class("second", 7, "routes = ['fast']"),
        class("second", 3, "routes = ['slow']"),
    ])
    .timetable();
    let makeup = |train: usize| labels(&rail.makeups[rail.network.trains[train].makeup as usize]);
    assert_eq!(makeup(0), ["01-1A 01-2F", "02-1A 08-2F"]);
    assert_eq!(makeup(1), ["01-1A 03-2F"]);

    assert_eq!(keys(&railway(&[class("hard", 1, "routes = ['K']")]).timetable()), ["K1"]);
    railway(&[class("a", 1, "routes = ['K', 'Z']")]).is_refused(&["column 16", "no route `Z`"]);
    railway(&[class("a", 1, "routes = ['slow']"), class("a", 1, "routes = ['K']")])
        .is_refused(&["two classes"]);
    railway(&[class("a", 2, ""), class("b", 1, "first_coach = 2")]).is_refused(&["share seats"]);
    let halves = railway(&[class("a", 1, ""), class("b", 1, "first_coach = 1\nfirst_row = 3")]);
    assert_eq!(labels(&halves.timetable().makeups[0]), ["01-1A 01-2F", "01-3A 01-4F"]);
    let no_trains = Railway::new().settings(&class("a", 1, "routes = ['K']"));
    no_trains.is_refused(&["no trip has both a class and two stops"]);
}

#[test]
fn one_train_on_two_routes_gets_the_smaller_makeup() {
    let classes = [class("big", 8, "routes = ['G']"), class("small", 2, "routes = ['K']")];
    let rail = two_routes("A 8:00, B 9:00", &classes).timetable();
    assert_eq!((rail.network.trains.len(), rail.network.trains[0].trips.len()), (1, 2));
    assert_eq!(
        rail.makeups.iter().map(|makeup| labels(makeup)).collect::<Vec<_>>(),
        [["01-1A 02-2F"]]
    );
}
