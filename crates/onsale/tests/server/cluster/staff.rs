//! What staff change through one node holds on every other at once. They call the API, since a
//! follower would catch up in the time that a command takes to end.

use super::*;

fn apply(node: &Client, catalog: &str) -> Reply {
    node.staff().post("/v1/catalog", &json!({"catalog": catalog}))
}

/// For a change through the writer, and for one through a follower.
fn each_way([a, b, c]: &[Server; 3], mut story: impl FnMut(usize, &Client, &Client)) {
    let ways = [(a, b), (b, c), (c, a)].repeat(3).into_iter().enumerate();
    ways.for_each(|(turn, (changed, other))| story(turn, &changed.staff(), other));
}

#[test]
fn a_new_offer_and_new_stock_sell_at_once() {
    each_way(&gala_nodes(&site(), 1), |turn, staff, other| {
        let offer = format!("fair-{turn}");
        for capacity in 1..=2 {
            let stock = format!("capacity = {capacity}");
            apply(staff, &format!("{HEADER}{}", event(&offer, "", &stock))).is(200);
            if capacity == 1 {
                other.offer(&offer);
            }
            other.hold(&Form::new(&offer));
        }
    });
}

#[test]
fn a_new_seller_sells_at_once() {
    let [a, b, c] = gala_nodes(&site(), 1);
    for (seller, staff, other, third) in [("east", &a, &b, &c), ("west", &b, &c, &a)] {
        apply(staff, &catalog_of(seller, seller)).is(200);
        let order = other.insist(&Form::new(seller));
        assert_eq!(third.status(&order), "held");
    }
    c.passes_audit();
}

#[test]
fn a_key_works_at_once_and_ends_at_once() {
    each_way(&gala_nodes(&site(), 99), |_, staff, other| {
        let issued = staff.post("/v1/keys", &json!({"name": "school", "role": "institution"}));
        let school = other.with_key(text(&issued["key"]));
        let order = school.hold(&Form::new(GALA));
        staff.post("/v1/keys/revoke", &json!({"name": "school"})).is(200);
        assert_ne!(school.look_up(order.id()).status, 200);
        school.order(&Form::new(GALA)).refused(401, "unauthorized");
    });
}

#[test]
fn a_pause_begins_and_ends_at_once() {
    each_way(&gala_nodes(&site(), 99), |_, staff, other| {
        staff.post("/v1/offers/gala/pause", &json!({})).is(200);
        let stored = other.queue(&Form::new(GALA));
        staff.post("/v1/offers/gala/resume", &json!({})).is(200);
        other.hold(&Form::new(GALA));
        assert_eq!(other.status(&stored), "held");
    });
}

#[test]
fn a_replaced_question_is_not_asked_again() {
    each_way(&gala_nodes(&site(), 99), |turn, staff, other| {
        let quiz = format!("[[event.quiz]]\nquestion = 'Song {turn}?'\nanswer = 'Song{turn}'");
        apply(staff, &gala_catalog(&quiz, "capacity = 99")).is(200);
        let question = other.question(&Value::Null).is(200);
        assert_eq!(question["question"], format!("Song {turn}?"));
        staff.hold(&Form::new(GALA).answering(&question, &format!("Song{turn}")));
    });
}

#[test]
fn the_test_clock_moves_for_all_at_once() {
    each_way(&gala_nodes(&site().exempt(), 1), |_, staff, other| {
        let (order, before) = (other.hold(&Form::new(GALA)), other.now());
        staff.advance(2 * HOUR);
        assert!(other.now().as_second() - before.as_second() >= i64::from(2 * HOUR));
        assert_eq!(other.status(&order), "expired");
    });
}

#[test]
fn of_two_sellers_that_claim_one_offer_id_at_once_one_gets_it() {
    let all: [_; 2] = gala_nodes(&site(), 1);
    for offer in ["fair", "ball", "show"] {
        let mut replies =
            at_once(2, |index| apply(&all[index], &catalog_of(["east", "west"][index], offer)));
        replies.sort_by_key(|reply| reply.status);
        assert_eq!(replies[0].status, 200, "{}", replies[0].body);
        assert_mentions(&replies[1].body, &["belongs to seller", text(&replies[0]["seller"])]);
    }
}
