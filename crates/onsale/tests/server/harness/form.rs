//! Order forms. Each new one has an id, a phone and people of its own.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::text;

pub const SECRET: &str = "correct-horse";

#[derive(Clone)]
pub struct Form(pub Value);

fn unique() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Relaxed)
}

fn stranger() -> Value {
    json!({"name": "Li Wei", "document": {"type": "passport", "number": format!("E{:08}", unique())}})
}

impl Form {
    pub fn new(offer: &str) -> Form {
        let number = unique();
        Form(json!({
            "form_id": format!("form-{number:016}"),
            "secret": SECRET,
            "contact": {"name": "Li Wei", "phone": format!("+86138{number:08}")},
            "offer": offer,
            "class": "standard",
            "attendees": [stranger()],
        }))
    }

    pub fn ride(offer: &str, from: &str, to: &str) -> Form {
        Form::new(offer).with("/from", from).with("/to", to)
    }

    pub fn for_journey(journey: &Value) -> Form {
        let [offer, from, to] = ["offer", "from", "to"].map(|field| text(&journey[field]));
        Form::ride(offer, from, to).with("/class", text(&journey["classes"][0]["id"]))
    }

    /// Sets the field at a JSON pointer.
    pub fn with(&self, pointer: &str, value: impl Into<Value>) -> Form {
        let (mut form, (parent, field)) = (self.clone(), pointer.rsplit_once('/').unwrap());
        form.0.pointer_mut(parent).unwrap()[field] = value.into();
        form
    }

    pub fn for_people(&self, count: usize) -> Form {
        self.with("/attendees", Value::from_iter((0..count).map(|_| stranger())))
    }

    /// Gives the first attendee this document.
    pub fn carrying(&self, kind: &str, number: &str) -> Form {
        self.with("/attendees/0/document", json!({"type": kind, "number": number}))
    }

    /// The first attendee is the same person on every such form.
    pub fn for_mei(&self) -> Form {
        self.carrying("passport", "MEI12345").with("/attendees/0/name", "Mei")
    }

    pub fn id(&self) -> &str {
        text(&self.0["form_id"])
    }

    pub fn document(&self) -> &Value {
        &self.0["attendees"][0]["document"]
    }

    pub fn dated(&self, now: Timestamp) -> Value {
        let mut form = self.0.clone();
        form.as_object_mut().unwrap().entry("issued_at").or_insert(now.to_string().into());
        form
    }
}
