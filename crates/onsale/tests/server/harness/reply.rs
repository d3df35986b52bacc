//! An answer from the server.

use std::ops::Index;

use jiff::Timestamp;
use reqwest::blocking::Response;
use reqwest::header::HeaderMap;
use serde_json::Value;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
    pub json: Value,
}

impl Reply {
    pub(super) fn read(response: Response) -> reqwest::Result<Reply> {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = response.text()?;
        Ok(Reply { status, headers, json: serde_json::from_str(&body).unwrap_or_default(), body })
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Reply {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    /// Also checks what every problem must have.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> Reply {
        assert_eq!((self.status, self["code"].as_str()), (status, Some(code)), "{}", self.body);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert_eq!(self["status"], status);
        if matches!(status, 429 | 503) {
            assert!(self.headers["retry-after"].to_str().unwrap().parse::<u32>().unwrap() > 0);
        }
        self
    }

    #[track_caller]
    pub fn id(&self) -> &str {
        text(&self["order"])
    }

    pub fn list(&self, field: &str) -> &[Value] {
        self[field].as_array().unwrap_or_else(|| panic!("no `{field}` in {}", self.body))
    }

    pub fn seats(&self) -> Vec<&str> {
        self.list("tickets").iter().map(|ticket| text(&ticket["seat"])).collect()
    }

    /// An order's status, and the money paid and refunded.
    pub fn standing(&self) -> [&str; 3] {
        ["status", "paid", "refunded"].map(|field| text(&self[field]))
    }
}

impl Index<&str> for Reply {
    type Output = Value;
    fn index(&self, field: &str) -> &Value {
        &self.json[field]
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub fn time(value: &Value) -> Timestamp {
    text(value).parse().unwrap()
}
