//! The seller's face, and what a buyer has agreed to.

use onsale_engine::catalog::{Edition, Fingerprint, Shop};
use onsale_engine::records::Consent;
use onsale_engine::values::Zone;
use serde::Serialize;
use utoipa::ToSchema;

use crate::wire::LocalTime;

/// Its addresses are relative to this server, and what they give never changes.
#[derive(Serialize, ToSchema)]
#[schema(as = Shop)]
pub(crate) struct ShopView<'a> {
    seller: &'a str,
    pub name: Option<&'a str>,
    pub logo: Option<String>,
    #[serde(flatten)]
    pub texts: Texts,
    /// How to reach the seller, as text.
    pub support: Option<&'a str>,
    /// The version of the terms and the notice. If there is one, a form from the public needs it.
    pub consent: Option<String>,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = ShopTexts)]
pub(crate) struct Texts {
    /// The address of the terms of sale.
    pub terms: Option<String>,
    /// The address of the privacy notice.
    pub privacy: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Consent)]
pub(crate) struct ConsentView {
    version: String,
    at: LocalTime,
    #[serde(flatten)]
    texts: Texts,
}

impl Texts {
    fn of(shop: &Shop, version: Fingerprint) -> Texts {
        shop.editions.get(&version).map_or_else(Texts::default, |Edition { terms, privacy }| {
            Texts {
                terms: terms.as_ref().map(|_| format!("/terms/{version}")),
                privacy: privacy.as_ref().map(|_| format!("/privacy/{version}")),
            }
        })
    }
}

impl<'a> ShopView<'a> {
    pub fn new(seller: &'a str, shop: &'a Shop) -> ShopView<'a> {
        ShopView {
            seller,
            name: shop.name.as_deref(),
            logo: shop.logo.map(picture_path),
            texts: shop.consent.map(|version| Texts::of(shop, version)).unwrap_or_default(),
            support: shop.support.as_deref(),
            consent: shop.consent.map(|version| version.to_string()),
        }
    }
}

impl ConsentView {
    pub fn new(Consent { edition, at }: Consent, shop: &Shop, zone: &Zone) -> Box<ConsentView> {
        let (version, texts) = (edition.to_string(), Texts::of(shop, edition));
        Box::new(ConsentView { version, at: LocalTime::at(at, zone), texts })
    }
}

fn picture_path(picture: Fingerprint) -> String {
    format!("/pictures/{picture}")
}

pub(crate) fn poster_path(shop: &Shop, event: &str) -> Option<String> {
    shop.posters.get(event).copied().map(picture_path)
}
