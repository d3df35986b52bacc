//! The route on which a holder corrects an application, or the address of goods.

use std::collections::BTreeMap;

use axum::body::Body;
use axum::response::Response;
use onsale_engine::people::check_name;
use onsale_node::exams::Correction;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::form::given;
use crate::problem::Problem;
use crate::routes::holder::Holder;
use crate::wire::{BodyLimit, Text, parse_optional_json};

/// What is left out stays as it is.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Correction)]
struct CorrectionBody<'a> {
    /// Those that change. An empty one takes the earlier answer back.
    answers: Option<BTreeMap<String, String>>,
    /// From a new upload.
    #[serde(borrow)]
    photo: Option<Text<'a>>,
    /// The applicant's. Their document cannot change.
    name: Option<Text<'a>>,
    /// Of goods that have not been shipped, which take no other field.
    address: Option<Text<'a>>,
}

/// Correct an application or an address
///
/// An application that was `returned` is then `submitted` again. A 409 has the code `wrong_stage`
/// (it has passed its review, or has ended), `too_late`, `shipped` or `not_an_application`.
#[utoipa::path(post, path = "/v1/orders/{id}/correct", tag = "exams", request_body = CorrectionBody,
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The order.", body = crate::order_view::OrderView)))]
pub(super) async fn correct(holder: Holder, body: Body) -> Result<Response, Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    let CorrectionBody { answers, photo, name, address } = parse_optional_json(&body)?;
    let name = given(&name).map(check_name).transpose();
    let correction = Correction {
        answers: answers.unwrap_or_default(),
        photo: given(&photo),
        address: address.as_deref().map(str::trim),
        name: name.map_err(|cause| Problem::invalid("name", cause))?,
    };
    let (open, actor) = holder.look().await?;
    holder.act(holder.app.node.correction(&open, &correction, actor)?).await
}
