//! `per_phone`, and the tables `limits` and `institutions`.

use onsale_engine::catalog::{Caps, Pace, Terms, Wholesale};

use super::Context;
use super::schema::{InstitutionsTable, PaceTable, TermFields};
use super::times::duration;
use crate::error::Result;

const MOST_PER_PHONE: u32 = 1000;
const MOST_UNPAID_TICKETS: u32 = 100_000_000;
const MOST_STRIKES: u8 = 100;
const MOST_PER_MINUTE: u32 = 60_000_000;
const LONGEST_INTERVAL_MS: u32 = 3_600_000;

impl Context<'_> {
    pub(super) fn caps(&self, fields: &TermFields, verified_phone: bool) -> Result<Caps> {
        let (source, table, default) = (self.source, fields.limits, Caps::default());
        let per_phone = source.number(fields.per_phone, 1..=MOST_PER_PHONE)?;
        let unpaid_tickets = source.number(&table.unpaid_tickets, 1..=MOST_UNPAID_TICKETS)?;
        Ok(Caps {
            // Verifying phones is pointless if one of them can buy everything.
            per_phone: per_phone.or(verified_phone.then_some(1)),
            unpaid_tickets: unpaid_tickets.unwrap_or(default.unpaid_tickets),
            unpaid_percent: source.share(&table.unpaid_share)?.unwrap_or(default.unpaid_percent),
            strikes: source.number(&table.strikes, 0..=MOST_STRIKES)?.unwrap_or(default.strikes),
            cool_down_seconds: self.period(&table.cool_down)?.unwrap_or(default.cool_down_seconds),
            network_pace: self.pace(&table.network, Pace::NETWORK)?.unwrap_or(default.network_pace),
            document_pace: self.pace(&table.document, Pace::PERSON)?,
            phone_pace: self.pace(&table.phone, Pace::PERSON)?,
        })
    }

    fn pace(&self, table: &Option<PaceTable>, default: Pace) -> Result<Option<Pace>> {
        let Some(table) = table else { return Ok(None) };
        let milliseconds = |text: &str| {
            let whole = duration(text).filter(|length| length.subsec_nanos() % 1_000_000 == 0)?;
            u32::try_from(whole.as_millis()).ok().filter(|&ms| ms <= LONGEST_INTERVAL_MS)
        };
        let expected = "whole milliseconds up to an hour, like \"0s\", \"500ms\" or \"2s\"";
        let interval = table.interval.as_ref();
        let interval = interval.map(|field| self.source.lookup(field, milliseconds, expected));
        let per_minute = self.source.number(&table.per_minute, 1..=MOST_PER_MINUTE)?;
        Ok(Some(Pace {
            per_minute: per_minute.unwrap_or(default.per_minute),
            interval_ms: interval.unwrap_or(Ok(default.interval_ms))?,
        }))
    }

    pub(super) fn wholesale(&self, table: &InstitutionsTable) -> Result<Wholesale> {
        let (source, default) = (self.source, Wholesale::default());
        let attendees = source.number(&table.max_attendees, 1..=Terms::MOST_ATTENDEES)?;
        Ok(Wholesale {
            max_attendees: attendees.unwrap_or(default.max_attendees),
            max_total: self.price(&table.max_total)?,
            hold_seconds: self.period(&table.hold)?,
            unpaid_percent: source.share(&table.unpaid_share)?.unwrap_or(default.unpaid_percent),
        })
    }
}
