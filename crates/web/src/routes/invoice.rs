//! The route on which a buyer asks for an invoice (fapiao).

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::Action;
use onsale_engine::people::{canonical_email, canonical_tax_id, check_name};
use onsale_node::{InvoiceDetails, NodeError, OpenOrder};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::holder::Holder;
use crate::app::App;
use crate::problem::Problem;
use crate::wire::{BodyLimit, LocalTime, json, parse_json};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct InvoiceWish {
    /// The company or person that it is made out to.
    title: String,
    /// With 18 characters, its check character must fit.
    tax_id: Option<String>,
    /// Where to send it, if not to the order's contact.
    email: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = InvoiceRequest)]
pub(super) struct InvoiceView {
    requested_at: LocalTime,
    title: String,
    tax_id: Option<String>,
    email: Option<String>,
}

impl InvoiceWish {
    fn check(&self) -> Result<InvoiceDetails, Problem> {
        let [tax_id, email] = [&self.tax_id, &self.email]
            .map(|given| given.as_deref().filter(|text| !text.trim().is_empty()));
        let about = |field| move |cause: &str| Problem::invalid(field, cause);
        Ok(InvoiceDetails {
            title: check_name(&self.title).map_err(about("title"))?.to_owned(),
            tax_id: tax_id
                .map(canonical_tax_id)
                .transpose()
                .map_err(about("tax_id"))?
                .map(Into::into),
            email: email.map(canonical_email).transpose().map_err(about("email"))?,
        })
    }
}

impl InvoiceView {
    pub fn of(app: &App, open: &OpenOrder) -> Result<Option<InvoiceView>, NodeError> {
        let details = app.node.invoice_details(open)?.zip(open.order.bill().invoice.as_ref());
        Ok(details.map(|(InvoiceDetails { title, tax_id, email }, request)| {
            let requested_at = LocalTime::at(request.at, open.catalog.home_zone(&open.order));
            InvoiceView { requested_at, title, tax_id, email }
        }))
    }
}

/// Ask for an invoice
///
/// The seller's accountant issues it, for what the order has cost after its refunds. The same
/// request again changes nothing; only the administrator or a clerk can correct it.
#[utoipa::path(post, path = "/v1/orders/{id}/invoice", tag = "orders", request_body = InvoiceWish,
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The request, as it is stored.", body = InvoiceView)))]
pub(super) async fn ask(holder: Holder, body: Body) -> Result<Response, Problem> {
    let details = parse_json::<InvoiceWish>(&BodyLimit::FORM.read(body).await?)?.check()?;
    let request =
        holder.app.node.invoice_request(&holder.open(Action::Look).await?.order, &details);
    Ok(json(StatusCode::OK, &InvoiceView::of(holder.app, &holder.open(request).await?)?))
}
