//! An account's objects, oldest first, and what buyers and time do to them.

use serde_json::{Value, json};

use crate::fakes::Clock;

pub(super) struct Books {
    pub clock: Clock,
    pub is_live: bool,
    pub charges: Vec<Value>,
    pub refunds: Vec<Value>,
    pub first_refund_status: &'static str,
    /// Each session's `payment_intent_data[metadata]`.
    pub intents_metadata: Vec<Value>,
    sessions: Vec<Value>,
    ids: u32,
}

pub(super) fn end(session: &mut Value, status: &str) {
    (session["status"], session["url"]) = (status.into(), Value::Null);
}

pub(super) fn set_refund_status(refund: &mut Value, status: &str) {
    refund["status"] = status.into();
    if status == "failed" {
        refund["failure_reason"] = "expired_or_canceled_card".into();
    }
}

impl Books {
    pub fn new(clock: Clock, is_live: bool) -> Books {
        let (charges, refunds, intents_metadata, sessions, ids) = Default::default();
        Books {
            clock,
            is_live,
            charges,
            refunds,
            first_refund_status: "succeeded",
            intents_metadata,
            sessions,
            ids,
        }
    }

    pub fn new_id(&mut self, prefix: &str) -> String {
        self.ids += 1;
        format!("{prefix}_{:024}", self.ids)
    }

    pub fn sessions(&mut self) -> &mut Vec<Value> {
        let now = Some(self.clock.now());
        let is_over = |session: &&mut Value| {
            session["status"] == "open" && session["expires_at"].as_i64() <= now
        };
        self.sessions.iter_mut().filter(is_over).for_each(|session| end(session, "expired"));
        &mut self.sessions
    }

    /// A link ends in its session's id.
    pub fn index_of(&self, link: &str) -> Option<usize> {
        self.sessions.iter().position(|session| session["id"].as_str() == link.rsplit('/').next())
    }

    pub fn session_at(&mut self, link: &str) -> &mut Value {
        let index = self.index_of(link).unwrap_or_else(|| panic!("{link} leads to no session"));
        &mut self.sessions()[index]
    }

    pub fn complete(&mut self, link: &str, is_paid: bool) -> Option<Value> {
        let [intent, charge] = ["pi", "ch"].map(|prefix| self.new_id(prefix));
        let session = Some(self.session_at(link)).filter(|session| session["status"] == "open")?;
        end(session, "complete");
        session["payment_status"] = json!(if is_paid { "paid" } else { "unpaid" });
        session["payment_intent"] = json!(intent);
        let session = session.clone();
        self.charges.push(json!({
            "id": charge,
            "object": "charge",
            "amount": session["amount_total"],
            "amount_captured": session["amount_total"],
            "created": self.clock.now(),
            "currency": session["currency"],
            "metadata": self.intents_metadata[self.index_of(link)?],
            "payment_intent": intent,
            "status": if is_paid { "succeeded" } else { "pending" },
        }));
        Some(self.event("checkout.session.completed", session))
    }

    pub fn event(&mut self, kind: &str, object: Value) -> Value {
        json!({
            "id": self.new_id("evt"),
            "object": "event",
            "created": self.clock.now(),
            "data": {"object": object},
            "livemode": self.is_live,
            "type": kind,
        })
    }
}
