//! The alerts as one seller's staff see them.

use onsale_engine::values::Time;
use parking_lot::Mutex;

use super::{Alert, Firing};
use crate::{Node, SellerHandle};

/// For each alert, when one seller last had its cause, and what that was.
#[derive(Default)]
pub(crate) struct SellersTroubles(Mutex<[Option<(Time, String)>; Alert::ALL.len()]>);

impl SellersTroubles {
    pub(super) fn note(&self, alert: Alert, detail: &str, now: Time) {
        self.0.lock()[alert as usize] = Some((now, detail.to_owned()));
    }
}

impl Alert {
    /// Whether it concerns every seller, whoever caused it.
    fn concerns_all(self) -> bool {
        use Alert::*;
        matches!(
            self,
            Saturation
                | StalledFolding
                | LowDisk
                | FailedAudit
                | DatabaseAway
                | UndeliveredEvents
                | ClockJump
        )
    }
}

impl Node {
    /// Those that concern all come without their detail, which may name another seller.
    pub fn alerts_of(&self, handle: &SellerHandle) -> Vec<Firing> {
        let (now, troubles) = (self.clock().now(), handle.progress.live.troubles.0.lock().clone());
        let as_seen = |firing: Firing| {
            // Causes are looked for twice a second.
            let lasts = |seen_at: Time| now <= seen_at.plus(firing.alert.linger_seconds() + 2);
            let own = troubles[firing.alert as usize].clone().filter(|&(at, _)| lasts(at));
            let detail = own.map(|own| own.1).or(firing.alert.concerns_all().then(String::new))?;
            Some(Firing { detail, ..firing })
        };
        self.alerts().into_iter().filter_map(as_seen).collect()
    }
}
