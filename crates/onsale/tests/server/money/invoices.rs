//! Requests for invoices, and their export.

use serde_json::{Value, json};

use super::accounting::*;
use crate::harness::*;

const TAX_ID: &str = "91350100M000100Y43";

fn ask(client: &Client, order: &Reply, details: Value) -> Reply {
    client.post(&format!("/v1/orders/{}/invoice", order.id()), &details)
}

#[test]
fn an_invoice_is_asked_for_once_with_a_tax_id_that_checks_and_is_stored_sealed() {
    let server = gala(5);
    let order = server.hold(&Form::new(GALA));
    let details = json!({"title": "=福州示例有限公司", "tax_id": "9135 0100 m000 100y 43", "email": "Books@Example.org"});
    ask(&server.with_secret("a-wrong-guess"), &order, details.clone())
        .refused(404, "unknown_order");
    ask(&server, &order, details.clone()).refused(409, "nothing_to_invoice");
    server.pay(&order);
    for (field, value) in [("title", " "), ("tax_id", "91350100M000100Y44"), ("email", "books")] {
        let mut wrong = details.clone();
        wrong[field] = value.into();
        assert_eq!(ask(&server, &order, wrong).refused(422, "invalid_form")["field"], field);
    }

    let asked = ask(&server, &order, details.clone()).is(200);
    server.advance(HOUR);
    assert_eq!(ask(&server, &order, details).is(200).json, asked.json);
    assert_eq!(server.receipts(&order)["invoice"], asked.json);
    ask(&server, &order, json!({"title": "Another"})).refused(409, "invoice_requested");
    let columns = ["title", "tax_id", "email", "receipts"];
    let expected = format!("'=福州示例有限公司 {TAX_ID} books@example.org 1");
    assert_eq!(shown(&server.exported(&["invoices"]), &columns), [expected]);

    let stored = server.site.stored_bytes();
    for plain in [TAX_ID.to_owned(), hex::encode(TAX_ID)] {
        assert!(!stored.windows(plain.len()).any(|bytes| bytes == plain.as_bytes()));
    }
    ask(&server.staff(), &order, json!({"title": "Corrected"})).is(200);
    assert_eq!(shown(&server.exported(&["invoices"]), &columns), ["Corrected 1"]);
}

#[test]
fn an_accountant_sees_the_requests_that_are_new_and_those_whose_amount_has_changed() {
    let server = gala_with(TAXED, "capacity = 9");
    let requested = |title: &str| {
        let order = server.buy(&Form::new(GALA).for_people(2));
        ask(&server, &order, json!({"title": title})).is(200);
        order
    };
    let [_, halved, retired] = ["Same", "Halved", "Retired"].map(requested);
    server.buy(&Form::new(GALA));
    let columns = ["title", "status", "tax_rate", "net", "tax", "amount", "total", "earlier_total"];
    let since = |time: &str| shown(&server.exported(&["invoices", "--since", time]), &columns);
    assert_eq!(since("2030-03-01").len(), 6);
    assert_eq!(
        since("2030-03-01")[..2],
        ["Same new 6% 3.77 0.23 4.00 204.00", "Same new 9% 183.48 16.52 200.00 204.00"]
    );

    server.advance(DAY);
    server.hand_in(&halved, 1);
    assert_eq!(
        since("2030-03-02"),
        [
            "Halved changed 6% 13.20 0.80 14.00 114.00 204.00",
            "Halved changed 9% 91.74 8.26 100.00 114.00 204.00"
        ]
    );

    server.advance(14 * DAY);
    let last_export = server.now().to_string();
    assert_eq!(since(&last_export), [""; 0]);
    server
        .staff()
        .post(&format!("/v1/orders/{}/cancel", retired.id()), &json!({"waive_fee": true}))
        .is(200);
    assert_eq!(
        since(&last_export),
        [
            "Retired changed 6% 0.00 0.00 0.00 0.00 204.00",
            "Retired changed 9% 0.00 0.00 0.00 0.00 204.00"
        ]
    );
    server.run(&["export", "invoices", "--since", "yesterday"]).fails(&["since", "2030-03-01"]);
}
