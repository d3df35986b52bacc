//! Each closing check fails when it should. The real server cannot be made to break its promises,
//! so a stand-in on loopback does.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use clap::Parser;
use parking_lot::Mutex;
use serde_json::{Value, json};

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    options: onsale_rehearse::Options,
}

/// Replaces the answer to a request, given its first line and how many came before it.
type Fault = fn(&str, usize) -> Option<(u16, Value)>;

fn order(id: &str, status: &str) -> Value {
    json!({"order": id, "status": status, "pay_by": "2030-01-01T00:10:00Z"})
}

fn honest_answer(request: &str) -> Value {
    let class = json!({"id": "standard", "available": 1, "held": 0, "sold": 0});
    match request.split(['/', '?', ' ']).nth(3).unwrap() {
        "listings" => json!({"test_mode": true, "events": [{"id": "gala"}], "timetables": []}),
        "offers" => json!({"offer": "gala", "name": "<b>", "on_sale": true, "classes": [class]}),
        "audit" => json!({"passed": true, "sellers": []}),
        "orders" if request.contains("confirm") => json!({"payment": "A_1"}),
        "orders" if request.starts_with("POST") => order("A", "held"),
        "orders" => order("A", "paid"),
        _ => json!({"now": "2030-01-01T00:00:00Z", "status": "paid"}),
    }
}

fn read_request(stream: &TcpStream) -> String {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).is_ok_and(|length| length > 2) {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let _ = reader.read_exact(&mut vec![0; length.map_or(0, |length| length.parse().unwrap())]);
    head.lines().next().unwrap_or_default().into()
}

struct Rehearsal {
    error: Option<String>,
    report: Option<String>,
    requests: Vec<String>,
}

fn rehearse(fault: Fault) -> Rehearsal {
    rehearse_within("120", fault)
}

/// One refresher, who sends a form twice and pays.
fn rehearse_within(seconds: &str, fault: Fault) -> Rehearsal {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let requests = Arc::new(Mutex::new(Vec::new()));
    let seen = requests.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let request = read_request(&stream);
            if !request.is_empty() {
                let answer = fault(&request, seen.lock().len());
                let (status, body) = answer.unwrap_or_else(|| (200, honest_answer(&request)));
                seen.lock().push(request);
                let retry = if status == 503 { "retry-after: 0\r\n" } else { "" };
                let headers = format!("connection: close\r\n{retry}");
                let _ = write!(stream, "HTTP/1.1 {status} X\r\n{headers}\r\n{body}");
            }
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.html");
    let arguments = "rehearse --people 1 --seconds 1 --refreshers 100 --scripts 0 \
                     --forgers 0 --non-payers 0 --late-payers 0 --time-limit";
    let arguments = arguments.split(' ').chain([seconds, "--report", report.to_str().unwrap()]);
    let Command { options } = Command::parse_from(arguments);
    let error = onsale_rehearse::run(options, &url, "token").err().map(|error| error.to_string());
    let requests = requests.lock().clone();
    Rehearsal { error, report: std::fs::read_to_string(report).ok(), requests }
}

#[track_caller]
fn fails_with(words: &str, fault: Fault) -> String {
    let Rehearsal { error, report, .. } = rehearse(fault);
    assert!(error.as_ref().is_some_and(|error| error.contains(words)), "{error:?}");
    report.expect("the report is written all the same")
}

#[test]
fn an_honest_server_passes_and_its_names_stay_text() {
    let Rehearsal { error, report, .. } = rehearse(|_, _| None);
    assert_eq!(error, None);
    assert!(report.unwrap().contains("<h1>&#60;b&#62;</h1>"));
}

#[test]
fn a_live_server_is_asked_one_question() {
    let live =
        rehearse(|_, _| Some((200, json!({"test_mode": false, "events": [], "timetables": []}))));
    assert!(live.error.unwrap().contains("this server is live"));
    assert_eq!((live.requests.len(), live.report), (1, None));
}

#[test]
fn a_real_sms_gateway_is_given_one_message_and_no_more() {
    let texting = rehearse(|request, _| {
        let mut answer = honest_answer(request);
        answer["needs"] = json!(["phone_token"]);
        answer["challenge"] = "sent".into();
        Some((200, answer))
    });
    assert!(texting.error.unwrap().contains("real text messages"));
    assert_eq!(texting.requests.iter().filter(|request| request.contains("send-code")).count(), 1);
}

#[test]
fn a_read_that_fails_for_a_moment_is_made_again() {
    let busy = rehearse(|_, count| (count < 2).then(|| (503, json!({"code": "overloaded"}))));
    assert_eq!(busy.error, None);
}

#[test]
fn a_forgotten_order_fails() {
    fails_with("found intact: 0 of 1", |request, _| {
        request.starts_with("GET /v1/orders/").then(|| (404, json!({"code": "unknown_order"})))
    });
}

#[test]
fn a_forgotten_payment_fails() {
    fails_with("found intact: 0 of 1", |request, _| {
        request.starts_with("GET /v1/orders/").then(|| (200, order("A", "expired")))
    });
}

#[test]
fn a_second_order_from_one_form_fails() {
    fails_with("made a second order: 1", |request, count| {
        request.starts_with("POST /v1/orders ").then(|| (201, order(&count.to_string(), "held")))
    });
}

#[test]
fn a_shed_payment_fails() {
    fails_with("payments that failed: 1 of 1", |request, _| {
        request.contains("succeed").then(|| (503, json!({"code": "overloaded"})))
    });
}

#[test]
fn a_crowd_that_buys_nothing_fails() {
    fails_with("the commonest refusal was quiz_wrong", |request, _| {
        request.starts_with("POST /v1/orders ").then(|| (403, json!({"code": "quiz_wrong"})))
    });
}

#[test]
fn a_form_that_is_never_decided_runs_into_the_time_limit() {
    let endless = rehearse_within("2", |request, _| {
        request.contains("/v1/orders").then(|| (202, order("A", "queued")))
    });
    assert!(endless.error.unwrap().contains("stopped after 2 s"));
}

#[test]
fn a_failed_audit_fails_and_its_findings_are_shown() {
    let report = fails_with("stock and money: 1", |request, _| {
        let seller = json!({"seller": "s", "orders": 2, "live_tickets": 2, "faults": 1,
                            "findings": ["seat <1A> is sold twice"]});
        request.contains("audit").then(|| (200, json!({"passed": false, "sellers": [seller]})))
    });
    assert!(report.contains("seat &#60;1A&#62; is sold twice"));
}
