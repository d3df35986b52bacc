//! The reports of sales and loads, and manifests.

use std::collections::BTreeMap;

use serde_json::json;

use super::rows;
use crate::harness::*;

const ACCOUNTS: [&str; 5] = ["tickets", "ticket_tax", "booking_fees", "refund_fees", "fee_tax"];
const TERMS: &str = "booking_fee = '2.00'\ntax = '9%'\nfee_tax = '6%'\nchange_group = 'tour'\n\
                     refund_fees = { steps = [{ fee = '10%' }] }";
const CLASSES: &str = "capacity = 9\n[[event.class]]\nid = 'box'\nprice = '300.00'\ncapacity = 9";

fn export(server: &Server, arguments: &[&str], columns: &[&str]) -> Vec<String> {
    rows(&server.run(&[&["export"], arguments].concat()).succeeds(), columns)
}

/// Checks each account on each day.
#[track_caller]
fn assert_agrees_with_ledger(server: &Server) {
    let mut left = BTreeMap::<(String, String), i64>::new();
    let mut add = |time: &str, account: &str, amount: &str, sign: i64| {
        let amount: i64 = amount.replace('.', "").parse().unwrap();
        *left.entry((time[..10].to_owned(), account.to_owned())).or_default() += sign * amount;
    };
    for entry in export(server, &["ledger"], &["at", "debit", "credit", "amount"]) {
        let cells: Vec<_> = entry.split(' ').collect();
        add(cells[0], cells[1], cells[3], -1);
        add(cells[0], cells[2], cells[3], 1);
    }
    for account in ACCOUNTS {
        for row in export(server, &["sales"], &["day", account]) {
            add(&row, account, &row[11..], -1);
        }
    }
    left.retain(|(_, account), amount| ACCOUNTS.contains(&&**account) && *amount != 0);
    assert_eq!(left, BTreeMap::new());
}

#[test]
fn each_sale_refund_and_change_counts_on_its_own_day_and_class_as_in_the_ledger() {
    let server = gala_with(TERMS, CLASSES);
    let group = server.buy(&Form::new(GALA).for_people(3));
    server.hold(&Form::new(GALA));
    let call = |route: &str, ticket: u8, mut body: serde_json::Value| {
        body["tickets"] = json!([format!("{}-{ticket}", group.id())]);
        server.post(&format!("/v1/orders/{}/{route}", group.id()), &body).is(200)
    };
    server.advance(DAY);
    call("cancel", 3, json!({}));
    server.advance(DAY);
    call("change", 2, json!({"offer": GALA, "class": "box"}));
    server.pay(&group);
    server.advance(DAY);
    call("cancel", 4, json!({}));
    server.advance(DAY);
    call("cancel", 1, json!({}));

    let columns = ["day", "class", "sold", "returned", "tickets", "total"];
    let expected = [
        "2030-03-01 standard 3 0 275.22 302.00",
        "2030-03-02 standard 0 1 -91.74 -90.00",
        "2030-03-03 box 1 0 275.23 300.00",
        "2030-03-03 standard 0 1 -91.74 -100.00",
        "2030-03-04 box 0 1 -275.23 -270.00",
        "2030-03-05 standard 0 1 -91.74 -90.00",
    ];
    assert_eq!(export(&server, &["sales"], &columns), expected);
    assert_agrees_with_ledger(&server);
    let one_day = ["sales", "--from", "2030-03-03", "--to", "2030-03-03", "--offer", GALA];
    assert_eq!(export(&server, &one_day, &columns), expected[2..4]);

    server.advance(30 * DAY);
    assert_eq!(export(&server, &["sales"], &columns), expected);
}

#[test]
fn free_tickets_are_counted_and_an_offer_narrows_the_report() {
    let free = event("talk", "", "capacity = 5").replace("100.00", "0.00");
    let server = Site::new().selling(&(gala_catalog("", "capacity = 5") + &free));
    server.buy(&Form::new(GALA));
    server.order(&Form::new("talk").for_people(2)).is(201);
    let columns = ["offer_name", "sold", "total"];
    assert_eq!(export(&server, &["sales"], &columns), ["The gala 1 100.00", "The talk 2 0.00"]);
    assert_eq!(export(&server, &["sales", "--offer", "talk"], &columns), ["The talk 2 0.00"]);
    server.staff().get("/v1/export/sales?offer=nothing").refused(404, "unknown_offer");
}

#[test]
fn the_load_of_each_leg_can_be_read_long_after_the_run() {
    let server = railway("rows = 2\nlayout = 'AB'");
    server.buy(&Form::ride(&run("G1"), "A", "C").for_people(2));
    server.buy(&Form::ride(&run("G1"), "B", "C"));
    server.cancel(&server.buy(&Form::ride(&run("G1"), "A", "D")));
    server.hold(&Form::ride(&run("G1"), "C", "D"));
    let columns = ["train", "from_name", "to_name", "places", "sold", "held", "percent"];
    assert_eq!(
        export(&server, &["load", "--offer", "rail"], &columns),
        [
            "G1 / G2 Anyang Baoding 4 2 0 50.0",
            "G1 / G2 Baoding Cangzhou 4 3 0 75.0",
            "G1 / G2 Cangzhou Dezhou 4 0 1 0.0",
        ]
    );
    assert!(export(&server, &["load", "--to", "2030-03-01"], &columns).is_empty());
    server.advance(30 * DAY);
    assert_eq!(
        export(&server, &["load", "--from", TOMORROW], &["sold", "held"]),
        ["2 0", "3 0", "0 0"]
    );
}

#[test]
fn a_manifest_is_masked_unless_it_is_asked_for_in_full_and_both_are_logged() {
    let server = railway("rows = 2\nlayout = 'AB'");
    let form = Form::ride(&run("G1"), "B", "D").for_mei().with("/contact/phone", "+8613800138000");
    let seat = server.buy(&form).seats()[0].to_owned();
    server.cancel(&server.buy(&Form::ride(&run("G1"), "A", "B")));
    server.buy(&Form::ride(&run("K3"), "A", "D"));

    let columns = ["name", "state", "seat", "from_name", "to_name"];
    let expected = format!("Mei valid {seat} Baoding Dezhou");
    assert_eq!(export(&server, &["manifest", &run("G1")], &columns), [expected]);
    let masked = server.run(&["export", "manifest", &run("G1")]).succeeds();
    assert!(!masked.contains("MEI12345") && !masked.contains("13800138000"), "{masked}");
    let logged_in_full = || server.staff().get("/v1/staff/log").is(200).body.contains("in full");
    assert!(!logged_in_full());

    let full = export(&server, &["manifest", &run("G1"), "--full"], &["document", "phone"]);
    assert_eq!(full, ["MEI12345 '+8613800138000"]);
    assert!(logged_in_full());
    server.run(&["export", "manifest", "rail"]).fails(&["one event"]);
}

#[test]
fn a_manifest_shows_who_has_been_checked_in() {
    let server = gala(5);
    let [came, absent] = [(); 2].map(|()| server.buy(&Form::new(GALA)));
    let tickets = server.get(&format!("/v1/orders/{}/tickets", came.id())).is(200);
    let scan = serde_json::json!({
        "scan": Form::new(GALA).id(), "gate": "North", "offers": [GALA], "code": tickets["tickets"][0]["code"],
    });
    let answer = server.staff().post("/v1/gate/scans", &scan).is(200);
    let used_at = text(&answer["ticket"]["used_at"]);

    let rows = export(&server, &["manifest", GALA], &["order", "used_at", "used_gate"]);
    let rows: Vec<_> = rows.iter().map(|row| row.trim()).collect();
    assert_eq!(rows, [&format!("{} {used_at} North", came.id()), absent.id()]);
}

#[test]
fn staff_export_only_what_their_role_and_seller_allow() {
    let server = gala(5);
    server
        .apply(&format!("seller = 'club'\n{HEADER}{}", event("gig", "", "capacity = 5")))
        .succeeds();
    let [own, other] = ["gig", GALA].map(|offer| server.buy(&Form::new(offer)));
    let [sales, finance] =
        ["sales", "finance"].map(|r| server.with_key(&server.member(r, Some("club"))));

    for table in ["tickets", "ledger", "payments"] {
        let csv = finance.get(&format!("/v1/export/{table}")).is(200).body;
        assert!(csv.contains(own.id()) && !csv.contains(other.id()), "{csv}");
    }
    assert_eq!(rows(&sales.get("/v1/export/sales").is(200).body, &["offer"]), ["gig"]);
    assert_eq!(export(&server, &["sales"], &["offer"]), ["gig", GALA]);
    assert_eq!(export(&server, &["sales", "--seller", "default"], &["offer"]), [GALA]);
    for path in ["sales?seller=default", "sales?offer=gala", "manifest?offer=gala"] {
        sales.get(&format!("/v1/export/{path}")).refused(403, "other_seller");
    }
    sales.get("/v1/export/ledger").refused(403, "forbidden");
    finance.get("/v1/export/manifest?offer=gig").refused(403, "forbidden");
}
