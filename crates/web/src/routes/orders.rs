//! The routes that open an order with its secret.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use onsale_engine::people::check_name;
use onsale_engine::records::Method;
use onsale_engine::values::OrderNumber;
use onsale_engine::{Action, Actor};
use onsale_node::OpenOrder;
use onsale_node::accounts::Member;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AppState, PathId};
use crate::app::{App, Credential};
use crate::form::DocumentBody;
use crate::limits::{Client, as_buyer};
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::staff::{Role, needs_staff, not_for, trail};
use crate::wire::{BodyLimit, Text, json, parse_json};

pub(super) async fn act(
    app: &App,
    client: Client,
    credential: Credential,
    id: &str,
    action: Action,
) -> Result<OpenOrder, Problem> {
    let secret = match credential {
        Credential::Staff(member) => return Box::pin(act_as(app, &member, id, action)).await,
        Credential::Key(key) => {
            let open = Box::pin(app.node.act_with(&key, id, action)).await?;
            trail::opened(open.number);
            return Ok(open);
        }
        Credential::Lapsed => return Err(needs_staff()),
        Credential::Secret(secret) => secret,
    };
    // An order's number has several spellings, which must share one throttle.
    let target = || {
        let number = OrderNumber::parse(id).map(OrderNumber::text);
        app.node.keys.form(number.as_deref().unwrap_or(id))
    };
    let open = |buyer| app.node.act(id, Actor::Buyer(buyer), action);
    as_buyer(app, client, target, secret, open).await
}

/// Whom the engine takes a member for.
pub(super) fn actor_of(app: &App, member: &Member, action: &Action) -> Result<Actor, Problem> {
    let takes_cash = matches!(action, Action::Confirm { method: Method::Cash, .. });
    let is_about_money = matches!(
        action,
        Action::Look | Action::Cancel(_) | Action::Decide { .. } | Action::AskForInvoice(_)
    );
    match member.role {
        Role::Clerk => Ok(app.accounts.clerks_key(member).actor()),
        // Cash is booked to a name, which the token lacks.
        Role::Administrator if takes_cash && !member.is_token() => {
            Ok(app.accounts.clerks_key(member).actor())
        }
        Role::Administrator | Role::Sales => Ok(Actor::Staff),
        Role::Finance if is_about_money => Ok(Actor::Staff),
        Role::Reviewer if *action == Action::Look => Ok(Actor::Staff),
        Role::Finance | Role::Reviewer | Role::Gate => Err(not_for(member.role)),
    }
}

async fn act_as(
    app: &App,
    member: &Member,
    id: &str,
    action: Action,
) -> Result<OpenOrder, Problem> {
    if matches!(&action, Action::Cancel(wish) if wish.waives_fee) {
        trail::did("waive_fee");
    }
    let actor = actor_of(app, member, &action)?;
    let open = app.node.act_for(member, id, actor, action).await.map_err(Problem::for_staff)?;
    // They need an application's photo, and nothing of any other order.
    if member.role == Role::Reviewer && open.order.application().is_none() {
        return Err(not_for(member.role));
    }
    trail::opened(open.number);
    Ok(open)
}

/// Look up an order
///
/// A wrong secret and an unknown order get the same 404. While the order can change by itself,
/// `Retry-After` says when to ask again.
#[utoipa::path(get, path = "/v1/orders/{id}", tag = "orders",
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn look(
    State(app): AppState,
    Extension(client): Extension<Client>,
    PathId(id): PathId,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    show_order(app, client, app.credential(&headers), &id).await
}

pub(crate) async fn show_order(
    app: &App,
    client: Client,
    credential: Credential,
    id: &str,
) -> Result<Response, Problem> {
    let open = act(app, client, credential, id, Action::Look).await?;
    Ok(OrderView::of(&open).polled(StatusCode::OK, &open.order, app))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Person<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    document: DocumentBody<'a>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct FoundOrders<'a> {
    /// Newest first.
    pub orders: Vec<OrderView<'a>>,
}

/// Find orders by name, document and secret
///
/// The person may be the contact or any attendee.
#[utoipa::path(post, path = "/v1/orders/find", tag = "orders", request_body = Person,
    responses((status = 200, description = "At least one order.", body = FoundOrders)))]
pub(super) async fn find(
    State(app): AppState,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    let Person { name, document } = parse_json(&body)?;
    let name = check_name(&name).map_err(|cause| Problem::invalid("name", cause))?;
    let (kind, number) = document.canonical()?;
    let document = app.node.keys.document(kind, &number);
    let open = |buyer| app.node.find(name, document, buyer);
    let secret =
        if let Credential::Secret(secret) = app.credential(&headers) { secret } else { None };
    let found = as_buyer(app, client, || document, secret, open).await?;
    Ok(json(StatusCode::OK, &FoundOrders { orders: found.iter().map(OrderView::of).collect() }))
}
