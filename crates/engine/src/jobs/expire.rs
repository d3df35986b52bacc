//! Ends the holds whose time is up.

use crate::Engine;

const SLICE: usize = 2000;

impl Engine {
    pub(crate) fn expire_slice(&mut self) {
        for _ in 0..SLICE {
            let now = self.state.now;
            let Some(mut due) = self.state.deadlines.first_entry().filter(|due| *due.key() <= now)
            else {
                return;
            };
            let serial = due.get_mut().pop();
            if due.get().is_empty() {
                due.remove();
            }
            if let Some(mut order) = serial.and_then(|serial| self.state.order(serial)) {
                self.expire_if_due(&mut order);
            }
        }
    }
}
