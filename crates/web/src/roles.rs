//! Which requests a node serves. Keeping buyers off the nodes that take payment notices and staff's
//! calls lets those through in any rush.

use axum::http::{HeaderMap, StatusCode};

use crate::app::App;
use crate::problem::Problem;
use crate::routes::needs_administrator;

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

pub(crate) fn is_payment_notice(path: &str) -> bool {
    ["/v1/notices/", "/v1/shop/", "/v1/test/payments/"].iter().any(|start| path.starts_with(start))
}

impl Roles {
    pub(crate) fn check(self, app: &App, path: &str, headers: &HeaderMap) -> Result<(), Problem> {
        if self == Roles::default()
            || matches!(
                path,
                "/healthz"
                    | "/metrics"
                    | "/openapi.json"
                    | "/v1/alerts"
                    | "/v1/cluster"
                    | "/v1/time"
            )
        {
            return Ok(());
        }
        let (has_role, role) = if is_payment_notice(path) {
            (self.payments, "payments")
        } else if app.is_administrator(headers) {
            (self.console, "console")
        } else if self.console && !self.buy {
            return Err(needs_administrator());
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
