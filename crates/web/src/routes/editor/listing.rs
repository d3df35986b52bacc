//! One event, timetable or exam, or the shop, with the settings that it was given.

use std::collections::BTreeMap;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use onsale_node::sources::{Edit, Kind, Listing, place, version_of};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};

use crate::problem::Problem;
use crate::routes::catalog::{CatalogReport, Options, UPLOAD, decode_files, parse_upload};
use crate::routes::{AppState, PathId, Whose, blocking};
use crate::staff::Staff;
use crate::stream::in_pieces;
use crate::wire::{json, parse_query};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = CatalogListing)]
pub(super) struct ListingBody {
    /// `event`, `timetable`, `exam` or `shop`.
    #[schema(value_type = String)]
    kind: Kind,
    currency: String,
    time_zone: String,
    /// Its table in a catalog file. A path is written `{"$file": NAME, "parts": {"": ID}}`, with
    /// the id of its content. A folder has a part like `/stops.txt` for each of its files.
    #[schema(value_type = Object)]
    settings: Map<String, Value>,
    /// As it was read. None for one that is new.
    version: Option<String>,
}

impl From<Listing> for ListingBody {
    fn from(listing: Listing) -> ListingBody {
        let version = Some(version_of(&listing));
        let Listing { kind, currency, time_zone, settings } = listing;
        ListingBody { kind, currency, time_zone, settings, version }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Which {
    /// Needed where there are several.
    seller: Option<String>,
    /// `event`, `timetable`, `exam` or `shop`.
    #[param(value_type = String)]
    kind: Kind,
    /// None for the shop.
    id: Option<String>,
}

/// Show a listing's settings
///
/// They are as they were last applied, by whichever way, and include codes and quiz answers.
#[utoipa::path(get, path = "/v1/catalog/listing", tag = "staff", security(("staff" = ["sales"])), params(Which),
    responses((status = 200, description = "To be changed, and sent back.", body = ListingBody)))]
pub(super) async fn show_listing(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let Which { seller, kind, id } = parse_query(uri.query())?;
    let seller = staff.choose_seller(seller.as_deref())?.to_string();
    let found = app.node.source(seller, place(kind, &id.unwrap_or_default())).await;
    let listing = found.map_err(Problem::for_staff)?.ok_or_else(|| {
        Problem::new(StatusCode::NOT_FOUND, "unknown_listing", "The catalog has no such listing.")
    })?;
    Ok(json(StatusCode::OK, &ListingBody::from(listing)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ListingEdit {
    /// One that does not exist yet is made.
    seller: String,
    listing: ListingBody,
    /// New contents in base64, by ids of the sender's choice.
    #[serde(default)]
    files: BTreeMap<String, String>,
}

fn read_edit(body: &[u8]) -> Result<Edit, Problem> {
    let ListingEdit { seller, listing, files } = parse_upload(body)?;
    let ListingBody { kind, currency, time_zone, settings, version } = listing;
    let listing = Listing { kind, currency, time_zone, settings };
    Ok(Edit { seller, listing, replaces: version, files: decode_files(files)? })
}

/// Create or change a listing
///
/// It is applied as a catalog file that holds nothing else. A wrong setting is named in `field`,
/// like `class[0].price`. If the listing is no longer at its `version`, the answer is 409
/// `edited_meanwhile`.
#[utoipa::path(post, path = "/v1/catalog/listing", tag = "staff", security(("staff" = ["sales"])),
    params(Options), request_body = ListingEdit,
    responses((status = 200, description = "What changed, or would.", body = CatalogReport)))]
pub(super) async fn edit_listing(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let how = Options::read(&uri)?;
    let body = UPLOAD.read(body).await?;
    let edit = blocking(move || read_edit(&body)).await??;
    staff.check_seller(&edit.seller)?;
    let applied = app.node.edit(edit, how).await.map_err(Problem::for_staff)?;
    Ok(json(StatusCode::OK, &CatalogReport::noted(applied, &staff)))
}

/// Fetch a file that a listing names
#[utoipa::path(get, path = "/v1/catalog/files/{id}", tag = "staff", security(("staff" = ["sales"])),
    params(("id" = String, Path, description = "Of its content, as the listing gives it."), Whose),
    responses((status = 200, description = "As it was applied.", body = String, content_type = "application/octet-stream")))]
pub(super) async fn listing_file(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
) -> Result<Response, Problem> {
    let Whose { seller } = parse_query(uri.query())?;
    let seller = staff.choose_seller(seller.as_deref())?.to_string();
    let content = app.node.source_file(seller, id).await.map_err(Problem::for_staff)?;
    let content = content.ok_or_else(|| {
        Problem::new(StatusCode::NOT_FOUND, "unknown_file", "The catalog has no such file.")
    })?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    Ok((headers, in_pieces(content.into())).into_response())
}
