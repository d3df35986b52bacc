//! The feed of events.

use serde_json::{Value, json};

use crate::harness::*;

fn types(events: &[Value]) -> String {
    events.iter().map(|event| text(&event["type"])).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_feed_has_all_that_was_answered_and_nothing_about_anybody() {
    let server = gala(5);
    assert_eq!(
        server.staff().get("/v1/events").json,
        json!({"events": [], "next": 0, "has_more": false})
    );
    let form = Form::new(GALA).with("/contact/email", "li@example.org");
    let order = server.hold(&form);
    assert_eq!(types(&server.events("")), "order.held");
    let payment = server.confirm(&order);
    server.succeed(&payment);
    server.succeed(&payment);
    server.cancel(&order).is(200);

    let events = server.events("");
    assert_eq!(types(&events), "order.held order.paid order.cancelled refund.owed refund.returned");
    let data = json!({"seller": "default", "number": 5, "order": order.id(), "amount": "100.00",
        "currency": "CNY", "test": true});
    assert_eq!((&events[4]["data"], events[4].as_object().unwrap().len()), (&data, 4));
    assert!(text(&events[4]["timestamp"]).starts_with("2030-02-28T22:0"));
    assert_eq!(server.crash_and_restart().events(""), events);
}

#[test]
fn a_reader_who_follows_next_during_a_sale_gets_each_event_once() {
    let server = Site::new().exempt().selling_gala(200);
    let read = at_once(5, |thread| {
        let (mut orders, mut after) = (Vec::new(), 0);
        if thread > 0 {
            orders.extend((0..50).map(|_| server.hold(&Form::new(GALA)).id().to_owned()));
        } else {
            wait_until("all 200 are read", || {
                let page = server.staff().get(&format!("/v1/events?after={after}&limit=7")).is(200);
                assert!(page.list("events").len() == 7 || page["has_more"] == false);
                for event in page.list("events") {
                    orders.push(text(&event["data"]["order"]).to_owned());
                    assert_eq!(event["data"]["number"], orders.len());
                }
                after = page["next"].as_u64().unwrap();
                after == 200
            });
        }
        orders
    });
    let mut placed = read[1..].concat();
    placed.sort_unstable();
    assert_eq!(read[0], placed);
}

#[test]
fn each_seller_has_its_own_numbers_and_each_store_its_own_ids() {
    let [server, other_store] = [(); 2].map(|()| Site::embedded().selling_gala(1));
    let opera = event("opera", "", "capacity = 1");
    server.apply(&format!("seller = 'west'\n{HEADER}{opera}")).succeeds();
    for (server, offer) in [(&server, GALA), (&server, "opera"), (&other_store, GALA)] {
        server.hold(&Form::new(offer));
    }
    let feeds =
        [server.events("seller=default"), server.events("seller=west"), other_store.events("")];
    assert!(feeds.iter().all(|feed| feed.len() == 1 && feed[0]["data"]["number"] == 1));
    let [a, b, c] = feeds.each_ref().map(|feed| text(&feed[0]["id"]));
    assert!(a != b && a != c && b != c && !a.contains('.'));
    assert_mentions(&server.staff().get("/v1/events").is(422).body, &["default", "west"]);
}

#[test]
fn a_page_that_cannot_be_given_is_refused_with_the_cause() {
    let server = gala(1);
    server.hold(&Form::new(GALA));
    assert!(server.events("after=1").is_empty());
    for (query, cause) in [
        ("after=2", "the last event is 1"),
        ("after=18446744073709551615", "the last event is 1"),
        ("after=-1", "after"),
        ("limit=0", "1 to 1000"),
        ("limit=1001", "1 to 1000"),
        ("seller=east", "name one of default"),
        ("cursor=1", "cursor"),
    ] {
        let reply = server.staff().get(&format!("/v1/events?{query}"));
        assert_eq!(reply["code"], "invalid_form", "{query}");
        assert_mentions(&reply.body, &[cause]);
    }
}
