//! Contacts and documents as people write them, their limits, and who may open an order.

use serde_json::json;

use crate::harness::*;

#[test]
fn contacts_are_accepted_as_people_write_them() {
    let server = gala(20);
    for (field, value) in [
        ("email", "a+b@example.org"),
        ("email", "li@example.photography"),
        ("phone", "19212345678"),
        ("phone", "19912345678"),
        ("phone", "138 0013 8000"),
        ("phone", "+44 20 7946 0958"),
        ("qq", "10001"),
    ] {
        server
            .hold(&Form::new(GALA).with("/contact", json!({"name": "买买提·艾力", field: value})));
    }
}

#[test]
fn two_spellings_of_one_document_are_one_person() {
    let server = gala(20);
    for (kind, first, second) in [
        ("resident_id", "11010519491231002X", "110105 491231 002"),
        ("passport", "E12345678", " e 1234-5678"),
        ("military_id", "军字第1234567号", "1234567"),
        ("hk_macao_permit", "H12345678", "h1234567801"),
        ("taiwan_permit", "01234567", "0123456702(B)"),
    ] {
        let order = server.hold(&Form::new(GALA).carrying(kind, first));
        let again = Form::new(GALA).carrying(kind, second);
        server.order(&again).refused(409, "person_limit");
        server.cancel(&order).is(200);
        server.hold(&again);
    }
}

#[test]
fn the_limit_per_person_counts_within_a_form_and_across_forms() {
    let pairs = event("pairs", "per_person = 2", "capacity = 9");
    let server = Site::new().selling(&[HEADER, &event(GALA, "", "capacity = 9"), &pairs].concat());
    let mei = Form::new(GALA).for_mei().0["attendees"][0].clone();
    let twice = |offer| Form::new(offer).with("/attendees", json!([mei, mei]));
    server.order(&twice(GALA)).refused(409, "person_limit");
    server.hold(&twice("pairs"));
    server.order(&Form::new("pairs").for_mei()).refused(409, "person_limit");
    server.hold(&Form::new(GALA).for_mei());
}

#[test]
fn one_phone_holds_twenty_unpaid_orders_even_from_an_exempt_network() {
    let server = Site::new().with_limits("exempt_networks = ['127.0.0.0/8']").selling_gala(50);
    let from = |phone| Form::new(GALA).with("/contact/phone", phone);
    let orders: Vec<_> = (0..20).map(|_| server.hold(&from("+8619900000000"))).collect();
    server.order(&from("199 0000 0000")).refused(409, "unpaid_limit");
    server.succeed(&server.confirm(&orders[0]));
    server.hold(&from("199 0000 0000"));
}

#[test]
fn overlapping_journeys_are_refused_without_saying_where_the_traveller_is() {
    let server = railway("capacity = 9");
    let order = server.hold(&Form::ride(&run("G1"), "B", "D").for_mei());
    let overlapping = Form::ride(&run("K3"), "A", "D").for_mei();
    let refusal = server.order(&overlapping).refused(409, "trip_conflict");
    for telling in [order.id(), "G1", "G2", "Baoding", "2030", "09:00", "11:00"] {
        assert!(!refusal.body.contains(telling), "{}", refusal.body);
    }
    server.cancel(&order).is(200);
    server.hold(&overlapping);
}

#[test]
fn a_wrong_secret_looks_like_an_unknown_order() {
    let server = gala(5);
    let secret = " 芝麻开门 100%+/é ";
    let order = server.hold(&Form::new(GALA).with("/secret", secret));
    let unknown = server.look_up("no-such-order-anywhere").refused(404, "unknown_order");
    for stranger in [server.with_secret("a-wrong-guess"), server.anonymous()] {
        for reply in
            [stranger.look_up(order.id()), stranger.cancel(&order), stranger.try_confirm(&order)]
        {
            assert_eq!(reply.is(404).body, unknown.body);
        }
    }
    assert_eq!(server.with_secret(secret).refresh(&order)["status"], "held");
}

#[test]
fn an_order_is_found_by_name_document_and_secret_together() {
    let server = gala(5);
    let contacts_card = json!({"type": "resident_id", "number": "11010519491231002X"});
    let form = Form::new(GALA).for_mei().with("/contact/document", contacts_card);
    let order = server.hold(&form);

    let old_card = json!({"type": "resident_id", "number": "110105491231002"});
    assert_eq!(server.find("LIWEI", &old_card).is(200)["orders"], json!([order.json]));
    assert_eq!(server.find("Mei", form.document()).is(200)["orders"], json!([order.json]));
    server.find("Li Wei", form.document()).refused(404, "unknown_order");
    server.find("Mei", Form::new(GALA).document()).refused(404, "unknown_order");
    server.with_secret("a-wrong-guess").find("Mei", form.document()).refused(404, "unknown_order");
}

#[test]
fn no_personal_data_is_in_the_store_or_in_the_log() {
    let server = gala(9);
    server.site.keep_passing_rows();
    let (name, attendee, phone, email) =
        ("欧阳明月", "Wilhelmina", "13912345678", "moon@example.org");
    let (card, passport, qq) = ("11010519491231002X", "PX7654321", "987654321");
    let (bank, account) = ("Harbour Savings", "6222020200112233446");
    let contact = json!({"name": name, "sex": "female", "phone": phone, "email": email, "qq": qq,
        "document": {"type": "resident_id", "number": card}, "bank": bank, "account": account});
    let form = Form::new(GALA).with("/contact", contact).with("/attendees/0/name", attendee);
    let form = form.carrying("passport", passport);
    server.buy(&form);
    server.find(attendee, form.document()).is(200);
    server.order(&form.with("/attendees/0/fare", "pet")).is(422);
    server.advance(14 * DAY);
    assert_eq!(server.export()[0]["name"], attendee);

    let site = server.kill();
    let written = [site.stored_bytes(), site.log().into(), site.read("server.out").into()].concat();
    let written = String::from_utf8_lossy(&written);
    let shows = |text: &str| written.contains(text) || written.contains(&hex::encode(text));
    assert!(shows("The gala"), "what is not sealed can be found this way");
    let private = [name, attendee, phone, email, card, passport, qq, bank, account];
    for private in private.into_iter().chain([SECRET, ADMIN_TOKEN]) {
        assert!(!shows(private), "{private} is stored in the clear");
    }
}
