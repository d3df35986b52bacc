//! Puts a form's problem in the words of the spreadsheet that it came from.

use crate::problem::Problem;

const CHANGED_ROW: &str = "This row was sent before with other details, and that order stands. \
                           To replace it, cancel it and give the row a new `reference` or `form_id`.";

/// `lines` are those of the form's attendees.
pub(super) fn for_sheet(problem: Problem, lines: &[usize]) -> Problem {
    if problem.code() == "form_reused" {
        return Problem::new(problem.status(), problem.code(), CHANGED_ROW);
    }
    let Some((field, cause)) = problem.field_and_cause() else { return problem };
    let of_attendee = field.strip_prefix("attendees[").and_then(|rest| rest.split_once("]."));
    let column = match of_attendee.map_or(field, |(_, part)| part) {
        "document" | "document.number" => "document_number",
        "document.type" => "document_type",
        "contact.name" => "contact_name",
        other => other.trim_start_matches("contact."),
    };
    let line = of_attendee.and_then(|(index, _)| lines.get(index.parse::<usize>().ok()?));
    match line.filter(|_| lines.len() > 1) {
        Some(line) => Problem::invalid(column, format_args!("on line {line}: {cause}")),
        None => Problem::invalid(column, cause),
    }
}

/// Marks a problem as that of one of a form's rows, so that its line is told.
pub(super) fn of_attendee(problem: Problem, index: usize) -> Problem {
    match problem.field_and_cause() {
        Some((field, cause)) => Problem::invalid(format!("attendees[{index}].{field}"), cause),
        None => problem,
    }
}

pub(super) fn for_import(problem: Problem, lines: &[usize]) -> Problem {
    let detail = match problem.code() {
        "form_reused" => "This order was imported before with other details, and that stands. \
                          To replace it, refund it and give its rows a new `order`."
            .to_owned(),
        "too_late" => "It is over, so its tickets cannot be imported.".to_owned(),
        "seat_taken" => {
            let body = serde_json::to_value(problem.body()).unwrap_or_default();
            let is_meant = |at: &usize| body["field"] == format!("attendees[{at}].seat");
            let line = lines[(0..lines.len()).find(is_meant).unwrap_or(0)];
            format!("The seat on line {line} is taken, for some or all of this trip.")
        }
        _ => return for_sheet(problem, lines),
    };
    Problem::new(problem.status(), problem.code(), detail)
}
