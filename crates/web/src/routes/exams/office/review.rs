//! The verdict on one application.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_node::exams::office::{Judgement, Ruling};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::staff::{Staff, trail};
use crate::wire::{BodyLimit, json, parse_json};

const LONGEST_REASON: usize = 500;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReviewRequest {
    /// `approve`, `reject` or `return`.
    pub verdict: String,
    /// The applicant reads it. The last two verdicts need one, of up to 500 characters.
    pub reason: Option<String>,
    /// With `approve`: there is nothing to pay.
    #[serde(default)]
    pub waive_fee: bool,
    /// As the reviewer read it. If it has been corrected since, the answer is `corrected`.
    pub corrections: Option<u8>,
}

impl ReviewRequest {
    pub fn check(self) -> Result<Judgement, Problem> {
        let reason = || {
            let reason = self.reason.as_deref().unwrap_or_default().trim().replace("\r\n", "\n");
            if self.waive_fee {
                Err(Problem::invalid("waive_fee", "goes only with `approve`"))
            } else if reason.is_empty() {
                Err(Problem::invalid("reason", "is required to reject or return"))
            } else if reason.chars().count() > LONGEST_REASON {
                Err(Problem::invalid("reason", format_args!("is over {LONGEST_REASON} characters")))
            } else if reason.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
                Err(Problem::invalid("reason", "has a control character"))
            } else {
                Ok(reason)
            }
        };
        let ruling = match self.verdict.as_str() {
            "approve" => Ruling::Approve { waives_fee: self.waive_fee },
            "reject" => Ruling::Reject(reason()?),
            "return" => Ruling::Return(reason()?),
            _ => {
                return Err(Problem::invalid("verdict", "must be `approve`, `reject` or `return`"));
            }
        };
        Ok(Judgement { ruling, corrections: self.corrections })
    }
}

/// Review an application
///
/// An approved application is `held` for its fee, or `paid` if there is none. One that is rejected
/// gets back what it has paid. The same verdict can be sent again.
#[utoipa::path(post, path = "/v1/orders/{id}/review", tag = "staff", security(("staff" = ["reviewer"])),
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    request_body = ReviewRequest,
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn review(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let request: ReviewRequest = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let judgement = request.check()?;
    let id = staff.find_order(&id).await?.to_string();
    let open = app.node.review(&id, &judgement).await.map_err(Problem::for_staff)?;
    trail::did(open.order.status.name());
    Ok(json(StatusCode::OK, &OrderView::of(&open)))
}
