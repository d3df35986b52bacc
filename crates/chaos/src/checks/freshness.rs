//! Whichever node answers, it knows what any node has answered before.

use crate::history::Story;
use crate::reply::{Order, Reply};

pub fn stale_reply(story: &Story) -> Option<String> {
    story.calls.iter().find_map(|later| {
        let mut before = story.calls.iter().filter(|earlier| earlier.end < later.start);
        let earlier = before.find(|earlier| is_behind(&later.reply, &earlier.reply))?;
        Some(format!("{earlier}, and afterwards {later}"))
    })
}

fn is_behind(reply: &Reply, known: &Reply) -> bool {
    let Some(known_status) = known.status() else { return false };
    let has_less_money = |(order, known): (&Order, &Order)| {
        order.paid < known.paid || order.refunded < known.refunded
    };
    reply.denies_the_order()
        || reply.status().is_some_and(|status| status < known_status)
        || reply.order().zip(known.order()).is_some_and(has_less_money)
}
