//! `onsale submit`, with files as people save them.

use std::collections::BTreeMap;

use rust_xlsxwriter::Workbook;

use crate::harness::*;

const HEADINGS: &str = "name,document_type,document_number";
const PEOPLE: &str = "姓名,证件类型,证件号码,手机\n李伟,护照,E12345678,13800138000\n\
                      王芳,身份证,11010519491231002X,13800138001\n";

fn for_school(stock: &str) -> Server {
    let mut server = gala_with("", stock);
    server.site.api_key = Some(server.issue_key(&["school"]));
    server
}

fn submit(server: &Server, file: impl AsRef<[u8]>, more: &[&str]) -> Finished {
    server.site.write("people", file);
    server.run(&[&["submit", "people", "--offer", GALA, "--class", "standard"], more].concat())
}

/// One column of the results.
fn column(results: &str, name: &str) -> Vec<String> {
    let rows = csv::Reader::from_reader(results.as_bytes()).into_deserialize();
    rows.map(|row| row.map(|row: BTreeMap<String, String>| row[name].clone()).unwrap()).collect()
}

fn workbook(table: &str) -> Workbook {
    let mut book = Workbook::new();
    book.add_worksheet().write_row_matrix(0, 0, table.lines().map(|row| row.split(','))).unwrap();
    book
}

#[test]
fn a_file_of_300_names_its_repeated_row_and_adds_nothing_when_sent_again() {
    let server = for_school("capacity = 1000");
    let mut rows: Vec<_> = (0..299).map(|n| format!("\"Li, No {n}\",passport,P{n:07}")).collect();
    rows.insert(200, rows[7].clone());
    let file = format!("\u{feff}{HEADINGS}\r\n{}\r\n", rows.join("\r\n"));

    let [first, second] = [(); 2].map(|()| submit(&server, &file, &[]).succeeds());
    for (results, usual) in [(&first, "placed"), (&second, "sent before")] {
        let mut expected = vec![usual; 299];
        expected.insert(200, "repeated");
        assert_eq!(column(results, "result"), expected);
        assert_mentions(&column(results, "detail")[200], &["Line 202", "line 9"]);
    }
    assert_eq!(column(&first, "name")[0], "Li, No 0");
    assert_eq!(column(&first, "order"), column(&second, "order"));
    assert_eq!(server.counts(GALA).held, 299);
    server.passes_audit();
}

#[test]
fn every_way_of_saving_a_list_gives_the_same_orders() {
    let server = for_school("capacity = 9");
    let orders = column(&submit(&server, PEOPLE, &[]).succeeds(), "order");
    let utf16 = format!("\u{feff}{}", PEOPLE.replace(',', "\t"));
    let mut numbers = workbook(PEOPLE);
    numbers.worksheet_from_index(0).unwrap().write(1, 3, 13_800_138_000_f64).unwrap();
    let files: [(Vec<u8>, &[&str]); 5] = [
        (format!("Class 3\n\n{PEOPLE},,,\n").replace(',', " ;").into(), &[]),
        (utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(), &[]),
        (encoding_rs::GB18030.encode(PEOPLE).0.into(), &["--encoding", "GB18030"]),
        (workbook(PEOPLE).save_to_buffer().unwrap(), &[]),
        (numbers.save_to_buffer().unwrap(), &[]),
    ];
    for (file, options) in files {
        let results = submit(&server, file, options).succeeds();
        assert_eq!(column(&results, "order"), orders, "{results}");
        assert_eq!(column(&results, "name"), ["李伟", "王芳"]);
    }
    assert_eq!(server.counts(GALA).held, 2);
}

#[test]
fn a_group_is_one_order_that_gets_all_of_its_seats_or_none() {
    let server = for_school("rows = 1\nlayout = 'ABCD'");
    let file = format!(
        "{HEADINGS},group\nAn,passport,P0001,Li\nBo,passport,P0002,Wu\nChu,passport,P0003,Li\n\
         Di,passport,P0004,Wu\nEn,passport,P0005,Wu\nFei,passport,P0006,\n"
    );
    let submitted = submit(&server, file, &[]);
    let of = |name| column(submitted.printed(), name);
    assert_eq!(of("line"), ["2", "4", "3", "5", "6", "7"]);
    assert_eq!(of("code"), ["", "", "sold_out", "sold_out", "sold_out", ""]);
    assert_eq!(of("name")[..2], ["An", "Chu"]);
    assert!(of("order")[0] == of("order")[1] && of("seat")[0] != of("seat")[1]);
    submitted.fails(&["3 placed", "3 refused"]);
}

#[test]
fn a_corrected_file_adds_only_the_rows_that_were_refused() {
    let server = for_school("capacity = 9");
    let mut rounded = workbook(PEOPLE);
    rounded.worksheet_from_index(0).unwrap().write(2, 2, 1.101_051_949_123_1e17).unwrap();
    let submitted = submit(&server, rounded.save_to_buffer().unwrap(), &[]);
    assert_mentions(&column(submitted.printed(), "detail")[1], &["document_number", "as text"]);
    submitted.fails(&["1 placed", "1 refused"]);
    let corrected = submit(&server, PEOPLE, &[]).succeeds();
    assert_eq!(column(&corrected, "result"), ["sent before", "placed"]);
}

#[test]
fn a_refused_row_is_explained_by_its_own_columns() {
    let server = for_school("capacity = 9");
    submit(&server, format!("{HEADINGS}\nLi,passport,P0001"), &[]).succeeds();
    let file = format!(
        "{HEADINGS},phone,group\nLee,passport,P0001\n,passport,P0002\nAn,passport,P0003,call me\n\
         Total\nBo,passport,P0004,,Wu\nChu,library card,P0005,,Wu"
    );
    let details = column(submit(&server, file, &[]).printed(), "detail");
    let starts = [
        "This row was sent before",
        "name: ",
        "phone: ",
        "document_number: is required",
        "document_type: on line 7: ",
        "document_type: on line 7: ",
    ];
    assert_eq!(details.len(), starts.len());
    assert!(
        details.iter().zip(starts).all(|(detail, start)| detail.starts_with(start)),
        "{details:?}"
    );
}

#[test]
fn results_hold_no_formula() {
    let server = for_school("capacity = 9");
    let results = submit(&server, format!("{HEADINGS}\n=1+1,passport,P0001"), &[]).succeeds();
    assert_eq!(column(&results, "name"), ["'=1+1"]);
}

#[test]
fn a_file_that_cannot_be_read_says_why_and_places_nothing() {
    let mut server = for_school("capacity = 9");
    submit(&server, encoding_rs::GB18030.encode(PEOPLE).0, &[]).fails(&["--encoding GB18030"]);
    submit(&server, "who,number\nLi,E12345678", &[]).fails(&["people", "name"]);
    submit(&server, HEADINGS, &[]).fails(&["no rows"]);
    submit(&server, format!("{PEOPLE}\"Tom,passport,P0001\n"), &[]).fails(&["line 4"]);
    submit(&server, format!("name\n{}", "Li\n".repeat(100_001)), &[]).fails(&["100"]);
    submit(&server, "name,pasport\nLi,E12345678", &[]).fails(&["not read: pasport"]);
    server.site.write("people", PEOPLE);
    server.run(&["submit", "people"]).fails(&["--offer"]);
    server.site.api_key = None;
    submit(&server, PEOPLE, &[]).fails(&["ONSALE_API_KEY"]);
    assert_eq!(server.counts(GALA).available, 9);
}
