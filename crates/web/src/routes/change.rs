//! Changing paid tickets to another run, date or class.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::{Action, Change};
use onsale_node::OpenOrder;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::holder::{Holder, agreed, ticket_indexes};
use crate::app::Credential;
use crate::form::route;
use crate::limits::Limit;
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::wire::{BodyLimit, Money, Text, json, parse_json};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Changing<'a> {
    /// Without it, all that are valid.
    tickets: Option<Vec<String>>,
    /// These five are as in a form.
    #[serde(borrow)]
    offer: Text<'a>,
    class: Text<'a>,
    from: Option<Text<'a>>,
    to: Option<Text<'a>>,
    train: Option<Text<'a>>,
    /// The quote's `due`, which the buyer has agreed to. More is refused with `costs_more`.
    due: Option<String>,
}

impl Changing<'_> {
    fn wish(&self, open: &OpenOrder) -> Result<Change, Problem> {
        Ok(Change {
            tickets: ticket_indexes(open, self.tickets.as_deref())?,
            offer: self.offer.trim().into(),
            class: self.class.trim().into(),
            route: route(&self.from, &self.to, &self.train).map_err(|fault| fault.within(""))?,
            most_due: agreed(open, "due", self.due.as_deref())?,
            elsewhere: Vec::new(),
        })
    }
}

#[derive(Serialize, ToSchema)]
struct ChangeQuote<'a> {
    /// What there would be to pay, with the fee. It is negative if money goes back.
    due: Money,
    /// The refund fee on the money that cheaper tickets give back.
    fee: Money,
    currency: &'a str,
    /// None if the tickets are there already.
    tickets: Vec<NewTicket>,
}

#[derive(Serialize, ToSchema)]
struct NewTicket {
    replaces: String,
    price: Money,
}

/// Quote a change
///
/// Changes nothing, and does not ask about the limits on people.
#[utoipa::path(post, path = "/v1/orders/{id}/change/quote", tag = "orders", request_body = Changing,
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "What the change would cost now.", body = ChangeQuote)))]
pub(super) async fn quote_change(holder: Holder, body: Body) -> Result<Response, Problem> {
    let body = BodyLimit::FORM.read(body).await?;
    let given: Changing = parse_json(&body)?;
    let (open, actor) = holder.look().await?;
    let quote = holder.app.node.quote_change(&open, &given.wish(&open)?, actor)?;
    let money = |amount| Money::of(open.order.currency, amount);
    let tickets = quote.tickets.iter().filter_map(|ticket| {
        let replaces = open.number.ticket(ticket.extra().origin?.ticket.into()).to_string();
        Some(NewTicket { replaces, price: money(ticket.price) })
    });
    let (due, fee, currency) = (money(quote.due), money(quote.fee), open.order.currency.code());
    Ok(json(StatusCode::OK, &ChangeQuote { due, fee, currency, tickets: tickets.collect() }))
}

/// Change tickets
///
/// If there is something to pay, the order has `change_due`, and keeps its old places beside the
/// new ones until that is paid with `confirm`. Otherwise the change is made at once. Sending it
/// again changes nothing.
#[utoipa::path(post, path = "/v1/orders/{id}/change", tag = "orders", request_body = Changing,
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The order.", body = OrderView)))]
pub(super) async fn change(holder: Holder, body: Body) -> Result<Response, Problem> {
    let (app, body) = (holder.app, BodyLimit::FORM.read(body).await?);
    let given: Changing = parse_json(&body)?;
    let (open, actor) = holder.look().await?;
    // Anyone can put a stranger's document on a ticket, and so ask where that stranger travels.
    // It comes out of the same budget as asking with forms.
    let is_public = matches!(holder.credential(), Credential::Secret(_));
    let probing = holder.client.limited().filter(|_| is_public);
    let attempt = app.throttles.personal_refusals.attempt(probing, app.node.clock()).await?;
    if let Some(wait) = attempt.wait() {
        return Err(Problem::rate_limited(Limit::Refusals, wait));
    }
    let action = app.node.change_of(&open, given.wish(&open)?, actor).await?;
    let answer = holder.act(action).await;
    if answer.as_ref().is_err_and(Problem::is_telling) {
        attempt.fail();
    }
    answer
}

/// Give up an unpaid change
///
/// The old tickets stay as they are.
#[utoipa::path(post, path = "/v1/orders/{id}/change/cancel", tag = "orders",
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The order, also if it had no such change.", body = OrderView)))]
pub(super) async fn drop_change(holder: Holder) -> Result<Response, Problem> {
    holder.act(Action::DropChange).await
}
