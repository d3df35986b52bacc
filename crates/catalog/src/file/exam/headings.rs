//! Finds the optional columns of a list. One that went unnoticed would leave its default in force.

use crate::input::Sheet;
use crate::words::quoted;

/// A column, the words that suggest it, and what does so anywhere in a heading.
const NEAR_MISSES: [(&str, &[&str], &[&str]); 2] = [
    (
        "capacity",
        &["cap", "quota", "places", "seats"],
        &["capacit", "人数", "名额", "容量", "限额"],
    ),
    ("fee", &["fee", "fees", "price", "cost"], &["报名费", "考试费", "考务费", "费用", "收费"]),
];

/// `Fee (CNY)` is `Fee` with the remark `CNY`.
pub(super) fn split_remark(heading: &str) -> Option<(&str, &str)> {
    let (name, remark) =
        heading.strip_suffix([')', '）', ']', '】'])?.split_once(['(', '（', '[', '【'])?;
    Some((name.trim(), remark.trim()))
}

/// The column headed `name`, or else the only one that has `name` with a remark.
pub(super) fn find(sheet: &Sheet, name: &str) -> Result<Option<usize>, String> {
    if let Some(column) = sheet.column(name) {
        return Ok(Some(column));
    }
    let headings = sheet.headings();
    let mut remarked = (0..headings.len()).filter(|&at| {
        split_remark(&headings[at]).is_some_and(|(own, _)| own.eq_ignore_ascii_case(name))
    });
    match (remarked.next(), remarked.next()) {
        (Some(one), Some(other)) => {
            let [one, other] = [one, other].map(|at| quoted(&headings[at]));
            Err(format!(
                "both {one} and {other} could be the `{name}`; call the right one `{name}`"
            ))
        }
        (None, _) => match headings.iter().find(|heading| suggests(heading, name)) {
            Some(heading) => Err(format!(
                "the column {} may or may not be the `{name}`; call it `{name}` if it is, or keep \
                 it as a detail by adding a column `{name}`, which may be blank",
                quoted(heading)
            )),
            None => Ok(None),
        },
        (only, None) => Ok(only),
    }
}

fn suggests(heading: &str, name: &str) -> bool {
    NEAR_MISSES.iter().filter(|(column, ..)| *column == name).any(|(_, words, parts)| {
        let heading = heading.to_lowercase();
        let unwrapped: String = heading.split_whitespace().collect();
        heading.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word))
            || parts.iter().any(|part| unwrapped.contains(part))
    })
}
