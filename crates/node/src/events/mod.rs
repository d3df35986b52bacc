//! Carries each seller's events to webhooks, buyers and staff, at least once. Every destination has
//! a reader of its own on the node of the seller's writer, so that a dead one delays no other.

mod buyers;
mod deliver;
mod limits;
mod log;
mod queue;
mod reader;
mod staff;
mod status;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use onsale_engine::records::EventKind;
use onsale_engine::values::Id;
use onsale_providers::{Mailer, SmsGateway, Webhook};
use parking_lot::Mutex;

pub use limits::{daily_texts, mailbox_of};
pub use log::Feed;
pub use status::{ReaderStatus, SellersWebhook};

use self::status::{Deliveries, Health};
use crate::shared::Shared;
use crate::{Language, Node};

const PAUSE: Duration = Duration::from_millis(100);
/// Before a webhook's name, in that of its cursor.
const WEBHOOK: &str = "webhook:";

/// Where events go, and what is needed to write to buyers.
pub struct Messaging {
    pub webhooks: Vec<Arc<Webhook>>,
    pub mailer: Option<Arc<Mailer>>,
    /// For staff, and for buyers who named none.
    pub language: Language,
    /// Of phones that were written without one.
    pub calling_code: u16,
}

#[derive(Clone)]
enum Outlet {
    Webhook(Arc<Webhook>),
    Mail(Arc<Mailer>),
    Sms(SmsGateway),
    StaffMail(Arc<Mailer>),
}

impl Outlet {
    /// Cursors are stored under it.
    fn name(&self) -> Id {
        match self {
            Outlet::Webhook(hook) => format!("{WEBHOOK}{}", hook.name).into(),
            Outlet::Mail(_) => "mail".into(),
            Outlet::Sms(_) => "sms".into(),
            Outlet::StaffMail(_) => "staff_mail".into(),
        }
    }

    fn wants(&self, kind: EventKind) -> bool {
        match self {
            Outlet::Webhook(hook) => hook.wants(kind),
            Outlet::Mail(_) | Outlet::Sms(_) => buyers::may_hear_of(kind),
            Outlet::StaffMail(_) => staff::heading(kind).is_some(),
        }
    }
}

/// What the readers share with the rest of the node.
pub(crate) struct Readers {
    /// Each seller's last event when the node started. A new destination begins after it.
    starts: BTreeMap<Id, u64>,
    /// By seller and reader, for those that are at work on this node.
    health: Mutex<BTreeMap<(Id, Id), Health>>,
    deliveries: Deliveries,
}

impl Readers {
    /// Call it before any writer runs.
    pub fn new(shared: &Shared) -> Readers {
        let sellers = shared.sellers().into_iter();
        let starts = sellers.map(|s| (s.seller.id.clone(), s.progress.last_event.load(Relaxed)));
        Readers { starts: starts.collect(), health: Mutex::default(), deliveries: <_>::default() }
    }

    fn start_of(&self, seller: &Id) -> u64 {
        self.starts.get(seller).copied().unwrap_or(0)
    }
}

impl Node {
    fn outlets(&self, seller: &str) -> Vec<Outlet> {
        let Messaging { webhooks, mailer, .. } = &self.services.messaging;
        let hooks = webhooks.iter().filter(|hook| hook.serves(seller));
        let gateway = self.services.sms.clone().filter(SmsGateway::takes_messages);
        let to_staff = mailer.clone().filter(|mailer| !mailer.staff.is_empty());
        (hooks.cloned().map(Outlet::Webhook))
            .chain(mailer.clone().map(Outlet::Mail))
            .chain(gateway.map(Outlet::Sms))
            .chain(to_staff.map(Outlet::StaffMail))
            .collect()
    }
}

/// Gives each seller its readers, as it appears.
pub(crate) async fn start_readers(weak: Weak<Node>) {
    let mut known = BTreeSet::new();
    while let Some(node) = weak.upgrade() {
        for seller in node.sellers().into_iter().filter(|one| known.insert(one.seller.code)) {
            for outlet in node.outlets(&seller.seller.id) {
                tokio::spawn(reader::run(weak.clone(), seller.clone(), outlet));
            }
        }
        drop(node);
        tokio::time::sleep(PAUSE).await;
    }
}
