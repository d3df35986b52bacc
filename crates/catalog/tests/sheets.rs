//! The files that people bring.

use std::io::{Cursor, Read};

use onsale_catalog::Sheet;
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};

use crate::support::{assert_says, zip};

const REQUIRED: [&str; 2] = ["name|姓名", "id_number"];

/// A workbook of text cells.
pub fn workbook(rows: &[&[&str]]) -> Vec<u8> {
    let mut book = Workbook::new();
    book.add_worksheet()
        .write_row_matrix(0, 0, rows.iter().map(|row| row.iter().copied()))
        .unwrap();
    book.save_to_buffer().unwrap()
}

/// With `old` replaced in all its parts.
pub fn edited(book: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut book = zip::ZipArchive::new(Cursor::new(book)).unwrap();
    zip((0..book.len()).map(|index| {
        let (mut member, mut xml) = (book.by_index(index).unwrap(), String::new());
        member.read_to_string(&mut xml).unwrap();
        (String::from_utf8_lossy(member.name_raw()).into_owned(), xml.replace(old, new).into())
    }))
}

fn read(bytes: impl AsRef<[u8]>) -> Sheet {
    Sheet::read("people", bytes.as_ref(), None, &REQUIRED, 100_000)
        .unwrap_or_else(|e| panic!("{e}"))
}

#[track_caller]
fn is_refused(bytes: impl AsRef<[u8]>, words: &[&str]) {
    let error =
        Sheet::read("people", bytes.as_ref(), None, &REQUIRED, 2).err().expect("it was read");
    assert_says(&error.to_string(), words);
}

/// Each row's line, name and number.
fn people(sheet: &Sheet) -> Vec<(usize, &str, &str)> {
    let [name, id] = REQUIRED.map(|names| sheet.column(names).unwrap());
    let rows = sheet.rows().iter();
    rows.map(|row| (row.line, row.cell(name).unwrap(), row.cell(id).unwrap())).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_rows_and_lines() {
    let text = "Class 3\n\n姓名,ID Number\n 李 ,007\n,\n\nTom\n";
    let utf16 = format!("\u{feff}{}", text.replace(',', "\t"));
    for file in [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n").replace(',', ";")).into(),
        text.replace('\n', "\r").replace("007", "=\"007\"").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        workbook(&[
            &["Class 3"],
            &[],
            &["姓名", "ID Number"],
            &[" 李 ", "007"],
            &[" "],
            &[],
            &["Tom"],
        ]),
    ] {
        let sheet = read(file);
        assert_eq!(sheet.headings(), ["姓名", "ID Number"]);
        assert_eq!(people(&sheet), [(4, "李", "007"), (7, "Tom", "")]);
        assert_eq!((sheet.column("phone"), sheet.rows()[0].cell(99)), (None, Ok("")));
    }
}

#[test]
fn lines_stay_right_through_a_long_file_with_values_that_span_lines() {
    let sheet = read(format!("name,id_number\r\n{}", "\"Mei\r\nLi\",7\r\n".repeat(100_000)));
    let last = std::thread::scope(|scope| scope.spawn(|| people(&sheet).pop()).join().unwrap());
    assert_eq!(last, Some((200_000, "Mei\r\nLi", "7")));
}

#[test]
fn a_bad_row_does_not_spoil_the_others() {
    let sheet = read(
        "name;id_number\nLi;Mei;7\nTom;1.10101E+17\nAn;1,10101E+17\nBo;#N/A\nYu;E+17;\nQi;1E17\n",
    );
    let faults: Vec<_> = sheet.rows().iter().map(|row| row.fault().is_some()).collect();
    assert_eq!(faults, [true, false, false, false, false, false]);
    let id = |row: usize| sheet.rows()[row].cell(1);
    for (row, remedy) in [(1, "column as text"), (2, "column as text"), (3, "formula")] {
        assert_says(id(row).unwrap_err(), &[remedy]);
    }
    assert_eq!([sheet.rows()[1].cell(0), id(4), id(5)], [Ok("Tom"), Ok("E+17"), Ok("1E17")]);
}

#[test]
fn the_caller_names_an_encoding_and_says_how() {
    let bytes = encoding_rs::GB18030.encode("name,id_number\n李,7").0;
    let read = |label| Sheet::read("people", &bytes, label, &REQUIRED, 9);
    assert_eq!(people(&read(Some("gbk")).unwrap()), [(2, "李", "7")]);
    let refusal = |label| read(label).err().unwrap().or_name_encoding("pick one").to_string();
    assert_eq!(
        refusal(None),
        "people line 2: this is not UTF-8 text; save it as UTF-8, or pick one"
    );
    assert_says(&refusal(Some("chinese-ish")), &["no encoding `chinese-ish`", "GB18030"]);
    assert!(!refusal(Some("chinese-ish")).contains("pick one"));
}

#[test]
fn numbers_and_dates_in_cells_become_text() {
    let mut book = Workbook::new();
    let tab = book.add_worksheet();
    tab.write_row(0, 0, ["name", "id_number"]).unwrap();
    let numbers =
        [13_800_138_000.0, 999_999_999_999_999.0, 0.1 + 0.2, 1e15, 1.101_011_990_030_7e17];
    tab.write_column(1, 1, numbers).unwrap();
    for (row, written) in (6..).zip(["2035-01-02", "2035-01-02T19:30:00", "19:30:00"]) {
        let format = Format::new().set_num_format("m/d/yy h:mm");
        tab.write_with_format(row, 1, ExcelDateTime::parse_from_str(written).unwrap(), &format)
            .unwrap();
    }
    tab.write(9, 1, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    let sheet = read(book.save_to_buffer().unwrap());
    let cells: Vec<_> = sheet.rows().iter().map(|row| row.cell(1)).collect();
    assert_eq!(cells[..3], ["13800138000", "999999999999999", "0.3"].map(Ok));
    assert_eq!(cells[5..8], ["2035-01-02", "2035-01-02T19:30:00", "19:30:00"].map(Ok));
    for (row, remedy) in [(3, "column as text"), (4, "column as text"), (8, "formula")] {
        assert_says(cells[row].unwrap_err(), &[remedy]);
    }
}

#[test]
fn the_visible_sheet_with_the_header_is_read_however_sparse() {
    let mut book = Workbook::new();
    book.add_worksheet().write(0, 0, "How to fill this in").unwrap();
    for (name, hidden) in [("Old", true), ("Mei", false)] {
        let tab = book.add_worksheet().set_hidden(hidden);
        tab.write_row_matrix(1, 2, [["name", "id_number"], [name, "7"]]).unwrap();
        tab.write(1_048_575, 16_383, "stray").unwrap();
    }
    let sheet = read(book.save_to_buffer().unwrap());
    assert_eq!(people(&sheet), [(3, "Mei", "7"), (1_048_576, "", "")]);
    assert_says(sheet.rows()[1].fault().unwrap(), &["more values than the header"]);
}

#[test]
fn a_second_sheet_of_people_is_not_passed_over() {
    let mut book = Workbook::new();
    for name in ["Class 1", "Class 2"] {
        book.add_worksheet()
            .set_name(name)
            .unwrap()
            .write_row_matrix(0, 0, [["name", "id_number"], ["Mei", "7"]])
            .unwrap();
    }
    is_refused(book.save_to_buffer().unwrap(), &["`Class 1`", "`Class 2`", "one sheet"]);
}

#[test]
fn a_cell_merged_down_counts_for_each_of_its_rows() {
    let mut book = Workbook::new();
    let tab = book.add_worksheet();
    tab.write_row_matrix(0, 0, [["name", "id_number"], ["Mei", ""], ["Tom", ""]]).unwrap();
    tab.merge_range(1, 1, 2, 1, "7", &Default::default()).unwrap();
    assert_eq!(people(&read(book.save_to_buffer().unwrap())), [(2, "Mei", "7"), (3, "Tom", "7")]);
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let tables: [(&[&[&str]], _); 3] = [
        (&[&["Class 3"], &["name", "id"]], "people line 2: the header has no column `id_number`"),
        (&[&["name", "id_number", "Name"]], "line 1: two columns are called `name`"),
        (&[&["name", "id_number"], &["a"], &["b"], &["c"]], "line 4: over 2 rows"),
    ];
    for (rows, words) in tables {
        is_refused(rows.iter().map(|row| row.join(",") + "\n").collect::<String>(), &[words]);
        is_refused(workbook(rows), &[words]);
    }
    is_refused("", &["empty"]);
    is_refused("name,id_number\n\"Mei,7\nTom,8\n", &["line 2", "never closed"]);
    is_refused(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", &["old .xls", "save it as xlsx or CSV"]);
    is_refused(zip([("content.xml".to_owned(), vec![])]), &["not a readable xlsx"]);
    is_refused(&workbook(&[&["name"]])[..900], &["not a readable xlsx"]);
    is_refused(vec![0; Sheet::MAX_BYTES + 1], &["over 64 MiB"]);
    is_refused(format!("name,id_number\n{}", ",".repeat(16_000_000)), &["16,000,000 cells"]);
}

#[test]
fn a_small_workbook_cannot_fill_memory() {
    let mut padded = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut mebibyte =
        zip::ZipArchive::new(Cursor::new(zip([("a".into(), vec![0; 1 << 20])]))).unwrap();
    for copy in 0..257 {
        padded.raw_copy_file_rename(mebibyte.by_index(0).unwrap(), copy.to_string()).unwrap();
    }
    is_refused(padded.finish().unwrap().into_inner(), &["over 256 MiB unzipped"]);

    // One stored text, made long behind the writer's back, fills 200 cells.
    let book = workbook(&[&["name", "id_number"], &["@"; 200]]);
    is_refused(edited(&book, "@", &"x".repeat(1 << 20)), &["192 MiB of text"]);
}
