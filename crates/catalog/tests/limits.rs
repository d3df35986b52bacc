//! Small inputs that would take much memory or time.

use onsale_catalog::sources::{Kind, Listing, bundles_in, join, split};
use onsale_catalog::{Bundle, Sheet};
use serde_json::json;

use crate::sheets::{edited, workbook};
use crate::support::{HEAD, Railway, SECOND, assert_says, zip};

const EVENT: &str = "[[event]]\nid = 'gala'\nname = 'Gala'\nstarts = '2035-01-01T19:30'\n";

fn catalog(text: &str) -> Railway {
    let text = format!("{HEAD}{text}");
    Railway(Bundle { name: "catalog.toml".into(), text, ..Bundle::default() })
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[track_caller]
fn sheet_is_refused(bytes: &[u8], words: &str) {
    let error = Sheet::read("people", bytes, None, &["name"], 100_000).err().expect("it was read");
    assert_says(&error.to_string(), &[words]);
}

#[test]
fn tables_are_counted_before_they_are_made() {
    catalog(&format!("a{} = 1", ".a".repeat(500_001))).is_refused(&["over 500,000 tables"]);
    catalog(&format!("a = {}", "[".repeat(100_000))).is_refused(&["line 3", "recurs"]);
}

#[test]
fn lists_that_multiply_have_one_limit() {
    let class = "[[event.class]]\nid='c'\nprice='1'\nrows=200\nseats_per_row=1000\n";
    let ranges = "'R1-1..R200-1000',".repeat(1001);
    catalog(&format!("{EVENT}blocked = [{ranges}]\n{class}")).is_refused(&["over and over"]);

    let class = |n| {
        format!(
            "[[timetable.class]]\nid='c{n}'\nbase_price='1'\ncoaches=20\nrows=10\nseats_per_row=1000\n"
        )
    };
    let blocked = each(100, |n| format!("'{:02}-R1-1',", n * 20 + 1));
    let settings = format!("blocked = [{blocked}]\n{}", each(100, class));
    Railway::new().settings(&settings).is_refused(&["1 GiB of memory"]);

    let question = |n| format!("{{ question = '{n} {}', answer = 'a' }},", "问".repeat(490));
    let mut exam = catalog(&format!(
        "{}fee = '1'\nposts = 'posts'\nquiz = [{}]",
        EVENT.replace("event", "exam"),
        each(1000, question)
    ));
    let posts = format!("id,name\n{}", each(1000, |n| format!("{n},Post\n")));
    exam.0.files.insert("posts".into(), posts.into());
    exam.is_refused(&["(posts)", "1 GiB of memory"]);
}

#[test]
fn waves_that_repeat_count_one_by_one() {
    let wave = "wave = [{ size = 1, at = '+1s', every = '1s', times = 1000 }]";
    let class = |n| format!("{{ id = 'c{n}', price = '1', capacity = 1000, {wave} }},");
    let event = |n: usize| {
        let event = EVENT.replace("gala", &n.to_string());
        format!("{event}sale_opens = '2030-01-01T10:00'\nclass = [{}]\n", each(100, class))
    };
    catalog(&each(11, event)).is_refused(&["1 GiB of memory"]);
}

#[test]
fn a_fare_has_a_limit_of_dates_and_a_kilometre_one_of_price() {
    let dates = "'2030-01-01',".repeat(5001);
    let fare = format!("fares.student = {{ pays = '75%', dates = [{dates}] }}\n{SECOND}");
    Railway::new().settings(&fare).is_refused(&["over 5,000 dates"]);
    let dear = format!("{SECOND}price_per_km = '10000000.01'");
    Railway::new().settings(&dear).is_refused(&["at most \"10000000.00\""]);
}

#[test]
fn overlapping_dates_count_as_one_period() {
    let dated = |dates: &str| {
        let more = format!("[[timetable.class]]\nid = 'second'\ncapacity = 5\ndates = [{dates}]");
        Railway::new().settings(&format!("{SECOND}{more}")).timetable()
    };
    let tangled = "'2030-03-05..2030-03-06', '2030-03-09', '2030-03-01..2030-03-07'";
    assert_eq!(dated(tangled), dated("'2030-03-01..2030-03-07', '2030-03-09'"));
}

#[test]
fn a_row_of_a_feed_has_a_limit() {
    let commas = format!("stop_id\nA{}\n", ",".repeat(2 << 20));
    Railway::new().file("stops.txt", commas).is_refused(&["stops.txt line 2", "over 1 MiB"]);
    let long = format!("name,note\n{}", format!("Mei,{}\n", "x".repeat(900_000)).repeat(3));
    assert_eq!(Sheet::read("people", long.as_bytes(), None, &["name"], 9).unwrap().rows().len(), 3);
}

#[test]
fn a_plan_has_limits_besides_its_seats() {
    let is_refused = |plan: String, words: &str| {
        let mut event = catalog(&format!("{EVENT}plan = 'hall'\nclass = [{{id='a', price='1'}}]"));
        event.0.files.insert("hall".into(), plan.into());
        event.is_refused(&[words]);
    };
    let zones = vec![json!({"rows": []}); 10_001];
    is_refused(json!({"categories": [], "zones": zones}).to_string(), "10,001 zones are over");
    is_refused(format!("[{}]", "0,".repeat(5_000_000)), "over 5,000,000 values");
    is_refused(json!({"categories": [{"name": [[0]]}]}).to_string(), "expected text in quotes");
}

#[test]
fn a_workbooks_styles_and_sheets_are_weighed_before_it_is_opened() {
    let book = workbook(&[&["name"], &["Mei"]]);
    let font = format!("<name val=\"{}\"/>", "x".repeat(1 << 20));
    let styles = format!("{}</cellXfs>", "<xf fontId=\"0\"/>".repeat(300));
    let fonts = edited(&edited(&book, "<name val=\"Calibri\"/>", &font), "</cellXfs>", &styles);
    sheet_is_refused(&fonts, "too many styles or sheets");

    let sheets = format!("{}</sheets>", "<sheet r:id=\"rId1\"/>".repeat(300));
    let target = format!("Target=\"{}worksheets/", "x".repeat(1 << 20));
    let paths = edited(&edited(&book, "</sheets>", &sheets), "Target=\"worksheets/", &target);
    sheet_is_refused(&paths, "too many styles or sheets");
    let elsewhere = edited(&book, "Target=\"xl/workbook.xml\"", "Target=\"xl/book.xml\"");
    sheet_is_refused(&elsewhere, "it has no workbook.xml");
    sheet_is_refused(&edited(&book, "Mei", &"x".repeat(2 << 20)), "line 2: a cell is over 1 MiB");
}

#[test]
fn the_blank_cells_below_a_wide_header_count() {
    let wide = format!("name{}\n{}", ",".repeat(60_000), "Mei\n".repeat(300));
    sheet_is_refused(wide.as_bytes(), "16,000,000 cells");
}

#[test]
fn the_files_of_a_zip_may_not_share_their_bytes() {
    let mut twins = zip(["a", "b"].map(|name| (name.to_owned(), vec![0; 10])));
    let whole = (twins.len() as u32).to_le_bytes();
    let entry = twins.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    twins[entry + 20..entry + 24].copy_from_slice(&whole);
    sheet_is_refused(&twins, "its files overlap");
    let error = bundles_in([("all.zip".to_owned(), twins)].into()).unwrap_err();
    assert_says(&error.to_string(), &["its files overlap"]);
}

#[test]
fn a_folder_cannot_be_named_without_end() {
    let events =
        each(300, |n| format!("{}poster = 'feed'\n", EVENT.replace("gala", &n.to_string())));
    let mut bundle = catalog(&events).0;
    bundle.files.extend((0..16).map(|n| (format!("feed/{n}{}", "x".repeat(60_000)), vec![])));
    assert_says(&split(&bundle, str::to_owned).unwrap_err().to_string(), &["256 MiB"]);
}

#[test]
fn a_listing_cannot_make_long_headings() {
    let settings = json!({"x".repeat(200): {"a": {"b": 1}}}).as_object().unwrap().clone();
    let (currency, time_zone) = Default::default();
    let listing = Listing { kind: Kind::Event, currency, time_zone, settings };
    assert_says(&join("default", &listing).err().unwrap().to_string(), &["too long"]);
}
