//! What the tests of the feed, webhooks and messages share.

use onsale_testbed::Smtp;
use serde_json::Value;

use crate::harness::*;

pub const HOOK_SECRET: &str = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";

/// A table of `[[webhooks]]`, to which keys can be added.
pub fn webhook(name: &str, url: &str) -> String {
    format!(
        "[[webhooks]]\nname = '{name}'\nurl = '{url}'\nsecret = '{HOOK_SECRET}'\n\
         use_in_test_mode = true\n"
    )
}

/// The whole configuration of a server that mails in English. It ends inside `[mail]`.
pub fn mailing(smtp: &Smtp) -> String {
    format!(
        "language = 'en'\npublic_url = 'https://tickets.example.org'\n\
         [limits]\nexempt_networks = ['127.0.0.0/8']\n{}use_in_test_mode = true\n",
        smtp.config()
    )
}

pub fn mailed_to(address: &str) -> Form {
    Form::new(GALA).with("/contact/email", address)
}

/// The subjects of the mail to one address, without the test's mark and the order's number.
pub fn subjects(smtp: &Smtp, address: &str) -> Vec<String> {
    let mails = smtp.mails().into_iter().filter(|mail| mail.to == [address]);
    let bare = |subject: &str| Some(subject.split_once("] ")?.1.rsplit_once(" (")?.0.to_owned());
    mails.map(|mail| bare(mail.subject()).unwrap_or_else(|| panic!("{mail:?}"))).collect()
}

impl Server {
    pub fn events(&self, query: &str) -> Vec<Value> {
        self.staff().get(&format!("/v1/events?{query}")).is(200).list("events").to_vec()
    }

    #[track_caller]
    pub fn destination(&self, name: &str) -> Value {
        let all = self.staff().get("/v1/webhooks").is(200);
        let mut all = all.list("webhooks").iter().chain(all.list("messages"));
        all.find(|one| one["name"] == name).expect(name).clone()
    }

    /// Until a destination is done with all that has happened.
    #[track_caller]
    pub fn await_delivery(&self, name: &str) {
        wait_until(&format!("{name} has caught up"), || self.destination(name)["backlog"] == 0);
    }

    /// Moves the clock until the alert fires, and gives its detail.
    #[track_caller]
    pub fn await_delivery_alert(&self) -> String {
        let mut detail = None;
        wait_until("the alert fires", || {
            self.advance(1);
            let alerts = self.writer().staff().get("/v1/alerts").is(200);
            let alert = alerts.list("alerts").iter().find(|a| a["name"] == "undelivered_events");
            detail = alert.map(|alert| text(&alert["detail"]).to_owned());
            detail.is_some()
        });
        detail.unwrap()
    }

    #[track_caller]
    pub fn deliveries(&self, destination: &str, outcome: &str) -> u64 {
        let labels = format!("destination=\"{destination}\",outcome=\"{outcome}\"");
        self.writer().metric(&format!("onsale_deliveries_total{{{labels}}}"))
    }
}
