//! The check's parts on the limits in force, under the names that set them.

use onsale_engine::catalog::Pace;
use onsale_engine::people::most_unpaid;
use onsale_engine::records::Channel;

use super::{CheckSection, Subject, list, span};
use crate::limits::codes_per_day;

fn pace(Pace { per_minute, interval_ms }: Pace) -> String {
    match interval_ms {
        0 => format!("{per_minute} forms a minute"),
        _ => format!("{per_minute} forms a minute, {interval_ms} ms apart"),
    }
}

fn person_pace(set: Option<Pace>) -> String {
    set.map_or_else(|| pace(Pace::PERSON) + " from each network", pace)
}

impl Subject<'_> {
    pub(super) fn catalog_limits(&self) -> CheckSection {
        let (terms, mut section) = (self.offer.terms(), CheckSection::new("Limits of the catalog"));
        let (caps, wholesale) = (&terms.caps, &terms.wholesale);
        let unpaid = |channel| {
            list(self.classes.iter().map(|class| {
                format!("{} of {}", most_unpaid(terms, class.capacity.size(), channel), class.id)
            }))
        };
        section.add("per_person", terms.per_person);
        section.add("per_phone", list(caps.per_phone));
        section.add("max_attendees", terms.max_attendees);
        section.add("max_total", list(terms.max_total.map(|most| self.money(most))));
        section.add("unpaid per network", unpaid(Channel::Public));
        let cool_down = span(caps.cool_down_seconds);
        let strikes = (caps.strikes > 0).then(|| format!("{}, then {cool_down}", caps.strikes));
        section.add("strikes", list(strikes));
        section.add("network", pace(caps.network_pace));
        section.add("document", person_pace(caps.document_pace));
        section.add("phone", person_pace(caps.phone_pace));
        section.add("institutions' max_attendees", wholesale.max_attendees);
        section.add("institutions' max_total", list(wholesale.max_total.map(|m| self.money(m))));
        section
            .add("institutions' hold", span(wholesale.hold_seconds.unwrap_or(terms.hold_seconds)));
        section.add("unpaid per institution", unpaid(Channel::Institution));
        section
    }

    pub(super) fn server_limits(&self) -> CheckSection {
        let (limits, mut section) =
            (&self.app.config.limits, CheckSection::new("Limits of the server"));
        section.add("exempt_networks", list(&limits.exempt_networks));
        section.add("trusted_proxies", list(&limits.trusted_proxies));
        section.add("ipv6_prefix", limits.ipv6_prefix);
        for (name, most) in [
            ("requests_per_second", limits.requests_per_second),
            ("connections_per_network", limits.connections_per_network),
            ("connections", limits.connections),
            ("queued_forms", limits.queued_forms),
            ("unpaid_orders_per_phone", limits.unpaid_orders_per_phone),
            ("personal_refusals_per_minute", limits.personal_refusals_per_minute),
            ("wrong_secrets_per_minute", limits.wrong_secrets_per_minute),
            ("verifications_per_hour", limits.verifications_per_hour),
        ] {
            section.add(name, most);
        }
        if self.app.node.services.sms.is_some() {
            section.add("SMS per_day", codes_per_day(self.app));
        }
        section
    }
}
