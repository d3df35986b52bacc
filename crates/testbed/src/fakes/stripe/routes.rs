//! The endpoints. Each refuses a parameter that it does not know.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::books::{Books, end, set_refund_status};
use crate::fakes::Request;

pub(super) type Answer = (u16, Value);

pub(super) fn invalid(code: impl Into<Value>, param: impl Into<Value>) -> Answer {
    let (code, param, message) = (code.into(), param.into(), "It cannot be done.");
    (
        400,
        json!({"error": {"type": "invalid_request_error", "code": code, "param": param, "message": message}}),
    )
}

fn missing() -> Answer {
    (404, invalid("resource_missing", "id").1)
}

struct Parameters(BTreeMap<String, String>);

impl Parameters {
    fn take<T: std::str::FromStr>(
        &mut self,
        name: &str,
        is_right: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, Answer> {
        let read = |text: String| {
            text.parse().ok().filter(&is_right).ok_or_else(|| invalid("parameter_invalid", name))
        };
        self.0.remove(name).map(read).transpose()
    }

    fn need<T: std::str::FromStr>(
        &mut self,
        name: &str,
        is_right: impl Fn(&T) -> bool,
    ) -> Result<T, Answer> {
        self.take(name, is_right)?.ok_or_else(|| invalid("parameter_missing", name))
    }

    fn object(&mut self, name: &str) -> Value {
        let start = format!("{name}[");
        let fields = self.0.extract_if(.., |key, _| key.starts_with(&start));
        Map::from_iter(
            fields.map(|(key, value)| (key[start.len()..key.len() - 1].to_owned(), value.into())),
        )
        .into()
    }

    fn finish(self) -> Result<(), Answer> {
        self.0.into_keys().next().map_or(Ok(()), |name| Err(invalid("parameter_unknown", name)))
    }
}

fn is_amount(amount: i64, currency: &str) -> bool {
    let step = match currency {
        "isk" | "ugx" => 100,
        "bhd" | "jod" | "kwd" | "omr" | "tnd" => 10,
        _ => 1,
    };
    amount > 0 && amount % step == 0
}

impl Books {
    pub fn route(&mut self, request: &Request) -> Answer {
        let is_form = request.header("content-type") == Some("application/x-www-form-urlencoded");
        let form = Parameters(if is_form { request.form() } else { BTreeMap::new() });
        let (query, path) =
            (Parameters(request.query()), request.path().split('/').collect::<Vec<_>>());
        let object = match (request.method(), &path[1..]) {
            ("POST", ["v1", "checkout", "sessions"]) => self.create_session(form),
            ("GET", ["v1", "checkout", "sessions", id]) => self.session(id).cloned(),
            ("POST", ["v1", "checkout", "sessions", id, "expire"]) => self.expire(id),
            ("POST", ["v1", "refunds"]) => self.create_refund(form),
            ("GET", ["v1", "refunds"]) => list(&self.refunds, query),
            ("GET", ["v1", "charges"]) => list(&self.charges, query),
            _ => Err(missing()),
        };
        object.map_or_else(|refusal| refusal, |object| (200, object))
    }

    fn session(&mut self, id: &str) -> Result<&mut Value, Answer> {
        self.index_of(id).map(|index| &mut self.sessions()[index]).ok_or_else(missing)
    }

    fn expire(&mut self, id: &str) -> Result<Value, Answer> {
        let session = self.session(id)?;
        if session["status"] != "open" {
            return Err(invalid(Value::Null, Value::Null));
        }
        end(session, "expired");
        Ok(session.clone())
    }

    fn create_session(&mut self, mut form: Parameters) -> Result<Value, Answer> {
        let (now, price) = (self.clock.now(), |field| format!("line_items[0][price_data]{field}"));
        let is_url = |url: &String| url.starts_with("http");
        let currency = form.need(&price("[currency]"), |code: &String| {
            code.len() == 3 && *code == code.to_lowercase()
        })?;
        let amount = form.need(&price("[unit_amount]"), |&amount| is_amount(amount, &currency))?;
        form.need(&price("[product_data][name]"), |name: &String| !name.is_empty())?;
        form.take("adaptive_pricing[enabled]", |_: &bool| true)?;
        let expires_at =
            form.take("expires_at", |at: &i64| (1800..=86_400).contains(&(at - now)))?;
        let id = self.new_id("cs");
        let session = json!({
            "id": id,
            "object": "checkout.session",
            "allowed_payment_method_types": Vec::from_iter(form.object("allowed_payment_method_types").as_object().unwrap().values()),
            "amount_total": amount * form.need("line_items[0][quantity]", |&count: &i64| count > 0)?,
            "cancel_url": form.take("cancel_url", is_url)?,
            "client_reference_id": form.take("client_reference_id", |id: &String| id.len() <= 200)?,
            "created": now,
            "currency": currency,
            "expires_at": expires_at.unwrap_or(now + 86_400),
            "livemode": self.is_live,
            "metadata": form.object("metadata"),
            "mode": form.need("mode", |mode: &String| mode == "payment")?,
            "payment_intent": null,
            "payment_status": "unpaid",
            "status": "open",
            "success_url": form.need("success_url", is_url)?,
            "url": format!("https://checkout.stripe.example/c/pay/{id}"),
        });
        let metadata = form.object("payment_intent_data[metadata]");
        form.finish()?;
        if amount < 50 {
            return Err(invalid("amount_too_small", Value::Null));
        }
        self.intents_metadata.push(metadata);
        self.sessions().push(session.clone());
        Ok(session)
    }

    fn create_refund(&mut self, mut form: Parameters) -> Result<Value, Answer> {
        let intent = form.need("payment_intent", |_: &String| true)?;
        let is_its = |object: &&Value| object["payment_intent"] == intent;
        let charge = self.charges.iter().find(is_its).ok_or_else(missing)?.clone();
        let is_alive =
            |refund: &&Value| refund["status"] != "failed" && refund["status"] != "canceled";
        let refunded: i64 = self
            .refunds
            .iter()
            .filter(is_its)
            .filter(is_alive)
            .filter_map(|r| r["amount"].as_i64())
            .sum();
        let left = charge["amount"].as_i64().unwrap() - refunded;
        if left == 0 {
            return Err(invalid("charge_already_refunded", Value::Null));
        }
        let currency = charge["currency"].as_str().unwrap();
        let mut refund = json!({
            "id": self.new_id("re"),
            "object": "refund",
            "amount": form.take("amount", |&amount| amount <= left && is_amount(amount, currency))?.unwrap_or(left),
            "charge": charge["id"],
            "created": self.clock.now(),
            "currency": currency,
            "metadata": form.object("metadata"),
            "payment_intent": intent,
        });
        form.finish()?;
        set_refund_status(&mut refund, self.first_refund_status);
        self.refunds.push(refund.clone());
        Ok(refund)
    }
}

fn list(objects: &[Value], mut query: Parameters) -> Result<Value, Answer> {
    let limit = query.take("limit", |limit| (1..=100).contains(limit))?.unwrap_or(10);
    let [from, to] = ["created[gte]", "created[lt]"].map(|name| query.take(name, |_: &i64| true));
    let span = from?.unwrap_or(0)..to?.unwrap_or(i64::MAX);
    let intent = query.take("payment_intent", |_: &String| true)?;
    let end = match query.take("starting_after", |_: &String| true)? {
        Some(id) => objects.iter().position(|object| object["id"] == id).ok_or_else(missing)?,
        None => objects.len(),
    };
    query.finish()?;
    let mut found = objects[..end].iter().rev().filter(|object| {
        span.contains(&object["created"].as_i64().unwrap())
            && intent.iter().all(|id| object["payment_intent"] == *id)
    });
    let data = Vec::from_iter(found.by_ref().take(limit));
    Ok(json!({"object": "list", "data": data, "has_more": found.next().is_some()}))
}
