//! The figures of a running sale.

use serde_json::{Value, json};

use crate::harness::*;

fn live(client: &Client, path: &str) -> Reply {
    client.get(&format!("/v1/live{path}")).is(200)
}

fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(field).unwrap().clone()).collect()
}

#[test]
fn a_sellers_staff_see_their_own_figures_refusals_and_alerts_and_no_others() {
    let server = gala(3);
    server
        .apply(&format!("seller = 'club'\n{HEADER}{}", event("gig", "", "capacity = 9")))
        .succeeds();
    server.buy(&Form::new(GALA).for_people(2));
    let payment = server.confirm(&server.hold(&Form::new(GALA)));
    server.order(&Form::new(GALA)).refused(409, "sold_out");
    server.order(&Form::new("nothing")).refused(404, "unknown_offer");
    server.staff().post("/v1/offers/gig/pause", &json!({})).is(200);
    server.queue(&Form::new("gig"));
    server
        .post(&format!("/v1/test/payments/{payment}/succeed"), &json!({"amount": "1.00"}))
        .is(200);

    let [theatre, club] = ["default", "club"].map(|id| server.member("finance", Some(id)));
    let own = live(&server.with_key(&theatre), "");
    assert_eq!(
        ["sold", "held", "available", "queued"].map(|name| &own["figures"][name]),
        [2, 1, 0, 0]
    );
    assert_eq!(own["node"]["forms"], json!({"placed": 2, "sold_out": 1}));
    assert_eq!(own["node"]["forms_of_no_seller"], json!({}));
    let other = live(&server.with_key(&club), "");
    assert_eq!(["sold", "available", "queued"].map(|name| &other["figures"][name]), [0, 9, 1]);
    assert_eq!(other["node"]["forms"], json!({"queued": 1}));
    let all = live(&server.staff(), "?seller=club");
    assert_eq!(all["node"]["forms_of_no_seller"], json!({"unknown_offer": 1}));

    let at_writer = |key: &str| live(&server.writer().with_key(key), "")["node"].clone();
    let has_alert = |key: &str| at_writer(key)["alerts"].to_string().contains("wrong_payments");
    wait_until("the alert fires", || has_alert(&theatre));
    assert!(!has_alert(&club));
    assert_eq!(at_writer(&theatre)["payments"], json!({"paid": 1, "wrong_amount": 1}));
    assert_eq!(at_writer(&club)["payments"], json!({}));
    let batches = each(&at_writer(&theatre)["batches"], "/count");
    assert!(batches.as_array().unwrap().iter().map(|n| n.as_u64().unwrap()).sum::<u64>() >= 4);

    let club = server.with_key(&club);
    assert_eq!(each(&live(&club, "/offers")["offers"], "/state"), json!(["paused"]));
    for path in [
        "?seller=default",
        "/offers?seller=default",
        "/offers/gala",
        "/offers/gala/seats?class=standard",
    ] {
        club.get(&format!("/v1/live{path}")).refused(403, "other_seller");
    }
}

#[test]
fn events_are_listed_a_page_at_a_time_and_those_that_are_over_keep_their_figures() {
    let later = (10..40)
        .map(|n| event(&format!("show{n}"), "", "capacity = 1").replace("03-10T", "05-10T"));
    let server =
        Site::new().selling(&(gala_catalog("", "capacity = 5") + &later.collect::<String>()));
    let staff = server.staff();
    server.buy(&Form::new(GALA));
    let first = live(&staff, "/offers");
    assert_eq!((first.list("offers").len(), &first["total"]), (25, &json!(31)));
    assert_eq!(first["offers"][0]["id"], GALA);
    assert_eq!(live(&staff, "/offers?skip=25").list("offers").len(), 6);
    assert_eq!(each(&live(&staff, "/offers?q=THE+SHOW22")["offers"], "/id"), json!(["show22"]));

    server.advance(20 * DAY);
    assert_eq!(live(&staff, "")["figures"]["sold"], 0);
    let over = live(&staff, "/offers?over=true");
    assert_eq!(
        (each(&over["offers"], "/state"), each(&over["offers"], "/figures/sold")),
        (json!(["over"]), json!([1]))
    );
}

#[test]
fn a_run_shows_each_leg_and_each_ticket_on_a_seat() {
    let server = railway("rows = 1\nlayout = 'A'");
    let staff = server.staff();
    server.buy(&Form::ride(&run("G1"), "A", "B"));
    server.hold(&Form::ride(&run("G1"), "B", "C"));

    let runs = live(&staff, &format!("/offers?within=rail&date={TOMORROW}"));
    assert_eq!(each(&runs["offers"], "/name"), json!(["K3", "G1 / G2", "K4"]));
    assert_eq!(each(&runs["offers"], "/figures/available"), json!([1, 0, 1]));
    assert_eq!(live(&staff, "/offers?within=rail&q=baoding")["total"], 1);
    assert_eq!(live(&staff, "/offers/rail")["figures"]["held"], 1);

    let path = format!("/offers/{}", run("G1"));
    let train = live(&staff, &path);
    assert_eq!(each(&train["stops"], "/name"), json!(["Anyang", "Baoding", "Cangzhou", "Dezhou"]));
    assert_eq!(train["classes"][0]["counts"]["loads"], json!([1, 1, 0]));
    let seats = live(&staff, &format!("{path}/seats?class=standard"));
    assert_eq!(each(&seats["seats"], "/taken"), json!([[[0, 1], [1, 2]]]));

    staff.post("/v1/offers/rail/pause", &json!({})).is(200);
    let train = live(&staff, &path);
    assert_eq!((&train["state"], &train["paused"]), (&json!("paused"), &json!(false)));
    for path in ["?within=rail&date=soon", "/rail/seats?class=standard"] {
        staff.get(&format!("/v1/live/offers{path}")).refused(422, "invalid_form");
    }
}

#[test]
fn a_large_class_comes_in_pages() {
    let server = gala_with("", "rows = 101\nseats_per_row = 20");
    let page =
        |skip| live(&server.staff(), &format!("/offers/gala/seats?class=standard&skip={skip}"));
    assert_eq!([0, 2000, 9000].map(|skip| page(skip).list("seats").len()), [2000, 20, 0]);
    let label = page(2000)["seats"][3]["label"].clone();
    server.hold(&Form::new(GALA).with("/attendees/0/seat", label));
    assert_eq!(page(2000)["seats"][3]["taken"], json!([[0, 1]]));
    assert!(page(0).list("seats").iter().all(|seat| seat["taken"] == json!([])));
}

#[test]
fn a_timetable_shows_what_is_still_to_be_released() {
    let server = railway("capacity = 10\nreserve = 3\nwave = [{ id = 'late', size = 2 }]");
    let staff = server.staff();
    let class = |id: &str| live(&staff, &format!("/offers/{id}"))["classes"][0].clone();
    assert_eq!(each(&class("rail")["waves"], "/id"), json!(["late"]));
    for what in
        [json!({"class": "standard", "wave": "late"}), json!({"class": "standard", "reserve": 1})]
    {
        staff.post("/v1/offers/rail/release", &what).is(200);
    }
    for id in ["rail", &run("G1")] {
        assert_eq!((&class(id)["waves"], &class(id)["reserve_released"]), (&json!([]), &json!(1)));
    }
}
