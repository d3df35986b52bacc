//! Errors as RFC 9457 problems, each with a stable code.

mod booking;
mod refusals;
mod service;

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use onsale_engine::Refusal;
use onsale_node::NodeError;
use serde::Serialize;
use utoipa::ToSchema;

use crate::limits::Limit;
use crate::wire::{LocalTime, encoded};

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
    /// With `sold_out`: when the next timed wave goes on sale.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_wave_at: Option<LocalTime>,
    /// With `sold_out`: the stops where a form with `change_seats` would change seats.
    #[serde(skip_serializing_if = "Option::is_none")]
    seat_change_at: Option<Vec<String>>,
    /// With `rate_limited`: which limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
    /// With `strands_tickets`: how many.
    #[serde(skip_serializing_if = "Option::is_none")]
    tickets: Option<u64>,
    #[serde(skip)]
    retry_after: Option<Duration>,
    #[serde(skip)]
    is_telling: bool,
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

    /// See [`onsale_engine::Refusal::is_telling`].
    pub fn is_telling(&self) -> bool {
        self.0.is_telling
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.0.status).expect("it was made from a status")
    }

    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    pub fn body(&self) -> &ProblemBody {
        &self.0
    }

    pub fn to_json(&self) -> String {
        sonic_rs::to_string(&self.0).expect("a problem can be written as JSON")
    }

    pub fn malformed(detail: String) -> Problem {
        Problem::new(StatusCode::BAD_REQUEST, "invalid_form", detail)
    }

    pub fn invalid(field: impl Into<String>, cause: impl Display) -> Problem {
        let field = field.into();
        let detail = format!("{field}: {cause}");
        Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_form", detail).about(field)
    }

    pub fn invalid_file(detail: impl Display) -> Problem {
        Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_file", detail.to_string())
    }

    /// What [`Problem::invalid`] was given, if it made this one.
    pub fn field_and_cause(&self) -> Option<(&str, &str)> {
        let field = self.0.field.as_deref()?;
        Some((field, self.0.detail.strip_prefix(field)?.strip_prefix(": ")?))
    }

    pub fn rate_limited(limit: Limit, wait: Duration) -> Problem {
        let (name, detail) = limit.in_words();
        Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail)
            .with(|problem| (problem.limit, problem.retry_after) = (Some(name), Some(wait)))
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
            NodeError::Refused(Refusal::UnknownOrder) => {
                let detail = "No order has this number or form id.";
                Problem::new(StatusCode::NOT_FOUND, "unknown_order", detail)
            }
            other => other.into(),
        }
    }
}

impl From<NodeError> for Problem {
    fn from(error: NodeError) -> Problem {
        match error {
            NodeError::Invalid(fault) => Problem::invalid(fault.0, fault.1),
            NodeError::Refused(refusal) => {
                let is_telling = refusal.is_telling();
                Problem::from(refusal).with(|problem| problem.is_telling = is_telling)
            }
            NodeError::Busy | NodeError::TablesBusy => Problem::overloaded(
                "The server is busy. Send this again shortly.",
                Duration::from_secs(1),
            ),
            NodeError::Unnumbered => Problem::overloaded(
                "The form is stored, but has no order number yet. Send this again shortly.",
                Duration::from_secs(1),
            ),
            NodeError::Store(error) => {
                let cause = error.public_cause();
                let detail =
                    format!("The server cannot use its store: {cause}. Send this again later.");
                Problem::overloaded(detail, Duration::from_secs(5))
            }
            NodeError::OtherSeller => Problem::new(
                StatusCode::FORBIDDEN,
                "other_seller",
                "This key is for another seller's offers.",
            ),
            NodeError::WhichSeller(all) if all.is_empty() => {
                Problem::invalid("seller", "there is none yet; apply a catalog first")
            }
            NodeError::WhichSeller(all) => {
                let names: Vec<_> = all.iter().map(|id| id.as_str()).collect();
                Problem::invalid("seller", format_args!("name one of {}", names.join(", ")))
            }
            NodeError::NoService(service) => Problem::new(
                StatusCode::NOT_FOUND,
                "no_service",
                format!("This server has no {service}."),
            ),
            NodeError::Service(error) => {
                tracing::warn!(error = error.to_string(), "an outside service failed");
                Problem::overloaded(
                    "An outside service did not answer. Try again shortly.",
                    Duration::from_secs(10),
                )
            }
            NodeError::EditedMeanwhile => Problem::new(
                StatusCode::CONFLICT,
                "edited_meanwhile",
                "This has been changed since it was read. Read it again. Nothing was changed.",
            ),
            NodeError::BadCatalog(detail) => {
                Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_catalog", detail)
            }
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = self.status();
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
