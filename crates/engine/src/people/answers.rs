//! Whether an applicant's answers fit an exam's questions.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::text::is_digits;
use crate::catalog::{Exam, FieldKind};

impl Exam {
    /// The id of the first question whose answer is missing, unasked or no good, and why.
    pub fn check_answers<'a>(
        &'a self,
        answers: &'a BTreeMap<String, String>,
    ) -> Result<(), (&'a str, String)> {
        let is_asked = |id: &str| self.fields.iter().any(|field| field.id.as_str() == id);
        if let Some(id) = answers.keys().find(|id| !is_asked(id)) {
            return Err((id, "is not a question of this exam".to_owned()));
        }
        for field in &self.fields {
            let answer = answers.get(field.id.as_str()).map_or("", |answer| answer.trim());
            let fault = match answer {
                "" => field.is_required.then(|| "is required".to_owned()),
                answer => fault_of(&field.kind, answer),
            };
            fault.map_or(Ok(()), |fault| Err((field.id.as_str(), fault)))?;
        }
        Ok(())
    }
}

fn fault_of(kind: &FieldKind, answer: &str) -> Option<String> {
    let is_part = |part: &str| (1..=15).contains(&part.len()) && is_digits(part);
    let (fits, remedy) = match kind {
        FieldKind::Text { most_chars } => (
            answer.chars().count() <= usize::from(*most_chars)
                && !answer.contains(|c: char| c.is_control() && !c.is_whitespace()),
            format!("write at most {most_chars} characters of plain text"),
        ),
        FieldKind::Choice(choices) => (
            choices.iter().any(|choice| choice == answer),
            format!("use one of {}", choices.join(", ")),
        ),
        FieldKind::Number => (
            answer.strip_prefix('-').unwrap_or(answer).splitn(2, '.').all(is_part),
            "write a number, like 3 or 3.5".to_owned(),
        ),
        FieldKind::Date => (
            answer.len() == 10 && answer.parse::<Date>().is_ok(),
            "write a date, like 2001-01-31".to_owned(),
        ),
        FieldKind::YesNo => (matches!(answer, "yes" | "no"), "use yes or no".to_owned()),
    };
    (!fits).then_some(remedy)
}
