//! The form of `order.lua`, for the workloads that `wrk` cannot play.

use serde_json::{Value, json};

pub const SECRET: &str = "correct-horse-battery";

pub fn form_id(offer: &str, person: u64) -> String {
    format!("form-{offer}-{person:012}")
}

/// `more` is further fields, each followed by a comma.
pub fn form(offer: &str, person: u64, issued_at: &str, more: &str) -> String {
    let (id, digits) = (form_id(offer, person), 3_800_000_000 + person);
    format!(
        r#"{{{more}"form_id":"{id}","issued_at":"{issued_at}","secret":"{SECRET}","contact":{{"name":"Li Wei","phone":"+861{digits}"}},"offer":"{offer}","class":"standard","attendees":[{{"name":"Li Wei","document":{{"type":"passport","number":"B{digits}"}}}}]}}"#
    )
}

pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

/// NDJSON with a form for each of `people`.
pub fn lines(offer: &str, people: std::ops::Range<u64>) -> String {
    let now = now();
    people.map(|person| form(offer, person, &now, "") + "\n").collect()
}

/// The same for a group, with the fields of `more` in place of its own.
pub fn form_for(offer: &str, person: u64, people: usize, issued_at: &str, more: Value) -> String {
    let mut form: Value =
        serde_json::from_str(&form("any", person, issued_at, "")).expect("it is JSON");
    let attendee = |at| json!({"name": "Li Wei", "document": {"type": "passport", "number": format!("G{person:09}{at}")}});
    (form["offer"], form["attendees"]) = (json!(offer), (0..people).map(attendee).collect());
    more.as_object().into_iter().flatten().for_each(|(name, value)| form[name] = value.clone());
    form.to_string()
}
