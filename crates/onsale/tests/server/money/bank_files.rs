//! The files that go to the bank.

use calamine::{Data, Reader, Xlsx};
use reqwest::Method;
use serde_json::{Value, json};

use super::banking::*;
use crate::harness::*;

const HOLDER: &str = "O\"Neil, 𠮷田 _x0041_";

fn agree_as(server: &Server, order: &Reply, holder: &str) -> Reply {
    let agreement =
        json!({"method": "bank", "account": "0622 2021 0011 2345 678", "holder": holder});
    server.post(&format!("/v1/orders/{}/confirm", order.id()), &agreement)
}

fn saved(server: &Server, name: &str) -> Vec<u8> {
    server.run(&["bank", "fetch", "1", name]).succeeds();
    std::fs::read(server.site.path(name)).unwrap()
}

#[test]
fn a_file_has_the_exact_name_and_account_as_text_and_its_control_totals() {
    let server = gala_by_bank(5);
    let order = server.hold(&Form::new(GALA).for_people(2));
    for formula in ["=1+1", " @SUM(A1)", "+cmd", "－Li"] {
        assert_eq!(
            agree_as(&server, &order, formula).refused(422, "invalid_form")["field"],
            "holder"
        );
    }
    agree_as(&server, &order, "A Mistake").is(200);
    agree_as(&server, &order, HOLDER).is(200);
    let debit = &server.send_batch("debits")[0];
    agree_as(&server, &order, HOLDER).is(200);
    agree_as(&server, &order, "Too Late").refused(409, "debit_sent");

    let said = server.run(&["bank", "fetch", "1", "debits.csv"]).succeeds();
    assert_eq!(said, "Saved debits.csv: count 1, total 200.00 CNY.\n");
    let expected = format!(
        "reference,kind,account,holder,bank,amount,currency\r\n\
         {debit},debit,{ACCOUNT},\"O\"\"Neil, 𠮷田 _x0041_\",,200.00,CNY\r\n\
         total 1,,,,,200.00,\r\n"
    );
    assert_eq!(server.site.read("debits.csv"), expected);

    let mut workbook = Xlsx::new(std::io::Cursor::new(saved(&server, "debits.xlsx"))).unwrap();
    let sheet = workbook.worksheet_range("Sheet1").unwrap();
    let rows: Vec<_> = sheet.rows().collect();
    assert_eq!(
        rows[1][..4],
        [debit, "debit", ACCOUNT, HOLDER].map(|text| Data::String(text.into()))
    );
    assert_eq!([&rows[1][5], &rows[2][5]], [&Data::Float(200.0); 2]);
    assert!(workbook.worksheet_formula("Sheet1").unwrap().is_empty());
}

#[test]
fn a_file_is_the_same_until_the_bank_has_answered_and_is_then_refused() {
    let server = gala_by_bank(5);
    let orders = [(); 3].map(|()| server.order_by_debit(&Form::new(GALA)));
    let debits = server.send_batch("debits");
    let first = ["first.csv", "first.xlsx"].map(|name| saved(&server, name));
    server.cancel(&orders[0]).is(200);
    server.pay(&orders[1]);
    server.order_by_debit(&Form::new(GALA));
    server.advance(HOUR);
    let server = server.crash_and_restart();
    assert_eq!(["again.csv", "again.xlsx"].map(|name| saved(&server, name)), first);
    server.run(&["bank", "fetch", "1", "first.csv"]).fails(&["first.csv", "exists"]);
    server.run(&["bank", "fetch", "1", "debits.txt"]).fails(&[".csv or .xlsx"]);

    server.bank_answers(&[(&debits[2], "failed")]);
    server.run(&["bank", "fetch", "1", "late.csv"]).fails(&["answered 1 of the 3", "twice"]);
    assert!(!server.site.path("late.csv").exists());
    server.fetch_batch(2).refused(404, "unknown_batch");
    let listed = server.run(&["bank", "list"]).succeeds();
    assert_mentions(&listed, &["Batch 1: 3 debits, 300.00 CNY", "2 unanswered"]);
}

#[test]
fn a_batch_and_an_answer_have_one_currency() {
    let server = gala_by_bank(1);
    let opera = format!("{HEADER}{}", event("opera", BANK, "capacity = 1"));
    server.apply(&opera.replace("CNY", "KWD").replace("100.00", "1.005")).succeeds();
    server.order_by_debit(&Form::new("opera"));
    server.order_by_debit(&Form::new(GALA));
    let [yuan, dinars] = [(); 2].map(|()| server.send_batch("debits").remove(0));
    let listed = server.run(&["bank", "list"]).succeeds();
    assert_mentions(&listed, &["1 debit, 100.00 CNY", "1 debit, 1.005 KWD"]);

    let answer = format!("reference,amount,status\n{dinars},1.005,paid\ntotal,1.005,\n");
    let mixed = server.import("", format!("{answer}{yuan},100.00,paid\n")).is(422);
    assert_mentions(&mixed.body, &["line 4", "a file for each"]);
    assert_eq!(server.import("", answer).effects(), "1 settled");
}

#[test]
fn only_the_administrator_has_to_do_with_batches() {
    let server = gala_by_bank(1);
    for caller in [server.anonymous(), server.clerk()] {
        for path in ["batches", "batches/1/file", "batches/1/unanswered"] {
            caller.get(&format!("/v1/bank/{path}")).refused(401, "unauthorized");
        }
        for path in ["batches", "answers"] {
            caller.post(&format!("/v1/bank/{path}"), &json!({})).refused(401, "unauthorized");
        }
    }
}

#[test]
fn a_crash_while_a_batch_of_several_slices_is_made_loses_no_debit_and_repeats_none() {
    const DEBITS: usize = 2100;
    let server = Site::new().exempt().selling(&gala_catalog(BANK, "capacity = 5000"));
    let (now, institution) = (server.now(), server.institution("school"));
    let forms: String = (0..DEBITS).map(|_| format!("{}\n", Form::new(GALA).dated(now))).collect();
    let placed = institution.send(Method::POST, "/v1/orders/bulk", forms).is(200).body;
    let placed: Vec<Value> = placed.lines().map(|line| line.parse().unwrap()).collect();
    at_once(30, |thread| {
        for row in placed.iter().skip(thread).step_by(30) {
            let confirm = format!("/v1/orders/{}/confirm", text(&row["order"]["order"]));
            institution.post(&confirm, &json!({"method": "bank", "account": ACCOUNT})).is(200);
        }
    });

    let (staff, request) = (server.staff(), json!({"kind": "debits"}));
    std::thread::scope(|scope| {
        scope.spawn(|| staff.try_post("/v1/bank/batches", &request));
        wait_until("it has begun", || !staff.get("/v1/bank/batches").list("batches").is_empty());
        server.signal(rustix::process::Signal::KILL);
    });
    let server = server.crash_and_restart();
    if server.staff().get("/v1/bank/batches")["batches"][0]["complete"] == false {
        server.fetch_batch(1).refused(409, "batch_unfinished");
    }
    server.run(&["bank", "debits"]).succeeds();

    let file = server.fetch_batch(1).is(200).body;
    let references = file.lines().skip(1).take(DEBITS).map(|row| row.split(',').next().unwrap());
    let answer: Vec<_> = references.map(|reference| (reference, "paid")).collect();
    let wrong_at_its_end = answer_file(&answer).replace("total 2100", "total 2101");
    server.import("", wrong_at_its_end).refused(422, "invalid_file");
    assert_eq!(server.bank_answers(&answer), "2100 settled");
    server.passes_audit();
}

#[test]
fn a_sellers_bank_has_its_own_columns_words_and_encoding() {
    let config = "[bank.sellers.theatre]\nencoding = 'GB18030'\ntotals_row = false\n\
        columns = [['account', '付款账号'], ['holder', '户名'], ['amount', '金额'], ['reference', '附言']]\n\
        refund_columns = [['account', '收款账号'], ['amount', '金额'], ['reference', '附言']]\n\
        answer = { reference = '附言', status = '返回码', paid = ['1'], failed = ['-1'] }";
    let catalog = format!("seller = 'theatre'\n{}", gala_catalog(BANK, "capacity = 5"));
    let server = Site::new().with_config(config).selling(&catalog);
    let order = server.hold(&Form::new(GALA));
    agree_as(&server, &order, "𠮷田").is(200);
    server.run(&["bank", "debits", "--seller", "theatre"]).succeeds();

    let file = encoding_rs::GB18030.decode(&saved(&server, "debits.csv")).0.into_owned();
    let (start, debit) = file.trim_end().rsplit_once(',').unwrap();
    assert_eq!(start, format!("付款账号,户名,金额,附言\r\n{ACCOUNT},𠮷田,100.00"));
    let left = server.run(&["bank", "unanswered", "1"]).succeeds();
    assert_eq!(left, format!("附言,amount,返回码\n{debit},100.00,\ntotal 1,100.00,\n"));
    let answer = format!("附言,金额,返回码\n{debit},100.00,1\n合计,100.00,\n");
    assert_eq!(server.import("", encoding_rs::GB18030.encode(&answer).0).effects(), "1 settled");

    server.cancel(&order).is(200);
    server.run(&["bank", "refunds"]).succeeds();
    server.run(&["bank", "fetch", "2", "refunds.csv"]).succeeds();
    let file = std::fs::read(server.site.path("refunds.csv")).unwrap();
    assert!(encoding_rs::GB18030.decode(&file).0.starts_with("收款账号,金额,附言\r\n"));
}

#[test]
fn a_name_that_the_encoding_lacks_is_never_changed() {
    let server = gala_by_bank(5);
    let order = server.order_by_debit(&Form::new(GALA));
    let server = server.stop().with_config("bank.encoding = 'windows-1252'").start();
    assert_eq!(agree_as(&server, &order, "李伟").refused(422, "invalid_form")["field"], "holder");
    server.run(&["bank", "debits"]).succeeds();
    server.run(&["bank", "fetch", "1", "debits.csv"]).fails(&["Line 2", "windows-1252", "xlsx"]);
    server.run(&["bank", "fetch", "1", "debits.xlsx"]).succeeds();
}

#[test]
fn a_configuration_that_could_misread_a_bank_stops_the_server() {
    for (config, words) in [
        ("bank.encoding = 'UTF-16'", "bank.encoding"),
        ("bank.columns = [['account', 'A'], ['amount', 'B']]", "`reference`"),
        ("bank.answer.paid = ['Failed']", "two statuses"),
        ("bank.sellers.theatre.answer.paid = ['']", "blank"),
    ] {
        Site::new().with_config(config).refuses_to_start(&[words]);
    }
}
