//! Orders by a time at which to look at them. One that has changed meanwhile stays until then.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::values::{Serial, Time};

/// In a rush, the orders of one second have consecutive serials, and so cost one range.
#[derive(Default)]
pub(crate) struct Deadlines(BTreeMap<Time, Vec<Range<u64>>>);

impl Deadlines {
    pub fn add(&mut self, time: Time, Serial(serial): Serial) {
        let ranges = self.0.entry(time).or_default();
        match ranges.last_mut() {
            Some(last) if last.end == serial => last.end += 1,
            _ => ranges.push(serial..serial + 1),
        }
    }

    pub fn next(&self) -> Time {
        self.0.keys().next().copied().unwrap_or(Time::NEVER)
    }

    pub fn drop_due(&mut self, now: Time) {
        while let Some(due) = self.0.first_entry().filter(|due| *due.key() <= now) {
            due.remove();
        }
    }

    pub fn pop_due(&mut self, now: Time) -> Option<Serial> {
        let mut due = self.0.first_entry().filter(|due| *due.key() <= now)?;
        let serial = due.get_mut().last_mut()?.next_back();
        due.get_mut().pop_if(|range| range.is_empty());
        if due.get().is_empty() {
            due.remove();
        }
        serial.map(Serial)
    }
}
