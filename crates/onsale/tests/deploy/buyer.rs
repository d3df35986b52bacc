//! Someone on the far side of nginx.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use onsale_testbed::Nginx;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::{Certificate, Method};
use serde_json::{Value, json};

pub const SECRET: &str = "correct-horse";
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Buyer {
    http: Client,
    url: String,
}

impl Buyer {
    pub fn at(address: &str, nginx: &Nginx) -> Buyer {
        let http = Client::builder().no_proxy().tls_certs_only([authority_of(nginx)]);
        let http = http.local_address(address.parse::<IpAddr>().unwrap()).timeout(PATIENCE);
        Buyer { http: http.build().unwrap(), url: nginx.url("") }
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.request(Method::POST, path)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url))
    }

    /// Each `number` is another person. Gives the path of their order.
    #[track_caller]
    pub fn order(&self, number: u32) -> String {
        let form_id = format!("form-{number:016}");
        let document = json!({"type": "passport", "number": format!("E{number:08}")});
        let form = json!({
            "form_id": form_id, "issued_at": Timestamp::now().to_string(), "secret": SECRET,
            "contact": {"name": "Li Wei", "phone": format!("+86138{number:08}")},
            "offer": "gala", "class": "standard",
            "attendees": [{"name": "Li Wei", "document": document}],
        });
        succeeds(self.post("/v1/orders").json(&form));
        format!("/v1/orders/{form_id}")
    }

    #[track_caller]
    pub fn status_of(&self, order: &str) -> Value {
        succeeds(self.get(order).bearer_auth(SECRET))["status"].take()
    }

    /// Waits first for a form that was only stored to be decided.
    #[track_caller]
    pub fn pay(&self, order: &str) {
        onsale_testbed::wait_until("the form is decided", || self.status_of(order) != "queued");
        let confirm = self.post(&format!("{order}/confirm")).bearer_auth(SECRET);
        let payment = succeeds(confirm.json(&json!({"method": "test"})))["payment"].take();
        succeeds(self.post(&format!("/v1/test/payments/{}/succeed", payment.as_str().unwrap())));
    }
}

pub fn authority_of(nginx: &Nginx) -> Certificate {
    Certificate::from_pem(&std::fs::read(nginx.ca_file()).unwrap()).unwrap()
}

/// On a loaded machine any node may shed a request. Nothing else is sent again.
#[track_caller]
pub fn succeeds(request: RequestBuilder) -> Value {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let reply = request.try_clone().unwrap().send().unwrap();
        let (status, url, body) = (reply.status(), reply.url().clone(), reply.text().unwrap());
        if status.is_success() {
            return serde_json::from_str(&body).unwrap_or_default();
        }
        let is_shed = status == 503 && body.contains("The server is busy");
        assert!(is_shed && Instant::now() < deadline, "{status} from {url}: {body}");
        std::thread::sleep(Duration::from_secs(1));
    }
}

/// Gives the problem's status and code.
#[track_caller]
pub fn refusal(request: RequestBuilder) -> (u16, String) {
    let reply = request.send().unwrap();
    let status = reply.status().as_u16();
    assert_eq!(reply.headers()["content-type"], "application/problem+json", "{status}");
    assert_eq!(reply.headers().contains_key("retry-after"), matches!(status, 429 | 503));
    (status, reply.json::<Value>().unwrap()["code"].as_str().unwrap().to_owned())
}
