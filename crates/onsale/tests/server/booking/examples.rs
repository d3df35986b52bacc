//! Buying from the catalogs in `examples/`.

use serde_json::json;

use super::steps::*;
use crate::harness::*;

fn selling(example: &str) -> Server {
    let server = Site::new().start();
    let path = format!("{}/../../examples/{example}/catalog.toml", env!("CARGO_MANIFEST_DIR"));
    server.run(&["apply", &path]).succeeds();
    server
}

#[test]
fn the_railway_sells_every_class_at_the_price_that_it_shows() {
    let server = selling("railway");
    let mut sold = Vec::new();
    for journey in server.journeys("北京", "上海", "2030-03-08") {
        for class in journey["classes"].as_array().unwrap() {
            if !sold.contains(&class["id"]) {
                let form = Form::for_journey(&journey).with("/class", class["id"].clone());
                let order =
                    server.buy(&form.with("/attendees/0/wheelchair", class["wheelchair"] == true));
                assert_eq!([&order["status"], &order["total"]], [&json!("paid"), &class["price"]]);
                sold.push(class["id"].clone());
            }
        }
    }
    assert_mentions(
        &json!(sold).to_string(),
        &["business", "wheelchair", "standing", "soft_sleeper"],
    );
    server.passes_audit();
}

#[test]
fn a_family_goes_from_beijing_to_hefei_with_one_change() {
    let server = selling("railway");
    assert!(server.journeys("北京", "合肥", "2030-03-08").is_empty());
    let found = server.get("/v1/connections?from=北京&to=合肥&date=2030-03-08&people=2").is(200);
    let found = found.list("connections");
    let length = |one: &serde_json::Value| {
        time(&one["rides"][1]["arrives"]).duration_since(time(&one["rides"][0]["departs"]))
    };
    assert!(found.len() > 1 && found.is_sorted_by_key(length));
    for connection in found {
        let family = form_for(connection).for_people(3);
        let family =
            family.with("/attendees/1/born", "2020-05-01").with("/attendees/2/born", "2029-05-01");
        let fares = column(server.buy(&family).list("tickets"), "fare");
        assert_eq!(fares, json!(["adult", "child", "infant", "adult", "child", "infant"]));
    }
    server.passes_audit();
}

#[test]
fn the_concert_sells_a_seat_from_its_plan_and_one_date_to_each_person() {
    let (server, show) = (selling("concert"), "aurora-shanghai");
    let classes = column(server.offer(show).list("classes"), "id");
    assert_eq!(
        classes,
        json!(["premium", "stalls", "balcony", "wheelchair", "standing", "early-entry"])
    );
    let seats = || {
        server.get(&format!("/v1/offers/{show}/seats?class=stalls")).is(200).list("seats").to_vec()
    };
    let seat = seats().swap_remove(3);
    assert!(seat["free"] == true && seat["point"].is_array(), "{seat}");
    let form = Form::new(show).for_mei().with("/class", "stalls");
    let order = server.buy(&form.with("/attendees/0/seat", seat["label"].clone()));
    assert_eq!((order.seats(), text(&order["total"])), (vec![text(&seat["label"])], "680.00"));
    assert_eq!(seats()[3]["free"], false);
    let again = Form::new("aurora-chengdu").for_mei().with("/class", "rear");
    server.order(&again).refused(409, "person_limit");
    assert_eq!(server.buy(&Form::new(show).with("/class", "standing"))["total"], "240.00");
    server.passes_audit();
}

#[test]
fn an_exam_is_listed_in_place_of_its_posts() {
    let server = selling("exam");
    let listings = server.get("/v1/listings").is(200);
    assert!(listings.list("events").is_empty());
    let exam = &listings.list("exams")[0];
    let posts = server.get(&format!("/v1/exams/{}/posts", text(&exam["id"]))).is(200);
    let offers = posts.list("posts").iter().map(|post| (post, server.offer(text(&post["offer"]))));
    for (post, offer) in offers {
        assert_eq!([&offer["exam"], &offer["on_sale"]], [&exam["id"], &exam["on_sale"]]);
        assert_eq!(offer["classes"][0]["uncapped"], post["capacity"].is_null());
    }
    assert!(server.get("/v1/listings?q=no-such-name").list("exams").is_empty());
}
