//! What the pages read of the JSON routes' replies. The offline form gets its offer from these too.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::trip_view::RideView;

#[derive(Deserialize)]
pub(super) struct Listings {
    pub events: Vec<Event>,
    pub more_events: usize,
    pub timetables: Vec<Timetable>,
    pub exams: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Event {
    pub id: String,
    pub name: String,
    pub poster: Option<String>,
    pub starts: String,
    #[serde(flatten)]
    pub sale: Sale,
    pub currency: String,
    pub price_from: String,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Sale {
    pub on_sale: bool,
    pub called_off: bool,
    pub sale_opens: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Timetable {
    pub first_date: String,
    pub last_date: String,
    pub example: Option<Ends>,
}

#[derive(Deserialize)]
pub(super) struct Ends {
    pub from: String,
    pub to: String,
}

#[derive(Deserialize)]
pub(super) struct Stops {
    pub stops: Vec<Stop>,
}

#[derive(Deserialize)]
pub(super) struct Stop {
    pub name: String,
}

#[derive(Deserialize)]
pub(super) struct Journeys {
    pub journeys: Vec<Journey>,
    pub opens_at: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Journey {
    pub offer: String,
    #[serde(flatten)]
    pub ride: Ride,
    #[serde(flatten)]
    pub sale: Sale,
    pub currency: String,
    pub classes: Vec<Class>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Ride {
    pub train: String,
    pub from: String,
    pub to: String,
    pub from_name: String,
    pub to_name: String,
    pub departs: String,
    pub arrives: String,
}

impl From<RideView<'_>> for Ride {
    fn from(ride: RideView) -> Ride {
        Ride {
            train: ride.train.to_owned(),
            from: ride.from.to_owned(),
            to: ride.to.to_owned(),
            from_name: ride.from_name.to_owned(),
            to_name: ride.to_name.to_owned(),
            departs: ride.departs.text().to_owned(),
            arrives: ride.arrives.text().to_owned(),
        }
    }
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Class {
    pub id: String,
    pub name: String,
    pub price: String,
    pub fares: BTreeMap<String, String>,
    pub wheelchair: bool,
    #[serde(skip_serializing)]
    pub available: u32,
    #[serde(skip_serializing)]
    pub uncapped: bool,
    #[serde(skip_serializing)]
    pub numbered: bool,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Offer {
    pub offer: String,
    pub name: String,
    pub starts: String,
    #[serde(flatten)]
    pub sale: Sale,
    pub presale_opens: Option<String>,
    #[serde(skip_deserializing)]
    pub ride: Option<Ride>,
    pub door: String,
    pub needs: Vec<String>,
    pub exam: Option<String>,
    pub identify_by: Vec<String>,
    pub max_attendees: usize,
    pub delivery: bool,
    pub currency: String,
    pub classes: Vec<Class>,
    pub fares: BTreeMap<String, Fare>,
    pub asks_age: bool,
    pub takes_discounts: bool,
    pub booking_fee: String,
    pub ticket_fee: String,
    pub methods: Vec<String>,
    pub shop: Shop,
    #[serde(skip_serializing)]
    pub refund_fees: Option<RefundFees>,
    #[serde(skip_serializing)]
    pub poster: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Fare {
    pub card: bool,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Shop {
    pub terms: Option<String>,
    pub privacy: Option<String>,
    pub consent: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct RefundFees {
    pub steps: Vec<RefundStep>,
}

#[derive(Deserialize)]
pub(super) struct RefundStep {
    pub until: String,
    pub fee: String,
}

#[derive(Deserialize)]
pub(super) struct Order {
    /// None while it is stored, and its seller has no writer.
    pub order: Option<String>,
    pub status: String,
    pub code: Option<String>,
    pub pay_by: Option<String>,
    pub place: Option<u32>,
    pub draw: Option<Entry>,
    pub currency: String,
    pub total: String,
    pub booking_fee: Option<String>,
    pub refunded: String,
    pub refund_due: String,
    pub closing_until: Option<String>,
    pub waits_for_bank: Option<bool>,
    pub waitlist: Option<Waitlist>,
    pub delivery: Option<Delivery>,
    pub application: Option<IgnoredAny>,
    pub consent: Option<Consent>,
    pub tickets: Vec<Ticket>,
}

#[derive(Deserialize)]
pub(super) struct Entry {
    pub closes: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Waitlist {
    pub in_line: bool,
    pub prepay: String,
}

#[derive(Deserialize)]
pub(super) struct Delivery {
    pub state: String,
    pub address: Option<String>,
    pub tracking: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Consent {
    pub at: String,
    pub terms: Option<String>,
    pub privacy: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Ticket {
    pub ticket: Option<String>,
    pub name: String,
    pub state: String,
    pub seat: Option<String>,
    #[serde(default)]
    pub seats: Vec<SeatOnTheWay>,
    pub fare: String,
    pub price: String,
    pub offer: String,
    pub offer_name: String,
    pub class_name: String,
    pub starts: Option<String>,
    #[serde(flatten)]
    pub ride: Option<Ride>,
    /// Only where tickets come with their codes.
    pub qr: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct SeatOnTheWay {
    pub seat: String,
    pub from_name: String,
}

#[derive(Deserialize)]
pub(super) struct Tickets {
    pub currency: String,
    pub tickets: Vec<Ticket>,
}

#[derive(Deserialize)]
pub(super) struct Orders {
    pub orders: Vec<Order>,
}

#[derive(Deserialize)]
pub(super) struct Choices {
    pub methods: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Payment {
    pub payment: String,
    pub pay_url: String,
}

#[derive(Deserialize)]
pub(super) struct Quote {
    pub fee: String,
    pub refund: String,
}

impl Offer {
    pub fn needs(&self, proof: &str) -> bool {
        self.needs.iter().any(|needed| needed == proof)
    }

    pub fn identifies_by(&self, kind: &str) -> bool {
        self.identify_by.iter().any(|taken| taken == kind)
    }
}

impl Order {
    /// Whether it is neither paid nor over.
    pub fn is_open(&self) -> bool {
        matches!(&*self.status, "queued" | "waiting" | "held")
    }

    pub fn is_payable(&self) -> bool {
        let has_to_prepay = self.waitlist.as_ref().is_some_and(|entry| !entry.in_line);
        (self.status == "held" || has_to_prepay)
            && self.closing_until.is_none()
            && self.waits_for_bank.is_none()
    }
}
