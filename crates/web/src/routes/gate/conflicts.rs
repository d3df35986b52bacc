//! People whom an offline gate let in, and an online one would not have.

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_engine::records::Passage;
use onsale_engine::values::{KeyedHash, OrderNumber};
use onsale_engine::{Action, Actor, GateAction, Refusal};
use onsale_node::OpenOrder;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::staff::Staff;
use crate::trip_view::TripView;
use crate::wire::{LocalTime, json, parse_query};

const MOST_ORDERS: usize = 1000;

#[derive(Serialize, ToSchema)]
#[schema(as = GateConflict)]
pub(super) struct Conflict<'a> {
    /// Its id, to dismiss it by.
    conflict: String,
    order: String,
    ticket: String,
    /// What an online gate would have answered, like `used`, `refunded` or `old_code`.
    cause: &'a str,
    /// When and where the person was let in.
    at: LocalTime,
    gate: &'a str,
    /// With `used`: the other entry.
    used_at: Option<LocalTime>,
    used_gate: Option<&'a str>,
    #[serde(flatten)]
    trip: TripView<'a>,
}

impl<'a> Conflict<'a> {
    /// None if the passage was in order.
    pub fn of(open: &'a OpenOrder, index: usize, passage: &'a Passage) -> Option<Conflict<'a>> {
        let ticket = &open.order.tickets[index];
        let (trip, zone) = TripView::new(ticket, &open.catalog);
        let other = ticket.used().filter(|other| other.scan != passage.scan);
        Some(Conflict {
            conflict: format!("{}-{:016x}", open.number, passage.scan.0),
            order: open.number.to_string(),
            ticket: open.number.ticket(index).to_string(),
            cause: passage.conflict?.name(),
            at: LocalTime::at(passage.at, zone),
            gate: &passage.gate,
            used_at: other.map(|other| LocalTime::at(other.at, zone)),
            used_gate: other.map(|other| other.gate.as_str()),
            trip,
        })
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = GateConflicts)]
struct Conflicts<'a> {
    /// Of the first 1,000 orders that have any, oldest first.
    conflicts: Vec<Conflict<'a>>,
}

impl<'a> Conflicts<'a> {
    fn of(orders: &'a [OpenOrder]) -> Conflicts<'a> {
        let conflicts = orders.iter().flat_map(|open| {
            let passages = open.order.gate_conflicts();
            passages.filter_map(move |(index, passage)| Conflict::of(open, index, passage))
        });
        Conflicts { conflicts: conflicts.collect() }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// The default is all that the caller may see.
    seller: Option<String>,
}

/// List the conflicts of offline gates that wait for a person
#[utoipa::path(get, path = "/v1/gate/conflicts", tag = "gate", params(Filter),
    security(("staff" = ["gate", "clerk", "sales", "finance"])),
    responses((status = 200, description = "Those that are not dismissed.", body = Conflicts)))]
pub(super) async fn list_conflicts(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let Filter { seller } = parse_query(uri.query())?;
    let named = seller.map(|seller| staff.choose_seller(Some(&seller))).transpose()?;
    let mut orders = Vec::new();
    for handle in app.node.sellers() {
        let id = &handle.seller.id;
        if staff.may_see(id) && named.as_ref().is_none_or(|named| named == id) {
            let found = app.node.gate_conflicts(&handle, MOST_ORDERS - orders.len()).await;
            orders.extend(found.map_err(Problem::for_staff)?);
        }
    }
    Ok(json(StatusCode::OK, &Conflicts::of(&orders)))
}

/// Mark a conflict as seen to
///
/// The entry stays on record. Sending it again changes nothing.
#[utoipa::path(post, path = "/v1/gate/conflicts/{id}/dismiss", tag = "gate",
    params(("id" = String, Path, description = "The `conflict`.")),
    security(("staff" = ["sales", "finance"])),
    responses((status = 200, description = "Its order's other conflicts.", body = Conflicts)))]
pub(super) async fn dismiss(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    let named = id.split_once('-').and_then(|(order, scan)| {
        Some((OrderNumber::parse(order)?, KeyedHash(u64::from_str_radix(scan, 16).ok()?)))
    });
    let (number, scan) = named.ok_or(Refusal::NoSuchTask)?;
    staff.check_order(number)?;
    let open = app.node.act_on(number, Actor::Staff, Action::Gate(GateAction::Dismiss(scan))).await;
    Ok(json(StatusCode::OK, &Conflicts::of(&[open.map_err(Problem::for_staff)?])))
}
