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

/// Declares the keys that events and timetables share, and both tables with them. Serde's
/// `flatten` would lose their places and let unknown keys pass.
macro_rules! listings {
    (shared { $($key:ident: $type:ty,)* } $($tables:tt)*) => {
        pub(super) struct TermFields<'a> {
            $(pub $key: &'a $type,)*
        }
        listings!({ $($key: $type,)* } $($tables)*);
    };
    ($shared:tt $($name:ident $own:tt)*) => {
        $(listing!($name $own $shared);)*
    };
}

macro_rules! listing {
    ($name:ident { $($own:ident: $own_type:ty,)* } { $($key:ident: $type:ty,)* }) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
        pub(super) struct $name {
            pub id: Field,
            $(pub $own: $own_type,)*
            $(#[serde(default)] $key: $type,)*
            #[serde(default)]
            pub class: Vec<ClassTable>,
        }

        impl $name {
            pub fn terms(&self) -> TermFields<'_> {
                TermFields { $($key: &self.$key,)* }
            }
        }
    };
}

listings! {
    shared {
        hold: Option<Field>,
        per_person: Option<Field>,
        per_phone: Option<Field>,
        max_attendees: Option<Field>,
        max_total: Option<Field>,
        fares: BTreeMap<String, Field>,
        door: Option<Field>,
        draw_closes: Option<Field>,
        draw_randomness: Option<Field>,
        room_size: Option<Field>,
        presale: Option<Spanned<PresaleTable>>,
        quiz: Vec<QuestionTable>,
        quiz_file: Option<Field>,
        encoding: Option<Field>,
        verify: Option<Field>,
        check_identity: Option<Field>,
        identify_by: Option<Field>,
        limits: LimitsTable,
        institutions: InstitutionsTable,
        booking_fee: Option<Field>,
        ticket_fee: Option<Field>,
        tax: Option<Field>,
        fee_tax: Option<Field>,
        discounts: Vec<DiscountTable>,
        refund_fees: Option<LadderTable>,
        changes: Option<Field>,
        change_group: Option<Field>,
        late_payments: Option<Field>,
        late_review: Option<Field>,
        bank: Option<BankTable>,
    }
    EventTable {
        name: Field,
        starts: Field,
        sale_opens: Option<Field>,
        sale_closes: Option<Field>,
    }
    TimetableTable {
        name: Option<Field>,
        gtfs: Field,
        stations: Option<Field>,
        presale_days: Option<Field>,
        merge_identical_trips: Option<Field>,
        distance_unit: Option<Field>,
    }
}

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
    pub reserve: Option<Field>,
    #[serde(default)]
    pub wave: Vec<WaveTable>,
    #[serde(default)]
    pub allotment: Vec<AllotmentTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
pub(super) struct WaveTable {
    pub id: Option<Field>,
    pub size: Field,
    pub at: Option<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
pub(super) struct AllotmentTable {
    pub institution: Field,
    pub size: Field,
    pub until: Option<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in single brackets")]
pub(super) struct PresaleTable {
    pub opens: Option<Field>,
    pub codes: Option<Field>,
    pub codes_file: Option<Field>,
    pub uses: Option<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
pub(super) struct QuestionTable {
    pub question: Field,
    pub choices: Option<Field>,
    pub answer: Field,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in single brackets")]
pub(super) struct LimitsTable {
    pub unpaid_tickets: Option<Field>,
    pub unpaid_share: Option<Field>,
    pub strikes: Option<Field>,
    pub cool_down: Option<Field>,
    pub network: Option<PaceTable>,
    pub document: Option<PaceTable>,
    pub phone: Option<PaceTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `per_minute` or `interval`, in braces")]
pub(super) struct PaceTable {
    pub per_minute: Option<Field>,
    pub interval: Option<Field>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in single brackets")]
pub(super) struct InstitutionsTable {
    pub max_attendees: Option<Field>,
    pub max_total: Option<Field>,
    pub hold: Option<Field>,
    pub unpaid_share: Option<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `code` and `off`, in braces")]
pub(super) struct DiscountTable {
    pub code: Field,
    pub off: Field,
    pub uses: Option<Field>,
    pub until: Option<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `steps`, in braces")]
pub(super) struct LadderTable {
    pub steps: Spanned<Vec<StepTable>>,
    pub round_to: Option<Field>,
    pub least: Option<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `until` and `fee`, in braces")]
pub(super) struct StepTable {
    pub until: Option<Field>,
    pub fee: Field,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table in braces, which may be empty: {}")]
pub(super) struct BankTable {
    pub cut_off: Option<Field>,
    pub per_person: Option<Field>,
    pub per_offer: Option<Field>,
}
