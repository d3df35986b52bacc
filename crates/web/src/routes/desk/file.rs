//! All that staff may know of one order.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::Action;
use onsale_engine::records::{Channel, TicketState};
use onsale_engine::values::{PaymentId, Zone};
use onsale_node::{Document, OpenOrder};
use serde::Serialize;
use utoipa::ToSchema;

use super::act;
use super::history::{self, Happening};
use super::mask::Showing;
use crate::app::App;
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::staff::Staff;
use crate::trip_view::TripView;
use crate::wire::{LocalTime, Money, json};

#[derive(Serialize, ToSchema)]
struct OrderFile<'a> {
    /// As its buyer sees it.
    order: OrderView<'a>,
    seller: String,
    placed_at: LocalTime,
    /// `online`, `clerk`, `institution` or `imported`.
    channel: &'a str,
    /// The clerk or institution.
    sold_by: Option<&'a str>,
    contact: ContactView<'a>,
    /// One for each ticket.
    holders: Vec<HolderView>,
    /// Those that brought money.
    payments: Vec<PaymentView<'a>>,
    /// Newest first.
    history: Vec<Happening>,
    is_revealed: bool,
    /// Set if it keeps no personal data: it was refused, or has been erased.
    is_erased: bool,
    /// Whether there is a message for it, and a way to send that.
    can_resend: bool,
    /// It overlaps a journey with another seller, and staff have not settled that.
    has_open_conflict: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DeskContact)]
struct ContactView<'a> {
    name: &'a str,
    phone: Option<String>,
    email: Option<String>,
    qq: Option<String>,
    document: Option<DocumentView>,
    bank: Option<&'a str>,
    account: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DeskDocument)]
struct DocumentView {
    r#type: &'static str,
    number: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DeskHolder)]
struct HolderView {
    ticket: String,
    document: Option<DocumentView>,
    /// Whether it has a code for the gate.
    has_code: bool,
    /// It rises with each new code.
    issue: u16,
    /// When a gate let it through.
    used_at: Option<LocalTime>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DeskPayment)]
struct PaymentView<'a> {
    payment: String,
    method: &'a str,
    amount: Money,
    currency: &'a str,
    /// The provider's name for the money.
    reference: Option<&'a str>,
}

impl DocumentView {
    fn of(document: Option<&Document>, showing: Showing) -> Option<DocumentView> {
        document.map(|Document { kind, number }| DocumentView {
            r#type: kind.name(),
            number: showing.number(number),
        })
    }
}

impl ContactView<'_> {
    fn of(open: &OpenOrder, showing: Showing) -> ContactView<'_> {
        let contact = &open.personal.contact;
        let [phone, qq, account] = [&contact.phone, &contact.qq, &contact.account]
            .map(|number| number.as_deref().map(|number| showing.number(number)));
        ContactView {
            name: &contact.name,
            phone,
            email: contact.email.as_deref().map(|address| showing.address(address)),
            qq,
            document: DocumentView::of(contact.document.as_ref(), showing),
            bank: contact.bank.as_deref(),
            account,
        }
    }
}

fn holders(open: &OpenOrder, showing: Showing, zone: &Zone) -> Vec<HolderView> {
    let holders = open.order.tickets.iter().enumerate().map(|(index, ticket)| {
        let attendee = open.personal.attendees.get(ticket.attendee(index));
        let has_gates = open.catalog.offer(&ticket.offer).is_some_and(|offer| offer.has_gates());
        HolderView {
            ticket: open.number.ticket(index).to_string(),
            document: DocumentView::of(attendee.and_then(|one| one.document.as_ref()), showing),
            issue: ticket.code_version,
            has_code: has_gates && ticket.state == TicketState::Valid,
            used_at: ticket.used().map(|passage| LocalTime::at(passage.at, zone)),
        }
    });
    holders.collect()
}

fn payments(OpenOrder { number, order, .. }: &OpenOrder) -> Vec<PaymentView<'_>> {
    let payments = order.payments.iter().zip(0..).filter_map(|(payment, attempt)| {
        let currency = payment.currency.as_ref().unwrap_or(&order.currency);
        Some(PaymentView {
            payment: PaymentId { order: *number, attempt }.to_string(),
            method: payment.method.name(),
            amount: Money::of(*currency, payment.received?),
            currency: currency.code(),
            reference: payment.reference.as_deref(),
        })
    });
    payments.collect()
}

async fn show(app: &App, staff: &Staff, id: &str, showing: Showing) -> Result<Response, Problem> {
    let open = act(app, staff, id, Action::Look).await?;
    staff.saw(&open.number.text()).await?;
    let (order, zone) = (&open.order, TripView::new(&open.order.tickets[0], &open.catalog).1);
    let channel = match order.channel {
        _ if order.extra().is_imported => "imported",
        Channel::Public | Channel::Exempt => "online",
        Channel::Clerk => "clerk",
        Channel::Institution => "institution",
    };
    let seller = app.node.seller(open.number.seller);
    let file = OrderFile {
        order: OrderView::of(&open),
        seller: seller.map(|handle| handle.seller.id.to_string()).unwrap_or_default(),
        placed_at: LocalTime::at(order.placed_at, zone),
        channel,
        sold_by: order.extra().key_holder.as_deref().filter(|_| !order.extra().is_imported),
        contact: ContactView::of(&open, showing),
        holders: holders(&open, showing, zone),
        payments: payments(&open),
        history: history::of(app, &open, zone).await.map_err(Problem::for_staff)?,
        is_revealed: showing == Showing::Whole,
        is_erased: open.personal.attendees.is_empty(),
        can_resend: order.latest_news().is_some() && app.node.can_tell(&open),
        has_open_conflict: order.has_open_conflict(),
    };
    Ok(json(StatusCode::OK, &file))
}

/// Look at an order with its history
///
/// Documents, phones, addresses for mail and bank accounts are masked.
#[utoipa::path(get, path = "/v1/desk/orders/{id}", tag = "desk",
    params(("id" = String, Path, description = "The order's number.")),
    security(("staff" = ["sales", "finance", "clerk"])),
    responses((status = 200, description = "The order.", body = OrderFile)))]
pub(super) async fn order_file(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    show(app, &staff, &id, Showing::Masked).await
}

/// Look at an order with nothing masked
///
/// It has a line of its own in the access log, and in the order's history.
#[utoipa::path(post, path = "/v1/desk/orders/{id}/reveal", tag = "desk",
    params(("id" = String, Path, description = "The order's number.")),
    security(("staff" = ["sales", "finance", "clerk"])),
    responses((status = 200, description = "The order.", body = OrderFile)))]
pub(super) async fn reveal_order(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    show(app, &staff, &id, Showing::Whole).await
}
