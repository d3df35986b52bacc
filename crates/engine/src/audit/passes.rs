//! No network has more of a room's passes than it may.

use super::{Report, Scene};
use crate::records::{Fact, PassState};

pub(super) fn check(scene: &Scene, report: &mut Report) {
    let valid = scene.facts.values().filter_map(|fact| match fact {
        Fact::Pass(pass) if pass.state == PassState::Valid => {
            Some((&pass.offer, pass.network, pass.most?))
        }
        _ => None,
    });
    let mut valid: Vec<_> = valid.collect();
    valid.sort_unstable();
    for passes in valid.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (count, (offer, _, widest)) = (passes.len(), passes[passes.len() - 1]);
        if count > widest as usize {
            report.fault(format!("{offer}: one network has {count} passes, but may have {widest}"));
        }
    }
}
