//! The words for refusals about fares, and for those about one of a form's other choices.

use onsale_engine::{FareFault, Part};

use super::Problem;

pub(super) fn fare_not_allowed(attendee: u8, why: FareFault) -> Problem {
    let (field, cause) = match why {
        FareFault::NotOffered => {
            ("fare", "this offer does not have this fare, or has it on other terms")
        }
        FareFault::Class => ("fare", "this fare is not sold in this class"),
        FareFault::Date => ("fare", "this fare is not sold for this date"),
        FareFault::Age => ("fare", "this fare is not for their age on the day of travel"),
        FareFault::NeedsBirthDate => ("born", "is required for this fare"),
        FareFault::NeedsCard => ("card", "is required for this fare"),
    };
    Problem::invalid(format!("attendees[{attendee}].{field}"), cause)
}

impl Problem {
    /// Points at one of the form's other choices.
    pub(super) fn of_part(self, part: Part) -> Problem {
        let part = match part {
            Part::Onward(index) => format!("onward[{index}]"),
            Part::Option(index) => format!("waitlist.options[{index}]"),
        };
        match self.field_and_cause() {
            Some((field, cause)) if !field.starts_with("attendees") => {
                Problem::invalid(format!("{part}.{field}"), cause)
            }
            _ => self.with(|problem| {
                problem.detail = format!("{part}: {}", problem.detail).into();
                problem.field = Some(part);
            }),
        }
    }
}
