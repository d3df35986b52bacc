//! Erasing an order's personal data, and the rules for it that are in force.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::Hindrance;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::AppState;
use super::holder::Holder;
use crate::app::{App, Credential};
use crate::problem::Problem;
use crate::staff::{Role, Staff, not_for};
use crate::wire::{LocalTime, json};

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new().routes(routes!(erase)).routes(routes!(privacy))
}

#[derive(Serialize, ToSchema)]
struct ErasureView {
    order: String,
    /// `done`, or `asked` while the order still needs its people.
    erasure: &'static str,
    /// With `asked`: `decision`, `ticket`, `money`, `delivery` or `day`.
    #[serde(skip_serializing_if = "Option::is_none")]
    waits_for: Option<&'static str>,
}

/// Erase an order's personal data
///
/// For its buyer, its institution and administrators. It cancels nothing, and cannot be taken back.
/// Once it is done, the secret and the `form_id` no longer open the order.
#[utoipa::path(post, path = "/v1/orders/{id}/erase", tag = "orders",
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses(
        (status = 200, description = "It has been erased.", body = ErasureView),
        (status = 202, description = "It will be erased once it no longer needs its people.", body = ErasureView)))]
async fn erase(holder: Holder) -> Result<Response, Problem> {
    match holder.credential() {
        Credential::Staff(_) => drop(Staff::having(Role::Administrator)?),
        Credential::Key(key) if key.is_clerk => return Err(not_for(Role::Clerk)),
        Credential::Key(_) | Credential::Secret(_) | Credential::Lapsed => {}
    }
    let (open, _) = holder.look().await?;
    let waits_for = holder.app.node.erase(&open).await?.map(|hindrance| match hindrance {
        Hindrance::Undecided => "decision",
        Hindrance::Ticket => "ticket",
        Hindrance::Money => "money",
        Hindrance::Delivery => "delivery",
        Hindrance::Recent => "day",
    });
    let (status, erasure) = match waits_for {
        None => (StatusCode::OK, "done"),
        Some(_) => (StatusCode::ACCEPTED, "asked"),
    };
    Ok(json(status, &ErasureView { order: open.number.to_string(), erasure, waits_for }))
}

#[derive(Serialize, ToSchema)]
struct Privacy {
    /// For how long personal data is kept after its order's last offer has ended.
    retention_days: u16,
    /// The orders that wait to be erased, up to 100 of each seller.
    waiting: Vec<AskedErasure>,
}

#[derive(Serialize, ToSchema)]
struct AskedErasure {
    order: String,
    asked_at: LocalTime,
}

/// The retention in force, and the requests that wait
#[utoipa::path(get, path = "/v1/privacy", tag = "staff", security(("staff" = [])),
    responses((status = 200, description = "For the member's sellers.", body = Privacy)))]
async fn privacy(staff: Staff, State(app): AppState) -> Result<Response, Problem> {
    let mut waiting = Vec::new();
    for seller in app.node.sellers().iter().filter(|handle| staff.may_see(&handle.seller.id)) {
        let asked = app.node.awaiting_erasure(seller).await.map_err(Problem::for_staff)?;
        waiting.extend(asked.into_iter().map(|(number, at)| AskedErasure {
            order: number.to_string(),
            asked_at: LocalTime::utc(at),
        }));
    }
    Ok(json(StatusCode::OK, &Privacy { retention_days: app.node.retention_days, waiting }))
}
