//! The keys of institutions and clerks, and people who have no documents.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_catalog::parse_date;
use onsale_engine::people::check_name;
use onsale_engine::values::Zone;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::AppState;
use crate::app::App;
use crate::problem::Problem;
use crate::staff::{Staff, trail};
use crate::wire::{BodyLimit, json, parse_json};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Role {
    #[default]
    Institution,
    Clerk,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct KeyRequest {
    /// 1 to 64 of `A-Za-z0-9_.-`. Allotments name it.
    name: String,
    #[serde(default)]
    role: Role,
    /// Needed where there are several.
    seller: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct IssuedKey {
    /// It is shown only now.
    key: String,
}

/// Issue a key
///
/// An earlier key of that name stops working, and the new one opens its orders. That, and a clerk's
/// key, take an administrator.
#[utoipa::path(post, path = "/v1/keys", tag = "staff", security(("staff" = ["sales"])), request_body = KeyRequest,
    responses((status = 201, description = "The key.", body = IssuedKey)))]
pub(super) async fn issue_key(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    let KeyRequest { name, role, seller } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    if !(1..=64).contains(&name.len())
        || !name.bytes().all(|b| b == b'.' || crate::form::is_id_byte(b))
    {
        return Err(Problem::invalid("name", "must be 1 to 64 of A-Z, a-z, 0-9, _, . and -"));
    }
    let seller = staff.choose_seller(seller.as_deref())?;
    staff.note(&name);
    // A key outlasts its maker's account. A clerk's takes cash, and a replacement opens old orders.
    let replaces = key_named(app, &seller, &name).is_some();
    for (is_so, what) in [(role == Role::Clerk, "clerk"), (replaces, "replaced")] {
        if is_so {
            Staff::having(crate::staff::Role::Administrator)?;
            trail::did(what);
        }
    }
    let key = app.node.issue_key(Some(&seller), name.into(), role == Role::Clerk).await;
    Ok(json(StatusCode::CREATED, &IssuedKey { key: key.map_err(Problem::for_staff)? }))
}

fn key_named(app: &crate::app::App, seller: &str, name: &str) -> Option<onsale_node::Key> {
    app.node.list_keys().into_iter().find(|key| key.is_for(seller) && key.name.as_str() == name)
}

#[derive(Serialize, ToSchema)]
struct Keys {
    keys: Vec<ListedKey>,
}

#[derive(Serialize, ToSchema)]
struct ListedKey {
    seller: String,
    name: String,
    role: Role,
}

/// List the keys
#[utoipa::path(get, path = "/v1/keys", tag = "staff", security(("staff" = ["sales"])),
    responses((status = 200, description = "Without the keys themselves.", body = Keys)))]
pub(super) async fn list_keys(staff: Staff, State(app): AppState) -> Response {
    let keys = app.node.list_keys().into_iter().filter_map(|key| {
        Some(ListedKey {
            seller: key.seller.filter(|seller| staff.may_see(&seller.id))?.id.to_string(),
            name: key.name.to_string(),
            role: if key.is_clerk { Role::Clerk } else { Role::Institution },
        })
    });
    json(StatusCode::OK, &Keys { keys: keys.collect() })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Revocation {
    name: String,
    seller: Option<String>,
}

/// Revoke a key
#[utoipa::path(post, path = "/v1/keys/revoke", tag = "staff", security(("staff" = ["sales"])), request_body = Revocation,
    responses((status = 200, description = "The keys that are left. Its orders stay.", body = Keys)))]
pub(super) async fn revoke_key(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    let Revocation { name, seller } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let seller = staff.choose_seller(seller.as_deref())?;
    staff.note(&name);
    if key_named(app, &seller, &name).is_some_and(|key| key.is_clerk) {
        Staff::having(crate::staff::Role::Administrator)?;
    }
    app.node.revoke_key(Some(&seller), name.into()).await.map_err(Problem::for_staff)?;
    Ok(list_keys(staff, State(app)).await)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Registrant {
    name: String,
    #[schema(format = Date)]
    born: String,
    /// Tells apart two people with one name and birth date, like a home village.
    #[serde(default)]
    mark: String,
    seller: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Registered {
    /// Goes into forms as a document of type `registration`, with the same name.
    number: String,
    registered: bool,
}

async fn set_registered(
    app: &App,
    staff: &Staff,
    body: Body,
    registered: bool,
) -> Result<Response, Problem> {
    let Registrant { name, born, mark, seller } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let name = check_name(&name).map_err(|cause| Problem::invalid("name", cause))?;
    let born =
        parse_date(&born).filter(|&born| born <= Zone::UTC.day(app.node.clock().now()).plus(1));
    let born =
        born.ok_or_else(|| Problem::invalid("born", "write a past date, like 1950-01-31"))?;
    let seller = staff.choose_seller(seller.as_deref())?;
    let number = app.node.register(Some(&seller), (name, born.date(), &mark), registered).await;
    Ok(json(
        StatusCode::OK,
        &Registered { number: number.map_err(Problem::for_staff)?, registered },
    ))
}

/// Register a person who has no documents
///
/// The same details always give the same number, so this also finds one that was lost.
#[utoipa::path(post, path = "/v1/people", tag = "staff", security(("staff" = ["sales", "clerk"]), ("key" = [])),
    request_body = Registrant, responses((status = 200, description = "Their number.", body = Registered)))]
pub(super) async fn register(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    set_registered(app, &staff, body, true).await
}

/// Strike a registered person off
#[utoipa::path(post, path = "/v1/people/remove", tag = "staff", security(("staff" = ["sales", "clerk"]), ("key" = [])),
    request_body = Registrant, responses((status = 200, description = "Their orders stay.", body = Registered)))]
pub(super) async fn remove(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    set_registered(app, &staff, body, false).await
}
