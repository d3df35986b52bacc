//! Makes this version's store, with as many kinds of record as a short story can have.

use std::cell::RefCell;

use reqwest::Method;

use super::*;
use crate::embedded::{JOURNAL, TABLES, count, crash_before_folding};

/// The head of a PNG file of 300 by 420.
const PHOTO: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x2c\0\0\x01\xa4\x08\x02\0\0\0a face";
const EXAM: &str = "
[[exam]]
id = 'civil'
name = 'Civil service'
starts = '2031-04-01T09:00'
sale_closes = '2031-03-04T06:00'
review_closes = '2031-03-08T06:00'
payment_closes = '2031-03-10T06:00'
posts = 'posts.csv'
fee = '60.00'
photo = { max_kb = 64, smallest = '295x413', largest = '600x800' }
[[exam.question]]
id = 'degree'
choices = ['bachelor', 'master']
";
const TOUR: &str = "hold = '24h'
change_group = 'tour'
booking_fee = '3.00'
refund_fees.steps = [{ fee = '20%' }]
discounts = [{ code = 'TEN', off = '10.00' }]
bank = { cut_off = '48h', per_person = 2, per_offer = 100 }";
const JOURNEYS: &str = "/v1/journeys?from=A&to=D&date=2030-03-16";
const PUBLIC: [&str; 5] = [
    "/v1/offers/gala",
    "/v1/offers/matinee",
    "/v1/exams/civil/posts",
    "/v1/draws/final/record",
    "/v1/proof-key",
];
const FOR_STAFF: [&str; 8] = [
    "/v1/export/tickets",
    "/v1/export/ledger?from=2030-03-01&to=2030-03-31",
    "/v1/export/payments?from=2030-03-01&to=2030-03-31",
    "/v1/export/invoices",
    "/v1/exams/civil/applications.csv",
    "/v1/bank/batches?seller=default",
    "/v1/keys",
    "/v1/shifts?seller=default",
];
/// Advice that depends on the server's load, and a picture of the code beside it.
const NOT_RECORDED: [&str; 2] = ["retry_after_ms", "qr"];

/// Its forms share nothing with those that `Form::new` makes when the store is opened.
#[derive(Default)]
struct Story(RefCell<BTreeMap<String, Value>>);

impl Story {
    fn form(&self, server: &Server, name: &str, form: Form) -> Form {
        let number = self.0.borrow().len();
        let form = form
            .with("/form_id", format!("stored-{name:-<9}"))
            .with("/contact/phone", format!("+86139{number:08}"))
            .carrying("passport", &format!("S{number:08}"))
            .dated(server.now());
        self.0.borrow_mut().insert(name.to_owned(), form.clone());
        Form(form)
    }
}

#[track_caller]
fn call(client: &Client, order: &Reply, action: &str, body: Value) -> Reply {
    client.post(&format!("/v1/orders/{}/{action}", order.id()), &body).is(200)
}

fn open_for_sale() -> Server {
    let site = Site::embedded().exempt();
    site.write_feed(STOP_TIMES);
    site.write("posts.csv", "id,name,capacity\ntax,Tax officer,5\n");
    let next_year = |id, terms, stock| event(id, terms, stock).replace("2030-03-10", "2031-03-10");
    let catalog = [
        HEADER,
        &event("matinee", "", "capacity = 5"),
        &next_year(GALA, TOUR, "rows = 5\nlayout = 'ABC'"),
        &next_year("encore", TOUR, "capacity = 5").replace("100.00", "150.00"),
        &next_year("club", "", "capacity = 1"),
        &next_year("final", "door = 'draw'\ndraw_closes = '2030-03-15T05:59'", "capacity = 1"),
        &next_year("derby", "door = 'draw'\ndraw_closes = '2030-03-16T12:00'", "capacity = 1"),
        &next_year("rained-off", "", "capacity = 5"),
        EXAM,
        RAIL,
        "rows = 1\nlayout = 'AB'",
    ];
    let server = site.selling(&catalog.concat());
    let fair = next_year("fair", "", "capacity = 9");
    server.apply(&format!("seller = 'agent'\n{HEADER}{fair}")).succeeds();
    server
}

/// Ends on 15 March, with the matinee's orders retired and the first draw decided.
fn first_fortnight(server: &Server, story: &Story) {
    let form = |name, offer| story.form(server, name, Form::new(offer));
    server.buy(&form("retired", "matinee"));
    let erased = server.buy(&form("erased", "matinee"));
    server.hold(&form("expired", GALA));
    let entries = ["first", "second", "third"].map(|name| server.queue(&form(name, "final")));
    server.advance(14 * DAY);
    entries.iter().for_each(|entry| drop(server.decided(entry)));
    call(server, &erased, "erase", json!({}));
}

fn sell_all_sorts(server: &Server, story: &Story, gate: &Client, school: &Client) {
    let form = |name, form| story.form(server, name, form);
    let for_gala = |name| form(name, Form::new(GALA));
    server.buy(&form("rider", Form::ride(TRAIN, "A", "C")));
    let seated = server.buy(&form("seated", Form::new(GALA).with("/discount_code", "TEN")));
    call(server, &seated, "invoice", json!({"title": "示例有限公司"}));
    call(server, &seated, "reissue", json!({"ticket": seated["tickets"][0]["ticket"]}));
    server.cancel(&server.buy(&for_gala("refunded"))).is(200);
    server.hold(&for_gala("held"));
    school.hold(&for_gala("pupil"));

    let changed = server.buy(&for_gala("changed"));
    call(server, &changed, "change", json!({"offer": "encore", "class": "standard"}));
    server.pay(&changed);

    let scanned = for_gala("scanned");
    server.buy(&scanned);
    let scan = json!({"scan": "stored-scan-00001", "gate": "North", "offers": [GALA],
        "document": {"number": scanned.document()["number"]}});
    assert_eq!(gate.post("/v1/gate/scans", &scan).is(200)["result"], "admitted");

    let debited = server.hold(&for_gala("debited"));
    call(server, &debited, "confirm", json!({"method": "bank", "account": "0622202100112345678"}));
    server.run(&["bank", "debits", "--seller", "default"]).succeeds();

    let clerk = server.with_key(&server.member("clerk", Some("default")));
    clerk.post("/v1/shifts", &json!({"float": "50.00"})).is(200);
    clerk.hold(&form("cash", Form::new(GALA).with("/pay", "cash")));

    server.buy(&form("member", Form::new("club")));
    let willing = Form::new("club").with("/waitlist", json!({"method": "test"}));
    server.succeed(text(&server.hold(&form("waiting", willing))["payment"]));
    server.queue(&form("entered", Form::new("derby")));

    let photo = server.send(Method::POST, "/v1/exams/civil/photos", PHOTO).is(201);
    let application = Form::new("civil.tax").with("/class", "post");
    let application = application.with("/answers", json!({"degree": "master"}));
    server.hold(&form("applicant", application.with("/photo", photo["photo"].clone())));

    server.buy(&form("soaked", Form::new("rained-off")));
    server.run(&["call-off", "rained-off", "--yes"]).succeeds();
    server.run(&["pause", "fair"]).succeeds();
    server.queue(&form("queued", Form::new("fair")));
}

fn answers(client: &Client, paths: impl Iterator<Item = String>) -> BTreeMap<String, Value> {
    fn trim(value: &mut Value) {
        if let Some(fields) = value.as_object_mut() {
            fields.retain(|name, _| !NOT_RECORDED.contains(&name.as_str()));
            fields.values_mut().for_each(trim);
        }
        value.as_array_mut().into_iter().flatten().for_each(trim);
    }
    let mut answers: BTreeMap<_, _> =
        paths.map(|path| (path.clone(), answer(client, &path))).collect();
    answers.values_mut().for_each(trim);
    answers
}

fn buyers_paths(record: &Record) -> impl Iterator<Item = String> {
    // A secret no longer opens an erased order.
    let orders = record.forms.keys().filter(|name| *name != "erased");
    let orders = orders.map(|name| (name.as_str(), ""));
    let tickets = ["rider", "seated", "scanned"].map(|name| (name, "/tickets"));
    let papers = [("changed", "/receipts"), ("applicant", "/photo"), ("applicant", "/proof")];
    let paths = orders.chain(tickets).chain(papers).map(|(name, rest)| record.path(name, rest));
    paths.chain(PUBLIC.map(str::to_owned))
}

#[test]
#[ignore = "it writes to tests/stores; run it once for each release"]
fn make_the_store_of_this_version() {
    let folder = stores().join(env!("CARGO_PKG_VERSION"));
    assert!(!folder.exists(), "{} must never change once it is released", folder.display());
    let (server, story) = (open_for_sale(), Story::default());
    let invited =
        server.staff().post("/v1/staff/members", &json!({"name": "ann", "role": "sales"}));
    let choice = json!({"token": text(&invited["link"]).rsplit('/').next(), "password": PASSWORD});
    server.anonymous().post("/v1/staff/choose-password", &choice).is(200);
    let gate_key = server.member("gate", None);
    let school_key = server.issue_key(&["school", "--seller", "default"]);

    first_fortnight(&server, &story);
    sell_all_sorts(&server, &story, &server.with_secret(&gate_key), &server.with_key(&school_key));
    let (forms, (to_buyers, to_staff)) = (story.0.borrow().clone(), Default::default());
    let mut record = Record { forms, gate_key, school_key, to_buyers, to_staff };
    record.to_buyers = answers(&server, buyers_paths(&record));
    // An export waits until all is folded.
    server.export();
    let (site, ()) = crash_before_folding(server, |server| {
        server.buy(&story.form(server, "unfolded", Form::ride(TRAIN, "A", "D")));
        record.forms = story.0.take();
        let paths = [record.path("unfolded", ""), JOURNEYS.to_owned()];
        record.to_buyers.extend(answers(server, paths.into_iter()));
    });
    assert_eq!(count(&site, TABLES, "orders") + 1, record.forms.len() as u64);
    for file in [JOURNAL, TABLES] {
        site.open(file).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    }
    copy_files(&site.store_file(""), &site.path("as-it-crashed"));

    let server = site.start();
    record.to_staff = answers(&server.staff(), FOR_STAFF.into_iter().map(str::to_owned));
    server.passes_audit();

    copy_files(&site.path("as-it-crashed"), &folder);
    fs::write(folder.join(RECORD), serde_json::to_string_pretty(&record).unwrap() + "\n").unwrap();
}
