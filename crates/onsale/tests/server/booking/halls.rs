//! Seats in a hall, and what limits a show besides its classes.

use serde_json::json;

use super::steps::*;
use crate::harness::*;

fn naming(seats: &[&str]) -> Form {
    let with = |form: Form, (at, &seat)| form.with(&format!("/attendees/{at}/seat"), seat);
    seats.iter().enumerate().fold(Form::new(GALA).for_people(seats.len()), with)
}

fn seats(client: &Client, query: &str) -> Reply {
    client.get(&format!("/v1/offers/gala/seats?class={query}"))
}

#[test]
fn named_seats_go_to_one_buyer_and_all_or_none() {
    let server = gala_with("blocked = ['1D']", "rows = 1\nlayout = 'ABCD'");
    let answers = at_once(4, |_| server.order(&naming(&["1B"])).status);
    assert_eq!(answers.iter().filter(|&&status| status == 201).count(), 1, "{answers:?}");
    let refusal = server.order(&naming(&["1A", "1B"])).refused(409, "seat_taken");
    assert_eq!(refusal["field"], "attendees[1].seat");
    is_invalid(&server, &naming(&["1D"]), "attendees[0].seat");
    is_invalid(&server, &naming(&["1A", "1A"]), "attendees[1].seat");
    is_invalid(&server, &willing(&naming(&["1A"])), "attendees");

    let listed = seats(&server, "standard").is(200);
    assert_eq!(column(listed.list("seats"), "label"), json!(["1A", "1B", "1C"]));
    assert_eq!(column(listed.list("seats"), "free"), json!([true, false, true]));
    assert_eq!(server.buy(&naming(&["1C", "1A"])).seats(), ["1C", "1A"]);
    server.passes_audit();
}

#[test]
fn a_large_class_is_listed_in_pages() {
    let stock =
        format!("rows = 600\nlayout = 'ABCDEFGHJK'{}", class("lawn", "1.00", "capacity = 9"));
    let server = gala_with("", &stock);
    server.hold(&naming(&["501B"]));
    let first = seats(&server, "standard").is(200);
    let last = seats(&server, &format!("standard&after={}", first["next"])).is(200);
    assert_eq!([first.list("seats").len(), last.list("seats").len()], [5000, 1000]);
    assert!(last["next"].is_null());
    let taken: Vec<_> =
        last.list("seats").iter().filter(|seat| seat["free"] == false).cloned().collect();
    assert_eq!(column(&taken, "label"), json!(["501B"]));
    assert!(seats(&server, "standard&after=4294967295").is(200).list("seats").is_empty());
    seats(&server, "lawn").refused(422, "invalid_form");
}

#[test]
fn the_best_seats_leave_no_single_one_stranded_while_there_are_others() {
    let server = gala_with("", "rows = 2\nlayout = 'ABCDE'");
    let party = |people| server.hold(&Form::new(GALA).for_people(people)).seats().join(" ");
    assert_eq!([2, 2, 3, 2, 1].map(party), ["1A 1B", "2A 2B", "1C 1D 1E", "2C 2D", "2E"]);
}

#[test]
fn classes_that_share_a_floor_sell_out_together_and_serve_each_others_line() {
    let shared = "shared = [{ id = 'floor', capacity = 3, classes = ['standard', 'early'] }]";
    let server =
        gala_with(shared, &format!("capacity = 3{}", class("early", "80.00", "capacity = 2")));
    let early = server.buy(&Form::new(GALA).with("/class", "early").for_people(2));
    assert_eq!(server.counts(GALA).available, 1);
    server.order(&Form::new(GALA).for_people(2)).refused(409, "sold_out");
    server.buy(&Form::new(GALA));
    let entry = wait_for(&server, &Form::new(GALA).for_people(2));
    let server = server.crash_and_restart();
    server.cancel(&early).is(200);
    assert_eq!(server.status(&entry), "paid");
    server.order(&Form::new(GALA).with("/class", "early")).refused(409, "sold_out");
    server.passes_audit();
}

#[test]
fn a_tours_limit_holds_across_its_shows_also_after_one_is_over() {
    let tour = "limit_group = 'tour'";
    let encore = event("encore", tour, "capacity = 5").replace("03-10T", "03-30T");
    let server = Site::new().selling(
        &(gala_catalog(tour, "capacity = 5") + &encore + &event("other", "", "capacity = 5")),
    );
    let first = server.buy(&Form::new("encore").for_mei());
    server.order(&Form::new(GALA).for_mei()).refused(409, "person_limit");
    server.buy(&Form::new("other").for_mei());
    server.cancel(&first).is(200);
    server.buy(&Form::new(GALA).for_mei());
    server.advance(15 * DAY);
    let server = server.crash_and_restart();
    server.order(&Form::new("encore").for_mei()).refused(409, "person_limit");
    server.passes_audit();
}

#[test]
fn a_named_hold_is_seen_and_sold_only_with_its_key_until_it_is_given_up() {
    let hall = "rows = 1\nlayout = 'ABC'";
    let kept = class("guests", "10.00", "seats = ['1A', '1B']\nkept_for = 'sponsor'");
    let server = gala_with("", &format!("{hall}{kept}"));
    let [sponsor, other] = ["sponsor", "other"].map(|name| server.institution(name));
    let classes = |client: &Client| column(client.offer(GALA).list("classes"), "id");
    let guest = || Form::new(GALA).with("/class", "guests").dated(server.now());
    for client in [&server.anonymous(), &other] {
        assert_eq!(classes(client), json!(["standard"]));
        assert_eq!(seats(client, "guests").body, seats(client, "unheard_of").body);
        assert_eq!(client.post("/v1/orders", &guest()).status, seats(client, "guests").status);
    }
    for client in [&sponsor, &server.clerk(), &server.staff()] {
        assert_eq!(classes(client), json!(["standard", "guests"]));
    }
    assert_eq!(server.get("/v1/listings")["events"][0]["price_from"], "100.00");
    let order = sponsor.post("/v1/orders", &guest()).is(201);
    assert_eq!(order.seats(), ["1A"]);

    assert_eq!(server.buy(&Form::new(GALA)).seats(), ["1C"]);
    let entry = wait_for(&server, &Form::new(GALA));
    server.apply(&gala_catalog("", &format!("{hall}{}", kept.replace(", '1B'", "")))).succeeds();
    assert_eq!(server.refresh(&entry).seats(), ["1B"]);
    server.passes_audit();
}
