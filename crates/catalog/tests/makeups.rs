//! Seats by label, and make-ups by route, trip and date.

use std::path::Path;

use onsale_catalog::{Bundle, compile, merge, parse_date};
use onsale_engine::catalog::{Catalog, Class, Mark, Timetable};

use crate::support::{Railway, keys};

fn class(id: &str, rest: &str) -> String {
    format!("[[timetable.class]]\nid = '{id}'\n{rest}\n")
}

/// With two seats in each coach.
fn coaches(id: &str, coaches: &str) -> String {
    class(id, &format!("base_price = '5'\nrows = 1\nlayout = 'AB'\ncoaches = {coaches}"))
}

fn railway(parts: &[&str]) -> Railway {
    Railway::new().settings(&parts.concat()).trips(&[
        ("fast,daily,G1,G1", "A 8:00, B 9:00"),
        ("fast,daily,g3,G3", "A 9:00, B 10:00"),
        ("slow,daily,K1,K1", "A 8:00, B 11:00"),
    ])
}

fn classes<'a>(rail: &'a Timetable, key: &str, date: &str) -> &'a [Class] {
    let train = rail.network.trains.iter().find(|train| train.key.as_str() == key).unwrap();
    &rail.makeups[train.makeup_on(parse_date(date).unwrap()) as usize]
}

/// Like `first [1], second [2, 3]`.
fn consist(rail: &Timetable, key: &str, date: &str) -> String {
    let part = |class: &Class| match class.capacity.seating() {
        Some(seating) => format!("{} {:?}", class.id, seating.grid().unwrap().coaches),
        None => format!("{} {}", class.id, class.capacity.size()),
    };
    classes(rail, key, date).iter().map(part).collect::<Vec<_>>().join(", ")
}

fn labels(class: &Class) -> Vec<String> {
    class.capacity.seating().unwrap().seats().map(|seat| seat.label.to_string()).collect()
}

#[test]
fn exceptions_never_move_the_coaches_of_other_classes() {
    let rail = railway(&[
        &coaches("first", "2"),
        &coaches("second", "2"),
        &class("first", "dates = ['2030-02-01..2030-02-09', 2030-03-01]\ncoaches = 3"),
        &class("second", "dates = ['2030-02-09..2030-02-10']\ncoaches = 3"),
        &class("first", "trips = ['G3']\ncoaches = 1"),
        &class("first", "routes = ['K']\ndates = ['2030-03-01']\ncoaches = 0"),
    ]);
    let rail = rail.timetable();
    for (key, date, expected) in [
        ("G1", "2030-01-31", "first [1, 2], second [3, 4]"),
        ("G1", "2030-02-01", "first [1, 2, 5], second [3, 4]"),
        ("G1", "2030-02-09", "first [1, 2, 5], second [3, 4, 6]"),
        ("G1", "2030-02-10", "first [1, 2], second [3, 4, 5]"),
        ("G1", "2030-02-11", "first [1, 2], second [3, 4]"),
        ("g3", "2030-01-31", "first [1], second [3, 4]"),
        ("g3", "2030-03-01", "first [1, 2, 5], second [3, 4]"),
        ("K1", "2030-03-01", "second [3, 4]"),
    ] {
        assert_eq!(consist(&rail, key, date), expected, "{key} on {date}");
    }
}

#[test]
fn an_exception_keeps_what_it_does_not_state() {
    let quota =
        "name = 'Second'\nprice_per_km = '1'\n[[timetable.class.quota]]\nsize = '50%'\nto = 'B'\n";
    let rail = railway(&[
        &coaches("second", "[2, 1, 5]"),
        quota,
        &class("second", "trips = ['G1']\ncoaches = 4"),
        &class("second", "routes = ['K']\ncapacity = 20\nbase_price = '2'"),
    ]);
    let rail = rail.timetable();
    let facts = ["g3", "G1", "K1"].map(|key| {
        let class = &classes(&rail, key, "2030-01-01")[0];
        assert_eq!(class.name, "Second");
        (class.base_price.0, class.price_per_km.0, class.held_back.quotas[0].size)
    });
    assert_eq!(facts, [(500, 100, 3), (500, 100, 4), (200, 0, 10)]);
    assert_eq!(consist(&rail, "G1", "2030-01-01"), "second [1, 2, 5, 6]");
}

#[test]
fn a_class_may_be_carried_on_some_dates_or_trips_alone() {
    let standing = class("standing", "base_price = '1'\ncapacity = 0");
    let rail = railway(&[
        &standing,
        &class("standing", "trips = ['K1']\ndates = ['2030-05-01']\ncapacity = 7"),
    ]);
    let rail = rail.timetable();
    assert_eq!(keys(&rail), ["K1"]);
    assert_eq!(
        ["2030-05-01", "2030-05-02"].map(|day| consist(&rail, "K1", day)),
        ["standing 7", ""]
    );
}

#[test]
fn a_table_for_one_number_of_a_train_applies_to_the_train() {
    let rail = railway(&[&coaches("a", "1"), &class("a", "trips = ['G4']\ncoaches = 2")])
        .trips(&[("fast,daily,G1,G1", "A 8:00, B 9:00"), ("fast,daily,G4,G4", "A 8:00, B 9:00")]);
    assert_eq!(consist(&rail.timetable(), "G1", "2030-01-01"), "a [1, 2]");
}

#[test]
fn named_seats_leave_their_classes() {
    let sleeper = class("sleeper", "routes = ['G']\nbase_price = '9'\nrows = 1\nberths = 'LMU'");
    let wheelchair =
        class("chair", "base_price = '5'\nwheelchair = true\nseats = ['2-1b', '03-1L']");
    let rail =
        railway(&["blocked = ['01-1B..02-1A']\n", &coaches("a", "2"), &sleeper, &wheelchair]);
    let rail = rail.timetable();
    let fast = classes(&rail, "G1", "2030-01-01");
    assert_eq!(
        fast.iter().map(|c| labels(c).join(" ")).collect::<Vec<_>>(),
        ["01-1A", "03-1M 03-1U", "02-1B 03-1L"]
    );
    let chair = fast[2].capacity.seating().unwrap();
    assert!(fast[2].bounds.for_wheelchairs && chair.position(1).marks.has(Mark::Lower));
    assert_ne!(chair.position(0).section, chair.position(1).section);
    assert_eq!(labels(&classes(&rail, "K1", "2030-01-01")[1]), ["02-1B"]);
}

#[test]
fn mistakes_in_makeups_are_refused() {
    let seats = |id, list| class(id, &format!("base_price = '1'\nseats = {list}"));
    let dated = |dates| class("a", &format!("dates = {dates}\ncoaches = 3"));
    for (settings, more, words) in [
        (
            "blocked = ['01-1A', '09-1A']\n",
            String::new(),
            "line 6, column 11 (blocked): no seat `09-1A`",
        ),
        ("blocked = ['01-1A..01-9A']\n", String::new(), "no seat `01-9A` to end the range"),
        ("blocked = ['01-1A..03-1A']\n", coaches("b", "1"), "from one class into another"),
        ("", seats("b", "['01-1C']"), "(seats): no seat `01-1C`"),
        (
            "",
            seats("b", "['01-1A']") + &seats("c", "['01-1A..01-1B']"),
            "class `b` has `01-1A` too",
        ),
        ("blocked = ['01-1A']\n", "reserve = 4".into(), "the class has 3 places"),
        (
            "",
            dated("['2030-01-01..2030-01-05']") + &dated("['2030-01-05']"),
            "two classes called `a`",
        ),
        ("", dated("['2030-01-05..2030-01-01']"), "a first and a last"),
        ("", dated("[]"), "the list is empty"),
        ("", class("a", "trips = ['G9']"), "no trip `G9`"),
        ("", class("a", "trips = ['G1']\nroutes = ['K']"), "none of `trips`"),
        ("", class("b", "trips = ['G1']\ncapacity = 2"), "class `b` has no price"),
        ("", coaches("b", "[3, 3]"), "each once"),
        ("", coaches("b", "[2, 3]"), "share seats"),
        ("", class("b", "base_price = '1'\nrows = 1\nberths = 'L U'"), "from the floor up"),
    ] {
        railway(&[settings, &coaches("a", "2"), &more]).is_refused(&[words]);
    }
}

#[test]
fn changes_name_their_trains_dates_and_seats() {
    let second = coaches("a", "2");
    let before = railway(&[&second]).catalog();
    let changes = |parts: &[&str]| merge(&before, railway(parts).draft()).1.remove(0).details;
    let capacity = "class a: capacity 4 (coaches 1-2, row 1, AB) ->";
    assert_eq!(
        changes(&[&second, &class("a", "dates = ['2030-02-01..2030-02-09']\ncoaches = [1, 2, 5]")]),
        [format!("on 2030-02-01..2030-02-09: {capacity} 6 (coaches 1-2 and 5, row 1, AB)")]
    );
    assert_eq!(
        changes(&[&second, &class("a", "trips = ['G3']\ncoaches = 1")]),
        [format!("on G3: {capacity} 2 (coach 1, row 1, AB)")]
    );
    assert_eq!(
        changes(&["blocked = '02-1A'\n", &second]),
        [format!("{capacity} 3 (numbered)"), "class a: 1 seat removed (02-1A)".into()]
    );
}

#[test]
fn the_example_railway_applies_once() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/railway/catalog.toml");
    let draft = compile(&Bundle::read(&path).unwrap()).unwrap();
    let rail = &draft.timetables[0];
    let sizes = |key, date| {
        let classes = classes(rail, key, date).iter();
        classes.map(|c| format!("{} {}", c.id, c.capacity.size())).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(sizes("G3", "2027-01-29"), "business 15, first 56, second 533, wheelchair 2");
    assert_eq!(sizes("G1", "2027-01-30"), "first 56, second 713, wheelchair 2");
    assert_eq!(sizes("D701", "2027-01-30"), "soft_seat 144, hard_sleeper 264, soft_sleeper 36");
    let stored = merge(&Catalog::default(), draft.clone()).0.encode();
    assert_eq!(merge(&Catalog::decode(&stored).unwrap(), draft).1, []);
}
