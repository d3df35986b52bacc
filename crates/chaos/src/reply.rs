//! What a reply says.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::history::{Ask, Micros};

#[derive(Clone)]
pub enum Reply {
    /// A 503, or none at all.
    Unknown,
    /// A 4xx, with its code.
    Refused(String),
    Order(Order),
    Payment(String),
    /// The money is on record, and the order has this status.
    Taken(Status),
    /// A status or a body that the API does not describe.
    Strange(String),
}

/// An order only ever moves down this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Queued,
    Refused,
    Held,
    Expired,
    Paid,
    Cancelled,
}

/// Amounts are whole yen.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Order {
    #[serde(rename = "order")]
    pub number: Option<String>,
    pub status: Status,
    #[serde(deserialize_with = "time")]
    pub pay_by: Option<Micros>,
    #[serde(deserialize_with = "amount")]
    pub total: i64,
    #[serde(deserialize_with = "amount")]
    pub paid: i64,
    #[serde(deserialize_with = "amount")]
    pub refunded: i64,
    #[serde(deserialize_with = "amount")]
    pub refund_due: i64,
    #[serde(rename = "tickets", deserialize_with = "seats")]
    pub seats: Vec<String>,
}

fn parsed<'de, D: Deserializer<'de>, T>(from: D) -> Result<Option<T>, D::Error>
where
    T: FromStr<Err: fmt::Display>,
{
    Option::<String>::deserialize(from)?.map(|text| text.parse().map_err(Error::custom)).transpose()
}

fn time<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Micros>, D::Error> {
    Ok(parsed(from)?.map(Timestamp::as_microsecond))
}

fn amount<'de, D: Deserializer<'de>>(from: D) -> Result<i64, D::Error> {
    Ok(parsed(from)?.unwrap_or(0))
}

fn seats<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    struct Ticket {
        seat: Option<String>,
    }
    Ok(Vec::<Ticket>::deserialize(from)?.into_iter().filter_map(|ticket| ticket.seat).collect())
}

impl Status {
    pub fn was_granted(self) -> bool {
        self >= Status::Held
    }
}

impl Order {
    /// Whether it stays as it is unless somebody acts.
    pub fn is_settled(&self) -> bool {
        !matches!(self.status, Status::Queued | Status::Held) && self.refund_due == 0
    }
}

impl Reply {
    pub fn read(ask: &Ask, http_status: u16, body: &str) -> Reply {
        let read = || {
            let json: serde_json::Value = serde_json::from_str(body).ok()?;
            let text = |name: &str| json[name].as_str().map(str::to_owned);
            match (http_status, ask) {
                (503, _) => Some(Reply::Unknown),
                (400..500, _) => text("code").map(Reply::Refused),
                (200, Ask::Confirm) => text("payment").map(Reply::Payment),
                (200, Ask::Pay(_)) => Status::deserialize(&json["status"]).ok().map(Reply::Taken),
                (200..=202, _) => {
                    text("status").and(Order::deserialize(&json).ok()).map(Reply::Order)
                }
                _ => None,
            }
        };
        read().unwrap_or_else(|| Reply::Strange(format!("{http_status} {body}")))
    }

    pub fn is_definite(&self) -> bool {
        !matches!(self, Reply::Unknown | Reply::Strange(_))
    }

    pub fn order(&self) -> Option<&Order> {
        if let Reply::Order(order) = self { Some(order) } else { None }
    }

    pub fn status(&self) -> Option<Status> {
        match self {
            Reply::Order(order) => Some(order.status),
            Reply::Taken(status) => Some(*status),
            Reply::Payment(_) => Some(Status::Held),
            Reply::Unknown | Reply::Refused(_) | Reply::Strange(_) => None,
        }
    }

    /// Whether it says that the form has no order. Only a new form can meet a rule of the sale.
    pub fn denies_the_order(&self) -> bool {
        matches!(self, Reply::Refused(code) if code != "not_payable")
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reply::Unknown => write!(f, "no answer"),
            Reply::Refused(text) | Reply::Payment(text) | Reply::Strange(text) => f.write_str(text),
            Reply::Taken(status) => write!(f, "{status:?}"),
            Reply::Order(Order { number, status, seats, paid, refunded, .. }) => {
                let number = number.as_deref().unwrap_or("no number");
                write!(f, "{number} {status:?} {seats:?} (paid {paid}, refunded {refunded})")
            }
        }
    }
}
