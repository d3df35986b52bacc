//! An order's numbered receipts.

mod printed;
mod view;

use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::Response;
use onsale_engine::Action;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use self::printed::Printed;
use self::view::ReceiptView;
use super::invoice::InvoiceView;
use super::orders::act;
use super::words::Words;
use super::{AppState, PathId};
use crate::limits::Client;
use crate::problem::Problem;
use crate::wire::{json, parse_query};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Options {
    /// Of the printable page, `zh` or `en`. The default is the order's, then `Accept-Language`.
    language: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Receipts<'a> {
    order: String,
    seller: String,
    currency: &'a str,
    /// Whether it comes from test mode, where no real money moves.
    test: bool,
    /// One for the purchase and one for each change that cost more, oldest first.
    receipts: Vec<ReceiptView<'a>>,
    /// Null unless one has been asked for.
    invoice: Option<InvoiceView>,
}

/// An order's receipts
///
/// With `Accept: text/html`, a page to print. An order that is unpaid or free has none.
#[utoipa::path(get, path = "/v1/orders/{id}/receipts", tag = "orders",
    params(("id" = String, Path, description = "The order's number or its `form_id`."), Options),
    responses((status = 200, description = "The receipts.",
        content((Receipts = "application/json"), (String = "text/html")))))]
pub(super) async fn receipts(
    State(app): AppState,
    Extension(client): Extension<Client>,
    PathId(id): PathId,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let options: Options = parse_query(uri.query())?;
    let open = act(app, client, app.credential(&headers), &id, Action::Look).await?;
    let seller = app.node.seller(open.number.seller);
    let all = Receipts {
        order: open.number.to_string(),
        seller: seller.map(|one| one.seller.id.to_string()).unwrap_or_default(),
        currency: open.order.currency.code(),
        test: app.node.is_test(),
        receipts: ReceiptView::all_of(&open),
        invoice: InvoiceView::of(app, &open)?,
    };
    if !headers.get(header::ACCEPT).is_some_and(|all| all.as_bytes().starts_with(b"text/html")) {
        return Ok(json(StatusCode::OK, &all));
    }
    let words = Words::choose(options.language.as_deref(), open.personal.language, &headers);
    Ok(Printed { all: &all, words }.response())
}
