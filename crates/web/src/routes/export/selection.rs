//! The days and the offer that a report is narrowed to.

use onsale_catalog::parse_date;
use onsale_node::Days;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::problem::Problem;
use crate::staff::Staff;

pub(in crate::routes) fn days(from: Option<&str>, to: Option<&str>) -> Result<Days, Problem> {
    let day = |field, text: Option<&str>| {
        let malformed = || Problem::invalid(field, "write a real date like 2030-03-01");
        text.map(|text| parse_date(text).ok_or_else(malformed)).transpose()
    };
    match (day("from", from)?, day("to", to)?) {
        (Some(from), Some(to)) if to < from => Err(Problem::invalid("to", "is before `from`")),
        (from, to) => Ok(Days { from, to }),
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Selection {
    /// The first day, in the zone of each event or timetable.
    from: Option<String>,
    /// The last day.
    to: Option<String>,
    /// An event, a timetable, a run or an exam.
    offer: Option<String>,
}

impl Selection {
    pub fn check(self, staff: &Staff) -> Result<(Days, Option<String>), Problem> {
        self.offer.iter().try_for_each(|offer| staff.check_offer(offer))?;
        Ok((days(self.from.as_deref(), self.to.as_deref())?, self.offer))
    }
}
