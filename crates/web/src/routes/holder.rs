//! What refunds and changes share: whoever asks for one, and the order as they last saw it.

use axum::extract::FromRequestParts;
use axum::http::{HeaderMap, StatusCode, request::Parts};
use axum::response::Response;
use onsale_engine::values::Amount;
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

    /// The order, and who has opened it.
    pub async fn look(&self) -> Result<(OpenOrder, Actor), Problem> {
        let open = act(self.app, self.client, self.credential(), &self.id, Action::Look).await?;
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
        let open = act(self.app, self.client, self.credential(), &self.id, action).await?;
        Ok(json(StatusCode::OK, &OrderView::of(&open)))
    }
}

/// The indexes of the tickets that a request names.
pub(super) fn ticket_indexes(
    open: &OpenOrder,
    named: Option<&[String]>,
) -> Result<Option<Vec<u8>>, Problem> {
    let Some(named) = named else { return Ok(None) };
    if named.is_empty() {
        return Err(Problem::invalid("tickets", "name at least one, or leave this out for all"));
    }
    let index_of = |ticket: &str| {
        let (order, index) = super::gate::ticket_named(ticket)?;
        (order == open.number && usize::from(index) < open.order.tickets.len()).then_some(index)
    };
    let indexes = named.iter().enumerate().map(|(at, ticket)| {
        let cause = "this order has no such ticket; give its `ticket` as the order shows it";
        index_of(ticket).ok_or_else(|| Problem::invalid(format!("tickets[{at}]"), cause))
    });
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
