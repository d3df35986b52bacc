//! The words for the order desk's refusals.

use axum::http::StatusCode;
use onsale_engine::ServiceRefusal;

use super::Problem;

impl From<ServiceRefusal> for Problem {
    fn from(refusal: ServiceRefusal) -> Problem {
        let conflict =
            |code, detail: &'static str| Problem::new(StatusCode::CONFLICT, code, detail);
        match refusal {
            ServiceRefusal::HasNoSeat => Problem::invalid("ticket", "it has no numbered seat"),
            ServiceRefusal::NoSuchSeat => {
                let detail = "The ticket's class has no such seat.";
                Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "no_such_seat", detail).about("seat")
            }
            ServiceRefusal::SeatInUse => {
                conflict("seat_taken", "Somebody has this seat, or it is kept for the waitlist.")
                    .about("seat")
            }
            ServiceRefusal::NoFreeSeat => {
                conflict("no_free_seat", "No other seat of this class is free all the way.")
            }
            ServiceRefusal::NothingToResend => {
                conflict("nothing_to_resend", "As this order stands, its buyer gets no message.")
            }
            ServiceRefusal::ResendLimit => {
                conflict("resend_limit", "A message is sent again at most five times in a day.")
            }
            ServiceRefusal::NoPersonalData => {
                conflict("no_personal_data", "This order no longer has any personal data.")
            }
        }
    }
}
