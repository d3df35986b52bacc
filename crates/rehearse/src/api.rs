//! The parts of the server's replies that a rehearsal reads.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A second on the server's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Time(pub i64);

impl Time {
    pub fn plus(self, seconds: i64) -> Time {
        Time(self.0 + seconds)
    }
}

impl TryFrom<String> for Time {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Time, jiff::Error> {
        Ok(Time(text.parse::<Timestamp>()?.as_second()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Timestamp::from_second(self.0).unwrap_or(Timestamp::MAX).fmt(formatter)
    }
}

#[derive(Deserialize)]
pub struct Now {
    pub now: Time,
}

#[derive(Deserialize)]
pub struct Listings {
    pub test_mode: bool,
    pub events: Vec<Event>,
    pub timetables: Vec<Timetable>,
}

#[derive(Deserialize)]
pub struct Event {
    pub id: String,
}

#[derive(Deserialize)]
pub struct Timetable {
    pub id: String,
    pub last_date: String,
    pub example: Option<Stretch>,
}

#[derive(Clone, Deserialize)]
pub struct Stretch {
    pub from: String,
    pub to: String,
}

#[derive(Deserialize)]
pub struct Journeys {
    pub journeys: Vec<Journey>,
}

#[derive(Deserialize)]
pub struct Journey {
    pub offer: String,
    pub from: String,
    pub to: String,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Door {
    #[default]
    Open,
    Draw,
    Room,
}

#[derive(Deserialize)]
pub struct Offer {
    pub offer: String,
    pub name: String,
    pub on_sale: bool,
    pub sale_opens: Option<Time>,
    pub presale_opens: Option<Time>,
    #[serde(default)]
    pub door: Door,
    #[serde(default)]
    pub paused: bool,
    #[serde(default)]
    pub needs: Vec<String>,
    #[serde(default = "documents")]
    pub identify_by: Vec<String>,
    pub draw: Option<Draw>,
    pub classes: Vec<Class>,
    #[serde(default)]
    pub shop: Shop,
}

#[derive(Default, Deserialize)]
pub struct Shop {
    pub consent: Option<String>,
}

fn documents() -> Vec<String> {
    vec!["document".into()]
}

impl Offer {
    pub fn needs(&self, proof: &str) -> bool {
        self.needs.iter().any(|needed| needed == proof)
    }

    /// A room that takes no documents ties each place to a phone.
    pub fn needs_phone(&self) -> bool {
        self.needs("phone_token") || (self.door == Door::Room && !self.identifies_by("document"))
    }

    pub fn identifies_by(&self, way: &str) -> bool {
        self.identify_by.iter().any(|allowed| allowed == way)
    }
}

#[derive(Deserialize)]
pub struct Class {
    pub id: String,
    pub available: u64,
    pub held: u64,
    pub sold: u64,
    #[serde(default)]
    pub held_back: u64,
    pub next_wave_at: Option<Time>,
    /// Only staff are shown a class that has this.
    pub kept_for: Option<String>,
    #[serde(default)]
    pub wheelchair: bool,
}

impl Class {
    pub fn is_for_anyone(&self) -> bool {
        self.kept_for.is_none() && !self.wheelchair
    }
}

#[derive(Deserialize)]
pub struct Draw {
    pub closes: Time,
    pub source: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Queued,
    Waiting,
    Refused,
    Held,
    Paid,
    Expired,
    Cancelled,
}

#[derive(Deserialize)]
pub struct Order {
    pub order: String,
    pub status: Status,
    pub code: Option<String>,
    pub pay_by: Option<Time>,
    pub identity: Option<String>,
    pub retry_after_ms: Option<u64>,
    /// Only in the answer to a form that asked to pay.
    pub payment: Option<String>,
}

#[derive(Deserialize)]
pub struct Payment {
    pub payment: String,
}

#[derive(Deserialize)]
pub struct Receipt {
    pub status: Status,
}

#[derive(Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Turn {
    Waiting { ticket: String, ahead: Option<u32>, left: u64, held: u64, retry_after_ms: u64 },
    Admitted { pass: String },
}

#[derive(Deserialize)]
pub struct Quiz {
    pub question: String,
    pub token: String,
}

#[derive(Deserialize)]
pub struct Challenge {
    pub challenge: String,
    /// Absent if the message was really sent.
    pub test_code: Option<String>,
}

#[derive(Deserialize)]
pub struct Proof {
    #[serde(alias = "phone_token", alias = "identity_token")]
    pub token: String,
}

#[derive(Deserialize, Serialize)]
pub struct Audit {
    pub passed: bool,
    pub sellers: Vec<SellerAudit>,
}

#[derive(Deserialize, Serialize)]
pub struct SellerAudit {
    pub seller: String,
    pub orders: u64,
    pub live_tickets: u64,
    pub faults: u64,
    pub findings: Vec<String>,
}
