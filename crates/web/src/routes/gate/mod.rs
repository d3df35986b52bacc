//! Tickets and the gate.

mod board;
mod checkpoint;
mod conflicts;
mod list;
mod scans;
mod tickets;

use axum::http::StatusCode;
use onsale_engine::GateRefusal;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(super) use self::tickets::IssuedTickets;
use crate::app::App;
use crate::problem::Problem;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(tickets::show_tickets))
        .routes(routes!(tickets::reissue))
        .routes(routes!(board::offers))
        .routes(routes!(scans::scan))
        .routes(routes!(scans::upload))
        .routes(routes!(list::offline_list))
        .routes(routes!(conflicts::list_conflicts))
        .routes(routes!(conflicts::dismiss))
}

impl From<GateRefusal> for Problem {
    fn from(refusal: GateRefusal) -> Problem {
        let (code, detail) = match refusal {
            GateRefusal::TurnedAway { fault, .. } => {
                (fault.name(), "This ticket does not admit here.".to_owned())
            }
            GateRefusal::NoTicket => ("no_ticket", "There is no such ticket.".to_owned()),
            GateRefusal::TicketUsed => (
                "ticket_used",
                "A ticket has been used at a gate. Only staff can refund it.".into(),
            ),
            GateRefusal::ReissueLimit { most } => {
                ("reissue_limit", format!("This ticket has had {most} new codes. Ask the seller."))
            }
        };
        Problem::new(StatusCode::CONFLICT, code, detail)
    }
}
