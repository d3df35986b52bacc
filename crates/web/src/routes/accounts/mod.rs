//! Staff's accounts: signing in, one's own account, the team, and the access log.

mod entrance;
mod log;
mod own;
mod team;
mod throttle;

use axum::http::StatusCode;
use onsale_engine::values::Id;
use onsale_node::accounts::{AccountError, canonical_name, check_password};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::problem::Problem;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(entrance::welcome))
        .routes(routes!(entrance::set_up))
        .routes(routes!(entrance::choose_password))
        .routes(routes!(entrance::sign_in))
        .routes(routes!(own::me))
        .routes(routes!(own::sign_out))
        .routes(routes!(own::change_password))
        .routes(routes!(own::begin_totp))
        .routes(routes!(own::confirm_totp))
        .routes(routes!(own::end_totp))
        .routes(routes!(team::list_members, team::add_member))
        .routes(routes!(team::add_api_key))
        .routes(routes!(team::change_member))
        .routes(routes!(team::reset_password))
        .routes(routes!(team::remove_member))
        .routes(routes!(log::read_access_log))
}

impl From<AccountError> for Problem {
    fn from(error: AccountError) -> Problem {
        // None is a 401, which would send the console back to its sign-in page.
        let (status, code) = match error {
            AccountError::Node(error) => return error.into(),
            AccountError::UnknownMember => (StatusCode::NOT_FOUND, "unknown_member"),
            AccountError::NameTaken => (StatusCode::CONFLICT, "name_taken"),
            AccountError::TooManyMembers => (StatusCode::CONFLICT, "too_many_members"),
            AccountError::LastAdministrator => (StatusCode::CONFLICT, "last_administrator"),
            AccountError::NotAPerson => (StatusCode::CONFLICT, "not_a_person"),
            AccountError::WrongPassword => (StatusCode::FORBIDDEN, "wrong_password"),
            AccountError::CodeRequired => (StatusCode::FORBIDDEN, "totp_required"),
            AccountError::WrongCode => (StatusCode::FORBIDDEN, "wrong_totp"),
            AccountError::DeadLink => (StatusCode::FORBIDDEN, "dead_link"),
        };
        Problem::new(status, code, error.to_string())
    }
}

fn name_of(given: &str) -> Result<Id, Problem> {
    canonical_name(given).map_err(|cause| Problem::invalid("name", cause))
}

fn check_new_password(field: &str, password: &str) -> Result<(), Problem> {
    check_password(password).map_err(|cause| Problem::invalid(field, cause))
}
