//! The tables hold the orders that the nodes show, and no others.

use std::collections::BTreeMap;

use crate::history::{Exported, History, Story};
use crate::reply::Order;

pub fn differences(history: &History) -> Vec<String> {
    let Some(export) = &history.export else { return Vec::new() };
    let mut orders = BTreeMap::<&str, Vec<&Exported>>::new();
    for row in export {
        orders.entry(&row.order).or_default().push(row);
    }
    let mut breaches = Vec::new();
    for story in &history.stories {
        let Some(order @ Order { number: Some(number), .. }) = story.final_order() else {
            continue;
        };
        if !agree(story, order, &orders.remove(number.as_str()).unwrap_or_default()) {
            breaches.push(format!("{}: {number} is missing or differs", story.form.id));
        }
    }
    // A form that got no last look says nothing about its rows.
    if history.stories.iter().all(|story| story.last_look().is_some()) {
        breaches.extend(orders.iter().map(|(number, rows)| {
            format!("{number} is exported for `{}`, which does not show it", rows[0].name)
        }));
    }
    breaches
}

fn agree(story: &Story, order: &Order, rows: &[&Exported]) -> bool {
    // A refused order keeps no names.
    let name = if order.status.was_granted() { story.form.id.as_str() } else { "" };
    let seats = rows.iter().map(|row| &row.seat).filter(|seat| !seat.is_empty());
    rows.len() == story.form.passports.len()
        && rows.iter().all(|row| row.status == order.status && row.name == name)
        && seats.eq(&order.seats)
}
