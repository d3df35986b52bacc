//! Members of staff.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde_json::json;

use super::{Client, text};

impl Client {
    /// The bearer token of a new member, for [`Client::with_key`] or [`Client::with_secret`].
    #[track_caller]
    pub fn member(&self, role: &str, seller: Option<&str>) -> String {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let name = format!("{role}-{}", MADE.fetch_add(1, Relaxed));
        let member = json!({"name": name, "role": role, "seller": seller});
        text(&self.staff().post("/v1/staff/api-keys", &member).is(201)["key"]).to_owned()
    }
}
