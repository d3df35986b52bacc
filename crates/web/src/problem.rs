//! Errors as RFC 9457 problems, each with a stable code.

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use onsale_engine::Refusal;
use onsale_engine::stock::Stranded;
use onsale_node::NodeError;
use serde::Serialize;
use utoipa::ToSchema;

use crate::wire::{LocalTime, encoded};

const STRANDED_TOLD: usize = 10;

/// Boxed, so that results stay small.
pub(crate) struct Problem(Box<ProblemBody>);

#[derive(Default, Serialize, ToSchema)]
#[schema(as = Problem)]
pub(crate) struct ProblemBody {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// Stable; act on this.
    #[schema(examples("sold_out"))]
    code: &'static str,
    /// For people; it may change.
    detail: Cow<'static, str>,
    /// The part of the request that is at fault, like `attendees[0].document.number`.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    /// With `form_expired`: the server's time.
    #[serde(skip_serializing_if = "Option::is_none")]
    now: Option<LocalTime>,
    /// With `not_on_sale`, before the sale.
    #[serde(skip_serializing_if = "Option::is_none")]
    opens_at: Option<LocalTime>,
    /// With `sold_out`: when the first unpaid hold runs out.
    #[serde(skip_serializing_if = "Option::is_none")]
    may_return_at: Option<LocalTime>,
    /// With `strands_tickets`: how many.
    #[serde(skip_serializing_if = "Option::is_none")]
    tickets: Option<u64>,
    #[serde(skip)]
    retry_after: Option<Duration>,
}

impl Problem {
    pub fn new(
        status: StatusCode,
        code: &'static str,
        detail: impl Into<Cow<'static, str>>,
    ) -> Problem {
        Problem(Box::new(ProblemBody {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code,
            detail: detail.into(),
            ..ProblemBody::default()
        }))
    }

    fn with(mut self, change: impl FnOnce(&mut ProblemBody)) -> Problem {
        change(&mut self.0);
        self
    }

    pub fn about(self, field: impl Into<String>) -> Problem {
        self.with(|problem| problem.field = Some(field.into()))
    }

    pub fn code(&self) -> &'static str {
        self.0.code
    }

    pub fn malformed(detail: String) -> Problem {
        Problem::new(StatusCode::BAD_REQUEST, "invalid_form", detail)
    }

    pub fn invalid(field: impl Into<String>, cause: impl Display) -> Problem {
        let field = field.into();
        let detail = format!("{field}: {cause}");
        Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_form", detail).about(field)
    }

    pub fn rate_limited(wait: Duration) -> Problem {
        let detail = "Too many refused attempts have come from your network. Try again later.";
        Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail)
            .with(|problem| problem.retry_after = Some(wait))
    }

    pub fn overloaded(detail: impl Into<Cow<'static, str>>, wait: Duration) -> Problem {
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, "overloaded", detail)
            .with(|problem| problem.retry_after = Some(wait))
    }

    /// For staff, who may see where the store is.
    pub fn for_staff(error: NodeError) -> Problem {
        match error {
            NodeError::Store(error) => {
                Problem::overloaded(error.to_string(), Duration::from_secs(5))
            }
            other => other.into(),
        }
    }
}

impl From<NodeError> for Problem {
    fn from(error: NodeError) -> Problem {
        match error {
            NodeError::Refused(refusal) => refusal.into(),
            NodeError::Busy => Problem::overloaded(
                "The server is busy. Send this again shortly.",
                Duration::from_secs(1),
            ),
            NodeError::Store(error) => {
                let cause = error.public_cause();
                let detail =
                    format!("The server cannot use its store: {cause}. Send this again later.");
                Problem::overloaded(detail, Duration::from_secs(5))
            }
            NodeError::BadCatalog(detail) => {
                Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_catalog", detail)
            }
        }
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Problem {
        let conflict =
            |code, detail: &'static str| Problem::new(StatusCode::CONFLICT, code, detail);
        let unknown =
            |code, detail: &'static str| Problem::new(StatusCode::NOT_FOUND, code, detail);
        let local = |told: Option<_>| told.map(|(time, zone)| LocalTime::at(time, &zone));
        match refusal {
            Refusal::FormExpired { now } => {
                let detail = format!("issued_at is over an hour from the server's time, {now}.");
                Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "form_expired", detail)
                    .about("issued_at")
                    .with(|problem| problem.now = Some(LocalTime::utc(now)))
            }
            Refusal::FormReused => {
                conflict("form_reused", "This form_id was used for another form. Make a new one.")
            }
            Refusal::Throttled => Problem::rate_limited(Duration::from_secs(1)),
            Refusal::UnknownOffer => unknown("unknown_offer", "There is no such offer."),
            Refusal::UnknownClass => Problem::invalid("class", "this offer has no such class"),
            Refusal::RouteMissing => Problem::invalid("from", "a train needs `from` and `to`"),
            Refusal::RouteOnEvent => Problem::invalid("from", "only a train takes `from` and `to`"),
            Refusal::RouteNotServed => Problem::invalid(
                "to",
                "this train does not carry passengers from `from` to `to`; give both, and any \
                 `train`, as a journey gave them",
            ),
            Refusal::TooManyAttendees { most } => {
                Problem::invalid("attendees", format_args!("one order takes at most {most}"))
            }
            Refusal::AmountLimit { most, currency } => {
                let (most, code) = (currency.format(most), currency.code());
                let detail = format!("One order may cost at most {most} {code}.");
                Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "amount_limit", detail)
                    .about("attendees")
            }
            Refusal::NotOnSale { opens_at } => {
                let detail = if opens_at.is_some() {
                    "The sale has not opened."
                } else {
                    "The sale has closed."
                };
                conflict("not_on_sale", detail).with(|problem| problem.opens_at = local(opens_at))
            }
            Refusal::SoldOut { may_return_at } => conflict("sold_out", "Too few places are left.")
                .with(|problem| problem.may_return_at = local(may_return_at)),
            Refusal::PersonLimit => {
                conflict("person_limit", "An attendee would have more tickets than one person may.")
            }
            Refusal::TripConflict => {
                conflict("trip_conflict", "An attendee cannot take this journey.")
            }
            Refusal::UnpaidLimit { most } => {
                let detail =
                    format!("This contact has {most} unpaid orders. Pay or cancel one first.");
                Problem::new(StatusCode::CONFLICT, "unpaid_limit", detail)
            }
            Refusal::UnknownOrder => unknown(
                "unknown_order",
                "No order has these details and this secret (Authorization: Bearer SECRET).",
            ),
            Refusal::UnknownPayment => unknown("unknown_payment", "There is no such payment."),
            Refusal::NotPayable => conflict("not_payable", "Only a held order can be paid."),
            Refusal::TooManyPayments => {
                conflict("too_many_payments", "Too many payments were started. Finish one of them.")
            }
            Refusal::TooLate => {
                conflict("too_late", "It has started, so only the seller can refund this order.")
            }
            Refusal::CatalogMoved => {
                conflict("catalog_moved", "The catalog changed meanwhile. Apply the file again.")
            }
            Refusal::Strands(stranded) => strands_tickets(&stranded),
        }
    }
}

fn strands_tickets(stranded: &[Stranded]) -> Problem {
    let tickets: u64 = stranded.iter().map(|lost| u64::from(lost.tickets)).sum();
    let noun = if tickets == 1 { "ticket" } else { "tickets" };
    let mut detail = format!("This change would strand {tickets} {noun}:");
    for Stranded { pool, tickets, cause } in stranded.iter().take(STRANDED_TOLD) {
        detail += &format!("\n  {tickets} of {}, class {}: {cause}", pool.offer, pool.pool);
    }
    if stranded.len() > STRANDED_TOLD {
        detail += &format!("\n  and more in {} other classes", stranded.len() - STRANDED_TOLD);
    }
    detail += "\nNothing was changed.";
    Problem::new(StatusCode::CONFLICT, "strands_tickets", detail)
        .with(|problem| problem.tickets = Some(tickets))
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.status).expect("it was made from a status");
        let content_type = const { HeaderValue::from_static("application/problem+json") };
        let mut response = encoded(status, content_type, &self.0);
        if let Some(wait) = self.0.retry_after {
            let seconds = wait.as_millis().div_ceil(1000).max(1) as u64;
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
