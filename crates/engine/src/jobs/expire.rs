//! Ends the holds whose time is up.

use crate::Engine;

const SLICE: usize = 2000;

impl Engine {
    pub(crate) fn expire_slice(&mut self) {
        for _ in 0..SLICE {
            let Some(serial) = self.state.deadlines.pop_due(self.state.now) else { return };
            if let Some(mut order) = self.state.order(serial) {
                self.expire_if_due(&mut order);
            }
        }
    }
}
