//! Admission cards and sign-in sheets, as pages to print that need no other file.

use std::io::Write;
use std::time::Duration;

use askama::Template;
use axum::extract::State;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use onsale_engine::Refusal;
use onsale_engine::catalog::{Exam, ExamRoom, Legs};
use onsale_node::{NodeError, OpenOrder};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Applicant, office};
use crate::app::App;
use crate::problem::Problem;
use crate::routes::holder::Holder;
use crate::routes::{AppState, PathId};
use crate::staff::{Role, Staff};
use crate::stream::streamed;
use crate::wire::{LocalTime, parse_query};

const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'";
const DESKS_ON_A_SHEET: usize = 30;

#[derive(Clone, Copy)]
enum Paper {
    Cards,
    Sheets,
}

/// The start of a document. What follows needs no closing tag, so it can be split by room.
#[derive(Template)]
#[template(path = "exam/head.html")]
struct Head<'a> {
    exam: &'a Exam,
    title: &'static str,
}

#[derive(Template)]
#[template(path = "exam/card.html")]
struct Card<'a> {
    exam: &'a Exam,
    room: &'a ExamRoom,
    one: &'a Candidate<'a>,
    is_test: bool,
}

#[derive(Template)]
#[template(path = "exam/sheet.html")]
struct SignInSheet<'a> {
    exam: &'a Exam,
    room: &'a ExamRoom,
    candidates: &'a [Candidate<'a>],
    in_room: usize,
    page: usize,
    pages: usize,
    is_test: bool,
}

struct Candidate<'a> {
    who: Applicant<'a>,
    order: String,
    desk: u16,
    starts: String,
    /// As a URL that holds it.
    photo: Option<String>,
}

impl<'a> Candidate<'a> {
    async fn of(app: &App, open: &'a OpenOrder) -> Result<Candidate<'a>, NodeError> {
        let who = Applicant::of(open);
        let starts = open
            .catalog
            .offer(who.post)
            .map(|offer| LocalTime::at(offer.starts(Legs::ONLY), offer.first_zone()).minute());
        let photo = app.node.photo(open).await?.map(|photo| {
            format!("data:{};base64,{}", photo.media_type, BASE64_STANDARD.encode(photo.bytes))
        });
        Ok(Candidate {
            who,
            order: open.number.to_string(),
            desk: open.order.desk().map_or(0, |(_, desk)| desk.number),
            starts: starts.unwrap_or_default(),
            photo,
        })
    }

    /// It blocks. A long print job should outlast a moment in which applicants fetch their cards.
    fn patiently(app: &App, open: &'a OpenOrder) -> Result<Candidate<'a>, NodeError> {
        let attempt = || tokio::runtime::Handle::current().block_on(Candidate::of(app, open));
        for _ in 0..200 {
            match attempt() {
                Err(NodeError::TablesBusy) => std::thread::sleep(Duration::from_millis(50)),
                result => return result,
            }
        }
        attempt()
    }
}

fn rendered(part: impl Template) -> String {
    part.render().expect("memory takes any text") + "\n"
}

impl Paper {
    fn head(self, exam: &Exam) -> String {
        let title = match self {
            Paper::Cards => "准考证 Admission card",
            Paper::Sheets => "签到表 Sign-in sheet",
        };
        rendered(Head { exam, title })
    }

    /// It blocks, and keeps one sheet's photos in memory.
    fn write_room(
        self,
        app: &App,
        (exam, room): (&Exam, &ExamRoom),
        seated: &[OpenOrder],
        send: &impl Fn(String) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        let is_test = app.node.is_test();
        let (in_room, pages) = (seated.len(), seated.len().div_ceil(DESKS_ON_A_SHEET));
        // `onsale exam` splits the document at these lines.
        send(format!("<!-- room {} -->\n", room.id.replace('>', "_")))?;
        for (some, page) in seated.chunks(DESKS_ON_A_SHEET).zip(1..) {
            let candidates = some.iter().map(|open| Candidate::patiently(app, open));
            let candidates = &candidates.collect::<Result<Vec<_>, _>>()?;
            match self {
                Paper::Cards => candidates
                    .iter()
                    .try_for_each(|one| send(rendered(Card { exam, room, one, is_test })))?,
                Paper::Sheets => send(rendered(SignInSheet {
                    exam,
                    room,
                    candidates,
                    in_room,
                    page,
                    pages,
                    is_test,
                }))?,
            }
        }
        Ok(())
    }

    async fn print(
        self,
        app: &'static App,
        staff: &Staff,
        exam: &str,
        uri: &Uri,
    ) -> Result<Response, Problem> {
        let Options { room } = parse_query(uri.query())?;
        let office = office(app, staff, exam).await?;
        room.iter().try_for_each(|room| office.room("room", room).map(drop))?;
        staff.saw(exam).await?;
        Ok(guarded(streamed("text/html; charset=utf-8", move |pipe| {
            let send =
                |html: String| { pipe }.write_all(html.as_bytes()).map_err(|_| NodeError::Busy);
            send(self.head(&office.exam))?;
            office.each_room(room.as_deref(), |room, seated| {
                self.write_room(app, (&office.exam, room), seated, &send)
            })
        })))
    }
}

fn guarded(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// An application's admission card
///
/// There is one while it is paid and has a desk; otherwise the answer is `no_desk`.
#[utoipa::path(get, path = "/v1/orders/{id}/card", tag = "orders",
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 200, description = "A page to print.", body = String, content_type = "text/html")))]
pub(super) async fn card(holder: Holder) -> Result<Response, Problem> {
    holder.check_role(&[Role::Sales, Role::Reviewer])?;
    let (open, app) = (holder.look().await?.0, holder.app);
    open.order.application().ok_or(Refusal::NotAnApplication)?;
    let place = open.order.desk().and_then(|(exam, desk)| {
        open.catalog.exam(exam).zip(open.catalog.exam_room(exam, &desk.room))
    });
    let (exam, room) = place.ok_or_else(|| {
        let detail = "There is a card once the application is paid and desks have been assigned.";
        Problem::new(StatusCode::CONFLICT, "no_desk", detail)
    })?;
    let one = &Candidate::of(app, &open).await?;
    let card = rendered(Card { exam, room, one, is_test: app.node.is_test() });
    Ok(guarded(Html(Paper::Cards.head(exam) + &card).into_response()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Options {
    /// The default is every room in which somebody sits.
    room: Option<String>,
}

/// An exam's admission cards, by room and desk
#[utoipa::path(get, path = "/v1/exams/{id}/cards", tag = "staff", security(("staff" = ["reviewer"])),
    params(("id" = String, Path, description = "The exam."), Options),
    responses((status = 200, description = "Pages to print.", body = String, content_type = "text/html")))]
pub(super) async fn cards(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
) -> Result<Response, Problem> {
    Paper::Cards.print(app, &staff, &id, &uri).await
}

/// An exam's sign-in sheets, with photos
#[utoipa::path(get, path = "/v1/exams/{id}/sheets", tag = "staff", security(("staff" = ["reviewer"])),
    params(("id" = String, Path, description = "The exam."), Options),
    responses((status = 200, description = "Pages to print.", body = String, content_type = "text/html")))]
pub(super) async fn sheets(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
) -> Result<Response, Problem> {
    Paper::Sheets.print(app, &staff, &id, &uri).await
}
