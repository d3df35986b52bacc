//! What the access log will say of one call.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use axum::http::{Method, StatusCode};
use onsale_engine::values::OrderNumber;
use onsale_node::NodeError;
use onsale_node::accounts::{Access, Member};
use parking_lot::Mutex;

use crate::app::App;
use crate::problem::Problem;

const LONGEST_TEXT: usize = 200;

tokio::task_local! {
    /// The routes on orders serve buyers too, and so take no `Staff`.
    static CURRENT: Arc<Trail>;
}

pub(crate) struct Trail {
    pub(super) app: &'static App,
    pub(super) member: Arc<Member>,
    route: String,
    seller: Mutex<Option<String>>,
    subject: Mutex<String>,
    detail: Mutex<String>,
    has_opened_order: AtomicBool,
}

pub(super) fn current() -> Option<Arc<Trail>> {
    CURRENT.try_with(Arc::clone).ok()
}

/// If it is staff who call, they have opened this order.
pub(crate) fn opened(number: OrderNumber) {
    if let Some(trail) = current() {
        trail.note_order(number);
        trail.has_opened_order.store(true, Relaxed);
    }
}

/// If it is staff who call, tells the log what the route does not, like a waived fee.
pub(crate) fn did(what: impl Display) {
    if let Some(trail) = current() {
        *trail.detail.lock() += &format!(" {what}");
    }
}

/// The ids in a path. A form id is left out, since the buyer chose it.
fn ids(route: &str, path: &str) -> String {
    let ids = route.split('/').zip(path.split('/')).filter(|(part, _)| part.starts_with('{'));
    let ids = ids.map(|(_, id)| percent_encoding::percent_decode_str(id).decode_utf8_lossy());
    let is_order = route.contains("/orders/{");
    let ids = ids.filter_map(|id| match is_order {
        true => OrderNumber::parse(&id).map(|number| number.to_string()),
        false => Some(id.into_owned()),
    });
    ids.collect::<Vec<_>>().join(" ")
}

impl Trail {
    pub(crate) fn new(app: &'static App, member: Arc<Member>, route: &str, path: &str) -> Trail {
        Trail {
            app,
            route: route.to_owned(),
            seller: member.seller.as_ref().map(ToString::to_string).into(),
            subject: ids(route, path).into(),
            detail: Mutex::default(),
            has_opened_order: AtomicBool::new(false),
            member,
        }
    }

    pub(super) async fn follow<T>(self: &Arc<Trail>, call: impl Future<Output = T>) -> T {
        CURRENT.scope(self.clone(), call).await
    }

    pub(super) fn concerns(&self, seller: &str) {
        *self.seller.lock() = Some(seller.to_owned());
    }

    pub(super) fn note(&self, subject: String) {
        *self.subject.lock() = subject;
    }

    pub(super) fn note_order(&self, number: OrderNumber) {
        self.note(number.to_string());
        if let Some(handle) = self.app.node.seller(number.seller) {
            self.concerns(&handle.seller.id);
        }
    }

    async fn record(&self, action: String, subject: &str, status: u16) -> Result<(), NodeError> {
        let [action, subject] = [&*action, subject]
            .map(|text| text.chars().filter(|one| !one.is_control()).take(LONGEST_TEXT).collect());
        let (at, seller) = (self.app.node.clock().now(), self.seller.lock().clone());
        let member = self.member.name.to_string();
        self.app.accounts.record(Access { at, seller, member, action, subject, status }).await
    }

    pub(super) async fn record_view(&self, subject: &str) -> Result<(), Problem> {
        self.record(format!("VIEW {}", self.route), subject, 200).await.map_err(Problem::for_staff)
    }

    /// An order that cannot be logged is not shown. What has been done is answered all the same,
    /// and is still in the server's own log.
    pub(crate) async fn finish(&self, method: &Method, status: StatusCode) -> Result<(), Problem> {
        let subject = self.subject.lock().clone();
        if !method.is_safe() {
            let action = format!("{method} {}{}", self.route, self.detail.lock());
            let _ = self.record(action, &subject, status.as_u16()).await;
        } else if self.has_opened_order.load(Relaxed) {
            self.record_view(&subject).await?;
        }
        Ok(())
    }
}
