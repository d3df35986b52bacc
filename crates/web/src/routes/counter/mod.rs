//! What a counter needs beyond the routes on orders.

mod print;
mod shifts;

use axum::http::StatusCode;
use onsale_engine::{CounterRefusal, VOID_SECONDS};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::problem::Problem;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(print::print_tickets))
        .routes(routes!(shifts::own_shift))
        .routes(routes!(shifts::list_shifts, shifts::open_shift))
        .routes(routes!(shifts::cash_up))
}

impl From<CounterRefusal> for Problem {
    fn from(refusal: CounterRefusal) -> Problem {
        let (code, detail) = match refusal {
            CounterRefusal::ShiftIsOpen => {
                ("shift_is_open", "You have a shift already. Cash it up first.".to_owned())
            }
            CounterRefusal::ShiftIsOver => ("shift_is_over", "That shift is not open.".to_owned()),
            CounterRefusal::NotVoidable => {
                let detail = format!(
                    "A clerk can waive the fee only on their own cash sale of the last {} minutes, \
                     unchanged and unused. Other staff can waive any.",
                    VOID_SECONDS / 60
                );
                return Problem::new(StatusCode::FORBIDDEN, "staff_only", detail);
            }
        };
        Problem::new(StatusCode::CONFLICT, code, detail)
    }
}
