//! Each form is decided once, and stays so.

use std::collections::{BTreeMap, BTreeSet};

use super::{CLOCK_SLACK, disagreement};
use crate::history::{Ask, Call, History, Story};
use crate::reply::{Order, Reply, Status};

pub fn strange_reply(story: &Story) -> Option<String> {
    let is_allowed = |call: &Call| match (&call.ask, &call.reply) {
        (_, Reply::Strange(_)) => false,
        (Ask::Place, Reply::Refused(code)) => code == "sold_out" || code == "person_limit",
        (Ask::Look | Ask::LastLook, Reply::Refused(code)) => code == "unknown_order",
        (Ask::Confirm, Reply::Refused(code)) => code == "not_payable",
        (Ask::Pay(_) | Ask::Cancel, Reply::Refused(_)) => false,
        (_, Reply::Unknown | Reply::Order(_) | Reply::Payment(_) | Reply::Taken(_)) => true,
    };
    story.calls.iter().find(|call| !is_allowed(call)).map(Call::to_string)
}

pub fn lost(story: &Story) -> Option<String> {
    let (acknowledged, _) = story.sightings().next()?;
    let last = story.last_look().filter(|last| last.reply.order().is_none())?;
    Some(format!("{acknowledged}, but {last}"))
}

pub fn undecided(story: &Story) -> Option<String> {
    let last = story.last_look()?;
    (last.reply.status() == Some(Status::Queued)).then(|| last.to_string())
}

pub fn changed_decision(story: &Story) -> Option<String> {
    let numbered = story.sightings().filter(|(_, order)| order.number.is_some());
    let decided = story.sightings().filter(|(_, order)| order.status != Status::Queued);
    let seats = |is_late: bool| {
        let alike = story.grants().filter(|(_, order)| may_be_reseated(story, order) == is_late);
        disagreement(alike, |(_, order)| &order.seats)
    };
    let ((one, _), (other, _)) = disagreement(numbered, |(_, order)| &order.number)
        .or_else(|| disagreement(decided, |(_, order)| order.status.was_granted()))
        .or_else(|| disagreement(story.grants(), |(_, order)| (order.pay_by, order.total)))
        .or_else(|| seats(false))
        .or_else(|| seats(true))?;
    Some(format!("{one}, but {other}"))
}

/// A payment that comes after the hold has ended may get other seats.
fn may_be_reseated(story: &Story, order: &Order) -> bool {
    let is_in_time = |call: &Call| {
        call.reply.status() == Some(Status::Paid) && Some(call.end + CLOCK_SLACK) < order.pay_by
    };
    order.status >= Status::Paid && order.paid > 0 && !story.calls.iter().any(is_in_time)
}

pub fn order_despite_refusal(story: &Story) -> Option<String> {
    let (seen, _) = story.sightings().next()?;
    let mut sendings = story.calls.iter().filter(|call| call.ask == Ask::Place);
    let was_refused = sendings.all(|call| call.reply.denies_the_order());
    was_refused.then(|| format!("it was refused each time, but {seen}"))
}

pub fn shared_numbers(history: &History) -> Vec<String> {
    let mut forms = BTreeMap::<&str, BTreeSet<&str>>::new();
    for story in &history.stories {
        for number in story.sightings().filter_map(|(_, order)| order.number.as_deref()) {
            forms.entry(number).or_default().insert(&story.form.id);
        }
    }
    let shared = forms.into_iter().filter(|(_, forms)| forms.len() > 1);
    shared.map(|(number, forms)| format!("{number} was given to {forms:?}")).collect()
}
