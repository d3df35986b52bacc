//! Each shift's sums are those of its ledger entries, and no clerk has two open.

use std::collections::{BTreeMap, BTreeSet};

use super::{Report, Scene};
use crate::records::{Account, Entry, Fact};

/// By shift: what was taken, and what was paid out.
#[derive(Default)]
pub(super) struct ShiftAudit(BTreeMap<u32, [i64; 2]>);

impl ShiftAudit {
    pub fn add(&mut self, entries: &[Entry]) {
        for (entry, shift) in entries.iter().filter_map(|entry| Some((entry, entry.shift?))) {
            let side = usize::from(entry.credit == Account::Provider);
            self.0.entry(shift).or_default()[side] += entry.amount.0;
        }
    }

    pub fn finish(mut self, scene: &Scene, report: &mut Report) {
        let mut at_work = BTreeSet::new();
        for fact in scene.facts.values() {
            let Fact::Shift(shift) = fact else { continue };
            let number = shift.number;
            if self.0.remove(&number).unwrap_or_default() != [shift.taken.0, shift.paid_out.0] {
                report.fault(format!("shift {number}: its cash differs from the ledger's"));
            }
            if shift.closed.is_none() && !at_work.insert(shift.clerk) {
                report.fault(format!("shift {number}: its clerk has another open"));
            }
        }
        for number in self.0.keys() {
            report.fault(format!("shift {number}: the ledger names it, but it is missing"));
        }
    }
}
