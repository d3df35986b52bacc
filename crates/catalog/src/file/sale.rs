//! Times within a sale.

use onsale_engine::catalog::Moment;
use onsale_engine::values::Time;

use super::Context;
use super::schema::Field;
use super::times::{FARTHEST_SECONDS, seconds};
use crate::error::Result;

#[derive(Clone, Copy)]
pub(super) enum Sale {
    Event { opens: Option<Time>, closes: Time, starts: Time },
    Timetable,
}

impl Sale {
    /// None for an event that is on sale at once, and where it differs from run to run.
    fn seconds_from_opening(self, moment: Moment) -> Option<i64> {
        match (moment, self) {
            (Moment::FromOpening(seconds), _) => Some(seconds.into()),
            (Moment::At(time), Sale::Event { opens: Some(opens), .. }) => Some(time.0 - opens.0),
            (Moment::BeforeStart(seconds), Sale::Event { opens: Some(opens), starts, .. }) => {
                Some(starts.0 - i64::from(seconds) - opens.0)
            }
            (Moment::At(_) | Moment::BeforeStart(_), _) => None,
        }
    }

    /// A timetable's sales close with its departures, which only its feed knows.
    pub fn is_closed_at(self, moment: Moment) -> bool {
        let Sale::Event { opens, closes, starts } = self else { return false };
        match moment {
            Moment::At(time) => time >= closes,
            Moment::BeforeStart(seconds) => starts.plus(-i64::from(seconds)) >= closes,
            Moment::FromOpening(seconds) => opens.is_some_and(|at| at.plus(seconds) >= closes),
        }
    }
}

impl Context<'_> {
    pub(super) fn moment(&self, sale: Sale, field: &Field) -> Result<Moment> {
        const RELATIVE: &str = "a time from the sale's opening, up to 366 days, like \"+30m\" or \
                                \"-1d\", or from the start, like \"48h before\"";
        let text = field.get_ref().as_str().unwrap_or_default().trim();
        if let Some(length) = text.strip_suffix("before") {
            let expected = "up to 366 days before the start, like \"48h before\"";
            let length = seconds(length.trim(), 0..=FARTHEST_SECONDS).map(Moment::BeforeStart);
            return length.ok_or_else(|| self.source.expected(field, expected));
        }
        let unsigned = text.strip_prefix(['+', '-']);
        let length = seconds(unsigned.unwrap_or(text).trim(), 0..=FARTHEST_SECONDS);
        match (sale, unsigned, length) {
            (Sale::Event { .. }, None, None) => self.instant(field).map(Moment::At),
            (Sale::Event { opens: None, .. }, ..) => {
                let problem = "this counts from the sale's opening; add `sale_opens`, or write a \
                               date and a time";
                Err(self.source.error(field, problem))
            }
            (_, Some(_), Some(length)) => {
                Ok(Moment::FromOpening(length as i32 * if text.starts_with('-') { -1 } else { 1 }))
            }
            _ => Err(self.source.expected(field, RELATIVE)),
        }
    }

    pub(super) fn moment_after_opening(&self, sale: Sale, field: &Field) -> Result<Moment> {
        let moment = self.moment(sale, field)?;
        if sale.seconds_from_opening(moment).is_some_and(|seconds| seconds <= 0) {
            return Err(self.source.expected(field, "a time after the sale opens, like \"+30m\""));
        }
        Ok(moment)
    }

    pub(super) fn moment_before_opening(&self, sale: Sale, field: &Field) -> Result<Moment> {
        let moment = self.moment(sale, field)?;
        match sale.seconds_from_opening(moment) {
            Some(..0) => Ok(moment),
            Some(_) => {
                Err(self.source.expected(field, "a time before the sale opens, like \"-1d\""))
            }
            None if matches!(sale, Sale::Timetable) => Ok(moment),
            None => {
                let problem = "the event is on sale to everyone at once; add `sale_opens`, or \
                               remove this key so that the whole sale needs a code";
                Err(self.source.error(field, problem))
            }
        }
    }
}
