//! The check's part on the server: its mode, its services and its alerts.

use super::{CheckSection, Subject, list};

fn service(is_fake: Option<bool>) -> &'static str {
    is_fake.map_or("none", |is_fake| if is_fake { "fake" } else { "real" })
}

impl Subject<'_> {
    pub(super) fn server(&self) -> CheckSection {
        let (node, mut section) = (&self.app.node, CheckSection::new("Server"));
        let services = &node.services;
        section.add("mode", if node.is_test() { "test" } else { "live" });
        section.add("time", self.time(self.now));
        section.add("seller", &self.seller.seller.id);
        section.add("catalog version", self.catalog_version);

        section.add("SMS gateway", service(services.sms.as_ref().map(|sms| sms.is_fake())));
        section.add("identity service", service(services.identity.as_ref().map(|i| i.is_fake())));
        section.add("alert hook", service(services.alerts.as_ref().map(|_| false)));
        section.add("firing alerts", list(node.alerts().iter().map(|firing| firing.alert.name())));
        let audit = node.last_audit().map(|audit| {
            let verdict = if audit.failure.is_some() { "failed" } else { "passed" };
            format!("{verdict} at {}", self.time(audit.at))
        });
        section.add("last audit", list(audit));
        section
    }
}
