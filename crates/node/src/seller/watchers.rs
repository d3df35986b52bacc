//! Wakes those who watch an order, once its change is durable.

use std::collections::HashMap;
use std::sync::Arc;

use onsale_engine::values::Serial;
use parking_lot::Mutex;
use smallvec::SmallVec;
use tokio::sync::Notify;

use super::SellerHandle;

/// One buyer's tabs and devices.
const MOST_PER_ORDER: usize = 16;

#[derive(Default)]
pub(crate) struct Watchers(Mutex<HashMap<Serial, SmallVec<[Arc<Notify>; 1]>>>);

impl Watchers {
    pub fn wake(&self, changed: &[Serial]) {
        if !changed.is_empty() {
            let watchers = self.0.lock();
            let woken = changed.iter().filter_map(|serial| watchers.get(serial)).flatten();
            woken.for_each(|watcher| watcher.notify_one());
        }
    }

    pub(super) fn wake_all(&self) {
        self.0.lock().values().flatten().for_each(|watcher| watcher.notify_one());
    }
}

pub struct Watch {
    seller: Arc<SellerHandle>,
    serial: Serial,
    bell: Arc<Notify>,
}

impl Watch {
    /// None if the order has too many watchers.
    pub(crate) fn new(seller: Arc<SellerHandle>, serial: Serial) -> Option<Watch> {
        let (bell, mut watchers) = (Arc::new(Notify::new()), seller.watchers.0.lock());
        let others =
            Some(watchers.entry(serial).or_default()).filter(|all| all.len() < MOST_PER_ORDER)?;
        others.push(bell.clone());
        drop(watchers);
        Some(Watch { seller, serial, bell })
    }

    /// Returns at once if there was a change since it last returned.
    pub async fn changed(&self) {
        self.bell.notified().await;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut watchers = self.seller.watchers.0.lock();
        if let Some(bells) = watchers.get_mut(&self.serial) {
            bells.retain(|bell| !Arc::ptr_eq(bell, &self.bell));
            if bells.is_empty() {
                watchers.remove(&self.serial);
            }
        }
    }
}
