//! One's own account.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use onsale_node::accounts::{AccountError, Member};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use qrcode::{Color, QrCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::check_new_password;
use super::throttle::guess;
use crate::app::App;
use crate::limits::Client;
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::{Staff, session};
use crate::wire::{BodyLimit, json, parse_json};

#[derive(Serialize, ToSchema)]
pub(super) struct Me {
    name: String,
    /// `administrator`, `sales`, `finance`, `reviewer`, `clerk` or `gate`.
    role: &'static str,
    /// Null for all.
    seller: Option<String>,
    /// Those that the member may see.
    sellers: Vec<String>,
    /// Whether signing in takes a code from an authenticator app.
    totp: bool,
    test_mode: bool,
}

impl Me {
    pub fn of(app: &App, member: &Member) -> Me {
        let sellers = app.node.sellers().into_iter().map(|handle| handle.seller.id.to_string());
        let mut sellers: Vec<_> = sellers.filter(|seller| member.may_see(seller)).collect();
        sellers.sort_unstable();
        Me {
            name: member.name.to_string(),
            role: member.role.name(),
            seller: member.seller.as_ref().map(ToString::to_string),
            sellers,
            totp: app.accounts.describe(&member.name).is_some_and(|listed| listed.has_totp),
            test_mode: app.node.is_test(),
        }
    }
}

fn show(app: &App, staff: &Staff) -> Response {
    json(StatusCode::OK, &Me::of(app, staff.member()))
}

/// The caller's session. Keys and the token have none.
fn session_of<'a>(app: &App, headers: &'a HeaderMap) -> Result<&'a [u8], AccountError> {
    session::of_browser(app, headers).and(session::token(headers)).ok_or(AccountError::NotAPerson)
}

/// Tell who is calling
#[utoipa::path(get, path = "/v1/staff/me", tag = "accounts",
    security(("staff" = ["sales", "finance", "reviewer", "clerk", "gate"])),
    responses((status = 200, description = "The member.", body = Me)))]
pub(super) async fn me(staff: Staff, State(app): AppState) -> Response {
    show(app, &staff)
}

/// End this session
#[utoipa::path(post, path = "/v1/staff/sign-out", tag = "accounts",
    security(("staff" = ["sales", "finance", "reviewer", "clerk", "gate"])),
    responses((status = 200, description = "Who it was.", body = Me)))]
pub(super) async fn sign_out(
    staff: Staff,
    State(app): AppState,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    app.accounts.sign_out(session_of(app, &headers)?).await?;
    Ok((session::cookie(app, &headers, None), show(app, &staff)).into_response())
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    password: String,
    /// 10 to 128 characters.
    new_password: String,
}

/// Change one's password
#[utoipa::path(post, path = "/v1/staff/password", tag = "accounts", request_body = PasswordChange,
    security(("staff" = ["sales", "finance", "reviewer", "clerk", "gate"])),
    responses((status = 200, description = "All other sessions have ended.", body = Me)))]
pub(super) async fn change_password(
    staff: Staff,
    State(app): AppState,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let own = (staff.name(), session_of(app, &headers)?);
    let PasswordChange { password, new_password } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    check_new_password("new_password", &new_password)?;
    let changing = app.accounts.change_password(own, &password, &new_password);
    guess(app, client, staff.name(), changing).await?;
    Ok(show(app, &staff))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OwnProof {
    password: String,
    /// From the app that the account has now, if it has one.
    code: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Enrolment {
    /// In base 32, for typing into the app.
    secret: String,
    /// `otpauth://`, which opens the app on a phone.
    uri: String,
    /// The rows of its QR code, with `1` for dark.
    qr: Vec<String>,
}

/// Begin to add an authenticator app
#[utoipa::path(post, path = "/v1/staff/totp", tag = "accounts", request_body = OwnProof,
    security(("staff" = ["sales", "finance", "reviewer", "clerk", "gate"])),
    responses((status = 200, description = "It counts once it is confirmed.", body = Enrolment)))]
pub(super) async fn begin_totp(
    staff: Staff,
    State(app): AppState,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    session_of(app, &headers)?;
    let OwnProof { password, code } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let beginning = app.accounts.begin_totp((staff.name(), &password, code.as_deref()));
    let secret = guess(app, client, staff.name(), beginning).await?;
    let label = utf8_percent_encode(staff.name(), NON_ALPHANUMERIC);
    let uri = format!("otpauth://totp/onsale:{label}?secret={secret}&issuer=onsale");
    let code = QrCode::new(&uri).expect("a name is short enough for a QR code");
    let row = |row: &[Color]| row.iter().map(|color| color.select('1', '0')).collect();
    let qr = code.to_colors().chunks(code.width()).map(row).collect();
    Ok(json(StatusCode::OK, &Enrolment { secret, uri, qr }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FirstCode {
    code: String,
}

/// Confirm an authenticator app with its first code
#[utoipa::path(post, path = "/v1/staff/totp/confirm", tag = "accounts", request_body = FirstCode,
    security(("staff" = ["sales", "finance", "reviewer", "clerk", "gate"])),
    responses((status = 200, description = "Signing in now takes a code.", body = Me)))]
pub(super) async fn confirm_totp(
    staff: Staff,
    State(app): AppState,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    session_of(app, &headers)?;
    let FirstCode { code } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    guess(app, client, staff.name(), app.accounts.confirm_totp(staff.name(), &code)).await?;
    Ok(show(app, &staff))
}

/// Remove one's authenticator app
#[utoipa::path(post, path = "/v1/staff/totp/remove", tag = "accounts", request_body = OwnProof,
    security(("staff" = ["sales", "finance", "reviewer", "clerk", "gate"])),
    responses((status = 200, description = "The password is enough again.", body = Me)))]
pub(super) async fn end_totp(
    staff: Staff,
    State(app): AppState,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    session_of(app, &headers)?;
    let OwnProof { password, code } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let ending = app.accounts.end_totp((staff.name(), &password, code.as_deref()));
    guess(app, client, staff.name(), ending).await?;
    Ok(show(app, &staff))
}
