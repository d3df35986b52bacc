//! A hold is as long as the catalog says, whatever a node's own clock shows.

use super::CLOCK_SLACK;
use crate::history::{Ask, Call, SECOND, Story, show_time};
use crate::reply::{Reply, Status};
use crate::sale::HOLD;

pub fn wrong_end(story: &Story) -> Option<String> {
    let (granted, order) = story.grants().min_by_key(|(call, _)| call.end)?;
    let Some(pay_by) = order.pay_by else { return Some(format!("no pay_by: {granted}")) };
    // The server counts whole seconds.
    let earliest = story.first_start(&Ask::Place)? + HOLD - SECOND - CLOCK_SLACK;
    let is_in_range = (earliest..=granted.end + HOLD + CLOCK_SLACK).contains(&pay_by);

    let is_wrong = |call: &&Call| {
        let is_early = call.end + CLOCK_SLACK < pay_by;
        let was_asked = |asks: fn(&Ask) -> bool| {
            story.calls.iter().any(|other| asks(&other.ask) && other.start < call.end)
        };
        match (&call.reply, call.reply.status()) {
            (_, Some(Status::Expired)) => is_early,
            (_, Some(Status::Cancelled)) => !was_asked(|ask| *ask == Ask::Cancel),
            (_, Some(Status::Held)) => story.last_look().is_some_and(|last| last.end == call.end),
            (Reply::Refused(code), _) if code == "not_payable" => {
                is_early && !was_asked(|ask| matches!(ask, Ask::Cancel | Ask::Pay(_)))
            }
            _ => false,
        }
    };
    let wrong = if is_in_range { story.calls.iter().find(is_wrong)? } else { granted };
    Some(format!("pay_by is {}, and {wrong}", show_time(pay_by)))
}
