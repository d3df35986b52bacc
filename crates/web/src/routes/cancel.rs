//! Giving up an order, and refunding its tickets.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::values::Amount;
use onsale_engine::{Action, Cancellation};
use onsale_node::OpenOrder;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::holder::{Holder, agreed, ticket_indexes};
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::wire::{BodyLimit, Money, json, parse_optional_json};

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct Cancelling {
    /// Of a paid order. Without it, the whole order is meant.
    tickets: Option<Vec<String>>,
    /// The fee that the buyer has agreed to. A higher one is refused with `costs_more`.
    fee: Option<String>,
    /// Not for buyers or clerks. With the last ticket, the booking fee goes back too.
    waive_fee: bool,
}

impl Cancelling {
    async fn read(body: Body) -> Result<Cancelling, Problem> {
        parse_optional_json(&BodyLimit::FORM.read(body).await?)
    }

    fn wish(&self, open: &OpenOrder) -> Result<Cancellation, Problem> {
        let most_fee = agreed(open, "fee", self.fee.as_deref())?;
        if most_fee.is_some_and(|fee| fee < Amount::ZERO) {
            return Err(Problem::invalid("fee", "cannot be negative"));
        }
        let tickets = ticket_indexes(open, self.tickets.as_deref())?;
        Ok(Cancellation { tickets, most_fee, waives_fee: self.waive_fee })
    }
}

#[derive(Serialize, ToSchema)]
struct RefundQuote<'a> {
    /// What the seller would keep. A booking fee is kept besides.
    fee: Money,
    /// What would go back.
    refund: Money,
    currency: &'a str,
    /// Those that are paid for and not yet refunded.
    tickets: Vec<RefundedTicket>,
}

#[derive(Serialize, ToSchema)]
struct RefundedTicket {
    ticket: String,
    fee: Money,
    refund: Money,
}

/// Quote a refund
///
/// Changes nothing. Show the fee, and send it along when the buyer agrees.
#[utoipa::path(post, path = "/v1/orders/{id}/cancel/quote", tag = "orders",
    request_body = Option<Cancelling>,
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "What cancelling would cost now.", body = RefundQuote)))]
pub(super) async fn quote_refund(holder: Holder, body: Body) -> Result<Response, Problem> {
    let given = Cancelling::read(body).await?;
    let (open, actor) = holder.look().await?;
    let quote = holder.app.node.quote_refund(&open, &given.wish(&open)?, actor)?;
    let money = |amount| Money::of(open.order.currency, amount);
    let tickets = quote.tickets.iter().map(|&(index, fee)| RefundedTicket {
        ticket: open.number.ticket(index.into()).to_string(),
        fee: money(fee),
        refund: money(open.order.tickets[usize::from(index)].price - fee),
    });
    let (fee, refund, currency) =
        (money(quote.fee), money(quote.refund), open.order.currency.code());
    Ok(json(StatusCode::OK, &RefundQuote { fee, refund, currency, tickets: tickets.collect() }))
}

/// Cancel an order, or some of its tickets
///
/// Gives up a hold or a place in line, or refunds paid tickets less their fee. Once the train has
/// left or the event has started, only staff can do that.
#[utoipa::path(post, path = "/v1/orders/{id}/cancel", tag = "orders",
    request_body = Option<Cancelling>,
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "The order, also if it had ended before.", body = OrderView)))]
pub(super) async fn cancel(holder: Holder, body: Body) -> Result<Response, Problem> {
    let wish = match Cancelling::read(body).await? {
        // Only tickets and amounts need the order to be understood.
        Cancelling { tickets: None, fee: None, waive_fee } => {
            Cancellation { waives_fee: waive_fee, ..Cancellation::default() }
        }
        given => given.wish(&holder.look().await?.0)?,
    };
    holder.act(Action::Cancel(wish)).await
}
