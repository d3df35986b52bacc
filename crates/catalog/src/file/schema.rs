//! The keys of a catalog file. Values stay as written, so that each is refused in its own words
//! and at its own place.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Spanned, Value};

pub(super) type Field = Spanned<Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CatalogFile {
    pub seller: Option<Field>,
    pub currency: Field,
    pub time_zone: Field,
    #[serde(default)]
    pub event: Vec<EventTable>,
    #[serde(default)]
    pub timetable: Vec<TimetableTable>,
}

/// The keys that events and timetables share.
pub(super) struct TermFields<'a> {
    pub hold: &'a Option<Field>,
    pub per_person: &'a Option<Field>,
    pub max_attendees: &'a Option<Field>,
    pub max_total: &'a Option<Field>,
    pub fares: &'a BTreeMap<String, Field>,
}

/// Adds the shared keys. Serde's `flatten` would lose their places and let unknown keys pass.
macro_rules! listing {
    ($name:ident { $($key:ident: $type:ty,)* }) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
        pub(super) struct $name {
            pub id: Field,
            $(pub $key: $type,)*
            hold: Option<Field>,
            per_person: Option<Field>,
            max_attendees: Option<Field>,
            max_total: Option<Field>,
            #[serde(default)]
            fares: BTreeMap<String, Field>,
            #[serde(default)]
            pub class: Vec<ClassTable>,
        }

        impl $name {
            pub fn terms(&self) -> TermFields<'_> {
                let Self { hold, per_person, max_attendees, max_total, fares, .. } = self;
                TermFields { hold, per_person, max_attendees, max_total, fares }
            }
        }
    };
}

listing!(EventTable {
    name: Field,
    starts: Field,
    sale_opens: Option<Field>,
    sale_closes: Option<Field>,
    door: Option<Field>,
    draw_closes: Option<Field>,
});

listing!(TimetableTable {
    name: Option<Field>,
    gtfs: Field,
    stations: Option<Field>,
    encoding: Option<Field>,
    presale_days: Option<Field>,
    merge_identical_trips: Option<Field>,
    distance_unit: Option<Field>,
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
pub(super) struct ClassTable {
    pub id: Field,
    pub name: Option<Field>,
    pub price: Option<Field>,
    pub base_price: Option<Field>,
    pub price_per_km: Option<Field>,
    pub capacity: Option<Field>,
    pub coaches: Option<Field>,
    pub rows: Option<Field>,
    pub layout: Option<Field>,
    pub seats_per_row: Option<Field>,
    pub first_coach: Option<Field>,
    pub first_row: Option<Field>,
    pub routes: Option<Spanned<Vec<Field>>>,
}
