//! Sound requests and files with each value spoiled in turn. A panic would stop the server.

use std::ops::Range;

use reqwest::Method;
use serde_json::json;

use crate::harness::*;

/// They cut characters in two, overflow numbers, and reach the ends of time.
const SPOILERS: [fn(&str) -> String; 14] = [
    |_| String::new(),
    |value| format!("票{value}"),
    |value| value.replacen(|c: char| c.is_ascii_alphanumeric(), "é", 3),
    |value| value.chars().rev().skip(2).collect::<Vec<_>>().iter().rev().chain(&['𠮷']).collect(),
    |value| value.replace(|c: char| c.is_ascii_digit(), "9"),
    |value| value.replace(|c: char| c.is_ascii_digit(), "0"),
    |value| value.replace('1', "１"),
    |value| value.repeat(40),
    |value| format!("-{value}"),
    |_| "9223372036854775807".into(),
    |_| "1000-01-01".into(),
    |_| "9999-12-31".into(),
    |_| "9999-12-30T22:00:00Z".into(),
    |_| "-009999-01-02T01:59:59Z".into(),
];

/// Those of JSON, CSV, a query or a posted form, without their keys.
fn values(body: &str) -> Vec<Range<usize>> {
    let (mut values, mut start) = (Vec::new(), 0);
    for piece in body.split(['"', ',', '\n', '&', '=']) {
        let end = start + piece.len();
        let is_key = body[end..].starts_with("\":") || body[end..].starts_with('=');
        if piece.contains(char::is_alphanumeric) && !is_key {
            values.push(start..end);
        }
        start = end + 1;
    }
    values
}

/// `sound` gives a text that succeeds, with as many values each time.
#[track_caller]
fn spoil(sound: impl Fn() -> String, send: impl Fn(&str) -> Reply) {
    let reply = send(&sound());
    assert!(reply.status < 300, "{}: {}", sound(), reply.body);
    for index in 0..values(&sound()).len() {
        for spoiler in SPOILERS {
            let mut text = sound();
            let value = values(&text).swap_remove(index);
            text.replace_range(value.clone(), &spoiler(&text[value]));
            let reply = send(&text);
            assert!(reply.status < 500, "{text}: {}", reply.body);
        }
    }
}

#[track_caller]
fn survives(caller: &Client, path: &str, sound: impl Fn() -> String) {
    spoil(sound, |body| caller.send(Method::POST, path, body));
}

#[test]
fn no_value_of_a_form_stops_the_server() {
    let site = Site::new().exempt();
    site.write_feed(STOP_TIMES);
    let server = site.selling(&format!("{HEADER}{RAIL}coaches = 30\nrows = 20\nlayout = 'AB'"));
    let (buyer, now) = (server.anonymous(), server.now());
    survives(&buyer, "/v1/orders", || {
        let form = Form::ride(&run("G1"), "A", "D").with("/train", "G1").with("/pay", "test");
        let form = form.with("/attendees/0/born", "2020-01-31").with("/attendees/0/fare", "child");
        let form = form.with("/contact/email", "li1@example.org").with("/language", "zh-CN");
        let document = json!({"type": "resident_id", "number": "11010519491231002X"});
        form.with("/contact/document", document).dated(now).to_string()
    });
    survives(&buyer, "/v1/orders", || {
        let back = json!({"offer": "rail~K4~20300303", "from": "D", "to": "A"});
        Form::ride(&run("G1"), "A", "D").with("/onward", [back]).dated(now).to_string()
    });
    survives(&buyer, "/plain/review", || {
        format!(
            "offer={}&from=A&to=D&class=standard&people=1&do=again&round=1&attendees[0].name=Li\
             &attendees[0].document.type=passport&attendees[0].document.number=E12345678\
             &contact.phone=13800138000",
            run("G1")
        )
    });
    survives(&server.staff(), "/v1/import/tickets?class=standard", || {
        let form = Form::new(GALA);
        format!(
            "order,train,date,from,to,seat,price,name,document_type,document\n\
             {},K3,2030/3/2,Anyang,D,01车1A号,¥99.50,Ann,passport,{}\n",
            form.id(),
            text(&form.document()["number"])
        )
    });
    server.passes_audit();
}

#[test]
fn no_code_token_or_amount_stops_the_server() {
    let server = Site::new().exempt().selling_gala(5);
    let order = server.buy(&Form::new(GALA));
    let on_order = |action: &str| format!("/v1/orders/{}/{action}", order.id());
    let ticket = server.get(&on_order("tickets")).is(200)["tickets"][0].clone();
    survives(&server, &on_order("cancel/quote"), || {
        json!({"tickets": [ticket["ticket"]], "fee": "0.00"}).to_string()
    });
    survives(&server, &on_order("invoice"), || {
        json!({"title": "Firm", "tax_id": "91350100M000100Y43"}).to_string()
    });
    survives(&server.staff(), "/v1/gate/offline-scans", || {
        let (at, ids) = ("2030-03-01T05:00:00+08:00", [Form::new(GALA), Form::new(GALA)]);
        let scans = json!([
            {"scan": ids[0].id(), "at": at, "code": ticket["code"]},
            {"scan": ids[1].id(), "at": at, "ticket": ticket["ticket"]},
        ]);
        json!({"gate": "North", "offers": [GALA], "scans": scans}).to_string()
    });
    server.staff().get("/v1/gate/conflicts").is(200);
    let sent = server.send_code(&json!("+8613800138000")).is(200);
    survives(&server.anonymous(), "/v1/phones/verify", || {
        json!({"challenge": sent["challenge"], "code": sent["test_code"]}).to_string()
    });
    server.passes_audit();
}

#[test]
fn no_cell_of_a_banks_file_stops_the_server() {
    let server = gala_with("bank = {}", "capacity = 5");
    let order = server.order_by_debit(&Form::new(GALA));
    let (debit, staff) = (server.send_batch("debits").remove(0), server.staff());
    survives(&staff, "/v1/bank/answers?dry_run=true", || {
        format!("reference,amount,status,currency\n{debit},¥100.00,paid,CNY\ntotal 1,100.00,,\n")
    });
    server.bank_answers(&[(&debit, "paid")]);
    survives(&staff, "/v1/reconcile?provider=bank", || {
        format!("id,amount,type,currency,date\n{debit},100.00,payment,CNY,2030-03-01T06:00+08:00\n")
    });
    assert_eq!(server.status(&order), "paid");
}

#[test]
fn no_value_of_a_query_stops_the_server() {
    let site = Site::new().exempt();
    site.write_feed(STOP_TIMES);
    let server = site.selling(&format!("{HEADER}{RAIL}rows = 5\nlayout = 'AB'"));
    server.buy(&Form::ride(&run("G1"), "A", "D"));
    let (run, days) = (run("G1"), format!("from=2030-03-01&to={TOMORROW}"));
    for path in [
        format!("/plain/trains?from=A&to=D&date={TOMORROW}&page=1"),
        format!("/v1/connections?from=A&to=D&date={TOMORROW}&people=1"),
        format!("/v1/export/ledger?{days}"),
        format!("/v1/export/load?{days}&offer={run}"),
        format!("/v1/export/sales?{days}"),
        format!("/v1/gate/list?offer={run}&station=A&after=1"),
        format!("/v1/live/offers?within=rail&date={TOMORROW}&skip=1"),
        format!("/v1/offers/{run}/seats?class=standard&from=A&to=D&after=1"),
    ] {
        spoil(|| path.clone(), |path| server.staff().get(path));
    }
}
