//! The bank's answers, as spreadsheets save them and as they go wrong.

use rust_xlsxwriter::{Format, Workbook};

use super::banking::*;
use crate::harness::*;

/// Two debits of 1,200.50 are with the bank.
fn with_two_debits() -> (Server, [String; 2]) {
    let catalog = gala_catalog(BANK, "capacity = 5").replace("100.00", "1200.50");
    let server = Site::new().selling(&catalog);
    server.order_by_debit(&Form::new(GALA));
    server.order_by_debit(&Form::new(GALA));
    let debits = server.send_batch("debits").try_into().unwrap();
    (server, debits)
}

#[test]
fn an_answer_is_read_as_spreadsheets_and_banks_save_it() {
    let (server, [a, b]) = with_two_debits();
    let first =
        format!("reference,amount,status\n{a},1200.50,paid\n{b},1200.50,failed\ntotal,2401,\n");
    assert_eq!(server.import("", first).effects(), "1 settled, 1 released");
    // A row is a repeat only if it is read with the same status.
    let is_read =
        |query: &str, file: Vec<u8>| assert_eq!(server.import(query, file).effects(), "2 repeated");

    let chinese = format!(
        "批量代扣结果\r\n日期：2030-03-01\r\n\r\n序号,企业流水号,金额,币种,处理结果\r\n\
         1,`{a},\"¥1,200.50\",人民币,交易成功\r\n,,,,\r\n2,`{b},\"¥1,200.50\",人民币,失败\r\n\
         合计：2笔,,\"¥2,401.00\",,\r\n制表人：张三\r\n"
    );
    let in_gb18030 = encoding_rs::GB18030.encode(&chinese).0.into_owned();
    assert_mentions(&server.import("", &*in_gb18030).body, &["line 1", "--encoding GB18030"]);
    is_read("encoding=GB18030", in_gb18030);
    for file in [
        format!("\u{feff}{chinese}"),
        format!(
            "Status;Amount;Reference\nPAID;1.200,50;{a}\nStatus;Amount;Reference\nRejected;0,00;{b}\nTotal;1.200,50;2\n"
        ),
        format!(
            "reference\tamount\tresult\n{}\t1 200.5 CNY\t Success \n{b}\t\tfailed\nTotals\t1200.5\n",
            a.to_lowercase()
        ),
    ] {
        is_read("", file.into());
    }
    is_read(
        "count=2&total=2,401.00",
        format!("reference,amount,status\n{a},1200.50,paid\n{b},1200.50,failed").into(),
    );

    let mut workbook = Workbook::new();
    let (sheet, money) = (workbook.add_worksheet(), Format::new().set_num_format("¥#,##0.00"));
    sheet.merge_range(0, 0, 0, 3, "Direct debits", &Format::new()).unwrap();
    sheet.write_row(2, 1, ["Reference", "Status", "Amount"]).unwrap();
    sheet.write_row(3, 1, [&a, "paid"]).unwrap().write_row(5, 1, [&b, "failed"]).unwrap();
    sheet.write(6, 0, "Total").unwrap().write(6, 1, 2).unwrap();
    sheet.write_with_format(3, 3, 1200.5, &money).unwrap();
    sheet.write_with_format(5, 3, 1200.4 + 0.1, &money).unwrap();
    sheet.write(6, 3, rust_xlsxwriter::Formula::new("=SUM(D4:D6)").set_result("2401")).unwrap();
    is_read("", workbook.save_to_buffer().unwrap());
}

#[test]
fn an_answer_with_one_fault_is_refused_whole_with_its_line_and_cause() {
    let (server, [a, b]) = with_two_debits();
    server.order_by_debit(&Form::new(GALA));
    let other_mark = format!("{}{}", &b[..b.len() - 1], if b.ends_with('0') { 1 } else { 0 });
    let (other_seller, refund) = (format!("ZZZ{}", &b[3..]), format!("{b}_R1_0"));
    let (good, totals) = (format!("{b},1200.50,paid,"), "\ntotal 2,2401.00,,");
    let row = |reference: &str, rest: &str| format!("{reference},{rest}{totals}");
    for (query, rest, words) in [
        ("", row(&a, "1200.50,failed,"), &["line 3", "already on line 2"][..]),
        ("", row("12345", "1200.50,paid,"), &["line 3", "not one of ours"]),
        ("", row("", "1200.50,paid,"), &["line 3", "missing"]),
        ("", row(&other_mark, "1200.50,paid,"), &["line 3", "in no batch"]),
        ("", row(&other_seller, "1200.50,paid,"), &["line 3", "in no batch"]),
        ("", row(&refund, "1200.50,paid,"), &["line 3", "in no batch"]),
        ("", row(&b, "1200.50,not paid,"), &["line 3", "status", "[bank.answer]"]),
        ("", row(&b, "1200.50,,"), &["line 3", "status"]),
        ("", row(&b, "1200.05,paid,"), &["line 3", "1200.50 CNY", "has 1200.05"]),
        ("", row(&b, "-1200.50,paid,"), &["line 3", "has -1200.50"]),
        ("", row(&b, ",paid,"), &["line 3", "amount is blank"]),
        ("", row(&b, "1200.50,paid,USD"), &["line 3", "another currency"]),
        ("", row(&b, "1,200.50,paid,CNY"), &["line 3", "more values"]),
        ("", row(&b, "#REF!,paid,"), &["line 3", "formula"]),
        ("", good.clone(), &["no totals row", "--total"]),
        ("", totals.to_owned(), &["line 4", "does not fit the 1 rows"]),
        ("", format!("{good}\ntotal 3,2401.00,,"), &["line 4", "the count"]),
        ("", format!("{good}{totals}{totals}"), &["line 5", "second totals row"]),
        ("count=3", format!("{good}{totals}"), &["given count"]),
        ("total=2401.01", good.clone(), &["given total", "2401.00 CNY"]),
    ] {
        let file = format!("reference,amount,status,currency\n{a},1200.50,paid,CNY\n{rest}\n");
        assert_mentions(&server.import(query, file).refused(422, "invalid_file").body, words);
    }
    for (file, words) in [
        (String::new(), "empty"),
        ("reference,amount,status\n".to_owned(), "no rows"),
        (server.fetch_batch(1).body, "no column `status`"),
        (format!("reference,amount,status\n{}", "x\n".repeat(250_001)), "over 250,000 rows"),
    ] {
        assert_mentions(&server.import("", file).refused(422, "invalid_file").body, &[words]);
    }
    assert_eq!(server.counts(GALA).held, 3);
}

#[test]
fn the_command_says_what_came_of_an_answer() {
    let server = gala_by_bank(2);
    let (_, settled) = server.buy_by_debit();
    server.order_by_debit(&Form::new(GALA));
    let debit = &server.send_batch("debits")[0];
    server.site.write("answer.csv", answer_file(&[(debit, "paid"), (&settled, "failed")]));

    let said = server.run(&["bank", "import", "answer.csv", "--dry-run"]).succeeds();
    assert_mentions(&said, &["1 new, 100.00 CNY", "1 revised", "nothing was changed"]);
    server
        .run(&["bank", "import", "answer.csv", "--total", "5"])
        .fails(&["answer.csv", "given total"]);
    let said = server.run(&["bank", "import", "answer.csv", "--count", "2"]).succeeds();
    assert_mentions(
        &said,
        &["1 settled, 100.00 CNY", "1 overruled", &format!("  line 3: {settled}")],
    );
}
