//! Which requests a node serves. Keeping buyers off the nodes that take payment notices and staff's
//! calls lets those through in any rush.

use axum::http::StatusCode;

use crate::paths::{is_console, is_payment_notice};
use crate::problem::Problem;
use crate::staff::needs_staff;

#[derive(Clone, Copy, PartialEq)]
pub struct Roles {
    pub buy: bool,
    pub payments: bool,
    pub console: bool,
}

impl Default for Roles {
    fn default() -> Roles {
        Roles { buy: true, payments: true, console: true }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Caller {
    Public,
    Member,
    /// A member's browser follows a link: to a download, or on the buyer's page.
    MembersBrowser,
}

impl Roles {
    pub(crate) fn check(self, path: &str, caller: Caller) -> Result<(), Problem> {
        if self == Roles::default()
            || matches!(
                path,
                "/healthz"
                    | "/metrics"
                    | "/openapi.json"
                    | "/v1/alerts"
                    | "/v1/cluster"
                    | "/v1/live"
                    | "/v1/time"
            )
        {
            return Ok(());
        }
        let (has_role, role) = if is_payment_notice(path) {
            (self.payments, "payments")
        } else if caller == Caller::Member || is_console(path) {
            (self.console, "console")
        } else if self.console && caller == Caller::MembersBrowser {
            return Ok(());
        } else if self.console && !self.buy {
            return Err(needs_staff());
        } else {
            (self.buy, "buy")
        };
        let misdirected = || {
            let detail =
                format!("This node does not have the role `{role}`. Send this to one that does.");
            Problem::new(StatusCode::MISDIRECTED_REQUEST, "wrong_role", detail)
        };
        has_role.then_some(()).ok_or_else(misdirected)
    }
}
