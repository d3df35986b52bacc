//! The steps before a form: the waiting room, and the quiz.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::doors::room::Origin;
use onsale_node::{Asked, Joiner, NodeError, Turn, TurnState};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AppState, PathId};
use crate::form::{DocumentBody, given};
use crate::limits::{Client, Limit};
use crate::problem::Problem;
use crate::wire::{BodyLimit, LocalTime, Text, json, parse_json, parse_optional_json, with_retry};

/// Give `document`, or `phone_token` where the offer needs a verified phone or takes no documents.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Joining<'a> {
    /// Of one of the people who will be on the form.
    #[serde(borrow)]
    document: Option<DocumentBody<'a>>,
    /// With the document, where the offer needs verified identities.
    identity_token: Option<Text<'a>>,
    /// In place of that, with a registration number.
    name: Option<Text<'a>>,
    phone_token: Option<Text<'a>>,
    presale_code: Option<Text<'a>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Asking {
    /// The newest that the room has given.
    ticket: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Turn)]
struct TurnView {
    /// Places that are free now. On a train, those of its emptiest leg.
    left: u32,
    /// Places that are held unpaid, and may come back.
    held: u32,
    #[serde(flatten)]
    state: StateView,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "status", rename_all = "lowercase")]
#[schema(as = TurnState)]
enum StateView {
    Admitted {
        pass: String,
        expires_at: LocalTime,
    },
    Waiting {
        ticket: String,
        /// Null before the opening.
        ahead: Option<u32>,
        /// Whether `ahead` is only the least that there are.
        more_ahead: bool,
        opens_at: Option<LocalTime>,
        retry_after_ms: u32,
    },
}

fn tell(Turn { standing, state, zone }: Turn) -> Response {
    let (state, retry) = match state {
        TurnState::Admitted { pass, expires_at } => {
            (StateView::Admitted { pass, expires_at: LocalTime::at(expires_at, &zone) }, None)
        }
        TurnState::Waiting { ticket, ahead, more_ahead, retry_after_ms } => {
            let opens_at = standing.opens.map(|opens| LocalTime::at(opens, &zone));
            (
                StateView::Waiting { ticket, ahead, more_ahead, opens_at, retry_after_ms },
                Some(retry_after_ms),
            )
        }
    };
    with_retry(
        json(StatusCode::OK, &TurnView { left: standing.left, held: standing.held, state }),
        retry,
    )
}

/// Join a waiting room
///
/// All who join before the opening have the same chance, however often they join.
#[utoipa::path(post, path = "/v1/rooms/{id}/join", tag = "doors", request_body = Joining,
    params(("id" = String, Path, description = "The offer.")),
    responses((status = 200, description = "A place or a pass.", body = TurnView)))]
pub(super) async fn join(
    State(app): AppState,
    Extension(client): Extension<Client>,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    let Joining { document, identity_token, name, phone_token, presale_code } = parse_json(&body)?;
    let document = document.map(|document| document.canonical()).transpose()?;
    let joiner = match (&document, given(&phone_token)) {
        (None, Some(token)) => Joiner::PhoneToken(token),
        (Some((kind, number)), None) => Joiner::Document {
            document: (*kind, number),
            name: given(&name),
            identity_token: given(&identity_token),
        },
        _ => return Err(Problem::invalid("document", "give either this or `phone_token`")),
    };
    let code = given(&presale_code);
    let guessing = client.limited().filter(|_| code.is_some());
    let attempt = app.throttles.personal_refusals.attempt(guessing, app.node.clock()).await?;
    attempt.wait().map_or(Ok(()), |wait| Err(Problem::rate_limited(Limit::Refusals, wait)))?;
    let origin = Origin { network: client.network, is_exempt: client.limited().is_none() };
    let turn = app.node.join_room(&id.into(), joiner, code, origin, app.load.room_percent()).await;
    if matches!(&turn, Err(NodeError::Refused(refusal)) if refusal.is_telling()) {
        attempt.fail();
    }
    Ok(tell(turn?))
}

/// Ask whether it is your turn
///
/// Ask again after `retry_after_ms`. A ticket keeps its place for an hour.
#[utoipa::path(post, path = "/v1/rooms/{id}/turn", tag = "doors", request_body = Asking,
    params(("id" = String, Path, description = "The offer.")),
    responses((status = 200, description = "A new ticket or a pass.", body = TurnView)))]
pub(super) async fn turn(
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let Asking { ticket } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    Ok(tell(app.node.ask_turn(&id.into(), &ticket, app.load.room_percent()).await?))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct QuizRequest {
    /// Where the offer has a waiting room.
    pass: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Question {
    question: String,
    /// Empty if the answer is typed.
    choices: Vec<String>,
    /// Goes into the form, with the answer. It serves one order.
    token: String,
    expires_at: LocalTime,
}

/// Get a question
#[utoipa::path(post, path = "/v1/offers/{id}/quiz", tag = "doors", request_body = Option<QuizRequest>,
    params(("id" = String, Path, description = "The offer.")),
    responses((status = 200, description = "One from the offer's bank.", body = Question)))]
pub(super) async fn quiz(
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let QuizRequest { pass } = parse_optional_json(&BodyLimit::FORM.read(body).await?)?;
    let Asked { question, choices, token, expires_at } = app.node.ask(&id, pass.as_deref())?;
    Ok(json(
        StatusCode::OK,
        &Question { question, choices, token, expires_at: LocalTime::utc(expires_at) },
    ))
}
