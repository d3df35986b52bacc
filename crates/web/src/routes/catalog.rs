//! The route that changes a catalog, and its messages, which the command line shares.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use onsale_catalog::{Bundle, has_more_values};
use onsale_node::operations::{Applying, SeenTo};
use onsale_node::{Applied, NodeError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{AppState, blocking};
use crate::problem::Problem;
use crate::staff::{Staff, trail};
use crate::wire::{BodyLimit, json, parse_json, parse_query};

/// Base64 takes four bytes for three.
pub(super) const UPLOAD: BodyLimit =
    BodyLimit { bytes: Bundle::MAX_BYTES / 2 * 3, time: Duration::from_secs(600) };
const MOST_VALUES: usize = 1_000_000;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogUpload {
    /// What error messages call the catalog file.
    name: Option<String>,
    /// The catalog file's text.
    catalog: String,
    /// The files that it names, in base64, by their paths as it writes them.
    #[serde(default)]
    files: BTreeMap<String, String>,
}

impl From<Bundle> for CatalogUpload {
    fn from(Bundle { name, text, files }: Bundle) -> CatalogUpload {
        let files = files.into_iter().map(|(path, bytes)| (path, BASE64_STANDARD.encode(bytes)));
        CatalogUpload { name: Some(name), catalog: text, files: files.collect() }
    }
}

pub(super) fn parse_upload<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    if has_more_values(body, MOST_VALUES) {
        let detail = format!("The body has over {MOST_VALUES} values. Put long lists in files.");
        return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail));
    }
    parse_json(body)
}

pub(super) fn decode_files(
    files: BTreeMap<String, String>,
) -> Result<BTreeMap<String, Vec<u8>>, Problem> {
    let files = files.into_iter().map(|(path, text)| match BASE64_STANDARD.decode(text) {
        Ok(bytes) => Ok((path, bytes)),
        Err(error) => {
            Err(Problem::invalid(format!("files.{path}"), format_args!("not base64: {error}")))
        }
    });
    files.collect()
}

fn bundle(body: &[u8]) -> Result<Bundle, Problem> {
    let CatalogUpload { name, catalog, files } = parse_upload(body)?;
    let name = name.unwrap_or_else(|| "catalog".to_owned());
    Ok(Bundle { name, text: catalog, files: decode_files(files)? })
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CatalogReport {
    pub seller: String,
    /// Empty if the catalog was like that already.
    pub changes: Vec<CatalogChange>,
    /// With `rebook`: the tickets that lose their places, or in a dry run would.
    #[serde(default)]
    pub rebooks: Vec<LostPlaces>,
    /// What was done for the holders of tickets, if the change concerned any.
    pub tickets: Option<TicketsSeenTo>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct LostPlaces {
    pub offer: String,
    pub class: String,
    pub tickets: u32,
    pub cause: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct TicketsSeenTo {
    /// Of new times.
    pub told: u32,
    pub reseated: u32,
    /// Or released, if they were not yet paid for.
    pub refunded: u32,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct CatalogChange {
    pub id: String,
    /// `event`, `timetable` or `exam`.
    pub kind: String,
    pub created: bool,
    pub details: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Options {
    /// Check and report, but change nothing.
    #[serde(default)]
    dry_run: bool,
    /// Reseat or refund the tickets that the change would strand.
    #[serde(default)]
    rebook: bool,
}

impl Options {
    pub(super) fn read(uri: &Uri) -> Result<Applying, Problem> {
        let Options { dry_run, rebook } = parse_query(uri.query())?;
        if dry_run {
            trail::did("dry_run");
        }
        Ok(Applying { dry_run, rebooks: rebook })
    }
}

/// A member of one seller applies only that seller's.
fn own(staff: &Staff, bundle: Bundle) -> Result<Bundle, Problem> {
    if staff.seller().is_some() {
        let seller = bundle.seller().map_err(|error| NodeError::BadCatalog(error.to_string()))?;
        staff.check_seller(&seller)?;
    }
    Ok(bundle)
}

/// Apply a catalog file
///
/// All of it shows at once, or none of it. A change that would strand tickets gets a 409,
/// `strands_tickets`, with their number, unless `rebook` is set. The reply waits until every holder
/// has been told, reseated or refunded.
#[utoipa::path(post, path = "/v1/catalog", tag = "staff", security(("staff" = ["sales"])),
    params(Options), request_body = CatalogUpload,
    responses((status = 200, description = "What changed, or would.", body = CatalogReport)))]
pub(super) async fn apply(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let how = Options::read(&uri)?;
    let body = UPLOAD.read(body).await?;

    let by = staff.clone();
    let bundle = blocking(move || own(&by, bundle(&body)?)).await??;
    let applied = app.node.apply(bundle, how).await.map_err(Problem::for_staff)?;
    staff.check_seller(&applied.seller)?;
    Ok(json(StatusCode::OK, &CatalogReport::noted(applied, &staff)))
}

impl CatalogReport {
    /// Tells the access log what has changed.
    pub(super) fn noted(applied: Applied, staff: &Staff) -> CatalogReport {
        let Applied { seller, changes, rebooks, seen_to } = applied;
        staff.note(changes.iter().map(|change| change.id.as_str()).collect::<Vec<_>>().join(" "));
        let changes = changes.into_iter().map(|change| CatalogChange {
            id: change.id.to_string(),
            kind: change.kind.to_owned(),
            created: change.created,
            details: change.details,
        });
        let rebooks = rebooks.into_iter().map(|lost| LostPlaces {
            offer: lost.pool.offer.to_string(),
            class: lost.pool.pool.to_string(),
            tickets: lost.tickets,
            cause: lost.cause.into(),
        });
        let tickets = seen_to.map(|SeenTo { told, reseated, refunded }| TicketsSeenTo {
            told,
            reseated,
            refunded,
        });
        let (seller, changes, rebooks) = (seller.to_string(), changes.collect(), rebooks.collect());
        CatalogReport { seller, changes, rebooks, tickets }
    }
}
