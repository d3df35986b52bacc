//! What buyers and staff do around a form: keys, stored forms, rooms, quizzes and verification.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Client, Form, GALA, Reply, Server, text};

impl Server {
    /// Gives the new key.
    #[track_caller]
    pub fn issue_key(&self, arguments: &[&str]) -> String {
        self.run(&[&["key", "issue"], arguments].concat()).succeeds().trim().to_owned()
    }

    pub fn institution(&self, name: &str) -> Client {
        self.with_key(&self.issue_key(&[name]))
    }

    pub fn clerk(&self) -> Client {
        self.with_key(&self.issue_key(&["window-1", "--clerk"]))
    }

    #[track_caller]
    pub fn passes_audit(&self) {
        self.site.audit().succeeds();
    }
}

impl Client {
    /// Moves the clock to a time on its first day, like `08:00`.
    #[track_caller]
    pub fn advance_to(&self, time: &str) {
        let then: Timestamp = format!("2030-03-01T{time}+08:00").parse().unwrap();
        self.advance((then.as_second() - self.now().as_second()).try_into().unwrap());
    }

    /// Sends a form that is stored for later.
    #[track_caller]
    pub fn queue(&self, form: &Form) -> Reply {
        let order = self.order(form).is(202);
        assert_eq!(order["status"], "queued");
        order
    }

    #[track_caller]
    pub fn status(&self, order: &Reply) -> String {
        text(&self.refresh(order)["status"]).to_owned()
    }

    /// Polls until the order has left the queue.
    #[track_caller]
    pub fn decided(&self, order: &Reply) -> Reply {
        super::wait_until("the form is decided", || self.status(order) != "queued");
        self.refresh(order)
    }

    #[track_caller]
    pub fn pay(&self, order: &Reply) -> Reply {
        self.succeed(&self.confirm(order));
        self.refresh(order)
    }

    #[track_caller]
    pub fn offer(&self, id: &str) -> Reply {
        self.get(&format!("/v1/offers/{id}")).is(200)
    }

    /// Joins the gala's room as the form's first attendee.
    #[track_caller]
    pub fn join(&self, form: &Form) -> Reply {
        self.post(&format!("/v1/rooms/{GALA}/join"), &json!({"document": form.document()})).is(200)
    }

    pub fn ask_turn(&self, place: &Reply) -> Reply {
        self.post(&format!("/v1/rooms/{GALA}/turn"), &json!({"ticket": place["ticket"]}))
    }

    /// A question of the gala's. `pass` is null where there is no room.
    pub fn question(&self, pass: &Value) -> Reply {
        self.post(&format!("/v1/offers/{GALA}/quiz"), &json!({"pass": pass}))
    }

    pub fn send_code(&self, phone: &Value) -> Reply {
        self.post("/v1/phones/send-code", &json!({"phone": phone}))
    }

    pub fn enter_code(&self, sent: &Reply, code: &Value) -> Reply {
        self.post("/v1/phones/verify", &json!({"challenge": sent["challenge"], "code": code}))
    }

    /// The form with a token for its contact's phone. For test mode.
    #[track_caller]
    pub fn with_verified_phone(&self, form: &Form) -> Form {
        let sent = self.send_code(form.phone()).is(200);
        let verified = self.enter_code(&sent, &sent["test_code"]).is(200);
        form.with("/phone_token", verified["phone_token"].clone())
    }

    /// Of the form's first attendee.
    pub fn verify_identity(&self, form: &Form, evidence: Option<&str>) -> Reply {
        let name = &form.0["attendees"][0]["name"];
        let claim = json!({"name": name, "document": form.document(), "evidence": evidence});
        self.post("/v1/identities/verify", &claim)
    }
}

impl Form {
    pub fn phone(&self) -> &Value {
        &self.0["contact"]["phone"]
    }

    /// The same details under a new form id.
    pub fn again(&self) -> Form {
        self.with("/form_id", Form::new(GALA).id())
    }

    #[track_caller]
    pub fn with_pass(&self, turn: &Reply) -> Form {
        assert_eq!(turn["status"], "admitted", "{}", turn.body);
        self.with("/pass", turn["pass"].clone())
    }

    pub fn answering(&self, question: &Reply, answer: &str) -> Form {
        self.with("/quiz", json!({"token": question["token"], "answer": answer}))
    }
}

impl Reply {
    /// A 429 that names `limit`.
    #[track_caller]
    pub fn limited(self, limit: &str) -> Reply {
        assert_eq!(self["limit"], limit, "{}", self.body);
        self.refused(429, "rate_limited")
    }

    /// An order's status, and why it ended unasked.
    #[track_caller]
    pub fn ending(&self) -> [&str; 2] {
        [text(&self["status"]), self["code"].as_str().unwrap_or("no code")]
    }

    #[track_caller]
    pub fn retry_seconds(&self) -> u32 {
        self.headers["retry-after"].to_str().unwrap().parse().unwrap()
    }
}
