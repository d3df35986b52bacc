//! Money that waits for a person. The command line shares its messages.

use axum::body::Body;
use axum::extract::{Extension, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use onsale_engine::records::{Message, Method, RefundState};
use onsale_engine::values::TradeId;
use onsale_engine::{Action, Decision, Refusal};
use onsale_node::OpenOrder;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::orders::act;
use super::{AppState, PathId};

use crate::limits::Client;
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::staff::{Role, Staff, not_for, trail};
use crate::trip_view::TripView;
use crate::wire::{BodyLimit, json, parse_json};

const DECISIONS: [(&str, Decision); 4] = [
    ("seat", Decision::Seat),
    ("refund", Decision::Refund),
    ("paid_by_hand", Decision::PaidByHand),
    ("dismiss", Decision::Dismiss),
];

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Tasks {
    /// Staff's own, and then the refunds for cash, shops and imported tickets.
    pub tasks: Vec<Task>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Task {
    /// The id of its refund or, for a returned debit, of its payment.
    pub task: String,
    /// `late_payment`, `failed_refund`, `double_refund`, `returned_debit`, `cash_refund`,
    /// `shop_refund` or `imported_refund`.
    pub kind: String,
    pub order: String,
    pub offer: String,
    pub method: String,
    /// What the buyer is owed. For a returned debit, what the bank took back.
    pub amount: String,
    pub currency: String,
    #[schema(format = DateTime)]
    pub since: String,
    /// For late money: when it is seated or refunded without staff.
    #[schema(format = DateTime)]
    pub deadline: Option<String>,
    /// For people; it may change.
    pub cause: String,
    /// What it can be settled with.
    pub decisions: Vec<String>,
}

impl Task {
    fn of(message: Message, OpenOrder { number, order, catalog, .. }: &OpenOrder) -> Option<Task> {
        use Decision::*;
        let attempt = message.attempt?;
        let payment = &order.payments[usize::from(attempt)];
        let refund = message.refund.map(|index| &payment.refunds[usize::from(index)]);
        let currency = payment.currency.unwrap_or(order.currency);
        let reason = refund.map_or("", |refund| refund.reason.name()).to_owned();
        let (kind, decisions, cause): (_, &[_], _) = match refund.map(|refund| refund.state) {
            Some(RefundState::Withheld) => {
                let cause = "it came after the hold had ended, and found no place";
                ("late_payment", &[Seat, Refund, PaidByHand], cause.to_owned())
            }
            Some(RefundState::Failed) => {
                ("failed_refund", &[Refund, PaidByHand], refund?.failure.clone().unwrap_or(reason))
            }
            Some(RefundState::Twice { .. }) => {
                let cause =
                    "it was paid by hand and then by the provider, so the buyer has it twice";
                ("double_refund", &[Dismiss], cause.to_owned())
            }
            Some(_) if payment.method == Method::Cash => ("cash_refund", &[PaidByHand], reason),
            Some(_) if payment.method == Method::Imported => {
                ("imported_refund", &[PaidByHand], reason)
            }
            Some(_) => ("shop_refund", &[PaidByHand], reason),
            None => {
                let cause = match payment.reversal?.shortfall {
                    twice if twice.0 > 0 => format!(
                        "{} had been refunded, so the buyer has that twice",
                        currency.format(twice)
                    ),
                    _ => "it came back after the start, so the tickets may have been used".into(),
                };
                ("returned_debit", &[Dismiss], cause)
            }
        };
        let (trip, zone) =
            TripView::new(order.tickets.iter().rfind(|t| !t.is_tentative())?, catalog);
        let deadline = refund.filter(|refund| refund.state == RefundState::Withheld);
        let decisions = DECISIONS.iter().filter(|(_, decision)| decisions.contains(decision));
        Some(Task {
            task: order.trade_id(number.seller, attempt, message.refund).to_string(),
            kind: kind.to_owned(),
            order: number.to_string(),
            offer: trip.offer.to_owned(),
            method: payment.method.name().to_owned(),
            amount: currency.format(refund.map(|r| r.amount).or(payment.received)?).to_string(),
            currency: currency.code().to_owned(),
            since: zone.display(message.due).to_string(),
            deadline: deadline.map(|refund| zone.display(refund.at).to_string()),
            cause,
            decisions: decisions.map(|&(name, _)| name.to_owned()).collect(),
        })
    }
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
struct First {
    /// Without it, all are listed.
    #[param(value_type = Option<usize>, minimum = 1)]
    limit: Option<std::num::NonZeroUsize>,
}

/// List the money that waits for a person
#[utoipa::path(get, path = "/v1/tasks", tag = "staff", security(("staff" = ["sales", "finance"])),
    params(First),
    responses((status = 200, description = "Those of the member's sellers.", body = Tasks)))]
pub(super) async fn list_tasks(
    staff: Staff,
    State(app): AppState,
    uri: axum::http::Uri,
) -> Result<Response, Problem> {
    let First { limit } = crate::wire::parse_query(uri.query())?;
    let (seller, most) =
        (staff.seller().map(|id| id.as_str()), limit.map_or(usize::MAX, usize::from));
    let mut tasks = Vec::new();
    let listing =
        app.node.each_task(seller, most, |message, open| tasks.extend(Task::of(message, open)));
    listing.await.map_err(Problem::for_staff)?;
    Ok(json(StatusCode::OK, &Tasks { tasks }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Settling {
    /// One of the task's `decisions`.
    #[schema(examples("refund"))]
    decision: String,
}

/// Settle a task
///
/// Sending it again changes nothing. A clerk can report a refund of cash as `paid_by_hand`.
#[utoipa::path(post, path = "/v1/tasks/{id}", tag = "staff", request_body = Settling,
    security(("staff" = ["sales", "finance", "clerk"]), ("key" = [])),
    params(("id" = String, Path, description = "The `task`, or the `refund` that an order shows.")),
    responses((status = 200, description = "Its order.", body = OrderView)))]
pub(super) async fn settle_task(
    staff: Staff,
    State(app): AppState,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    PathId(id): PathId,
    body: Body,
) -> Result<Response, Problem> {
    let Settling { decision } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let &(name, decision) =
        DECISIONS.iter().find(|(name, _)| *name == decision).ok_or_else(|| {
            Problem::invalid(
                "decision",
                format!("use one of {}", DECISIONS.map(|d| d.0).join(", ")),
            )
        })?;
    trail::did(name);
    let task = TradeId::parse(id.trim()).ok_or(Refusal::NoSuchTask)?;
    let (number, attempt) = (task.payment.order.to_string(), task.payment.attempt);
    let act = |action| act(app, client, app.credential(&headers), &number, action);

    // The mark catches a mistyped order number, which would settle somebody else's money.
    let order = act(Action::Look).await?.order;
    let payment = order.payments.get(usize::from(attempt)).filter(|_| order.mark() == task.mark);
    let method = payment.ok_or(Refusal::NoSuchTask)?.method;
    if staff.role() == Role::Clerk && (method, decision) != (Method::Cash, Decision::PaidByHand) {
        return Err(not_for(Role::Clerk));
    }
    let refund = task.refund.map(|(index, _)| index);
    let open = act(Action::Decide { attempt, refund, decision }).await?;

    Ok(json(StatusCode::OK, &OrderView::of(&open)))
}
