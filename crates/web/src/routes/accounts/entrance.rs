//! The routes for those who are not signed in yet.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use onsale_node::accounts::{AccountError, Member, canonical_name};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::own::Me;
use super::throttle::guess;
use super::{check_new_password, name_of};
use crate::app::App;
use crate::limits::Client;
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::session;
use crate::staff::trail::Trail;
use crate::wire::{BodyLimit, json, parse_json};

async fn log(app: &'static App, member: &Member, route: &str, status: StatusCode) {
    let _ =
        Trail::new(app, Arc::new(member.clone()), route, route).finish(&Method::POST, status).await;
}

#[derive(Serialize, ToSchema)]
struct Welcome {
    /// False until the first account is made.
    set_up: bool,
    test_mode: bool,
}

/// Tell whether the first account has been made
#[utoipa::path(get, path = "/v1/staff/welcome", tag = "accounts",
    responses((status = 200, description = "For the sign-in page.", body = Welcome)))]
pub(super) async fn welcome(State(app): AppState) -> Result<Response, Problem> {
    let set_up = app.accounts.is_set_up().await?;
    Ok(json(StatusCode::OK, &Welcome { set_up, test_mode: app.node.is_test() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FirstAccount {
    /// The end of the link that the server printed, or the administrator's token.
    token: String,
    name: String,
    /// 10 to 128 characters.
    password: String,
}

#[derive(Serialize, ToSchema)]
struct ReadyAccount<'a> {
    /// To sign in with.
    name: &'a str,
}

/// Make the first account
///
/// It is an administrator's, for all sellers. This works only once.
#[utoipa::path(post, path = "/v1/staff/set-up", tag = "accounts", request_body = FirstAccount,
    responses((status = 201, description = "It can sign in.", body = ReadyAccount)))]
pub(super) async fn set_up(State(app): AppState, body: Body) -> Result<Response, Problem> {
    let FirstAccount { token, name, password } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let is_proven = app.accounts.is_set_up_token(&token) || app.is_admin_token(token.as_bytes());
    if !is_proven || app.accounts.is_set_up().await? {
        return Err(AccountError::DeadLink.into());
    }
    let name = name_of(&name)?;
    check_new_password("password", &password)?;
    let member = app.accounts.set_up(name, &password).await?;
    log(app, &member, "/v1/staff/set-up", StatusCode::CREATED).await;
    Ok(json(StatusCode::CREATED, &ReadyAccount { name: &member.name }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ChosenPassword {
    /// The end of the link.
    token: String,
    /// 10 to 128 characters.
    password: String,
}

/// Choose a password through a link
#[utoipa::path(post, path = "/v1/staff/choose-password", tag = "accounts", request_body = ChosenPassword,
    responses((status = 200, description = "The link is used up.", body = ReadyAccount)))]
pub(super) async fn choose_password(State(app): AppState, body: Body) -> Result<Response, Problem> {
    let ChosenPassword { token, password } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    check_new_password("password", &password)?;
    let member = app.accounts.choose_password(&token, &password).await?;
    log(app, &member, "/v1/staff/choose-password", StatusCode::OK).await;
    Ok(json(StatusCode::OK, &ReadyAccount { name: &member.name }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SigningIn {
    name: String,
    password: String,
    /// From the authenticator app, once the answer has been `totp_required`.
    code: Option<String>,
}

/// Sign in to the console
///
/// It needs the header `X-Console: 1`, as does every call that is to count the cookie. An unknown
/// name, a disabled account and a wrong password all get `wrong_password`.
#[utoipa::path(post, path = "/v1/staff/sign-in", tag = "accounts", request_body = SigningIn,
    responses((status = 200, description = "With the session's cookie.", body = Me)))]
pub(super) async fn sign_in(
    State(app): AppState,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    const ROUTE: &str = "/v1/staff/sign-in";
    if !session::is_from_console(&headers) {
        return Err(Problem::malformed("This needs the header `X-Console: 1`.".to_owned()));
    }
    let SigningIn { name, password, code } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let name = canonical_name(&name).map_err(|_| AccountError::WrongPassword)?;
    let signing_in = app.accounts.sign_in((&name, &password, code.as_deref()), client.network);
    let (member, token) = guess(app, client, &name, signing_in).await.inspect_err(|problem| {
        // An unknown name may be a password in the wrong box. Waiting would tell that it is known.
        if matches!(problem.code(), "wrong_password" | "wrong_totp")
            && let Some(listed) = app.accounts.describe(&name)
        {
            tokio::spawn(
                async move { log(app, &listed.member, ROUTE, StatusCode::FORBIDDEN).await },
            );
        }
    })?;
    log(app, &member, ROUTE, StatusCode::OK).await;
    let cookie = session::cookie(app, &headers, Some(&token));
    Ok((cookie, json(StatusCode::OK, &Me::of(app, &member))).into_response())
}
