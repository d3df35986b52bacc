//! What a spreadsheet makes of an export.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};

use super::rows;
use crate::harness::*;

const DOCUMENT: &str = "110105199001011234";
const MANIFEST: &str = "/v1/export/manifest?offer=gala&full=true";

/// The cells of the first row below the heading.
fn first_row<const N: usize>(workbook: Vec<u8>, columns: [&str; N]) -> [Data; N] {
    let mut book = Xlsx::new(Cursor::new(workbook)).unwrap();
    let name = book.sheet_names()[0].clone();
    assert!(book.worksheet_formula(&name).unwrap().is_empty());
    let sheet = book.worksheet_range(&name).unwrap();
    let index = |column| sheet.rows().next().unwrap().iter().position(|cell| cell == column);
    columns.map(|column| sheet[(1, index(column).unwrap())].clone())
}

fn fetch(server: &Server, path: &str) -> reqwest::blocking::Response {
    let http = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
    let reply = http.get(server.url(path)).bearer_auth(ADMIN_TOKEN).send().unwrap();
    reply.error_for_status().unwrap()
}

fn download(server: &Server, path: &str) -> Vec<u8> {
    fetch(server, path).bytes().unwrap().into()
}

#[test]
fn a_long_number_a_leading_zero_a_chinese_name_and_a_formula_stay_as_they_were_typed() {
    let server = gala(5);
    let form = Form::new(GALA).carrying("passport", DOCUMENT).with("/attendees/0/name", "王小明");
    server.institution("school").hold(&form.with("/customer_id", "007").with("/reference", "=1+1"));
    let (columns, typed) =
        (["document", "customer_id", "name", "reference"], [DOCUMENT, "007", "王小明", "=1+1"]);

    let workbook = download(&server, &format!("{MANIFEST}&format=xlsx"));
    assert_eq!(first_row(workbook, columns), typed.map(|text| Data::String(text.to_owned())));

    let csv = |options: &[&str]| {
        server.run(&[&["export", "manifest", GALA, "--full"], options].concat()).succeeds()
    };
    assert_eq!(rows(&csv(&[]), &columns), [format!("{DOCUMENT} 007 王小明 '=1+1")]);
    let for_spreadsheet = csv(&["--spreadsheet-csv"]);
    assert_eq!(
        rows(for_spreadsheet.strip_prefix('\u{feff}').unwrap(), &columns),
        [format!(r#"="{DOCUMENT}" ="007" 王小明 ="=1+1""#)]
    );
}

#[test]
fn text_cannot_break_out_of_its_quotes() {
    let server = gala(5);
    server.hold(&Form::new(GALA).with("/attendees/0/name", r#"=1"&A1&""#));
    let csv = server.run(&["export", "tickets", "--spreadsheet-csv"]).succeeds();
    assert_eq!(rows(&csv, &["name", "price"]), [r#"'=1"&A1&" 100.00"#]);
}

#[test]
fn every_export_is_also_a_workbook_whose_sums_and_days_can_be_reckoned_with() {
    let server = railway("rows = 2\nlayout = 'AB'");
    server.buy(&Form::ride(&run("G1"), "A", "B"));
    let workbook = |table| download(&server, &format!("/v1/export/{table}?format=xlsx"));
    for (table, column) in [("tickets", "price"), ("ledger", "amount"), ("payments", "amount")] {
        assert_eq!(first_row(workbook(table), [column]), [Data::Float(55.0)], "{table}");
    }
    assert_eq!(first_row(workbook("load"), ["percent"]), [Data::Float(25.0)]);
    let [day, total] = first_row(workbook("sales"), ["day", "total"]);
    assert!(matches!(day, Data::DateTime(day) if day.as_f64() == 47_543.0), "{day:?}");
    assert_eq!(total, Data::Float(55.0));
    assert_eq!(Xlsx::new(Cursor::new(workbook("invoices"))).unwrap().sheet_names(), ["invoices"]);

    assert!(server.run(&["export", "sales", "--xlsx"]).succeeds().starts_with("PK"));
    server.run(&["export", "sales", "--xlsx", "--bom"]).fails(&["--bom"]);
    server.staff().get("/v1/export/sales?format=pdf").refused(422, "invalid_form");
    server.staff().get("/v1/export/sales?form=xlsx").refused(422, "invalid_form");
}

#[test]
fn a_workbook_in_a_language_has_headings_for_people_and_names_beside_ids() {
    let server = railway("name = '二等座'\nrows = 2\nlayout = 'AB'");
    server.buy(&Form::ride(&run("G1"), "A", "B"));
    let workbook = |query: &str, language: &str| {
        download(&server, &format!("/v1/export/{query}format=xlsx&language={language}"))
    };
    let manifest = format!("manifest?offer={}&", run("G1"));
    for query in ["tickets?", "ledger?", "payments?", "invoices?", "sales?", "load?", &manifest] {
        let (_, sheet) =
            Xlsx::new(Cursor::new(workbook(query, "zh"))).unwrap().worksheets().remove(0);
        let headings = sheet.headers().unwrap();
        assert!(headings.iter().all(|heading| !heading.is_ascii()), "{headings:?}");
    }
    let texts = ["rail", "standard", "二等座", "Anyang", "Baoding"];
    for query in ["tickets?", "load?"] {
        let cells =
            first_row(workbook(query, "en"), ["Listing", "Class code", "Class", "From", "To"]);
        assert_eq!(cells, texts.map(|text| Data::String(text.to_owned())), "{query}");
    }
    assert_eq!(first_row(workbook("sales?", "zh"), ["合计"]), [Data::Float(55.0)]);
    server.staff().get("/v1/export/sales?language=fr").refused(422, "invalid_form");
}

#[test]
fn a_file_is_named_for_the_day_in_the_sellers_zone() {
    // In UTC it is still February.
    let server = gala(5);
    let reply = fetch(&server, "/v1/export/sales");
    assert_eq!(
        reply.headers()["content-disposition"],
        r#"attachment; filename="sales-2030-03-01.csv""#
    );
}
