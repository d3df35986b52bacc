//! One box that finds orders.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::values::{Id, OrderNumber};
use onsale_node::{Found, OpenOrder, Search};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::mask::Showing;
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::Staff;
use crate::trip_view::TripView;
use crate::wire::{BodyLimit, LocalTime, Money, json, page_size, parse_optional_json};

const LONGEST_QUERY: usize = 200;
const PAGE: usize = 25;
const LONGEST_PAGE: usize = 200;

#[derive(Default, Deserialize, ToSchema)]
#[schema(as = OrderQuery)]
#[serde(default, deny_unknown_fields)]
struct Query {
    /// A whole number, name, document, phone, e-mail address or reference, in up to 200 characters.
    q: String,
    /// The `next` of the page before.
    after: Option<String>,
    /// From 1 to 200; 25 by default.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct OrderRows<'a> {
    /// Newest first.
    orders: Vec<OrderRow<'a>>,
    /// Null on the last page.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct OrderRow<'a> {
    order: String,
    status: &'a str,
    placed_at: LocalTime,
    /// The contact's. It is empty if the order keeps no personal data.
    name: &'a str,
    /// Masked.
    phone: Option<String>,
    email: Option<String>,
    people: usize,
    total: Money,
    currency: &'a str,
    /// Of its first ticket that stands.
    #[serde(flatten)]
    trip: TripView<'a>,
}

impl OrderRow<'_> {
    pub fn of(OpenOrder { number, order, personal, catalog, .. }: &OpenOrder) -> OrderRow<'_> {
        let first = order.live_tickets().next().unwrap_or(&order.tickets[0]);
        let ((trip, zone), contact) = (TripView::new(first, catalog), &personal.contact);
        OrderRow {
            order: number.to_string(),
            status: order.status.name(),
            placed_at: LocalTime::at(order.placed_at, zone),
            name: &contact.name,
            phone: contact.phone.as_deref().map(|phone| Showing::Masked.number(phone)),
            email: contact.email.as_deref().map(|email| Showing::Masked.address(email)),
            people: order.attendees(),
            total: Money::of(order.currency, order.total()),
            currency: order.currency.code(),
            trip,
        }
    }
}

/// Find orders by anything that is on them
///
/// It is a POST to keep personal data out of addresses. An empty `q` gives the latest orders. All
/// that was answered before the call is found.
#[utoipa::path(post, path = "/v1/desk/search", tag = "desk", request_body = Query,
    security(("staff" = ["sales", "finance", "clerk"])),
    responses((status = 200, description = "Of the sellers that the caller may see.", body = OrderRows)))]
pub(super) async fn search_orders(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    let Query { q, after, limit } = parse_optional_json(&BodyLimit::FORM.read(body).await?)?;
    let text = q.trim();
    if text.chars().count() > LONGEST_QUERY {
        return Err(Problem::invalid("q", format_args!("has at most {LONGEST_QUERY} characters")));
    }
    let most = page_size(limit, PAGE, LONGEST_PAGE)?;
    let before: Option<_> =
        after.iter().flat_map(|after| after.split(',')).map(OrderNumber::parse).collect();
    let before = before.ok_or_else(|| Problem::invalid("after", "give the `next` of a page"))?;
    let search = Search { text, seller: staff.seller().map(Id::as_str), before, most };
    let Found { orders, next } = app.node.search(search).await.map_err(Problem::for_staff)?;
    let subject = match &orders[..] {
        [only] => only.number.to_string(),
        several => format!("{} orders", several.len()),
    };
    let sellers = orders.iter().filter_map(|open| app.node.seller(open.number.seller));
    let sellers: Vec<_> = sellers.map(|handle| handle.seller.id.clone()).collect();
    staff.saw_of(&sellers, &subject).await?;
    let next = next.map(|last| last.iter().map(ToString::to_string).collect::<Vec<_>>().join(","));
    Ok(json(StatusCode::OK, &OrderRows { orders: orders.iter().map(OrderRow::of).collect(), next }))
}
