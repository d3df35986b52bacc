//! Many forms in one call, as NDJSON.

use std::io::{BufRead, BufReader, Write};

use reqwest::Method;
use serde_json::Value;

use crate::harness::*;

fn call(client: &Client, body: &str) -> Reply {
    client.send(Method::POST, "/v1/orders/bulk", body)
}

#[track_caller]
fn results(client: &Client, body: &str) -> Vec<Value> {
    call(client, body)
        .is(200)
        .body
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn forms(count: usize) -> String {
    (0..count).map(|_| format!("{}\n", Form::new(GALA).0)).collect()
}

#[test]
fn thousands_of_forms_are_decided_in_order_and_survive_being_killed() {
    let (server, body) = (gala(2400), forms(2500));
    let key = server.issue_key(&["school"]);
    let first = results(&server.with_key(&key), &body);
    let server = server.crash_and_restart();
    let second = results(&server.with_key(&key), &body);
    assert_eq!((first.len(), second.len()), (2500, 2500));
    for (line, (first, second)) in (1..).zip(first.iter().zip(&second)) {
        assert_eq!(first["line"], line);
        let expected = if line <= 2400 { [201, 200] } else { [409, 409] };
        assert_eq!([&first["status"], &second["status"]], expected, "line {line}");
        assert_eq!(first["order"]["order"], second["order"]["order"]);
    }
    assert_eq!(server.counts(GALA), Counts { available: 0, held: 2400, sold: 0 });
    server.passes_audit();
}

#[test]
fn each_bad_line_is_named_and_spoils_no_other() {
    let (server, mei) = (gala(9), Form::new(GALA).for_mei());
    let lines = [
        format!("\u{feff}{}", mei.0),
        "{broken".into(),
        String::new(),
        mei.again().0.to_string(),
        mei.0.to_string(),
        Form::new("nothing").0.to_string(),
        Form::new(GALA).with("/contact/name", "n".repeat(40_000)).0.to_string(),
        Form::new(GALA).with("/pay", "cash").0.to_string(),
        Form::new(GALA).0.to_string(),
    ];
    let results = results(&server.institution("school"), &lines.join("\r\n"));
    let told = results.iter().map(|result| {
        let outcome = result["problem"].get("code").unwrap_or(&result["order"]["status"]);
        format!("{} {}", result["line"], text(outcome))
    });
    assert_eq!(
        told.collect::<Vec<_>>().join(", "),
        "1 held, 2 invalid_form, 4 person_limit, 5 repeated_row, 6 unknown_offer, 7 too_large, \
         8 clerks_only, 9 held"
    );
    assert_eq!(server.counts(GALA).held, 2);
}

#[test]
fn forms_for_a_paused_sale_are_stored() {
    let server = gala(9);
    server.run(&["pause", GALA]).succeeds();
    let stored = results(&server.institution("school"), &forms(2));
    assert_eq!([&stored[1]["status"], &stored[1]["order"]["place"]], [202, 2]);
}

#[test]
fn a_call_without_a_key_or_past_the_limits_places_nothing() {
    let server = gala(9);
    let key = server.issue_key(&["school"]);
    let school = server.with_key(&key);
    call(&server, &forms(1)).refused(401, "unauthorized");
    call(&school, "").refused(422, "invalid_file");
    let array = call(&school, &format!("[{}]", forms(1))).refused(422, "invalid_file");
    assert_mentions(&array.body, &["one form on each line"]);
    let too_many = call(&school, &(forms(1) + &"{}\n".repeat(100_000))).refused(413, "too_large");
    assert_mentions(&too_many.body, &["100000"]);
    let headers = format!("Authorization: Bearer {key}\r\nContent-Length: {}", (64 << 20) + 1);
    let too_large = Client::finish(server.begin("POST /v1/orders/bulk", &headers), "");
    assert_mentions(&too_large, &["HTTP/1.1 413"]);
    assert_eq!(server.counts(GALA).available, 9);
}

#[test]
fn a_call_that_is_cut_off_is_completed_by_sending_it_again() {
    let (server, body) = (gala(10_000), forms(6000));
    let key = server.issue_key(&["school"]);
    let headers = format!("Authorization: Bearer {key}\r\nContent-Length: {}", body.len());
    let mut stream = server.begin("POST /v1/orders/bulk", &headers);
    stream.write_all(body.as_bytes()).unwrap();
    let mut lines = BufReader::new(stream).lines().map(Result::unwrap);
    let told: Value =
        lines.find_map(|line| serde_json::from_str(&line).ok().filter(Value::is_object)).unwrap();

    let server = server.crash_and_restart();
    let again = results(&server.with_key(&key), &body);
    assert_eq!((&again[0]["status"], &again[0]["order"]), (&200.into(), &told["order"]));
    assert_eq!(server.counts(GALA).held, 6000);
    server.passes_audit();
}
