//! Tickets with their codes, to show or print.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::{Action, GateAction};
use onsale_node::{Node, OpenOrder};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::order_view::{OrderView, TicketView};
use crate::problem::Problem;
use crate::qr::qr_image;
use crate::routes::holder::{Holder, ticket_index};
use crate::staff::Role;
use crate::wire::{BodyLimit, json, parse_json};

#[derive(Serialize, ToSchema)]
pub(crate) struct IssuedTickets<'a> {
    order: String,
    currency: &'a str,
    /// Whether they come from test mode. Live gates refuse those.
    test: bool,
    /// Those that are valid, used or not. Goods and applications have none.
    pub tickets: Vec<IssuedTicket<'a>>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct IssuedTicket<'a> {
    /// 200 digits, signed and without personal data. Whoever has it can get in.
    pub code: String,
    /// The code as a QR code: an SVG image in a data URL.
    pub qr: String,
    /// It rises with each new code for this ticket.
    issue: u16,
    #[serde(flatten)]
    pub ticket: TicketView<'a>,
}

impl<'a> IssuedTickets<'a> {
    pub fn of(node: &Node, open: &'a OpenOrder) -> IssuedTickets<'a> {
        let mut views = OrderView::of(open).tickets.into_iter();
        let tickets = node.ticket_codes(open).into_iter().filter_map(|(index, code)| {
            let ticket = views.find(|view| *view.ticket == *open.number.ticket(index))?;
            let issue = open.order.tickets[index].code_version;
            Some(IssuedTicket { qr: qr_image(&code)?, code, issue, ticket })
        });
        IssuedTickets {
            order: open.number.to_string(),
            currency: open.order.currency.code(),
            test: node.is_test(),
            tickets: tickets.collect(),
        }
    }
}

/// An order's tickets, with their codes
#[utoipa::path(get, path = "/v1/orders/{id}/tickets", tag = "orders",
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "None until it is paid.", body = IssuedTickets)))]
pub(super) async fn show_tickets(holder: Holder) -> Result<Response, Problem> {
    // A clerk prints on sight of a document, which is counted.
    holder.check_role(&[Role::Sales])?;
    let (open, _) = holder.look().await?;
    Ok(json(StatusCode::OK, &IssuedTickets::of(&holder.app.node, &open)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Reissuing {
    ticket: String,
    /// The `issue` of the code that is to stop working. Without it, a request that comes within a
    /// minute of the last one for this ticket is taken for a resend.
    issue: Option<u16>,
}

/// Give one ticket a new code
///
/// Its old code stops working, and the order's other codes go on. Sending it again changes nothing.
/// A ticket that has been used is refused with `ticket_used`.
#[utoipa::path(post, path = "/v1/orders/{id}/reissue", tag = "orders", request_body = Reissuing,
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "All its tickets; for a clerk's account, none.", body = IssuedTickets)))]
pub(super) async fn reissue(holder: Holder, body: Body) -> Result<Response, Problem> {
    let Reissuing { ticket, issue } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let (open, _) = holder.look().await?;
    let index = ticket_index(&open, "ticket", &ticket)?;
    if issue.is_some_and(|issue| issue > open.order.tickets[usize::from(index)].code_version) {
        return Err(Problem::invalid("issue", "this ticket has not had so many codes"));
    }
    let action = Action::Gate(GateAction::Reissue { ticket: index, replaces: issue });
    holder.open(action).await?;
    let (open, _) = holder.look().await?;
    let mut issued = IssuedTickets::of(&holder.app.node, &open);
    if holder.check_role(&[Role::Sales]).is_err() {
        issued.tickets.clear();
    }
    Ok(json(StatusCode::OK, &issued))
}
