//! Terms that change during a sale, and what orders keep of them.

use onsale_engine::catalog::{Catalog, Door, Edition, Fingerprint, Shop};
use onsale_engine::doors::Applicant;
use onsale_engine::records::{Channel, Consent};
use onsale_engine::{Command, Denial, Refusal};

use crate::sale::{Sale, event};

fn edition(terms: &str) -> (Fingerprint, Edition) {
    let edition = Edition { terms: Some(terms.to_owned()), privacy: None };
    (edition.fingerprint(), edition)
}

/// The last of `texts` is in force.
fn catalog(texts: &[&str]) -> Catalog {
    let shop = Shop {
        consent: texts.last().map(|text| edition(text).0),
        editions: texts.iter().map(|text| edition(text)).collect(),
        ..Shop::default()
    };
    Catalog::new(vec![event("show", Door::Open, 9).into()], Vec::new()).with_shop(shop)
}

fn form(sale: &mut Sale, channel: Channel, agreed: Option<&str>) -> Command {
    let consent = agreed.map(|text| edition(text).0);
    sale.form("show", Applicant { channel, consent, ..Applicant::default() })
}

fn refusal(sale: &mut Sale, channel: Channel, agreed: Option<&str>) -> Option<Refusal> {
    let form = form(sale, channel, agreed);
    sale.answers(&[form]).remove(0).err()
}

#[test]
fn consent_is_needed_kept_through_a_takeover_and_not_asked_of_a_resend() {
    let mut sale = Sale::with(catalog(&["old"])).followed();
    assert_eq!(refusal(&mut sale, Channel::Exempt, None), Some(Denial::ConsentRequired.into()));
    let (first, at) = ([form(&mut sale, Channel::Public, Some("old"))], sale.now);
    sale.step(&first);

    sale.now = at.plus(60);
    let change = sale.server.stage(catalog(&["old", "new"]));
    sale.step(&[change]);
    let mut sale = sale.hand_over().crash();
    sale.step(&first);
    let outdated = Some(Denial::ConsentOutdated.into());
    assert_eq!(refusal(&mut sale, Channel::Public, Some("old")), outdated);
    assert_eq!(refusal(&mut sale, Channel::Public, Some("new")), None);
    assert_eq!(refusal(&mut sale, Channel::Clerk, None), None);

    let agreed = |text, at| Some(Consent { edition: edition(text).0, at });
    let kept: Vec<_> = sale.journal.orders.values().map(|order| order.extra().consent).collect();
    assert_eq!(kept, [agreed("old", at), agreed("new", sale.now), None]);
    assert_eq!(sale.findings(), [""; 0]);
}

#[test]
fn the_audit_finds_consent_to_a_text_that_is_gone() {
    let mut sale = Sale::with(catalog(&["old"]));
    assert_eq!(refusal(&mut sale, Channel::Public, Some("old")), None);
    let forgetful = sale.server.stage(catalog(&["new"]));
    sale.step(&[forgetful]);
    assert!(sale.findings().concat().contains("terms whose text is gone"));
}
