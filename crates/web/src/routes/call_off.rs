//! Calling off a whole event or run. The command line shares its messages.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::CallOffProgress;
use onsale_engine::values::Id;
use onsale_node::Stakes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AppState, PathId};
use crate::app::App;
use crate::problem::Problem;
use crate::staff::Staff;
use crate::wire::json;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum CallOff {
    /// What calling it off would do now.
    NotCalledOff {
        /// Those that would be refunded.
        paid_orders: u32,
        tickets: u32,
        /// The prices of those tickets. Booking fees would go back too.
        worth: String,
        currency: String,
        /// The holds and waiting forms that would end.
        unpaid_orders: u32,
        /// Goods that have been shipped. They would not be refunded.
        shipped_orders: u32,
    },
    /// The counts leave out orders that have left memory, days after the start.
    CalledOff {
        #[schema(format = DateTime)]
        at: String,
        /// How far the search through the seller's orders has come. At 100 all have been ended.
        percent: u8,
        /// Those that have lost their places, paid or not.
        orders: u32,
        /// Those of them that are still owed money.
        owed: u32,
        /// Those of the latter whose refund is a task for staff.
        failed: u32,
    },
}

impl From<Stakes> for CallOff {
    fn from(
        Stakes { paid_orders, tickets, worth, currency, unpaid_orders, shipped_orders }: Stakes,
    ) -> CallOff {
        let (worth, currency) = (currency.format(worth).to_string(), currency.code().to_owned());
        CallOff::NotCalledOff {
            paid_orders,
            tickets,
            worth,
            currency,
            unpaid_orders,
            shipped_orders,
        }
    }
}

impl From<CallOffProgress> for CallOff {
    fn from(CallOffProgress { call_off: job, orders, owed, failed }: CallOffProgress) -> CallOff {
        let percent = if job.is_done() { 100 } else { (job.next.0 - 1) * 100 / job.last.0 };
        CallOff::CalledOff { at: job.at.to_string(), percent: percent as u8, orders, owed, failed }
    }
}

fn offer_named(app: &App, id: &str) -> Result<Id, Problem> {
    super::exams::refuse_whole_exam(app, id)?;
    if app.node.seller_of(id)?.view().inventory.catalog().timetable(id).is_some() {
        let cause = "this is a whole timetable; name one run, by the `offer` of its journey";
        return Err(Problem::invalid("id", cause));
    }
    Ok(id.into())
}

async fn standing(app: &App, offer: Id) -> Result<Response, Problem> {
    let progress = app.node.call_off_progress(offer.clone()).await.map_err(Problem::for_staff)?;
    let standing: CallOff = match progress {
        Some(progress) => progress.into(),
        None => app.node.stakes(offer).await.map_err(Problem::for_staff)?.into(),
    };
    Ok(json(StatusCode::OK, &standing))
}

/// Show what calling off would do, or how far it has come
///
/// The first reads all of the seller's orders, so do not poll it.
#[utoipa::path(get, path = "/v1/offers/{id}/call-off", tag = "staff", security(("staff" = ["sales", "finance"])),
    params(("id" = String, Path, description = "An event or a run.")),
    responses((status = 200, description = "As it now is.", body = CallOff)))]
pub(super) async fn call_off_progress(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    staff.check_offer(&id)?;
    standing(app, offer_named(app, &id)?).await
}

/// Call off an event or a run
///
/// It cannot be undone. The sale stops at once, and everyone is refunded without a fee behind the
/// reply. Sending it again changes nothing.
#[utoipa::path(post, path = "/v1/offers/{id}/call-off", tag = "staff", security(("staff" = ["sales"])),
    params(("id" = String, Path, description = "An event or a run.")),
    responses((status = 200, description = "How far it has come.", body = CallOff)))]
pub(super) async fn call_off(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    staff.check_offer(&id)?;
    let offer = offer_named(app, &id)?;
    app.node.call_off(offer.clone()).await.map_err(Problem::for_staff)?;
    standing(app, offer).await
}
