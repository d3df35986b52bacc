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
    pub shop: Option<super::shop::ShopTable>,
    #[serde(default)]
    pub event: Vec<EventTable>,
    #[serde(default)]
    pub timetable: Vec<TimetableTable>,
    #[serde(default)]
    pub exam: Vec<ExamTable>,
}

/// Declares the keys that events, timetables and exams share, and their tables. Serde's
/// `flatten` would lose their places and let unknown keys pass.
macro_rules! listings {
    (shared { $($key:ident: $type:ty,)* } $($tables:tt)*) => {
        pub(super) struct TermFields<'a> {
            $(pub $key: &'a $type,)*
            pub classes: &'a [ClassTable],
        }
        listings!({ $($key: $type,)* } $($tables)*);
    };
    ($shared:tt $($name:ident $own:tt)*) => {
        $(listing!($name $own $shared);)*
    };
}

macro_rules! listing {
    (
        $name:ident { $($(#[$meta:meta])* $own:ident: $own_type:ty,)* }
        { $($key:ident: $type:ty,)* }
    ) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
        pub(super) struct $name {
            pub id: Field,
            $($(#[$meta])* pub $own: $own_type,)*
            $(#[serde(default)] $key: $type,)*
        }

        impl $name {
            pub fn terms(&self) -> TermFields<'_> {
                TermFields { $($key: &self.$key,)* classes: self.classes() }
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
        fares: BTreeMap<String, Spanned<super::terms::FareEntry>>,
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
        waitlist: Option<Field>,
        waitlist_passing: Option<Field>,
        seat_choice: Option<Field>,
        free_refunds: Option<Field>,
        limit_group: Option<Field>,
        delivery: Option<Field>,
        blocked: Option<Field>,
    }
    EventTable {
        name: Field,
        starts: Field,
        sale_opens: Option<Field>,
        sale_closes: Option<Field>,
        plan: Option<Field>,
        poster: Option<Field>,
        shared: Option<Spanned<Vec<super::shared::SharedTable>>>,
        #[serde(default)]
        class: Vec<ClassTable>,
    }
    TimetableTable {
        name: Option<Field>,
        gtfs: Field,
        stations: Option<Field>,
        presale_days: Option<Field>,
        merge_identical_trips: Option<Field>,
        distance_unit: Option<Field>,
        sale_time: Option<Field>,
        #[serde(default)]
        sale_times: BTreeMap<String, Field>,
        sale_stops: Option<Field>,
        change_time: Option<Field>,
        change_across_town: Option<Field>,
        #[serde(default)]
        class: Vec<ClassTable>,
    }
    ExamTable {
        name: Field,
        starts: Field,
        sale_opens: Option<Field>,
        sale_closes: Option<Field>,
        posts: Field,
        fee: Option<Field>,
        corrections_close: Option<Field>,
        review_closes: Option<Field>,
        unreviewed: Option<Field>,
        payment_closes: Option<Field>,
        rechoosing_closes: Option<Field>,
        instructions: Option<Field>,
        rooms: Option<Field>,
        photo: Option<Spanned<super::exam::PhotoTable>>,
        question: Option<Vec<super::exam::QuestionTable>>,
    }
}

impl EventTable {
    fn classes(&self) -> &[ClassTable] {
        &self.class
    }
}

impl TimetableTable {
    fn classes(&self) -> &[ClassTable] {
        &self.class
    }
}

impl ExamTable {
    fn classes(&self) -> &[ClassTable] {
        &[]
    }
}

#[derive(Clone, Deserialize)]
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
    pub berths: Option<Field>,
    pub seats: Option<Field>,
    pub categories: Option<Field>,
    pub zones: Option<Field>,
    pub kept_for: Option<Field>,
    pub wheelchair: Option<Field>,
    pub routes: Option<Spanned<Vec<Field>>>,
    pub trips: Option<Spanned<Vec<Field>>>,
    pub dates: Option<Spanned<Vec<Field>>>,
    pub bands: Option<Spanned<Vec<Spanned<BandTable>>>>,
    pub round_to: Option<Field>,
    pub fare_table: Option<Field>,
    pub reserve: Option<Field>,
    #[serde(default)]
    pub wave: Vec<WaveTable>,
    #[serde(default)]
    pub allotment: Vec<AllotmentTable>,
    #[serde(default)]
    pub quota: Vec<QuotaTable>,
}

impl ClassTable {
    /// The keys that describe equal rows.
    pub fn grid_keys(&self) -> [&Option<Field>; 7] {
        let ClassTable { coaches, rows, layout, seats_per_row, berths, .. } = self;
        [coaches, rows, layout, seats_per_row, berths, &self.first_coach, &self.first_row]
    }

    pub fn has_grid(&self) -> bool {
        self.grid_keys().iter().any(|field| field.is_some())
    }

    /// On a timetable.
    pub fn has_price(&self) -> bool {
        let fields = [&self.base_price, &self.price_per_km, &self.fare_table];
        self.bands.is_some() || fields.iter().any(|field| field.is_some())
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `per_km` or `price`, in braces")]
pub(super) struct BandTable {
    pub up_to_km: Option<Field>,
    pub per_km: Option<Field>,
    pub price: Option<Field>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
pub(super) struct QuotaTable {
    pub size: Field,
    pub from: Option<Field>,
    pub to: Option<Field>,
    pub least: Option<Field>,
    pub until: Option<Field>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under a heading in double brackets")]
pub(super) struct WaveTable {
    pub id: Option<Field>,
    pub size: Field,
    pub at: Option<Field>,
    pub price: Option<Field>,
    pub every: Option<Field>,
    pub times: Option<Field>,
}

#[derive(Clone, Deserialize)]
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
