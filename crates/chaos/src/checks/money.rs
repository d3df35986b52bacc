//! Each payment counts once, and ends as tickets or a refund.

use std::collections::BTreeSet;

use crate::history::{Ask, Call, Story};
use crate::reply::{Order, Reply, Status};

pub fn imbalance(story: &Story) -> Option<String> {
    let in_sighting = |(call, order)| Some(format!("{}: {call}", wrong_sum(story, call, order)?));
    story.grants().find_map(in_sighting).or_else(|| reused_payment(story)).or_else(|| {
        let due = story.final_order()?.refund_due;
        (due > 0).then(|| format!("a refund of {due} was never sent"))
    })
}

fn wrong_sum(story: &Story, seen: &Call, order: &Order) -> Option<String> {
    let sum = |counts: &dyn Fn(&Call) -> bool| {
        let counted = story.calls.iter().filter(|call| counts(call));
        let payments = counted.filter_map(|call| match &call.ask {
            Ask::Pay(payment) => Some(payment),
            _ => None,
        });
        payments.collect::<BTreeSet<_>>().len() as i64 * order.total
    };
    let least = sum(&|notice| matches!(notice.reply, Reply::Taken(_)) && notice.end < seen.start);
    let most = sum(&|notice| notice.start < seen.end);
    let tickets = if order.status == Status::Paid { order.total } else { 0 };
    if order.paid < least {
        Some(format!("{least} was acknowledged"))
    } else if order.paid > most {
        Some(format!("only {most} was sent"))
    } else if order.paid != tickets + order.refunded + order.refund_due {
        Some(format!("the tickets cost {tickets}, and {} is due", order.refund_due))
    } else {
        None
    }
}

/// A payment is given out again only if the first was forgotten.
fn reused_payment(story: &Story) -> Option<String> {
    let mut given = BTreeSet::new();
    story.calls.iter().find_map(|call| match &call.reply {
        Reply::Payment(payment) if !given.insert(payment) => Some(format!("again, {call}")),
        _ => None,
    })
}
