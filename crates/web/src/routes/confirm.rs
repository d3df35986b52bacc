//! The route on which a buyer agrees to pay.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use onsale_engine::people::{canonical_account, check_name};
use onsale_engine::records::Method;
use onsale_engine::values::PaymentId;
use onsale_engine::{Action, Refusal};
use onsale_node::{Contact, Payer};
use serde::Deserialize;
use utoipa::ToSchema;

use super::holder::agreed;
use super::orders::act;
use super::{AppState, PathId, spreadsheet_text};
use crate::app::{App, Credential};
use crate::form::{check_offered, method_named};
use crate::limits::Client;
use crate::money_view::StartedPayment;
use crate::problem::Problem;
use crate::wire::{BodyLimit, RequestBody, json, parse_json};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Confirmation {
    /// One of the offer's `methods`, or `cash` with a clerk's key.
    #[schema(examples("test"))]
    method: String,
    /// The sum that the buyer was shown. Any other is refused. Cash for a change needs it.
    due: Option<String>,
    /// These three are for `bank`. Each that is left out is taken from the form's contact.
    account: Option<String>,
    bank: Option<String>,
    holder: Option<String>,
}

/// The bank needs it exactly as it is, so its file cannot escape one that looks like a formula.
fn check_bank_name(name: &str, can_spell: impl Fn(&str) -> bool) -> Result<&str, &'static str> {
    let name = check_name(name)?;
    if !can_spell(name) {
        return Err("has a character that the bank's files lack; write it as the bank does");
    }
    let is_plain = spreadsheet_text(name) == name.as_bytes();
    is_plain.then_some(name).ok_or("cannot start with =, +, - or @; write it as the bank does")
}

impl Confirmation {
    fn payer(
        &self,
        method: Method,
        contact: &Contact,
        can_spell: impl Fn(&str) -> bool,
    ) -> Result<Payer, Problem> {
        let fields = [("account", &self.account), ("bank", &self.bank), ("holder", &self.holder)];
        if method != Method::Bank {
            let spare = fields.iter().find(|(_, given)| given.is_some());
            return spare.map_or(Ok(Payer::default()), |(field, _)| {
                Err(Problem::invalid(*field, "is only for the method `bank`"))
            });
        }
        let account = self.account.as_deref().or(contact.account.as_deref());
        let account = account.ok_or("is required to pay by bank").and_then(canonical_account);
        let name = |field, name| {
            check_bank_name(name, &can_spell)
                .map(str::to_owned)
                .map_err(|cause| Problem::invalid(field, cause))
        };
        Ok(Payer {
            account: Some(account.map_err(|cause| Problem::invalid("account", cause))?.into()),
            bank: self
                .bank
                .as_deref()
                .or(contact.bank.as_deref())
                .map(|bank| name("bank", bank))
                .transpose()?,
            holder: Some(name("holder", self.holder.as_deref().unwrap_or(&contact.name))?),
            ..Payer::default()
        })
    }
}

/// Agree to pay
///
/// Pays for a hold, or for a change. Send the buyer to `pay_url`. The same method again leads to
/// the same payment while that can be paid; with `test`, each call starts a new one. Earlier
/// payments can still succeed.
#[utoipa::path(post, path = "/v1/orders/{id}/confirm", tag = "orders", request_body = Confirmation,
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The payment.", body = StartedPayment)))]
pub(super) async fn confirm(
    State(app): AppState,
    Extension(client): Extension<Client>,
    PathId(id): PathId,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    confirm_order(app, client, app.credential(&headers), &id, body).await
}

pub(crate) async fn confirm_order(
    app: &App,
    client: Client,
    credential: Credential,
    id: &str,
    body: impl RequestBody,
) -> Result<Response, Problem> {
    let given: Confirmation = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let method = method_named(app, &given.method, "method")?;
    let action = match method {
        // Every offer has these, so the order need not be read first.
        Method::Test | Method::Cash if given.due.is_none() => {
            given.payer(method, &Contact::default(), |_| true)?;
            Action::Confirm { method, payer: None, due: None }
        }
        _ => {
            let open = Box::pin(act(app, client, credential.clone(), id, Action::Look)).await?;
            check_offered(app, method, &open.order.tickets[0].offer, "method")?;
            let seller = app.node.seller(open.number.seller).ok_or(Refusal::UnknownOrder)?;
            let can_spell = |name: &str| app.config.bank.can_spell(&seller.seller.id, name);
            let payer = given.payer(method, &open.personal.contact, can_spell)?;
            let due = agreed(&open, "due", given.due.as_deref())?;
            Action::Confirm { method, payer: app.node.seal_payer(&open.order, payer), due }
        }
    };
    let open = act(app, client, credential, id, action).await?;
    let attempt = open.order.latest_by(method).expect("a confirmation leaves a payment");
    Ok(json(
        StatusCode::OK,
        &StartedPayment::of(PaymentId { order: open.number, attempt }, &open.order),
    ))
}
