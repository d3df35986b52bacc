//! What must hold of any history. A check reports only what the replies prove.

mod export;
mod forms;
mod freshness;
mod holds;
mod money;
mod stock;
#[cfg(test)]
mod tests;

use crate::history::{History, Micros, SECOND, Story};

/// How far a node's idea of the database's clock may be off.
const CLOCK_SLACK: Micros = SECOND / 2;

enum Check {
    /// Gives the first thing that is wrong with one form.
    EachForm(fn(&Story) -> Option<String>),
    Whole(fn(&History) -> Vec<String>),
}

const EXPORT_AGREES: &str = "the export agrees with the replies";
const CHECKS: [(&str, Check); 12] = [
    ("every reply is one that the API allows", Check::EachForm(forms::strange_reply)),
    ("no acknowledged form is lost", Check::EachForm(forms::lost)),
    ("every form is decided", Check::EachForm(forms::undecided)),
    ("no decision changes", Check::EachForm(forms::changed_decision)),
    ("a refused form leaves no order", Check::EachForm(forms::order_despite_refusal)),
    ("no order number has two forms", Check::Whole(forms::shared_numbers)),
    ("no reply is older than an earlier one", Check::EachForm(freshness::stale_reply)),
    ("no seat is given twice", Check::Whole(stock::seats_given_twice)),
    ("limits per person hold", Check::Whole(stock::people_over_their_limit)),
    ("money is balanced", Check::EachForm(money::imbalance)),
    ("holds last as long as they should", Check::EachForm(holds::wrong_end)),
    (EXPORT_AGREES, Check::Whole(export::differences)),
];

pub struct Verdict {
    pub promise: &'static str,
    pub breaches: Vec<String>,
}

pub fn check(history: &History) -> Vec<Verdict> {
    let judge = |(promise, check)| {
        let breaches = match check {
            Check::Whole(check) => check(history),
            Check::EachForm(check) => {
                let breach = |story: &Story| Some(format!("{}: {}", story.form.id, check(story)?));
                history.stories.iter().filter_map(breach).collect()
            }
        };
        Verdict { promise, breaches }
    };
    let can_be_made =
        |(promise, _): &(&str, _)| *promise != EXPORT_AGREES || history.export.is_some();
    CHECKS.into_iter().filter(can_be_made).map(judge).collect()
}

/// The first item, and the first other one with a different key.
fn disagreement<T: Copy, K: PartialEq>(
    mut items: impl Iterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Option<(T, T)> {
    let first = items.next()?;
    Some((first, items.find(|&other| key(other) != key(first))?))
}
