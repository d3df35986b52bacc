//! A whole catalog with its files, in and out.

use std::collections::BTreeMap;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use onsale_catalog::Bundle;
use onsale_catalog::sources::{bundles_in, zip};
use onsale_node::NodeError;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::listing::ListingBody;
use crate::problem::Problem;
use crate::routes::catalog::{CatalogReport, Options, UPLOAD, decode_files, parse_upload};
use crate::routes::{AppState, Whose, blocking};
use crate::staff::Staff;
use crate::stream::in_pieces;
use crate::wire::{json, parse_query};

const MOST_SHOWN: usize = 50;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FolderUpload {
    /// In base64, by their paths: a folder's files, or one zip of them.
    files: BTreeMap<String, String>,
}

#[derive(Serialize, ToSchema)]
struct FolderReport {
    /// One for each catalog file.
    reports: Vec<CatalogReport>,
    /// The first 50 listings of each file that are written otherwise than before.
    edits: Vec<ListingChange>,
}

#[derive(Serialize, ToSchema)]
struct ListingChange {
    before: Option<ListingBody>,
    after: ListingBody,
}

fn read_folder(body: &[u8]) -> Result<Vec<Bundle>, Problem> {
    let FolderUpload { files } = parse_upload(body)?;
    Ok(bundles_in(decode_files(files)?)
        .map_err(|error| NodeError::BadCatalog(error.to_string()))?)
}

/// Apply a folder's catalog files
///
/// Those nearest its top are applied in turn, each whole or not at all.
#[utoipa::path(post, path = "/v1/catalog/folder", tag = "staff", security(("staff" = ["sales"])),
    params(Options), request_body = FolderUpload,
    responses((status = 200, description = "What changed, or would.", body = FolderReport)))]
pub(super) async fn apply_folder(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let how = Options::read(&uri)?;
    let body = UPLOAD.read(body).await?;
    let bundles = blocking(move || read_folder(&body)).await??;
    let (mut allowed, mut edits, mut reports) = (Vec::new(), Vec::new(), Vec::new());
    for bundle in bundles {
        let (bundle, seller, pairs) = app.node.compare(bundle).await.map_err(Problem::for_staff)?;
        staff.check_seller(&seller)?;
        allowed.push(bundle);
        edits.extend(pairs.into_iter().take(MOST_SHOWN).map(|(before, after)| ListingChange {
            before: before.map(ListingBody::from),
            after: after.into(),
        }));
    }
    for bundle in allowed {
        let applied = app.node.apply(bundle, how).await.map_err(Problem::for_staff)?;
        reports.push(CatalogReport::noted(applied, &staff));
    }
    Ok(json(StatusCode::OK, &FolderReport { reports, edits }))
}

/// Download the catalog
///
/// It has all that the seller has applied, with codes and quiz answers. `onsale apply` takes it.
#[utoipa::path(get, path = "/v1/catalog/download", tag = "staff", security(("staff" = ["sales"])), params(Whose),
    responses((status = 200, description = "Catalog files and their files.", body = String, content_type = "application/zip")))]
pub(super) async fn download_catalog(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let Whose { seller } = parse_query(uri.query())?;
    let seller = staff.choose_seller(seller.as_deref())?;
    let bundles = app.node.sources(seller.to_string()).await.map_err(Problem::for_staff)?;
    let zipped = blocking(move || zip(bundles)).await?;
    let zipped = zipped.map_err(|error| NodeError::BadCatalog(error.to_string()))?;
    let headers = [
        (header::CONTENT_TYPE, "application/zip"),
        (header::CONTENT_DISPOSITION, &format!("attachment; filename=catalog-{seller}.zip")),
        (header::CACHE_CONTROL, "no-store"),
    ];
    Ok((headers, in_pieces(zipped.into())).into_response())
}
