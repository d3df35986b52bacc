//! Buyers without documents: a shop's customers, registered people, and a bare contact.

use serde_json::{Value, json};

use crate::harness::*;

fn undocumented(contact: Value) -> Form {
    let form = Form::new(GALA).with("/attendees", json!([{"name": "Li Wei"}]));
    form.with("/contact", contact).with("/contact/name", "Li Wei")
}

fn for_customer(id: &str, reference: &str) -> Value {
    json!({
        "offer": GALA, "class": "standard", "customer_id": id, "reference": reference,
        "metadata": {"cart": "购物车-7"}, "contact": {"name": "Mei"}, "attendees": [{"name": "Mei"}],
    })
}

#[test]
fn a_shop_orders_by_its_own_customer_ids_and_gets_its_notes_back() {
    let server = gala_with("identify_by = ['customer_id']", "capacity = 9");
    let key = server.issue_key(&["shop"]);
    let send = |shop: &Client, id, reference| shop.post("/v1/orders", &for_customer(id, reference));
    let shop = server.with_key(&key);
    let order = send(&shop, "c-1", "A-100").is(201);
    assert_eq!(send(&shop, "c-1", "A-100").is(200).id(), order.id());
    send(&shop, "c-1", "A-101").refused(409, "person_limit");
    send(&shop, "c-2", "A-102").is(201);
    // Another shop's ids are other people.
    send(&server.institution("market"), "c-1", "A-100").is(201);

    let server = server.crash_and_restart();
    let paid = server.with_key(&key).pay(&order);
    assert_eq!([&paid["status"], &paid["reference"]], ["paid", "A-100"]);
    assert_eq!(paid["metadata"], json!({"cart": "购物车-7"}));
    let row = &server.export()[0];
    assert_eq!([&row["key"], &row["customer_id"], &row["reference"]], ["shop", "c-1", "A-100"]);
    server.passes_audit();
}

#[test]
fn notes_need_a_key_and_have_a_size() {
    let server = gala(9);
    let shop = server.institution("shop");
    for (field, small, large) in [
        ("customer_id", json!("c-1"), json!("c".repeat(201))),
        ("reference", json!("A-100"), json!("r".repeat(201))),
        ("metadata", json!({"cart": "7"}), json!({"cart": "m".repeat(2048)})),
    ] {
        for (caller, value) in [(&*server, small), (&shop, large)] {
            let form = Form::new(GALA).with(&format!("/{field}"), value);
            assert_eq!(caller.order(&form).refused(422, "invalid_form")["field"], field);
        }
    }
}

#[test]
fn by_default_everybody_needs_a_document() {
    let server = gala(9);
    let refusal = server.order(&undocumented(json!({"qq": "12345678"})));
    assert_mentions(&refusal.refused(422, "invalid_form").body, &["document"]);
    let shop = server.institution("shop");
    shop.post("/v1/orders", &for_customer("c-1", "A-100")).refused(422, "invalid_form");
}

#[test]
fn a_phone_an_e_mail_address_or_a_qq_number_alone_counts_as_one_person() {
    for (kind, spelling, other_spelling, stranger) in [
        ("phone", "138 0013 8000", "+8613800138000", "13800138001"),
        ("email", "Mei@Example.org", "mei@example.org", "tom@example.org"),
        ("qq", "12345678", " 12345678 ", "87654321"),
    ] {
        let server = gala_with(&format!("identify_by = ['{kind}']"), "capacity = 9");
        assert_eq!(server.offer(GALA)["identify_by"], json!([kind]));
        assert_eq!(server.buy(&undocumented(json!({kind: spelling})))["status"], "paid");
        server.order(&undocumented(json!({kind: other_spelling}))).refused(409, "person_limit");
        // A made-up passport is no way round it.
        let with_passport = Form::new(GALA).with(&format!("/contact/{kind}"), spelling);
        assert_ne!(server.order(&with_passport).status, 201);
        server.hold(&undocumented(json!({kind: stranger})));
        server.passes_audit();
    }
}

#[test]
fn a_person_without_documents_buys_with_the_number_that_staff_gave_them() {
    let server = gala(9);
    let register = |more: &[&str]| {
        let person = ["register", "王奶奶", "--born", "1940-01-31"];
        server.run(&[&person, more].concat()).succeeds().trim().to_owned()
    };
    let number = register(&[]);
    assert_eq!(register(&[]), number);
    assert_ne!(register(&["--mark", "East Village"]), number);
    let form =
        |name| Form::new(GALA).carrying("registration", &number).with("/attendees/0/name", name);
    server.order(&form("Tom")).refused(403, "not_registered");
    let order = server.buy(&form("王奶奶"));
    server.order(&form("王奶奶")).refused(409, "person_limit");

    register(&["--remove"]);
    assert_eq!(server.status(&order), "paid");
    server.cancel(&order).is(200);
    let server = server.crash_and_restart();
    server.order(&form("王奶奶")).refused(403, "not_registered");
    server.passes_audit();
}

#[test]
fn clerks_register_people_and_institutions_do_not() {
    let (server, person) = (gala(9), json!({"name": "Li Wei", "born": "1940-01-31"}));
    server.institution("school").post("/v1/people", &person).refused(401, "unauthorized");
    let registered = server.clerk().post("/v1/people", &person).is(200);
    let server = server.crash_and_restart();
    server.hold(&Form::new(GALA).carrying("registration", text(&registered["number"])));
    server.run(&["register", "Li Wei", "--born", "01/02/1940"]).fails(&["born", "1950-01-31"]);
}
