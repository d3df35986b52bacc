//! What the catalogs in `sale/` put on sale, and the forms that ask for it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::history::{Micros, SECOND};

pub const SELLERS: [&str; 2] = ["theatre", "railway"];
pub const HOLD: Micros = 5 * SECOND;
pub const PER_PERSON: usize = 2;
pub const SECRET: &str = "correct-horse";
const STOPS: [&str; 4] = ["A", "B", "C", "D"];
/// So few that many forms meet the limit per person.
const PEOPLE: u32 = 80;

pub fn catalog(seller: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("sale/{seller}.toml"))
}

#[derive(Clone)]
pub struct Form {
    /// Also the name of its attendees, by which the export shows it.
    pub id: String,
    pub seller: &'static str,
    pub offer: String,
    pub class: &'static str,
    /// None for an event.
    pub legs: Option<Range<usize>>,
    pub passports: Vec<String>,
}

pub struct Sale {
    train: String,
}

impl Sale {
    pub fn new() -> Sale {
        let date = Timestamp::now() + SignedDuration::from_hours(5 * 24);
        Sale { train: format!("rail~T1~{}", date.strftime("%Y%m%d")) }
    }

    /// A form for seats, which are scarce.
    pub fn seats(&self, serial: usize, dice: &mut ChaCha8Rng) -> Form {
        let (seller, offer, legs) = if dice.random_bool(0.5) {
            ("theatre", "play".to_owned(), None)
        } else {
            let from = dice.random_range(0..STOPS.len() - 1);
            ("railway", self.train.clone(), Some(from..dice.random_range(from + 1..STOPS.len())))
        };
        let first = dice.random_range(0..PEOPLE);
        let party = first..first + dice.random_range(1..=3);
        let passports = party.map(|person| format!("P{:07}", person % PEOPLE)).collect();
        Form { id: form_id(serial), seller, offer, class: "seat", legs, passports }
    }
}

fn form_id(serial: usize) -> String {
    format!("form-{serial:011}")
}

impl Form {
    /// A form that no rule refuses.
    pub fn sure(serial: usize, seller: &'static str) -> Form {
        let (offer, passports) = (format!("{seller}-open-day"), vec![format!("S{serial:07}")]);
        Form { id: form_id(serial), seller, offer, class: "entry", legs: None, passports }
    }

    pub fn body(&self) -> Value {
        let attendee =
            |number| json!({"name": self.id, "document": {"type": "passport", "number": number}});
        let mut body = json!({
            "form_id": self.id,
            "issued_at": Timestamp::now().to_string(),
            "secret": SECRET,
            "contact": {"name": self.id, "email": format!("{}@example.org", self.id)},
            "offer": self.offer,
            "class": self.class,
            "attendees": self.passports.iter().map(attendee).collect::<Vec<_>>(),
        });
        if let Some(legs) = &self.legs {
            (body["from"], body["to"]) = (json!(STOPS[legs.start]), json!(STOPS[legs.end]));
        }
        body
    }

    pub fn shares_a_leg_with(&self, other: &Form) -> bool {
        let legs = self.legs.as_ref().zip(other.legs.as_ref());
        legs.is_none_or(|(ours, theirs)| ours.start < theirs.end && theirs.start < ours.end)
    }
}
