//! A signed receipt, with which an applicant can show that they applied in time.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::Legs;
use onsale_engine::values::Serial;
use onsale_node::NodeError;
use serde::Serialize;
use utoipa::ToSchema;

use super::Applicant;
use crate::problem::Problem;
use crate::routes::AppState;
use crate::routes::holder::Holder;
use crate::wire::{LocalTime, json};

#[derive(Serialize)]
struct Statement<'a> {
    r#type: &'static str,
    order: String,
    exam: &'a str,
    post: &'a str,
    post_name: &'a str,
    name: &'a str,
    received_at: LocalTime,
    deadline: LocalTime,
    /// The name is that of the latest.
    corrected_at: Option<LocalTime>,
    test: bool,
}

#[derive(Serialize, ToSchema)]
struct Proof {
    /// JSON text with `type`, `order`, `exam`, `post`, `post_name`, `name`, `received_at`,
    /// `deadline`, `corrected_at` and `test`.
    statement: String,
    /// Ed25519 of the statement's UTF-8 bytes, in hexadecimal digits.
    signature: String,
}

#[derive(Serialize, ToSchema)]
struct ProofKey {
    #[schema(examples("Ed25519"))]
    algorithm: &'static str,
    /// 64 hexadecimal digits.
    key: String,
}

/// An application's signed receipt
///
/// It says when the application came, whatever has become of it since.
#[utoipa::path(get, path = "/v1/orders/{id}/proof", tag = "orders",
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The receipt.", body = Proof)))]
pub(super) async fn proof(holder: Holder) -> Result<Response, Problem> {
    let (open, node) = (holder.look().await?.0, &holder.app.node);
    let (order, catalog) = (&open.order, &open.catalog);
    let own = order.application().ok_or(Refusal::NotAnApplication)?;
    if order.serial == Serial::NONE {
        return Err(NodeError::Unnumbered.into());
    }
    let Applicant { name, post, post_name, .. } = Applicant::of(&open);
    let (offer, exam) =
        catalog.offer(post).zip(catalog.exam(&own.exam)).ok_or(Refusal::UnknownOffer)?;
    let closes = offer.closes(Legs::ONLY);
    let chose_again = own.replaces.is_some() && closes <= order.placed_at;
    let at = |time| LocalTime::at(time, &exam.zone);
    let statement = Statement {
        r#type: "onsale.application",
        order: open.number.to_string(),
        exam: &own.exam,
        post,
        post_name,
        name,
        received_at: at(order.placed_at),
        deadline: at(if chose_again { exam.rechoosing_closes } else { closes }),
        corrected_at: own.corrected_at.map(at),
        test: node.is_test(),
    };
    let statement = serde_json::to_string(&statement).expect("it can be written as JSON");
    Ok(json(StatusCode::OK, &Proof { signature: node.keys.sign_proof(&statement), statement }))
}

/// The key that signs applications' receipts
///
/// It is the same on every node, and for as long as the store.
#[utoipa::path(get, path = "/v1/proof-key", tag = "orders",
    responses((status = 200, description = "The public key.", body = ProofKey)))]
pub(super) async fn proof_key(State(app): AppState) -> Response {
    json(StatusCode::OK, &ProofKey { algorithm: "Ed25519", key: app.node.keys.proof_key() })
}
