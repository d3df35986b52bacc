//! Verifying a phone or an identity, and clearing a document that someone else has used.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use onsale_engine::Denial;
use onsale_engine::people::{canonical_phone, check_name};
use onsale_node::{Claimant, Issued};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::AppState;
use crate::app::Credential;
use crate::form::{DocumentBody, given};
use crate::limits::{Client, check_identity_call, check_sending, check_try};
use crate::problem::Problem;
use crate::staff::{Role, Staff, trail};
use crate::wire::{BodyLimit, LocalTime, Text, json, parse_json};

const EVIDENCE_BYTES: usize = 4096;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CodeRequest {
    phone: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct SentCode {
    /// Goes back with the code.
    pub challenge: String,
    pub expires_at: LocalTime,
    /// In test mode, which sends nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_code: Option<String>,
}

/// Send a one-time code to a phone
#[utoipa::path(post, path = "/v1/phones/send-code", tag = "verification", request_body = CodeRequest,
    responses((status = 200, description = "The gateway has taken the message.", body = SentCode)))]
pub(super) async fn send_code(
    State(app): AppState,
    Extension(client): Extension<Client>,
    body: Body,
) -> Result<Response, Problem> {
    let CodeRequest { phone } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let phone = canonical_phone(&phone, app.config.calling_code)
        .map_err(|cause| Problem::invalid("phone", cause))?;
    let not_sent = check_sending(app, client, &phone).await?;
    let sent = app.node.send_code(&phone).await;
    if sent.is_err() {
        not_sent.await;
    }
    let (Issued { token, expires_at }, test_code) = sent?;
    Ok(json(
        StatusCode::OK,
        &SentCode { challenge: token, expires_at: LocalTime::utc(expires_at), test_code },
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CodeAnswer {
    challenge: String,
    code: String,
}

#[derive(Serialize, ToSchema)]
struct VerifiedPhone {
    phone_token: String,
    expires_at: LocalTime,
}

/// Prove a phone by its code
#[utoipa::path(post, path = "/v1/phones/verify", tag = "verification", request_body = CodeAnswer,
    responses((status = 200, description = "It holds for 30 days, for every offer.", body = VerifiedPhone)))]
pub(super) async fn verify_phone(State(app): AppState, body: Body) -> Result<Response, Problem> {
    let CodeAnswer { challenge, code } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let verified = app.node.verify_phone(&challenge, &code);
    // Only real challenges are counted, so that made-up ones cannot push their counts out.
    if !matches!(verified, Err(Denial::ChallengeInvalid)) {
        check_try(app, &challenge).await?;
    }
    let Issued { token, expires_at } = verified?;
    Ok(json(
        StatusCode::OK,
        &VerifiedPhone { phone_token: token, expires_at: LocalTime::utc(expires_at) },
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct IdentityClaim<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    document: DocumentBody<'a>,
    /// The identity service is told this phone, and may find it to be the owner's.
    phone_token: Option<Text<'a>>,
    /// Whatever else the identity service takes as proof, such as the id of a face check.
    evidence: Option<Text<'a>>,
}

#[derive(Serialize, ToSchema)]
struct VerifiedIdentity {
    identity_token: String,
    /// Whether the service found the sender to be that person, and not just the details to fit.
    owner: bool,
    expires_at: LocalTime,
}

/// Have the identity service verify a person
#[utoipa::path(post, path = "/v1/identities/verify", tag = "verification", request_body = IdentityClaim,
    responses((status = 200, description = "It holds for 30 days, for every offer.", body = VerifiedIdentity)))]
pub(super) async fn verify_identity(
    State(app): AppState,
    Extension(client): Extension<Client>,
    body: Body,
) -> Result<Response, Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    let IdentityClaim { name, document, phone_token, evidence } = parse_json(&body)?;
    let name = check_name(&name).map_err(|cause| Problem::invalid("name", cause))?;
    let ((kind, number), evidence) = (document.canonical()?, given(&evidence));
    if evidence.is_some_and(|evidence| evidence.len() > EVIDENCE_BYTES) {
        return Err(Problem::invalid(
            "evidence",
            format_args!("has at most {EVIDENCE_BYTES} bytes"),
        ));
    }
    check_identity_call(app, client).await?;
    let claimant =
        Claimant { name, document: (kind, &number), phone_token: given(&phone_token), evidence };
    let (Issued { token, expires_at }, owner) = app.node.verify_identity(claimant).await?;
    Ok(json(
        StatusCode::OK,
        &VerifiedIdentity { identity_token: token, owner, expires_at: LocalTime::utc(expires_at) },
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Displacement<'a> {
    /// An owner's.
    #[serde(borrow)]
    identity_token: Option<Text<'a>>,
    /// With the administrator's token, in place of that.
    document: Option<DocumentBody<'a>>,
    /// Without it, every offer is cleared.
    offer: Option<Text<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Displaced {
    /// How many orders and entries were ended.
    displaced: u32,
}

/// End other people's unpaid orders on a document
///
/// Holds, queued forms, draw entries and places in line end; paid orders stay. An owner's own are
/// spared if their secret is in `Authorization`.
#[utoipa::path(post, path = "/v1/identities/displace", tag = "verification", request_body = Displacement,
    responses((status = 200, description = "The document is free.", body = Displaced)))]
pub(super) async fn displace(
    State(app): AppState,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    let Displacement { identity_token, document, offer } = parse_json(&body)?;
    let credential = app.credential(&headers);
    let person = match (given(&identity_token), document) {
        (Some(token), None) => app.node.owned_document(token)?,
        (None, Some(document)) => {
            let staff = Staff::having(Role::Sales)?;
            given(&offer)
                .map_or_else(|| staff.check_all_sellers(), |offer| staff.check_offer(offer))?;
            staff.note(given(&offer).unwrap_or_default());
            let (kind, number) = document.canonical()?;
            app.node.keys.document(kind, &number)
        }

        _ => return Err(Problem::invalid("identity_token", "give either this or `document`")),
    };
    let is_staff = credential.is_staff();
    let own_secret = if let Credential::Secret(secret) = credential { secret } else { None };
    let displaced =
        app.node.displace(person, given(&offer).map(Into::into), own_secret.as_deref()).await?;

    if is_staff {
        trail::did(format_args!("displaced={displaced}"));
    } else if displaced > 0 {
        tracing::info!(displaced, "an owner has cleared their document");
    }
    Ok(json(StatusCode::OK, &Displaced { displaced }))
}
