//! What the routes on one order share: whoever calls, and the tickets and sums that they name.

use axum::extract::FromRequestParts;
use axum::http::{HeaderMap, StatusCode, request::Parts};
use axum::response::Response;
use onsale_engine::values::{Amount, OrderNumber};
use onsale_engine::{Action, Actor, Buyer};
use onsale_node::OpenOrder;

use super::PathId;
use super::orders::{act, actor_of};
use crate::app::{App, Credential};
use crate::limits::Client;
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::staff::{Role, needs_staff, not_for};
use crate::wire::json;

/// Somebody who says that they may open the order in the path. Each call checks that.
pub(super) struct Holder {
    pub app: &'static App,
    pub client: Client,
    id: String,
    headers: HeaderMap,
}

impl FromRequestParts<&'static App> for Holder {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &&'static App) -> Result<Self, Problem> {
        let PathId(id) = PathId::from_request_parts(parts, app).await?;
        let client = *parts.extensions.get().expect("each request has its client");
        Ok(Holder { app, client, id, headers: std::mem::take(&mut parts.headers) })
    }
}

impl Holder {
    pub fn credential(&self) -> Credential {
        self.app.credential(&self.headers)
    }

    /// Refuses members of staff who have none of these roles, and are no administrators.
    pub fn check_role(&self, roles: &[Role]) -> Result<(), Problem> {
        match self.credential() {
            Credential::Staff(member)
                if member.role != Role::Administrator && !roles.contains(&member.role) =>
            {
                Err(not_for(member.role))
            }
            _ => Ok(()),
        }
    }

    /// The order as `action` leaves it.
    pub async fn open(&self, action: Action) -> Result<OpenOrder, Problem> {
        act(self.app, self.client, self.credential(), &self.id, action).await
    }

    /// The order, and who has opened it.
    pub async fn look(&self) -> Result<(OpenOrder, Actor), Problem> {
        let open = self.open(Action::Look).await?;
        let actor = match self.credential() {
            Credential::Staff(member) => actor_of(self.app, &member, &Action::Look)?,
            Credential::Lapsed => return Err(needs_staff()),
            Credential::Key(key) => key.actor(),
            Credential::Secret(_) => {
                Actor::Buyer(Buyer { secret: open.order.keys.secret, confined_to: None })
            }
        };
        Ok((open, actor))
    }

    /// Answers with the order.
    pub async fn act(&self, action: Action) -> Result<Response, Problem> {
        Ok(json(StatusCode::OK, &OrderView::of(&self.open(action).await?)))
    }
}

/// The order and the index in a ticket's name, like `KDR000000042-1`.
pub(super) fn ticket_named(name: &str) -> Option<(OrderNumber, u8)> {
    let (order, ordinal) = name.trim().rsplit_once('-')?;
    let index = ordinal.parse::<usize>().ok()?.checked_sub(1)?;
    Some((OrderNumber::parse(order)?, index.try_into().ok()?))
}

/// The index of the ticket that a request names in `field`.
pub(super) fn ticket_index(open: &OpenOrder, field: &str, name: &str) -> Result<u8, Problem> {
    match ticket_named(name) {
        Some((order, index))
            if order == open.number && usize::from(index) < open.order.tickets.len() =>
        {
            Ok(index)
        }
        _ => {
            let cause = "this order has no such ticket; give its `ticket` as the order shows it";
            Err(Problem::invalid(field, cause))
        }
    }
}

/// The same for a request's `tickets`.
pub(super) fn ticket_indexes(
    open: &OpenOrder,
    named: Option<&[String]>,
) -> Result<Option<Vec<u8>>, Problem> {
    let Some(named) = named else { return Ok(None) };
    if named.is_empty() {
        return Err(Problem::invalid("tickets", "name at least one, or leave this out for all"));
    }
    let indexes = named
        .iter()
        .enumerate()
        .map(|(at, ticket)| ticket_index(open, &format!("tickets[{at}]"), ticket));
    indexes.collect::<Result<_, _>>().map(Some)
}

/// An amount that a buyer has agreed to, which may have a minus.
pub(super) fn agreed(
    open: &OpenOrder,
    field: &str,
    text: Option<&str>,
) -> Result<Option<Amount>, Problem> {
    let Some(text) = text else { return Ok(None) };
    let (currency, unsigned) = (open.order.currency, text.trim().strip_prefix('-'));
    let amount =
        currency.parse(unsigned.unwrap_or(text)).map_err(|e| Problem::invalid(field, e))?;
    Ok(Some(if unsigned.is_some() { Amount::ZERO - amount } else { amount }))
}
