//! Seating plans, shared capacities, and the examples.

use std::path::Path;

use onsale_catalog::{Bundle, compile, merge};
use onsale_engine::catalog::{Catalog, Closeness, Event, Mark, Seating};
use serde_json::{Value, json};

use crate::support::{HEAD, assert_says, zip};

const ALL: &str = "class = [{ id = 'all', price = '1', categories = ['X', 'Y'] }]";

/// Seats as a number, a category and an x.
fn row(number: &str, seats: &[(u32, &str, f64)]) -> Value {
    let seat = |&(number, category, x): &(u32, &str, f64)| json!({"seat_number": number.to_string(), "category": category, "position": {"x": x, "y": 0}});
    let seats: Vec<Value> = seats.iter().map(seat).collect();
    json!({"row_number": number, "position": {"x": 10, "y": 20}, "seats": seats})
}

fn plan(zones: &[(&str, Vec<Value>)]) -> Value {
    let zone = |(id, rows): &(&str, Vec<Value>)| json!({"zone_id": id, "name": format!("Block {id}"), "position": {"x": 100, "y": 200}, "rows": rows});
    let zones: Vec<Value> = zones.iter().map(zone).collect();
    json!({"categories": [{"name": "X"}, {"name": "Y"}], "zones": zones})
}

fn one_row(seats: &[(u32, &str, f64)]) -> Value {
    plan(&[("A", vec![row("1", seats)])])
}

fn bundle(plan: impl Into<Vec<u8>>, rest: &str) -> Bundle {
    let event = "[[event]]\nid = 'gala'\nname = 'Gala'\nstarts = '2035-01-01T19:30'";
    Bundle {
        name: "catalog.toml".into(),
        text: format!("{HEAD}{event}\nplan = 'hall'\n{rest}"),
        files: [("hall".to_owned(), plan.into())].into(),
    }
}

fn event(plan: impl Into<Vec<u8>>, rest: &str) -> Event {
    compile(&bundle(plan, rest)).unwrap_or_else(|error| panic!("{error}")).events.remove(0)
}

#[track_caller]
fn is_refused(plan: impl Into<Vec<u8>>, rest: &str, words: &[&str]) {
    assert_says(&compile(&bundle(plan, rest)).expect_err("it compiled").to_string(), words);
}

fn seating(event: &Event, class: usize) -> &Seating {
    event.classes[class].capacity.seating().unwrap()
}

/// With a bar at each aisle and a slash after each row.
fn drawn(seating: &Seating) -> String {
    let mut text = seating.label(0).to_string();
    for seat in 1..seating.size() {
        text += match seating.closeness(seat - 1, seat, 2) {
            Closeness::SideBySide => " ",
            Closeness::AcrossTheAisle => " | ",
            _ => " / ",
        };
        text += &seating.label(seat);
    }
    text
}

#[test]
fn front_rows_of_all_zones_come_first_however_they_are_listed() {
    let rows = |numbers: &[&str]| numbers.iter().map(|n| row(n, &[(1, "X", 0.0)])).collect();
    let plan = plan(&[("A", rows(&["10", "2", "1"])), ("B", rows(&["AA", "Z", "2"]))]);
    let event = event(plan.to_string(), ALL);
    assert_eq!(drawn(seating(&event, 0)), "A-1-1 / A-2-1 / B-2-1 / A-10-1 / B-Z-1 / B-AA-1");
}

#[test]
fn neighbours_and_aisles_are_found_by_position() {
    let seats = [(2, "X", 75.5), (5, "X", 0.0), (1, "X", 50.0), (3, "X", 25.0), (4, "X", 150.0)];
    let event = event(one_row(&seats).to_string(), ALL);
    assert_eq!(drawn(seating(&event, 0)), "A-1-4 | A-1-2 A-1-1 A-1-3 A-1-5");
    let seats: Vec<_> = seating(&event, 0).seats().collect();
    let aisles: Vec<_> = seats.iter().map(|seat| seat.position.marks.has(Mark::Aisle)).collect();
    assert_eq!(aisles, [true, true, false, false, true]);
    assert_eq!(seats[1].point, Some((186, 220)));
}

#[test]
fn seats_round_a_table_keep_their_order() {
    let mut plan = one_row(&[1, 2, 3, 4, 5, 6].map(|number| (number, "X", 0.0)));
    for index in 0..6 {
        let (y, x) = (index as f64 * std::f64::consts::TAU / 6.0).sin_cos();
        plan["zones"][0]["rows"][0]["seats"][index]["position"] =
            json!({"x": x * 30.0, "y": y * 30.0});
    }
    let event = event(plan.to_string(), ALL);
    assert_eq!(drawn(seating(&event, 0)), "A-1-1 A-1-2 A-1-3 A-1-4 A-1-5 A-1-6");
}

#[test]
fn a_seat_of_another_class_parts_its_neighbours() {
    let plan = one_row(&[(1, "X", 0.0), (2, "X", 25.0), (3, "Y", 50.0), (4, "X", 75.0)]);
    let classes = "class = [{ id = 'x', price = '1', categories = ['X'], zones = ['Block A'] },\n\
                   { id = 'y', price = '2', categories = ['Y'], zones = ['A'] }]";
    let event = event(plan.to_string(), classes);
    assert_eq!([0, 1].map(|class| drawn(seating(&event, class))), ["A-1-1 A-1-2 | A-1-4", "A-1-3"]);
}

#[test]
fn a_plan_may_be_zipped_or_have_a_byte_order_mark() {
    let text = one_row(&[(1, "X", 0.0)]).to_string();
    let zipped = |names: &[&str]| zip(names.iter().map(|n| (n.to_string(), text.clone().into())));
    let plain = event(&*text, ALL);
    assert_eq!(event(zipped(&["a/Hall.JSON", "__MACOSX/a/._Hall.JSON", "notes.txt"]), ALL), plain);
    assert_eq!(event(format!("\u{feff}{text}"), ALL), plain);
    is_refused(zipped(&["a.json", "b.json"]), ALL, &["hall: it holds 2 .json files"]);
}

#[test]
fn a_faulty_plan_is_refused_with_its_seat() {
    let refused = |plan: Value, words| is_refused(plan.to_string(), ALL, &[words]);
    refused(one_row(&[(1, "X", 0.0), (1, "X", 25.0)]), "`A-1-1`: another seat has this");
    refused(one_row(&[(7, "Gold", 0.0)]), "`A-1-7`: no category `Gold`");
    refused(one_row(&[(1, "X", 1e300)]), "`A-1-1`: it is far outside");
    refused(one_row(&[]), "has no seats");
    refused(plan(&[("A", vec![row(" ", &[(1, "X", 0.0)])])]), "is blank");
    let mut twins = one_row(&[(1, "X", 0.0), (2, "X", 25.0)]);
    (0..2).for_each(|at| twins["zones"][0]["rows"][0]["seats"][at]["seat_guid"] = json!("g"));
    refused(twins, "`A-1-2`: `A-1-1` has its seat_guid");
    is_refused("{\"categories\": [],\n\"zones\": [{}]}", ALL, &["`rows`", "line 2"]);
}

#[test]
fn a_plan_and_a_file_have_a_limit_of_seats() {
    let of_size = |size: usize| {
        let seat =
            |n| format!(r#"{{"seat_number":{n},"category":"X","position":{{"x":{n},"y":0}}}}"#);
        let seats = (1..=size).map(seat).collect::<Vec<_>>().join(",");
        let corner = r#"{"rows":[{"row_number":1,"seats":[SEATS]}]}"#;
        let zones = [corner.replace("SEATS", &seats), corner.replace("SEATS", &seat(1))].join(",");
        format!(r#"{{"categories":[{{"name":"X"}}],"zones":[{zones}]}}"#)
    };
    let class = "class = [{ id = 'corner', price = '1', zones = ['2'] }]\n";
    is_refused(of_size(200_000), class, &["200,001 seats are over the limit"]);
    let date = |n| {
        format!("[[event]]\nid='e{n}'\nname='E'\nstarts='2035-01-01T19:30'\nplan='hall'\n{class}")
    };
    let season = class.to_owned() + &(1..=500).map(date).collect::<String>();
    is_refused(of_size(9_999), &season, &["over 5,000,000 seats"]);
}

#[test]
fn classes_must_fit_the_plan() {
    let plan =
        plan(&[("A", vec![row("1", &[(1, "X", 0.0)])]), ("B", vec![row("1", &[(1, "Y", 0.0)])])]);
    for (keys, words) in [
        ("categories = ['Z']", "no category `Z`; it has `X`, `Y`"),
        ("zones = ['C']", "no zone `C`; it has `A`, `B`"),
        ("zones = ['A'], categories = ['Y']", "no seat of the plan fits"),
        (
            "zones = ['A'] }, { id = 'b', price = '1', categories = ['X']",
            "`A-1-1` is in class `a` too",
        ),
        ("capacity = 5", "no class has seats of the plan"),
    ] {
        is_refused(
            plan.to_string(),
            &format!("class = [{{ id = 'a', price = '1', {keys} }}]"),
            &[words],
        );
    }
    let mut planless = bundle("", ALL);
    planless.text = planless.text.replace("plan = 'hall'", "");
    assert_says(&compile(&planless).unwrap_err().to_string(), &["give the event a `plan`"]);
}

#[test]
fn a_shared_capacity_is_on_each_class_that_it_names() {
    let plan = one_row(&[(1, "X", 0.0)]).to_string();
    let sharing = |rest: &str| {
        format!(
            "shared = [{{ id = 'floor', capacity = 8, classes = {rest} }}]\n\
             class = [{{ id = 'a', price = '1', zones = ['A'] }},\n\
             {{ id = 'b', price = '1', capacity = 6 }}, {{ id = 'c', price = '1', capacity = 6 }}]"
        )
    };
    let classes = event(&*plan, &sharing("['b', 'c']")).classes;
    let [a, b, c] = [0, 1, 2].map(|class| &classes[class].bounds.shared);
    assert!(a.is_empty() && b == c);
    assert_eq!((b[0].size, b[0].classes.join(" ")), (8, "b c".to_owned()));
    for (rest, words) in [
        ("['b', 'd']", "no class `d`"),
        ("['b', 'b']", "`b` is listed twice"),
        ("[]", "the list is empty"),
        ("['b'] }, { id = 'floor', capacity = 1, classes = ['c']", "another shared capacity"),
    ] {
        is_refused(&*plan, &sharing(rest), &["line 8", words]);
    }
}

#[test]
fn a_real_sports_hall_is_read() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/seating-plan.zip");
    let Ok(plan) = std::fs::read(&path) else {
        return eprintln!("skipped: there is no {}", path.display());
    };
    let classes = "class = [{ id = 'vip', price = '3', categories = ['VIP'] },\n\
                   { id = 'one', price = '2', categories = ['Kategorie I'] },\n\
                   { id = 'two', price = '1', categories = ['Kategorie II'] }]";
    let tiers = event(&*plan, classes);
    assert_eq!([0, 1, 2].map(|class| seating(&tiers, class).size()), [81, 310, 861]);
    // Block D lists its rows back to front.
    let block = event(plan, "class = [{ id = 'd', price = '1', zones = ['Block D'] }]");
    let row_of = |label: &str| label.split('-').nth(1).unwrap().parse::<u32>().unwrap();
    let rows: Vec<u32> = seating(&block, 0).seats().map(|seat| row_of(&seat.label)).collect();
    assert!(rows.is_sorted() && rows.len() == 198 && rows[197] == 14, "{rows:?}");
}

#[test]
fn the_examples_compile_and_can_be_sold_together() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let folders = examples.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut catalog = Catalog::default();
    for folder in folders.filter(|path| path.is_dir()) {
        let draft = Bundle::read(&folder.join("catalog.toml")).and_then(|bundle| compile(&bundle));
        let changes;
        (catalog, changes) = merge(&catalog, draft.unwrap_or_else(|e| panic!("{folder:?}: {e}")));
        // Each has a `[shop]` of its own.
        assert!(changes.iter().all(|one| one.created || one.kind == "shop"), "{changes:?}");
    }
    let concert = &catalog.event("aurora-shanghai").unwrap().classes;
    let sizes: Vec<u32> = concert.iter().map(|class| class.capacity.size()).collect();
    assert_eq!(sizes, [22, 46, 30, 4, 6, 4, 200, 50]);
    let waves = &catalog.event("kettle").unwrap().classes[0].held_back.waves;
    assert_eq!(waves.iter().map(|wave| wave.size).collect::<Vec<_>>(), [50; 5]);
    assert_eq!(catalog.exam("service").unwrap().rooms.len(), 3);
}

#[test]
fn a_class_that_names_no_part_of_the_plan_has_all_of_it() {
    let plan = one_row(&[(1, "X", 0.0), (2, "Y", 1.0)]).to_string();
    let with = |more: &str| {
        format!("class = [{{ id = 'a', price = '1' }}, {{ id = 'b', price = '1'{more} }}]")
    };
    assert_eq!(seating(&event(&*plan, &with(", capacity = 9")), 0).size(), 2);
    is_refused(&*plan, &with(""), &["is in class `a` too"]);
    is_refused(&*plan, &with(", seats = []"), &["delete the class"]);
}
