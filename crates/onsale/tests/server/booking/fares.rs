//! Children, infants and students.

use serde_json::{Value, json};

use super::steps::*;
use crate::harness::*;

const FARES: &str = "\
[timetable.fares.child]
pays = '50%'
under_age = 14
[timetable.fares.infant]
pays = '0%'
under_age = 6
[timetable.fares.student]
pays = '75%'
card = true
classes = ['standard']
dates = ['2030-03-01..2030-03-02']";

fn family_railway() -> Server {
    let first = "[[timetable.class]]\nid = 'first'\nbase_price = '200.00'\ncapacity = 5";
    railway_with(FARES, &format!("rows = 1\nlayout = 'ABC'\n{first}"))
}

/// An adult pays 55.00.
fn with_children(born: &[&str]) -> Form {
    let with = |form: Form, (&day, at)| form.with(&format!("/attendees/{at}/born"), day);
    born.iter().zip(1..).fold(ride("A", "B").for_people(born.len() + 1), with)
}

fn tickets(order: &Reply, field: &str) -> Value {
    column(order.list("tickets"), field)
}

#[test]
fn age_counts_on_the_day_of_travel() {
    let server = family_railway();
    let claimed = |born| with_children(&[born]).with("/attendees/1/fare", "child");
    is_invalid(&server, &claimed("2016-03-02"), "attendees[1].fare");
    is_invalid(&server, &claimed(""), "attendees[1].born");
    let order = server.buy(&with_children(&["2016-03-02", "2016-03-03"]));
    assert_eq!(tickets(&order, "fare"), json!(["adult", "adult", "child"]));
    assert_eq!(order["total"], "137.50");
    server.passes_audit();
}

#[test]
fn a_resident_number_tells_the_age() {
    let server = family_railway();
    let child = ride("A", "B").carrying("resident_id", "110105202001010015");
    assert_eq!(server.hold(&child)["total"], "27.50");
}

#[test]
fn each_adult_holds_one_infant_who_takes_no_seat() {
    let server = family_railway();
    let order = server.buy(&with_children(&["2028-01-01", "2027-01-01", "2020-01-01"]));
    assert_eq!(tickets(&order, "fare"), json!(["adult", "infant", "child", "child"]));
    assert_eq!(tickets(&order, "seat"), json!(["01-1A", null, "01-1B", "01-1C"]));
    assert_eq!(order["total"], "110.00");
    let server = server.crash_and_restart();
    assert_eq!(server.counts(&run("G1")), Counts { available: 0, held: 0, sold: 3 });

    let alone = ride("B", "C").with("/attendees/0/born", "2028-01-01");
    server.order(&alone.with("/attendees/0/fare", "infant")).refused(409, "infant_alone");
    let adult = json!({"tickets": [order["tickets"][0]["ticket"]]});
    server.post(&format!("/v1/orders/{}/cancel", order.id()), &adult).refused(409, "infant_alone");
    server.passes_audit();
}

#[test]
fn a_parent_with_an_infant_waits_for_one_seat() {
    let server = railway_with(FARES, ONE_SEAT);
    let holder = server.buy(&ride("A", "B"));
    let entry = wait_for(&server, &with_children(&["2028-01-01"]));
    server.cancel(&holder).is(200);
    let filled = server.refresh(&entry);
    assert_eq!(filled.standing(), ["paid", "55.00", "0.00"]);
    assert_eq!(tickets(&filled, "seat"), json!(["01-1A", null]));
    server.passes_audit();
}

#[test]
fn a_student_needs_a_card_and_the_right_class_and_date() {
    let server = family_railway();
    let student = ride("A", "B").with("/attendees/0/fare", "student");
    is_invalid(&server, &student, "attendees[0].card");
    let student = student.with("/attendees/0/card", "S-1234");
    is_invalid(&server, &student.with("/class", "first"), "attendees[0].fare");
    is_invalid(&server, &student.with("/offer", "rail~G1~20300303"), "attendees[0].fare");
    let order = server.buy(&student);
    assert_eq!(order["total"], "41.25");
    let later = json!({"offer": "rail~G1~20300303", "class": "standard", "from": "A", "to": "B"});
    let change = server.post(&format!("/v1/orders/{}/change", order.id()), &later);
    assert_mentions(&change.refused(422, "invalid_form").body, &["date"]);

    let offer = server.offer(&format!("{}?from=A&to=B", run("G1")));
    let terms = json!({"pays": "75%", "from_age": null, "under_age": null, "classes": ["standard"],
                       "dates": [["2030-03-01", "2030-03-02"]], "card": true});
    assert_eq!(offer["fares"]["student"], terms);
    let fares = column(offer.list("classes"), "fares");
    assert_eq!([&fares[0]["student"], &fares[1]["student"]], [&json!("41.25"), &Value::Null]);
}

#[test]
fn nobody_is_a_child_before_their_birth_or_an_escort_before_eighteen() {
    let server = family_railway();
    let with_infant = |born| with_children(&[born]).with("/attendees/1/fare", "infant");
    is_invalid(&server, &with_infant("2030-03-03"), "attendees[1].fare");
    let escorted = |born| with_infant("2028-01-01").with("/attendees/0/born", born);
    server.order(&escorted("2012-03-03")).refused(409, "infant_alone");
    assert_eq!(server.hold(&escorted("2012-03-02"))["total"], "55.00");
}

#[test]
fn refunding_the_adult_who_would_stay_with_an_infant_drops_the_others_change() {
    let server = family_railway();
    let order = server.buy(&with_children(&["1990-01-01", "2028-01-01"]));
    let dearer = json!({"offer": "rail~G1~20300303", "from": "A", "to": "D"});
    assert!(change(&server, &order, &[0], dearer).is(200)["change_due"].is_string());
    let other = json!({"tickets": [order["tickets"][1]["ticket"]]});
    let left = server.post(&format!("/v1/orders/{}/cancel", order.id()), &other).is(200);
    assert_eq!(tickets(&left, "state"), json!(["valid", "refunded", "valid"]));
    server.passes_audit();
}

#[test]
fn an_infant_changes_alone_only_to_join_an_adult() {
    let server = railway_with(FARES, TWO_SEATS);
    let order = server.buy(&with_children(&["1990-01-01", "2028-01-01"]));
    let next_day = || json!({"offer": "rail~G1~20300303", "from": "A", "to": "B"});
    change(&server, &order, &[2], next_day()).refused(409, "infant_alone");
    change(&server, &order, &[1], next_day()).is(200);
    server.buy(&Form::ride("rail~G1~20300303", "A", "B"));
    let changed = change(&server, &order, &[2], next_day()).is(200);
    let infant = &changed["tickets"][4];
    assert_eq!(
        json!([infant["fare"], infant["state"], infant["seat"]]),
        json!(["infant", "valid", null])
    );
    server.passes_audit();
}
