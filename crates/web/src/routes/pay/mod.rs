//! The way from an agreed payment to its provider's checkout. Its token is all that it takes, so
//! nothing here tells who the buyer is.

mod api;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use onsale_engine::Refusal;
use onsale_engine::values::PaymentId;
use onsale_node::{OpenOrder, Payer, Stage};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::limits::Peer;
use crate::problem::Problem;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new().routes(routes!(api::checkout))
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

    fn payment(&self) -> &onsale_engine::records::Payment {
        &self.open.order.payments[usize::from(self.id.attempt)]
    }

    /// None once there is nothing left to pay by this payment.
    fn pay_by(&self) -> Option<crate::wire::LocalTime> {
        let OpenOrder { order, catalog, .. } = &self.open;
        let (_, zone) = crate::trip_view::TripView::new(&order.tickets[0], catalog);
        let checkout = self.payment().checkout();
        let deadline = checkout.map_or(order.pay_by, |checkout| checkout.until);
        order.is_payable_by(self.payment()).then(|| crate::wire::LocalTime::at(deadline, zone))
    }
}

/// A checkout was waited for already, so a buyer who still waits is far back in the queue.
fn seconds_to_next_look(app: &App) -> u32 {
    if app.load.is_overloaded() { 8 } else { 2 }
}
