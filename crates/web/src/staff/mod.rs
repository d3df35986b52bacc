//! A member of staff as routes see them: who they are, and whose things they may touch.

mod guard;
pub(crate) mod session;
pub(crate) mod trail;

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::{StatusCode, request::Parts};
use onsale_engine::values::{Id, OrderNumber};
use onsale_engine::{Action, Actor, Refusal};
use onsale_node::NodeError;
use onsale_node::accounts::Member;
pub(crate) use onsale_node::accounts::Role;

pub(crate) use self::guard::{Rules, guarded};
use self::trail::Trail;
use crate::app::App;
use crate::problem::Problem;

/// Somebody whom the route's `security` admits. As a route's first argument, it is checked first.
#[derive(Clone)]
pub(crate) struct Staff(Arc<Trail>);

impl FromRequestParts<&'static App> for Staff {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &&'static App) -> Result<Staff, Problem> {
        parts.extensions.get().cloned().ok_or_else(needs_staff)
    }
}

pub(crate) fn needs_staff() -> Problem {
    let detail = "This is for staff. Sign in, or send an API key or the administrator's token, \
                  which is the server's ONSALE_ADMIN_TOKEN.";
    Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail)
}

pub(crate) fn not_for(role: Role) -> Problem {
    let detail = format!("The role `{}` may not do this.", role.name());
    Problem::new(StatusCode::FORBIDDEN, "forbidden", detail)
}

fn other_seller() -> Problem {
    Problem::new(StatusCode::FORBIDDEN, "other_seller", "This belongs to another seller.")
}

impl Staff {
    /// For a route that is not only for staff, and so declares no roles.
    pub fn having(role: Role) -> Result<Staff, Problem> {
        let staff = trail::current().map(Staff).ok_or_else(needs_staff)?;
        let is_allowed = [role, Role::Administrator].contains(&staff.role());
        if is_allowed { Ok(staff) } else { Err(not_for(staff.role())) }
    }

    pub fn member(&self) -> &Member {
        &self.0.member
    }

    pub fn name(&self) -> &str {
        &self.member().name
    }

    pub fn role(&self) -> Role {
        self.member().role
    }

    /// None for all sellers.
    pub fn seller(&self) -> Option<&Id> {
        self.member().seller.as_ref()
    }

    pub fn may_see(&self, seller: &str) -> bool {
        self.member().may_see(seller)
    }

    /// This and the next four also tell the log which seller the call concerns.
    pub fn check_seller(&self, seller: &str) -> Result<(), Problem> {
        self.may_see(seller).then(|| self.0.concerns(seller)).ok_or_else(other_seller)
    }

    /// `id` is an event, a timetable, a run or an exam.
    pub fn check_offer(&self, id: &str) -> Result<(), Problem> {
        self.check_seller(&self.0.app.node.seller_of(id)?.seller.id)
    }

    /// Another seller's order is as good as unknown.
    pub fn check_order(&self, number: OrderNumber) -> Result<(), Problem> {
        let handle = self.0.app.node.seller(number.seller);
        let is_own = handle.is_some_and(|handle| self.check_seller(&handle.seller.id).is_ok());
        is_own.then_some(()).ok_or_else(|| Problem::for_staff(Refusal::UnknownOrder.into()))
    }

    /// The one that is named, or else the member's own, or else the only one.
    pub fn choose_seller(&self, named: Option<&str>) -> Result<Id, Problem> {
        let named = named.or(self.seller().map(Id::as_str));
        named
            .map(|named| self.may_see(named).then_some(()).ok_or_else(other_seller))
            .transpose()?;
        let seller = self.0.app.node.named_seller(named).map_err(|error| match error {
            NodeError::WhichSeller(mut all) => {
                all.retain(|seller| self.may_see(seller));
                NodeError::WhichSeller(all)
            }
            other => other,
        })?;
        self.check_seller(&seller.seller.id).map(|()| seller.seller.id.clone())
    }

    /// The one that is named, or else the member's own. None stands for all.
    pub fn narrow_to(&self, named: Option<String>) -> Result<Option<String>, Problem> {
        let seller = named.or_else(|| self.seller().map(ToString::to_string));
        seller.as_deref().map(|seller| self.check_seller(seller)).transpose()?;
        Ok(seller)
    }

    /// The number of an order that may also be named by its form id.
    pub async fn find_order(&self, id: &str) -> Result<OrderNumber, Problem> {
        let found = self.0.app.node.act_for(self.member(), id, Actor::Staff, Action::Look).await;
        let number = found.map_err(Problem::for_staff)?.number;
        self.0.note_order(number);
        Ok(number)
    }

    /// For what concerns the whole server.
    pub fn check_all_sellers(&self) -> Result<(), Problem> {
        let detail = "This concerns the whole server, so it is for members of all sellers.";
        let refusal = |_| Problem::new(StatusCode::FORBIDDEN, "other_seller", detail);
        self.seller().map(refusal).map_or(Ok(()), Err)
    }

    /// Tells the log what the call is about, in place of the ids in its path. Never personal data.
    pub fn note(&self, subject: impl std::fmt::Display) {
        self.0.note(subject.to_string());
    }

    /// Logs a view of personal data. Call it before any is sent.
    pub async fn saw(&self, subject: &str) -> Result<(), Problem> {
        self.0.record_view(subject).await
    }

    /// The same, once for each seller, so that each one's administrators see it.
    pub async fn saw_of(&self, sellers: &[Id], subject: &str) -> Result<(), Problem> {
        for seller in sellers.iter().collect::<std::collections::BTreeSet<_>>() {
            self.0.concerns(seller);
            self.saw(subject).await?;
        }
        Ok(())
    }
}
