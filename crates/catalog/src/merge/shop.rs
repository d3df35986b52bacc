//! Lays a file's `[shop]` and posters over the seller's.

use std::collections::BTreeSet;

use onsale_engine::catalog::{Edition, Event, Shop};
use onsale_engine::values::Id;

use super::listing::{Settings, changed, or_none};
use super::{Change, Listing};
use crate::Draft;
use crate::file::Sign;

/// The shop after `draft`, and what differs in it. Each event of the file has the poster that the
/// file gives it, or none.
pub(super) fn overlay(old: &Shop, draft: &mut Draft) -> (Shop, Vec<Change>) {
    let (mut new, mut changes, face) = (old.clone(), Vec::new(), std::mem::take(&mut draft.face));
    if let Some(Sign { name, support, logo, edition }) = face.sign {
        (new.name, new.support, new.logo) = (name, support, logo);
        new.consent = edition.as_ref().map(Edition::fingerprint);
        if let Some((version, edition)) = new.consent.zip(edition) {
            new.editions.entry(version).or_insert(edition);
        }
        let (before, after) = (settings(old), settings(&new));
        let created = before == settings(&Shop::default());
        let mut details = changed(before, after);
        if new.consent.is_some() && new.consent != old.consent {
            details.push("new orders from the public have to agree to these texts".to_owned());
        }
        if !details.is_empty() {
            changes.push(Change { id: draft.seller.clone(), kind: "shop", created, details });
        }
    }
    for timetable in &draft.timetables {
        new.posters.remove(&timetable.id);
    }
    for Event { id, .. } in &draft.events {
        let poster = face.posters.get(id).copied();
        let before = match poster {
            Some(poster) => new.posters.insert(id.clone(), poster),
            None => new.posters.remove(id),
        };
        if before != poster {
            changes.push(poster_change(id, before.is_some(), poster.is_some()));
        }
    }
    let shown: BTreeSet<_> = new.posters.values().copied().chain(new.logo).collect();
    new.pictures.extend(face.pictures);
    new.pictures.retain(|fingerprint, _| shown.contains(fingerprint));
    (new, changes)
}

fn poster_change(event: &Id, had_one: bool, has_one: bool) -> Change {
    let detail = match (had_one, has_one) {
        (false, _) => "poster added",
        (_, false) => "poster removed",
        _ => "poster replaced",
    };
    Change {
        id: event.clone(),
        kind: Event::KIND,
        created: false,
        details: vec![detail.to_owned()],
    }
}

fn settings(shop: &Shop) -> Settings {
    let text = |text: &Option<String>| or_none(text.as_ref().map(|text| format!("\"{text}\"")));
    vec![
        ("name", text(&shop.name)),
        ("support", text(&shop.support)),
        ("logo", or_none(shop.logo)),
        ("terms and privacy", or_none(shop.consent)),
    ]
}
