//! Bodies and queries in, JSON out.

use std::borrow::Cow;
use std::cell::RefCell;
use std::time::Duration;

use axum::BoxError;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use onsale_catalog::Sheet;

use futures_util::FutureExt;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Frame;

use jiff::fmt::StdIoWrite;
use jiff::fmt::temporal::DateTimePrinter;

use onsale_engine::values::{Amount, Currency, ShortText, Time, Zone};
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use crate::problem::Problem;

pub(crate) const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

pub(crate) trait RequestBody: HttpBody<Data = Bytes, Error: Into<BoxError>> + Unpin {}

impl<B: HttpBody<Data = Bytes, Error: Into<BoxError>> + Unpin> RequestBody for B {}

/// How much a body may hold, and how long it may take to arrive.
#[derive(Clone, Copy)]
pub(crate) struct BodyLimit {
    pub bytes: usize,
    pub time: Duration,
}

impl BodyLimit {
    pub const FORM: BodyLimit = BodyLimit { bytes: 32 << 10, time: Duration::from_secs(10) };
    /// A CSV, xlsx or NDJSON file.
    pub const SHEET: BodyLimit =
        BodyLimit { bytes: Sheet::MAX_BYTES, time: Duration::from_secs(300) };

    fn too_large(self) -> Problem {
        let detail = format!("The body is larger than {} bytes.", self.bytes);
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail)
    }

    pub fn check(self, bytes: usize) -> Result<(), Problem> {
        if bytes > self.bytes { Err(self.too_large()) } else { Ok(()) }
    }

    pub async fn read(self, body: impl RequestBody) -> Result<Bytes, Problem> {
        let expected = body.size_hint().lower().try_into().unwrap_or(usize::MAX);
        self.check(expected)?;
        // A form nearly always comes in one piece with its head, and then needs no timer.
        let mut body = Limited::new(body, self.bytes);
        let first =
            match body.frame().now_or_never().flatten().map(|frame| frame.map(Frame::into_data)) {
                Some(Ok(Ok(all))) if body.is_end_stream() => return Ok(all),
                Some(Ok(data)) => Ok(data.unwrap_or_default()),
                Some(Err(error)) => Err(error),
                None => Ok(Bytes::new()),
            };
        let rest = async {
            let mut all = Vec::with_capacity(expected);
            all.extend_from_slice(&first?);
            while let Some(frame) = body.frame().await {
                all.extend_from_slice(&frame?.into_data().unwrap_or_default());
            }
            Ok::<_, BoxError>(all)
        };
        match Box::pin(tokio::time::timeout(self.time, rest)).await {
            Ok(Ok(all)) => Ok(all.into()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => Err(self.too_large()),
            Ok(Err(error)) => Err(Problem::malformed(format!("The body is broken: {error}."))),
            Err(_) => {
                let detail = format!("The body took over {} s to arrive.", self.time.as_secs());
                Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "too_slow", detail))
            }
        }
    }
}

pub(crate) fn parse_json<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, Problem> {
    let text = std::str::from_utf8(body)
        .map_err(|error| Problem::malformed(format!("The body is not UTF-8: {error}.")))?;
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).map_err(|error| {
        if !error.is_data() {
            return Problem::malformed(format!("The body is not JSON: {error}."));
        }
        // Keeping track of the path costs time, so only a failed form is parsed that way.
        let mut again = serde_json::Deserializer::from_str(text);
        let path = serde_path_to_error::deserialize::<_, T>(&mut again).err();
        field_problem(path.map(|error| error.path().to_string()).unwrap_or_default(), &error)
    })
}

/// For a body that may be left out.
pub(crate) fn parse_optional_json<'a, T: Deserialize<'a> + Default>(
    body: &'a [u8],
) -> Result<T, Problem> {
    let given: Option<T> = if body.trim_ascii().is_empty() { None } else { parse_json(body)? };
    Ok(given.unwrap_or_default())
}

pub(crate) fn parse_query<'a, T: Deserialize<'a>>(query: Option<&'a str>) -> Result<T, Problem> {
    let query = query.unwrap_or_default();
    serde_urlencoded::from_str(query).map_err(|error| {
        let again = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
        let path = serde_path_to_error::deserialize::<_, T>(again).err();
        field_problem(path.map(|error| error.path().to_string()).unwrap_or_default(), &error)
    })
}

/// A request's `limit`, or else `usual`.
pub(crate) fn page_size(limit: Option<usize>, usual: usize, most: usize) -> Result<usize, Problem> {
    let size = Some(limit.unwrap_or(usual)).filter(|size| (1..=most).contains(size));
    size.ok_or_else(|| Problem::invalid("limit", format_args!("give 1 to {most}")))
}

fn field_problem(path: String, error: &dyn std::fmt::Display) -> Problem {
    let message = error.to_string();
    // The path of a missing field ends at the object that lacks it.
    let missing = message.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
    match (path.trim_matches('.'), missing) {
        ("", Some(name)) => Problem::invalid(name, "is required"),
        (path, Some(name)) => Problem::invalid(format!("{path}.{name}"), "is required"),
        ("", None) => Problem::malformed(format!("The request is not as expected: {message}.")),
        (path, None) => Problem::invalid(path, message),
    }
}

pub(crate) fn json(status: StatusCode, value: &impl Serialize) -> Response {
    encoded(status, const { HeaderValue::from_static("application/json") }, value)
}

/// The header has whole seconds, so it is rounded up.
pub(crate) fn with_retry(mut response: Response, after_ms: Option<u32>) -> Response {
    response
        .headers_mut()
        .extend(after_ms.map(|ms| (header::RETRY_AFTER, ms.div_ceil(1000).into())));
    response
}

pub(crate) fn encoded(
    status: StatusCode,
    content_type: HeaderValue,
    value: &impl Serialize,
) -> Response {
    // One buffer that stays in the cache, and a copy of the exact size, beat a guessed size.
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());
    let body = BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        buffer.shrink_to(1 << 20);
        // It writes short strings over twice as fast as `serde_json`, and replies are little else.
        sonic_rs::to_writer(&mut *buffer, value).expect("replies can be written as JSON");
        Bytes::copy_from_slice(buffer)
    });
    let mut response = Response::new(Body::from(body));
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, content_type);
    // Orders are private, and counts and catalogs change from one moment to the next.
    response
        .headers_mut()
        .insert(header::CACHE_CONTROL, const { HeaderValue::from_static("no-store") });
    response
}

/// Text that borrows from the request where it can, also inside an `Option`.
#[derive(Deserialize, ToSchema)]
#[schema(value_type = String)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl std::ops::Deref for Text<'_> {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

pub(crate) fn as_text<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(text)
}

/// Decimal text with exactly its currency's decimals.
#[derive(Clone, Copy, Serialize, ToSchema)]
#[schema(value_type = String, examples("553.00"))]
pub(crate) struct Money(#[serde(serialize_with = "as_text")] pub ShortText);

impl Money {
    pub fn of(currency: Currency, amount: Amount) -> Money {
        Money(currency.format(amount))
    }
}

/// RFC 3339, in the zone of the event or the stop.
#[derive(Clone, Copy, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub(crate) struct LocalTime(Printed);

/// The text, and its length.
#[derive(Clone, Copy)]
struct Printed([u8; 32], usize);

impl LocalTime {
    pub fn at(time: Time, zone: &Zone) -> LocalTime {
        let (time, printer) = (time.timestamp(), DateTimePrinter::new());
        LocalTime::print(|out| {
            printer.print_timestamp_with_offset(&time, zone.rules().to_offset(time), out)
        })
    }

    pub fn utc(time: Time) -> LocalTime {
        LocalTime::print(|out| DateTimePrinter::new().print_timestamp(&time.timestamp(), out))
    }

    fn print(
        print: impl FnOnce(&mut StdIoWrite<&mut [u8]>) -> Result<(), jiff::Error>,
    ) -> LocalTime {
        let mut bytes = [0; 32];
        let mut out = StdIoWrite(&mut bytes[..]);
        print(&mut out).expect("a time in whole seconds fits");
        let unused = out.0.len();
        LocalTime(Printed(bytes, bytes.len() - unused))
    }

    pub fn text(&self) -> &str {
        let Printed(bytes, len) = &self.0;
        std::str::from_utf8(&bytes[..*len]).expect("it is ASCII")
    }

    /// For people, like `2030-03-01 06:00`.
    pub fn minute(&self) -> String {
        self.text().get(.."2030-03-01T06:00".len()).unwrap_or_default().replace('T', " ")
    }
}

impl Serialize for LocalTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.text())
    }
}
