//! `onsale reconcile --file`, with the statements of a till, a shop and a bank.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::json;

use super::accounting::*;
use super::banking::*;
use super::card_sale::Sale;
use crate::harness::*;

const BY_LINE: [&str; 4] = ["difference", "provider_at", "provider_amount", "ledger_amount"];

#[track_caller]
fn against(
    server: &Server,
    provider: &str,
    file: impl AsRef<[u8]>,
    more: &[&str],
    passes: bool,
) -> Verdict {
    server.site.write("statement", file);
    server.reconciled(&[&["--provider", provider, "--file", "statement"], more].concat(), passes)
}

/// Two orders of 1,200.50 a ticket. Both tickets of the second went back, one after the other.
fn till() -> (Server, [String; 2]) {
    let server =
        Site::new().selling(&gala_catalog("", "capacity = 9").replace("100.00", "1200.50"));
    let clerk = server.clerk();
    let orders = [1, 2].map(|people| {
        let form = Form::new(GALA).for_people(people).with("/pay", "cash");
        clerk.post("/v1/orders", &form.dated(server.now())).is(201)
    });
    [0, 1].into_iter().for_each(|index| drop(clerk.hand_in(&orders[1], index)));
    (server, orders.map(|order| order.id().to_owned()))
}

#[test]
fn a_tills_statement_is_read_as_spreadsheets_save_it() {
    let (server, [a, b]) = till();
    let matches = |file: &[u8], more: &[&str]| {
        assert_mentions(
            &against(&server, "cash", file, more, true).summary,
            &["2030-03-01 to 2030-03-01: matched 4,"],
        );
    };
    let exported = server.run(&["export", "payments", "--bom"]).succeeds();
    matches(exported.as_bytes(), &[]);
    matches(format!("{exported}Total 4,,,,,1200.50,,,\n").as_bytes(), &[]);
    let european = format!(
        "Window 1\r\n\r\nDate;Order;Amount\r\n2030-03-01 06:00;{a};1.200,50\r\n2030-03-01;{};2.401,00\r\n\
         ;;\r\n2030-03-01;{b};-2.401,00\r\nTotal:;;1.200,50\r\nCounted at closing;;\r\n",
        b.to_lowercase()
    );
    matches(european.as_bytes(), &[]);
    let chinese = format!(
        "日期,摘要,收入,支出,币种\n2030年3月1日,售票{a},\"¥1,200.50\",,人民币\n2030/3/1,售票{b},2401,0.00,人民币\n\
         2030/3/1,退票{b},,1200.5,人民币\n2030/3/1,退票{b},,1200.5,人民币\n合计,,3601.50,2401.00,\n"
    );
    matches(&encoding_rs::GB18030.encode(&chinese).0, &["--encoding", "GB18030"]);
    let undated =
        format!("order\ttype\tamount\n{a}\tSale\t1200.5\n{b}\tSale\t2401\n{b}\tRefund\t2401\n");
    matches(undated.as_bytes(), &["--from", "2030-03-01", "--to", "2030-03-01"]);

    let (mut book, as_date) = (Workbook::new(), Format::new().set_num_format("d/m/yyyy h:mm"));
    let (sheet, at) =
        (book.add_worksheet(), ExcelDateTime::parse_from_str("2030-03-01 06:00").unwrap());
    sheet.write_row(0, 0, ["Date", "Order", "Amount"]).unwrap();
    for (row, (order, amount)) in (1..).zip([(&a, 1200.5), (&b, 2401.0), (&b, -2401.0)]) {
        sheet.write_with_format(row, 0, &at, &as_date).unwrap();
        sheet.write(row, 1, order).unwrap().write(row, 2, amount).unwrap();
    }
    matches(&book.save_to_buffer().unwrap(), &[]);
}

#[test]
fn a_statement_in_utc_has_the_days_of_utc() {
    let (server, [a, _]) = till();
    let file = format!("time,order,amount\n2030-02-28T22:00:01Z,{a},1200.50\n");
    let Verdict { differences, .. } = against(&server, "cash", file, &[], false);
    assert_eq!(shown(&differences, &["difference"]), ["only_in_ledger"; 3]);
}

#[test]
fn a_statement_that_could_be_misread_is_refused_with_its_line_and_the_cause() {
    let (server, [a, _]) = till();
    let refused = |rows: &str, words: &[&str]| {
        server.site.write("statement", rows);
        server.run(&["reconcile", "--provider", "cash", "--file", "statement"]).fails(words);
    };
    refused("", &["empty"]);
    refused("order,sum\n", &["no column `amount`"]);
    refused(
        &format!("date,order,amount\n01/03/2030,{a},1200.50\n"),
        &["line 2 (date)", "year first", "--from"],
    );
    refused(&format!("order,amount\n{a},1200.50\n"), &["--from and --to"]);
    refused(&format!("order,amount\n{a},1,200.50\n"), &["line 2", "more values than the header"]);
    refused(&format!("order,amount\n{a},USD 12\n"), &["line 2 (amount)", "of CNY"]);
    refused(&format!("order,amount\n{a},\n"), &["line 2 (amount)", "blank"]);
    refused(&format!("order,type,amount\n{a},void,12\n"), &["line 2 (type)", "`refund`"]);
    refused("reference,amount\n2.03003E+19,12\n", &["line 2 (reference)", "cut digits"]);

    let in_yen = event("tokyo", "", "capacity = 1").replace("100.00", "100");
    server.apply(&format!("{}{in_yen}", HEADER.replace("CNY", "JPY"))).succeeds();
    refused(&format!("order,amount\n{a},12\n"), &["line 2", "--currency"]);
}

#[test]
fn every_difference_from_a_shops_statement_is_listed_by_its_line() {
    let sale = Sale::of(9);
    let sold = |reference: &str| {
        let taken = json!({"reference": reference, "amount": "100", "currency": "CNY"});
        sale.report_as_shop(&sale.hold(&Form::new(GALA)), "/paid", taken).is(200)
    };
    let [.., owed] = ["right", "short", "lost", "twice", "dollars", "owed"].map(sold);
    sale.cancel(&owed).is(200);
    let unpaid = sale.hold(&Form::new(GALA));
    let rows = format!(
        "reference,amount,currency\nright,100,\nshort,99,\ntwice,100,\ntwice,100,\ndollars,100,USD\n\
         owed,100,\nowed,-100,\nright,-30,\n{},100,\ncoffee,4.50,\n",
        unpaid.id()
    );
    let Verdict { differences, summary } =
        against(&sale, "shop", rows, &["--from", "2030-03-01", "--to", "2030-03-01"], false);
    assert_eq!(
        shown(&differences, &BY_LINE),
        [
            "only_at_provider line 8 100.00",
            "only_at_provider line 10 100.00",
            "only_in_ledger 100.00",
            "other_amount line 3 99.00 100.00",
            "other_currency line 6 100.00 100.00",
            "twice_at_provider line 5 100.00 100.00",
            "unknown_refund line 9 30.00",
            "foreign_trade line 11 4.50",
        ]
    );
    assert_mentions(&differences[0]["detail"], &["`owed`"]);
    assert_mentions(&summary, &["matched 3,"]);
}

#[test]
fn a_debit_that_the_bank_took_back_is_one_movement_whatever_had_been_refunded() {
    let server = gala_by_bank(5);
    let [(_, plain), (order, refunded)] = [(); 2].map(|()| server.buy_by_debit());
    server.cancel(&order).is(200);
    let refund = server.send_batch("refunds").remove(0);
    server.bank_answers(&[(&refund, "paid")]);
    server.bank_answers(&[(&plain, "returned"), (&refunded, "returned")]);

    let moved =
        [(&plain, 100), (&refunded, 100), (&refund, -100), (&plain, -100), (&refunded, -100)];
    let rows = moved.map(|(id, amount)| format!("2030-03-01,代扣 {id},{amount}\n")).concat();
    let verdict = against(&server, "bank", format!("交易日期,摘要,金额\n{rows}"), &[], true);
    assert_mentions(&verdict.summary, &["matched 5,"]);
    assert_eq!(server.balances("CNY"), ["provider -10000", "receivable 10000"]);
}

#[test]
fn a_debit_whose_answer_came_days_late_is_not_called_missing_from_a_later_statement() {
    let server = gala_by_bank(5);
    server.order_by_debit(&Form::new(GALA));
    let early = server.send_batch("debits").remove(0);
    server.advance(3 * DAY);
    server.bank_answers(&[(&early, "paid")]);
    let (_, late) = server.buy_by_debit();

    let [first, fourth] =
        [("01", early), ("04", late)].map(|(day, id)| format!("2030-03-{day},{id},100\n"));
    let file = |rows: &str| format!("date,reference,amount\n{rows}");
    against(&server, "bank", file(&first), &[], true);
    let Verdict { differences, .. } = against(&server, "bank", file(&fourth), &[], false);
    assert_mentions(
        &shown(&differences, &["difference", "detail"]).concat(),
        &["not_checked", "2030-03-01"],
    );
    against(&server, "bank", file(&(first + &fourth)), &["--from", "2030-03-04"], true);
}
