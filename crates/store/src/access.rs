//! The log of what staff did and saw.

use onsale_engine::values::Time;

#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub at: Time,
    /// None if it concerned no single seller.
    pub seller: Option<String>,
    pub member: String,
    pub action: String,
    /// What was touched, such as an order's number. Never personal data: erasure leaves this log.
    pub subject: String,
    pub status: u16,
}

#[derive(Clone, Debug, Default)]
pub struct AccessFilter {
    pub seller: Option<String>,
    pub member: Option<String>,
    pub subject: Option<String>,
    /// Only lines whose number is lower.
    pub before: Option<u64>,
    pub most: u32,
}
