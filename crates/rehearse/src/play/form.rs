//! Gathers what a form needs, and sends it.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::buyer::Buyer;
use crate::api::{Challenge, Door, Order, Proof, Quiz};
use crate::crowd::Kind;
use crate::server::{Answer, Call};
use crate::tally::Step;

const DOUBLE_CLICK: Duration = Duration::from_millis(5);

impl Buyer {
    pub async fn gather_proofs(&mut self, at: Instant) -> Answer<()> {
        let mut at = at;
        if self.sale().offer.needs_phone() {
            let shared = &self.stage.phone_tokens[self.phone_serial() as usize];
            self.phone_token = Some(shared.get_or_init(|| self.verify_phone(at)).await.clone()?);
            at = at.max(Instant::now());
        }
        if self.sale().offer.needs("identity_token") {
            let mut person = json!({"name": self.name(), "document": self.document()});
            put(&mut person, "phone_token", self.phone_token.as_deref());
            let call = Call::post("v1/identities/verify", person);
            self.identity_token = Some(self.insist::<Proof>(Step::Verify, &call, at).await?.token);
        }
        Ok(())
    }

    async fn verify_phone(&self, at: Instant) -> Answer<String> {
        let send = Call::post("v1/phones/send-code", json!({"phone": self.phone()}));
        let Challenge { challenge, test_code } = self.insist(Step::Verify, &send, at).await?;
        let enter =
            Call::post("v1/phones/verify", json!({"challenge": challenge, "code": test_code}));
        Ok(self.insist::<Proof>(Step::Verify, &enter, Instant::now()).await?.token)
    }

    pub async fn send_form(&self, round: u32, pass: Option<String>, at: Instant) -> Answer<Order> {
        let (mut form, mut at) = (self.form(round), at);
        put(&mut form, "pass", pass.as_deref());
        if self.sale().offer.needs("quiz") {
            form["quiz"] = self.answer_quiz(pass.as_deref(), at).await?;
            at = self.reacting_to(Instant::now());
        }
        let call = Call::post("v1/orders", form);
        if self.person().kind != Kind::Refresher {
            return self.insist(Step::Form, &call, at).await;
        }
        let click = |at| Box::pin(self.insist::<Order>(Step::Form, &call, at));
        let (first, second) = tokio::join!(click(at), click(at + DOUBLE_CLICK));
        if let (Ok(first), Ok(second)) = (&first, &second) {
            self.stage.tally.lock().doubled_forms += u64::from(first.order != second.order);
        }
        first.or(second)
    }

    async fn answer_quiz(&self, pass: Option<&str>, at: Instant) -> Answer<Value> {
        let (sale, mut body) = (self.sale(), json!({}));
        put(&mut body, "pass", pass);
        let call = Call::post(format!("v1/offers/{}/quiz", sale.offer.offer), body);
        let Quiz { question, token } = self.insist(Step::Quiz, &call, at).await?;
        let answer = self.stage.hints.answer(&sale.listing, &question).unwrap_or("no idea");
        Ok(json!({"token": token, "answer": answer}))
    }

    fn form(&self, round: u32) -> Value {
        let (person, sale, label) = (self.person(), self.sale(), self.label());
        let mut contact = json!({"name": self.name(), "phone": self.phone()});
        let mut attendee = json!({"name": self.name()});
        put(&mut attendee, "identity_token", self.identity_token.as_deref());
        if sale.offer.identifies_by("document") {
            attendee["document"] = self.document();
        } else {
            contact["email"] = format!("{label}@rehearsal.invalid").into();
            contact["qq"] = self.phone().into();
        }
        let mut form = json!({
            "form_id": format!("rehearsal-{label}-{round}-{}", self.repeat),
            "issued_at": self.stage.clock.now().to_string(),
            "secret": self.secret(),
            "contact": contact,
            "offer": sale.offer.offer,
            "class": sale.offer.classes[person.class].id,
            "attendees": [attendee],
        });
        put(&mut form, "from", sale.stretch.as_ref().map(|stops| &*stops.from));
        put(&mut form, "to", sale.stretch.as_ref().map(|stops| &*stops.to));
        put(&mut form, "phone_token", self.phone_token.as_deref());
        put(&mut form, "presale_code", self.code());
        put(&mut form, "consent", sale.offer.shop.consent.as_deref());
        // The winners of a draw start their payment when they hear of it.
        let pays_now = sale.offer.door != Door::Draw && !self.never_pays();
        put(&mut form, "pay", pays_now.then_some("test"));
        form
    }
}

pub fn put(object: &mut Value, field: &str, text: Option<&str>) {
    if let Some(text) = text {
        object[field] = text.into();
    }
}
