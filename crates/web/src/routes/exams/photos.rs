//! Uploading a photo, and seeing an application's.

use std::time::Duration;

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use onsale_node::NodeError;
use onsale_node::exams::Photo;
use serde::Serialize;
use utoipa::ToSchema;

use crate::limits::{Client, count_upload, turn_to_store};
use crate::problem::Problem;
use crate::routes::holder::Holder;
use crate::routes::{AppState, PathId};
use crate::staff::Role;
use crate::wire::{BodyLimit, LocalTime, json};

const UPLOAD_TIME: Duration = Duration::from_secs(60);

#[derive(Serialize, ToSchema)]
struct UploadedPhoto {
    /// For the `photo` of a form or a correction.
    photo: String,
    /// It has to be used by then.
    expires_at: LocalTime,
}

/// Upload a photo
///
/// The body is the JPEG or PNG file itself, within the exam's `photo` rule. A 409 `not_on_sale`
/// means that the exam takes neither applications nor corrections now.
#[utoipa::path(post, path = "/v1/exams/{id}/photos", tag = "exams", operation_id = "upload_photo",
    params(("id" = String, Path, description = "The exam's id.")),
    request_body(content(("image/jpeg"), ("image/png"))),
    responses((status = 201, description = "The photo is on disk.", body = UploadedPhoto)))]
pub(super) async fn upload(
    State(app): AppState,
    Extension(client): Extension<Client>,
    PathId(id): PathId,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    match app.key(&headers)? {
        None => count_upload(app, client)?,
        Some(key) if key.is_for(&app.node.seller_of_exam(&id)?.seller.id) => {}
        Some(_) => return Err(NodeError::OtherSeller.into()),
    }
    let rule = app.node.photo_rule(&id)?;
    let bytes = BodyLimit { bytes: rule.most_bytes as usize, time: UPLOAD_TIME }.read(body).await?;
    let _turn = turn_to_store(app).await?;
    let (photo, expires_at) = app.node.store_photo(&id, rule, bytes.into()).await?;
    Ok(json(StatusCode::CREATED, &UploadedPhoto { photo, expires_at: LocalTime::utc(expires_at) }))
}

/// Show an application's photo
///
/// For its holder and for staff. An order without one gives 404 `no_photo`.
#[utoipa::path(get, path = "/v1/orders/{id}/photo", tag = "exams", operation_id = "show_photo",
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The file, as it was uploaded.",
        content(("image/jpeg"), ("image/png")))))]
pub(super) async fn show(holder: Holder) -> Result<Response, Problem> {
    holder.check_role(&[Role::Sales, Role::Reviewer])?;
    let photo = holder.app.node.photo(&holder.look().await?.0).await?;
    let Photo { bytes, media_type } = photo.ok_or_else(|| {
        Problem::new(StatusCode::NOT_FOUND, "no_photo", "This order has no photo.")
    })?;
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, bytes).into_response())
}
