//! The stores in `tests/stores`, one from each release. Every later version must open them whole.

mod making;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::harness::*;

const RECORD: &str = "record.json";
const PASSWORD: &str = "tea at the station";
const TRAIN: &str = "rail~G1~20300316";

/// What the version that made a store answered, and what people kept from it.
#[derive(Deserialize, Serialize)]
struct Record {
    /// As they were sent, by their part in the story.
    forms: BTreeMap<String, Value>,
    gate_key: String,
    school_key: String,
    /// By path, like the next.
    to_buyers: BTreeMap<String, Value>,
    to_staff: BTreeMap<String, Value>,
}

impl Record {
    fn path(&self, name: &str, rest: &str) -> String {
        format!("/v1/orders/{}{rest}", text(&self.forms[name]["form_id"]))
    }

    fn order(&self, name: &str) -> &Value {
        &self.to_buyers[&self.path(name, "")]
    }
}

fn stores() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores")
}

fn copy_files(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in from.read_dir().unwrap().map(Result::unwrap) {
        if ![RECORD, "lock"].iter().any(|name| file.file_name() == *name) {
            fs::copy(file.path(), to.join(file.file_name())).unwrap();
        }
    }
}

/// The test clock goes on from the store's last time, whatever the real one is.
fn with_each_store(story: impl Fn(Server, &Record)) {
    let own = env!("CARGO_PKG_VERSION");
    assert!(stores().join(own).exists(), "{own} has no store yet; see CONTRIBUTING.md");
    for release in stores().read_dir().unwrap() {
        let (folder, site) = (release.unwrap().path(), Site::embedded().exempt());
        eprintln!("{}", folder.display());
        copy_files(&folder, &site.store_file(""));
        let record = serde_json::from_slice(&fs::read(folder.join(RECORD)).unwrap()).unwrap();
        story(site.start(), &record);
    }
}

/// JSON, the rows of a CSV file by column name, or else text.
#[track_caller]
fn answer(client: &Client, path: &str) -> Value {
    let Reply { headers, body, json, .. } = client.get(path).is(200);
    if headers["content-type"].as_bytes().starts_with(b"text/csv") {
        let rows = csv::Reader::from_reader(body.as_bytes()).into_deserialize();
        return rows.map(|row: Result<BTreeMap<String, String>, _>| json!(row.unwrap())).collect();
    }
    if json.is_null() { body.into() } else { json }
}

/// A later version may add fields and columns.
#[track_caller]
fn assert_keeps(now: &Value, then: &Value, at: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (field, then) in then {
                assert_keeps(
                    now.get(field).unwrap_or(&Value::Null),
                    then,
                    &format!("{at} {field}"),
                );
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (index, (now, then)) in now.iter().zip(then).enumerate() {
                assert_keeps(now, then, &format!("{at} {index}"));
            }
        }
        _ => assert_eq!(now, then, "{at}"),
    }
}

#[test]
fn it_answers_and_exports_what_it_did() {
    with_each_store(|server, record| {
        server.passes_audit();
        let staff = server.staff();
        for (client, answers) in [(&*server, &record.to_buyers), (&staff, &record.to_staff)] {
            for (path, then) in answers {
                assert_keeps(&answer(client, path), then, path);
            }
        }
        server.run(&["verify-draw", "--offer", "final"]).succeeds();
    });
}

#[test]
fn it_knows_its_forms_people_codes_and_staff() {
    with_each_store(|server, record| {
        for name in ["retired", "rider", "refunded", "unfolded"] {
            let (form, order) = (Form(record.forms[name].clone()), record.order(name));
            assert_keeps(&server.order(&form).is(200).json, order, name);
            server.order(&form.with("/secret", "another-secret")).refused(409, "form_reused");
            assert_keeps(&server.find("Li Wei", form.document())["orders"][0], order, name);
        }
        let seated = Form(record.forms["seated"].clone());
        let again = Form::new(GALA).with("/attendees/0/document", seated.document().clone());
        server.order(&again).refused(409, "person_limit");

        let scan = |name: &str, offer: &str, station: Option<&str>| {
            let code = &record.to_buyers[&record.path(name, "/tickets")]["tickets"][0]["code"];
            let scan = json!({"scan": Form::new(GALA).id(), "gate": "South", "code": code,
                "offers": [offer], "station": station});
            let gate = server.with_secret(&record.gate_key);
            text(&gate.post("/v1/gate/scans", &scan).is(200)["result"]).to_owned()
        };
        assert_eq!(scan("rider", TRAIN, Some("A")), "admitted");
        assert_eq!(scan("seated", GALA, None), "admitted");
        assert_eq!(scan("scanned", GALA, None), "used");

        let console = server.anonymous().with_header("x-console", "1");
        let sign_in = |password| {
            console.post("/v1/staff/sign-in", &json!({"name": "ann", "password": password}))
        };
        assert_eq!([PASSWORD, "coffee at the station"].map(|it| sign_in(it).status), [200, 403]);
        let school = server.with_key(&record.school_key);
        assert_eq!(school.get(&record.path("pupil", "")).is(200)["status"], "held");
    });
}

#[test]
fn it_sells_on() {
    with_each_store(|server, record| {
        let look_up = |name: &str| server.get(&record.path(name, "")).is(200);
        // The train's two seats are sold from A to C and from A to D.
        server.order(&Form::ride(TRAIN, "B", "D")).refused(409, "sold_out");
        let new = server.buy(&Form::ride(TRAIN, "C", "D"));
        assert_eq!(new.seats(), look_up("rider").seats());
        assert!(record.to_buyers.values().all(|answer| answer["order"] != new["order"]));

        assert_eq!(server.pay(&look_up("held"))["status"], "paid");
        server.cancel(&look_up("member")).is(200);
        assert_eq!(look_up("waiting").standing(), ["paid", "100.00", "0.00"]);
        server.run(&["resume", "fair"]).succeeds();
        assert_eq!(server.decided(&look_up("queued"))["status"], "held");
        server.advance(2 * DAY);
        assert_eq!(server.decided(&look_up("entered"))["draw"]["rank"], 1);
        server.crash_and_restart().passes_audit();
    });
}
