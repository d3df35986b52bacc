//! Whether an order has agreed to the terms, and to terms that can still be read.

use super::Scene;
use crate::records::{Order, Status};

pub(super) fn check(order: &Order, scene: &Scene) -> Option<&'static str> {
    let (shop, extra) = (scene.catalog.shop(), order.extra());
    let is_bound = scene.is_current(order)
        && shop.consent.is_some()
        && !order.channel.has_key()
        && !extra.is_imported
        && order.status != Status::Refused;
    match extra.consent {
        Some(consent) if !shop.editions.contains_key(&consent.edition) => {
            Some("it agreed to terms whose text is gone")
        }
        given if is_bound && given.map(|consent| consent.edition) != shop.consent => {
            Some("it has not agreed to the terms that were in force")
        }
        _ => None,
    }
}
