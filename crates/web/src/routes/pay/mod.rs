//! The way from an agreed payment to its provider's checkout. Its token is all that it takes, so
//! nothing here tells who the buyer is.

mod api;
mod bought;
mod html;
mod page;
mod screen;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use onsale_engine::Refusal;
use onsale_engine::records::Payment;
use onsale_engine::values::PaymentId;
use onsale_node::{OpenOrder, Payer, Stage};
use onsale_providers::Gateway;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(crate) use self::page::refuse_pay_page;
use crate::app::App;
use crate::limits::Peer;
use crate::problem::Problem;
use crate::wire::LocalTime;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(api::checkout))
        .routes(routes!(page::pay))
        .routes(routes!(page::done))
}

/// The buyer's IP address, which WeChat Pay compares with the one that comes to its H5 checkout.
struct Address(String);

impl FromRequestParts<&'static App> for Address {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &&'static App) -> Result<Self, Problem> {
        let peer: &Peer = parts.extensions.get().expect("the link names the peer");
        Ok(Address(peer.client_address(app, &parts.headers).to_string()))
    }
}

/// A payment as its buyer finds it.
struct Visit {
    id: PaymentId,
    open: OpenOrder,
    stage: Stage,
}

impl Visit {
    async fn make(app: &App, id: &str, token: &str, payer: Payer) -> Result<Visit, Problem> {
        let id = PaymentId::parse(id).ok_or(Refusal::UnknownPayment)?;
        let (open, stage) = app.node.checkout(id, token, payer).await?;
        Ok(Visit { id, open, stage })
    }

    fn payment(&self) -> &Payment {
        &self.open.order.payments[usize::from(self.id.attempt)]
    }

    /// Whether this payment is the one that put its order on the waitlist.
    fn is_prepayment(&self) -> bool {
        let wait = self.open.order.extra().wait.as_ref();
        wait.is_some_and(|wait| wait.paid_by == Some(self.id.attempt))
    }

    /// Whether the order holds no places, and is on the waitlist or about to join it.
    fn is_waiting(&self) -> bool {
        self.open.order.live_wait().is_some()
    }

    fn gateway<'a>(&self, app: &'a App) -> Option<&'a dyn Gateway> {
        let accounts = app.node.accounts_for(self.id)?;
        accounts.gateway(self.payment().method.provider()).map(|gateway| &**gateway)
    }

    /// The checkout's deadline while it is open, and else the hold's. None once there is nothing
    /// left to pay by this payment.
    fn pay_by(&self) -> Option<LocalTime> {
        let OpenOrder { order, catalog, .. } = &self.open;
        let checkout = self.payment().checkout().filter(|_| matches!(self.stage, Stage::Open(_)));
        let deadline = checkout.map_or(order.pay_by, |checkout| checkout.until);
        order
            .is_payable_by(self.payment())
            .then(|| LocalTime::at(deadline, catalog.home_zone(order)))
    }
}

fn status_of(stage: &Stage) -> &'static str {
    match stage {
        Stage::Unidentified => "unidentified",
        Stage::Waiting => "waiting",
        Stage::Open(_) => "open",
        Stage::Pending => "pending",
        Stage::Received => "received",
        Stage::Failed => "failed",
        Stage::Closed => "closed",
    }
}

/// A checkout was waited for already, so a buyer who still waits is far back in the queue.
fn seconds_to_next_look(app: &App) -> u32 {
    if app.load.is_overloaded() { 8 } else { 2 }
}
