//! The conditions of sale that events, timetables and exams share.

mod fares;

use encoding_rs::Encoding;
use onsale_engine::catalog::{BookingTerms, Door, Terms};
use onsale_engine::values::Amount;

pub(super) use fares::FareEntry;

use super::Context;
use super::sale::Sale;
use super::schema::{Field, TermFields};
use crate::error::Result;
use crate::input::{AN_ENCODING, encoding_named};

/// Each order looks through the others of its attendees.
const MOST_PER_PERSON: u16 = 1000;

impl Context<'_> {
    pub(super) fn terms(&self, fields: TermFields, sale: Sale) -> Result<Terms> {
        // A wrong label is refused even while no file needs it.
        self.encoding(fields.encoding)?;
        let admission = self.admission(&fields, sale)?;
        let default_hold_minutes = match (sale, admission.door) {
            (Sale::Timetable, _) => 30,
            // Winners are not at their screens when the draw is decided.
            (Sale::Event { .. }, Door::Draw { .. }) => 60,
            (Sale::Event { .. }, _) => 10,
        };
        let attendees = self.source.number(fields.max_attendees, 1..=Terms::MOST_ATTENDEES)?;
        Ok(Terms {
            currency: self.currency,
            hold_seconds: self.period(fields.hold)?.unwrap_or(default_hold_minutes * 60),
            per_person: self.source.number(fields.per_person, 1..=MOST_PER_PERSON)?.unwrap_or(1),
            max_attendees: attendees.unwrap_or(5),
            max_total: self.price(fields.max_total)?,
            fares: fares::rates(self, &fields)?,
            caps: self.caps(&fields, admission.verified_phone)?,
            wholesale: self.wholesale(fields.institutions)?,
            money: self.money(&fields)?,
            admission,
            booking: self.booking(&fields, sale)?,
        })
    }

    pub(super) fn encoding(&self, field: &Option<Field>) -> Result<&'static Encoding> {
        let Some(field) = field else { return Ok(encoding_rs::UTF_8) };
        self.source.lookup(field, encoding_named, AN_ENCODING)
    }

    /// None if the key is absent.
    pub(super) fn price(&self, field: &Option<Field>) -> Result<Option<Amount>> {
        field.as_ref().map(|field| self.source.price(field, self.currency)).transpose()
    }

    fn booking(&self, fields: &TermFields, sale: Sale) -> Result<BookingTerms> {
        let (source, default) = (self.source, BookingTerms::default());
        let is_event = matches!(sale, Sale::Event { .. });
        if !is_event {
            for field in [fields.limit_group, fields.delivery] {
                source.forbid(field, "this key is for events; remove it")?;
            }
        }
        Ok(BookingTerms {
            limit_group: fields.limit_group.as_ref().map(|field| source.id(field)).transpose()?,
            has_waitlist: source.flag_or(fields.waitlist, default.has_waitlist)?,
            passing_seconds: self
                .lapse(fields.waitlist_passing)?
                .unwrap_or(default.passing_seconds),
            has_seat_choice: source.flag_or(fields.seat_choice, is_event)?,
            is_delivered: source.flag_or(fields.delivery, default.is_delivered)?,
            free_refund_seconds: self.lapse(fields.free_refunds)?,
        })
    }
}
