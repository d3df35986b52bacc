//! Members and API keys. A seller's administrator sees and manages only that seller's.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::values::Id;
use onsale_node::accounts::{Listed, Member, MemberChange};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::name_of;
use crate::app::App;
use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::staff::{Role, Staff, trail};
use crate::wire::{BodyLimit, LocalTime, json, parse_json};

#[derive(Serialize, ToSchema)]
struct Team {
    /// People and API keys, by name.
    members: Vec<MemberView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Member)]
struct MemberView {
    name: String,
    role: &'static str,
    /// Null for all.
    seller: Option<String>,
    api_key: bool,
    /// `active`, `disabled`, or `invited` while the person has yet to choose a password.
    status: &'static str,
    totp: bool,
    made_at: LocalTime,
    signed_in_at: Option<LocalTime>,
}

impl MemberView {
    fn of(listed: Listed) -> MemberView {
        MemberView {
            name: listed.member.name.to_string(),
            role: listed.member.role.name(),
            seller: listed.member.seller.as_ref().map(ToString::to_string),
            api_key: listed.is_api_key,
            status: match (listed.is_disabled, listed.is_api_key || listed.has_password) {
                (true, _) => "disabled",
                (false, true) => "active",
                (false, false) => "invited",
            },
            totp: listed.has_totp,
            made_at: LocalTime::utc(listed.made_at),
            signed_in_at: listed.signed_in_at.map(LocalTime::utc),
        }
    }
}

async fn team(app: &App, staff: &Staff) -> Result<Response, Problem> {
    let listed = app.accounts.list(staff.member()).await.map_err(Problem::for_staff)?;
    Ok(json(StatusCode::OK, &Team { members: listed.into_iter().map(MemberView::of).collect() }))
}

/// So that the seller's own administrators find it in the log.
fn note(staff: &Staff, member: &Member) -> Result<(), Problem> {
    staff.note(&member.name);
    member.seller.as_ref().map_or(Ok(()), |seller| staff.check_seller(seller))
}

/// Nobody grants more than they have.
fn granted_seller(staff: &Staff, named: Option<&str>) -> Result<Option<Id>, Problem> {
    match (named, staff.seller()) {
        (None, None) => Ok(None),
        _ => staff.choose_seller(named).map(Some),
    }
}

/// List the members and API keys
#[utoipa::path(get, path = "/v1/staff/members", tag = "accounts", security(("staff" = [])),
    responses((status = 200, description = "Without any secret.", body = Team)))]
pub(super) async fn list_members(staff: Staff, State(app): AppState) -> Result<Response, Problem> {
    team(app, &staff).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewMember {
    /// 1 to 40 letters, digits, `_`, `-`, `.` and `@`, in any case.
    name: String,
    /// `administrator`, `sales`, `finance`, `reviewer`, `clerk` or `gate`.
    #[schema(value_type = String)]
    role: Role,
    /// Without it, all that the caller has.
    seller: Option<String>,
}

async fn new_member(staff: &Staff, body: Body) -> Result<Member, Problem> {
    let NewMember { name, role, seller } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let seller = granted_seller(staff, seller.as_deref())?;
    let member = Member { name: name_of(&name)?, role, seller };
    trail::did(role.name());
    note(staff, &member).map(|()| member)
}

#[derive(Serialize, ToSchema)]
struct Invitation {
    name: String,
    /// On this server, for choosing a password. It is shown only now, and works once in three days.
    link: String,
}

impl Invitation {
    fn new(name: Id, token: &str) -> Invitation {
        Invitation { name: name.to_string(), link: format!("/console/#/sign-in/password/{token}") }
    }
}

/// Add a member
#[utoipa::path(post, path = "/v1/staff/members", tag = "accounts", security(("staff" = [])),
    request_body = NewMember, responses((status = 201, description = "Give them the link.", body = Invitation)))]
pub(super) async fn add_member(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    let member = new_member(&staff, body).await?;
    let token = app.accounts.invite(member.clone()).await?;
    Ok(json(StatusCode::CREATED, &Invitation::new(member.name, &token)))
}

#[derive(Serialize, ToSchema)]
struct ApiKey {
    name: String,
    /// For `Authorization: Bearer KEY`. It is shown only now.
    key: String,
}

/// Make an API key
///
/// It is a member like any other, and is changed, disabled and removed like one.
#[utoipa::path(post, path = "/v1/staff/api-keys", tag = "accounts", security(("staff" = [])),
    request_body = NewMember, responses((status = 201, description = "The key.", body = ApiKey)))]
pub(super) async fn add_api_key(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    let member = new_member(&staff, body).await?;
    let key = app.accounts.issue_api_key(member.clone()).await?;
    Ok(json(StatusCode::CREATED, &ApiKey { name: member.name.to_string(), key }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct MemberEdit {
    #[schema(value_type = Option<String>)]
    role: Option<Role>,
    /// Null for all that the caller has.
    #[serde(default, deserialize_with = "given")]
    #[schema(value_type = Option<String>)]
    seller: Option<Option<String>>,
    /// It also ends their sessions.
    disabled: Option<bool>,
    /// For someone who has lost their phone.
    #[serde(default)]
    reset_totp: bool,
}

fn given<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(field).map(Some)
}

/// Change a member
///
/// What is left out stays. It holds on every node within a second.
#[utoipa::path(post, path = "/v1/staff/members/{name}", tag = "accounts", security(("staff" = [])),
    request_body = MemberEdit, params(("name" = String, Path, description = "Of a person or an API key.")),
    responses((status = 200, description = "As changed.", body = MemberView)))]
pub(super) async fn change_member(
    staff: Staff,
    State(app): AppState,
    PathId(name): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let MemberEdit { role, seller, disabled, reset_totp } =
        parse_json(&BodyLimit::FORM.read(body).await?)?;
    let seller = seller.map(|named| granted_seller(&staff, named.as_deref())).transpose()?;
    let details = [
        role.map(Role::name),
        seller.as_ref().map(|seller| seller.as_ref().map_or("all_sellers", |_| "one_seller")),
        disabled.map(|disabled| if disabled { "disabled" } else { "enabled" }),
        reset_totp.then_some("reset_totp"),
    ];
    details.into_iter().flatten().for_each(trail::did);
    let change = MemberChange { role, seller, is_disabled: disabled, resets_totp: reset_totp };
    let listed = app.accounts.edit(staff.member(), &name_of(&name)?, &change).await?;
    note(&staff, &listed.member)?;
    Ok(json(StatusCode::OK, &MemberView::of(listed)))
}

/// Reset a member's password
///
/// The old one stops working, and their sessions end.
#[utoipa::path(post, path = "/v1/staff/members/{name}/reset", tag = "accounts", security(("staff" = [])),
    params(("name" = String, Path, description = "Of a person.")),
    responses((status = 200, description = "Give them the link.", body = Invitation)))]
pub(super) async fn reset_password(
    staff: Staff,
    State(app): AppState,
    PathId(name): PathId,
) -> Result<Response, Problem> {
    let (member, token) = app.accounts.reset(staff.member(), &name_of(&name)?).await?;
    note(&staff, &member)?;
    Ok(json(StatusCode::OK, &Invitation::new(member.name, &token)))
}

/// Remove a member, or revoke an API key
#[utoipa::path(post, path = "/v1/staff/members/{name}/remove", tag = "accounts", security(("staff" = [])),
    params(("name" = String, Path, description = "Of a person or an API key.")),
    responses((status = 200, description = "Those that are left.", body = Team)))]
pub(super) async fn remove_member(
    staff: Staff,
    State(app): AppState,
    PathId(name): PathId,
) -> Result<Response, Problem> {
    note(&staff, &app.accounts.remove(staff.member(), &name_of(&name)?).await?)?;
    team(app, &staff).await
}
