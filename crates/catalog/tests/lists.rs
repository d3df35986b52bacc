//! Presale codes and quizzes, in the catalog and in files beside it.

use std::fs;

use onsale_catalog::{Bundle, compile};
use onsale_engine::catalog::{Admission, CodeHash, Moment, Presale, Question};

use crate::catalog_file::gala;
use crate::sale_rules::{opening, terms};
use crate::sheets::workbook;
use crate::support::{Railway, assert_says};

const CODES_FILE: &str = "presale.codes_file = 'feed/list'";
const QUIZ_FILE: &str = "quiz_file = 'feed/list'";

fn admission(catalog: &Railway) -> Admission {
    catalog.draft().events.remove(0).terms.admission
}

fn hashes(codes: &[&str]) -> Vec<CodeHash> {
    let mut hashes: Vec<_> = codes.iter().map(|code| CodeHash::of(code)).collect();
    hashes.sort();
    hashes
}

fn question(text: &str, choices: &[&str], answers: &[&str]) -> Question {
    let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
    Question { text: text.to_owned(), choices: owned(choices), answers: owned(answers) }
}

#[test]
fn listed_codes_and_a_files_are_joined() {
    let settings = "[event.presale]\nopens = '-1d'\ncodes = ['FAN-1', 'ｆａｎ 2']\n\
                    codes_file = 'feed/list'\nuses = 'unlimited'";
    let presale = Presale {
        opens: Some(Moment::FromOpening(-86_400)),
        codes: hashes(&["fan1", "fan2", "fan3"]),
        uses: None,
    };
    assert_eq!(admission(&opening(settings).file("list", "FAN2\nFAN3")).presale, Some(presale));
    let plain = terms("presale.codes = ['FAN1']").admission.presale.unwrap();
    assert_eq!((plain.opens, plain.uses), (None, Some(1)));
}

#[test]
fn a_list_of_codes_is_read_however_it_is_saved() {
    let texts = [
        "FAN1\n123456",
        "\u{feff}Code\r\nFAN1\r\n\r\n123456\r\n",
        "Fan club\n\nname;CODE\nMei;FAN1\nTom;123456\n",
        "code;\nFAN1;\n123456;\n",
        ";FAN1;\n;123456;\n",
        "Presale codes\nFAN1\n123456\n",
    ];
    let books = [
        workbook(&[&["code"], &["FAN1"], &["123456"]]),
        workbook(&[&["", "FAN1"], &["", "123456"]]),
    ];
    for file in texts.map(Vec::from).into_iter().chain(books) {
        let presale = admission(&opening(CODES_FILE).file("list", file)).presale.unwrap();
        assert_eq!(presale.codes, hashes(&["fan1", "123456"]));
    }
}

#[test]
fn a_quiz_comes_from_tables_and_from_a_file() {
    let settings = format!("{QUIZ_FILE}\n[[event.quiz]]\nquestion = 'Year?'\nanswer = '1999'");
    let quiz = [
        question("Year?", &[], &["1999"]),
        question("City?", &["Xi An", "Wuhan"], &["xian"]),
        question("Drummer?", &[], &["Mei", "李"]),
    ];
    let rows: [&[&str]; 3] = [
        &["Question", "Answer", "Choices"],
        &["City?", "xian", "Xi An | Wuhan"],
        &["Drummer?", "Mei|李"],
    ];
    let text = rows.map(|row| row.join(",")).join("\n");
    for file in [text.clone().into_bytes(), workbook(&rows)] {
        assert_eq!(admission(&opening(&settings).file("list", file)).quiz, quiz);
    }
    let chinese = encoding_rs::GB18030.encode(&text).0;
    let unnamed = opening(&settings).file("list", &chinese);
    unnamed.is_refused(&["feed/list line 3", "encoding = \"GB18030\""]);
    let named = opening(&format!("encoding = 'GB18030'\n{settings}")).file("list", &chinese);
    assert_eq!(admission(&named).quiz, quiz);
}

#[test]
fn a_mistake_is_placed_and_gives_no_secret_away() {
    let quiz = |keys: &str| opening(&format!("[[event.quiz]]\nquestion = 'Who?'\n{keys}"));
    let codes = |text: &str| opening(CODES_FILE).file("list", text);
    let bank =
        |rows: &str| opening(QUIZ_FILE).file("list", format!("question,answer,choices\n{rows}"));
    let at_once = gala(&[("#settings", "presale.opens = 2034-01-01T10:00")]);
    for (catalog, place, cause) in [
        (opening("[event.presale]"), "line 8", "has no codes"),
        (opening("presale.uses = 2"), "line 8", "has no codes"),
        (opening("presale.uses = 0"), "(presale.uses)", "\"unlimited\""),
        (opening("presale.opens = '+1h'"), "(presale.opens)", "before the sale opens"),
        (at_once, "(presale.opens)", "add `sale_opens`"),
        (opening("presale.codes = ['FAN1', '777 -']"), "(presale.codes)", "item 2: a code has 4"),
        (opening("presale.codes = [77777]"), "(presale.codes)", "in quotes"),
        (opening(CODES_FILE), "feed/list", "no such file"),
        (codes("code\n"), "(presale.codes_file)", "has no codes"),
        (codes("FAN1\n\n777\n"), "feed/list line 3", "4 to 64"),
        (codes("\"77777\nFAN1\"\n"), "feed/list line 1", "line break or control"),
        (codes("77777,Mei\n"), "feed/list line 1", "one code on each line"),
        (codes("7.777E+17\n"), "feed/list line 1", "format the column as text"),
        (quiz("answer = 777"), "(answer)", "in quotes"),
        (quiz("answer = []"), "(answer)", "1 to 8"),
        (quiz("answer = '-'"), "(answer)", "only spaces and dashes"),
        (quiz("answer = '777'\nchoices = ['a', 'b']"), "line 10", "not one of the choices"),
        (quiz("answer = '777'\nchoices = ['777']"), "(choices)", "2 to 10"),
        (quiz("answer = '777'\nchoices = ['777', '7-77']"), "(choices)", "choice 2 repeats"),
        (bank(""), "(quiz_file)", "has no questions"),
        (bank(",777"), "line 2 (question)", "1 to 500"),
        (bank("Who?,777,a|b"), "line 2 (answer)", "not one of the choices"),
        (bank("Who?,777,777,b"), "line 2", "more values than the header"),
        (bank(&"Who?,777\n".repeat(10_001)), "line 10002", "over 10,000 rows"),
    ] {
        let message = compile(&catalog.0).expect_err(cause).to_string();
        assert_says(&message, &[place, cause]);
        assert!(!message.contains("777"), "{message}");
    }
}

#[test]
fn the_files_travel_with_the_catalog() {
    let home = tempfile::tempdir().unwrap();
    let catalog = opening("quiz_file = 'quiz.csv'\npresale.codes_file = 'codes.csv'");
    let files = [
        ("a.toml", &*catalog.0.text),
        ("quiz.csv", "question,answer\nWho?,Mei"),
        ("codes.csv", "FAN1"),
    ];
    for (name, text) in files {
        fs::write(home.path().join(name), text).unwrap();
    }
    let admission = admission(&Railway(Bundle::read(&home.path().join("a.toml")).unwrap()));
    assert_eq!(admission.quiz, [question("Who?", &[], &["Mei"])]);
    assert_eq!(admission.presale.unwrap().codes, hashes(&["fan1"]));
}
