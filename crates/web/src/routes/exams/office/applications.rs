//! An exam's applications, in pages or as a table.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_engine::records::{Order, Status};
use onsale_engine::values::{OrderNumber, Serial};
use onsale_node::exams::office::Office;
use onsale_node::{NodeError, OpenOrder};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Applicant, office};
use crate::problem::Problem;
use crate::routes::{AppState, PathId, spreadsheet_text};
use crate::staff::Staff;
use crate::stream::streamed;
use crate::wire::{LocalTime, Money, json, parse_query};

const MOST_IN_A_PAGE: usize = 1000;
const STATUSES: [Status; 9] = {
    use Status::*;
    [Submitted, Returned, Held, Paid, Rejected, Expired, Cancelled, Queued, Waiting]
};
/// `verdict` and `waive_fee` are blank, for a reviewer to fill in.
#[rustfmt::skip]
const COLUMNS: [&str; 21] = [
    "order", "status", "verdict", "reason", "waive_fee", "corrections", "post", "post_name", "name",
    "document_type", "document", "phone", "email", "received_at", "corrected_at", "code", "fee",
    "fee_waived", "has_photo", "room", "desk",
];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// One or more, like `submitted,returned`.
    status: Option<String>,
    /// A post's offer, or its id within the exam.
    post: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before.
    after: Option<String>,
    /// Up to 1,000. The default is 100.
    limit: Option<usize>,
}

impl Filter {
    fn check(self, office: &Office) -> Result<impl Fn(&Order) -> bool + use<>, Problem> {
        let status = |name: &str| {
            STATUSES.into_iter().find(|status| status.name() == name.trim()).ok_or_else(|| {
                let names = STATUSES.map(Status::name).join(", ");
                Problem::invalid("status", format_args!("must be among {names}"))
            })
        };
        let statuses = match self.status {
            Some(names) => names.split(',').map(status).collect::<Result<_, _>>()?,
            None => STATUSES.to_vec(),
        };
        let post = self.post.map(|post| {
            let spellings = [format!("{}.{post}", office.exam.id), post];
            let known = spellings.into_iter().find(|offer| office.has_post(offer));
            known.ok_or_else(|| Problem::invalid("post", "the exam has no such post"))
        });
        let post = post.transpose()?;
        Ok(move |order: &Order| {
            statuses.contains(&order.status)
                && post.as_deref().is_none_or(|post| post == order.tickets[0].offer.as_str())
        })
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = ListedApplication)]
struct Listed<'a> {
    order: String,
    status: &'static str,
    /// Why it was rejected or returned.
    reason: Option<&'a str>,
    /// Send it back with a verdict.
    corrections: u8,
    post: &'a str,
    post_name: &'a str,
    name: &'a str,
    document_type: &'a str,
    document: &'a str,
    phone: Option<&'a str>,
    email: Option<&'a str>,
    received_at: LocalTime,
    corrected_at: Option<LocalTime>,
    /// Why it ended unasked.
    code: Option<&'static str>,
    fee: Money,
    fee_waived: bool,
    /// It is at `/v1/orders/{id}/photo`.
    has_photo: bool,
    room: Option<&'a str>,
    desk: Option<u16>,
    answers: Option<&'a BTreeMap<String, String>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ApplicationPage)]
struct Page<'a> {
    /// Oldest first.
    applications: Vec<Listed<'a>>,
    /// Null on the last page.
    next: Option<String>,
}

impl<'a> Listed<'a> {
    fn of(open: &'a OpenOrder) -> Listed<'a> {
        let OpenOrder { order, personal, catalog, .. } = open;
        let own = order.application().expect("the office has only applications");
        let Applicant { name, document_type, document, post, post_name } = Applicant::of(open);
        let at = |time| LocalTime::at(time, catalog.home_zone(order));
        Listed {
            order: open.number.to_string(),
            status: order.status.name(),
            reason: open.remark.as_deref(),
            corrections: own.corrections,
            post,
            post_name,
            name,
            document_type,
            document,
            phone: personal.contact.phone.as_deref(),
            email: personal.contact.email.as_deref(),
            received_at: at(order.placed_at),
            corrected_at: own.corrected_at.map(at),
            code: order.extra().cause.map(|cause| cause.code()),
            fee: Money::of(order.currency, order.total()),
            fee_waived: own.fee_is_waived,
            has_photo: own.photo.is_some(),
            room: order.desk().map(|(_, desk)| desk.room.as_str()),
            desk: order.desk().map(|(_, desk)| desk.number),
            answers: personal.answers.as_ref(),
        }
    }

    fn write(
        &self,
        office: &Office,
        csv: &mut csv::Writer<impl std::io::Write>,
    ) -> csv::Result<()> {
        let yes = |is: bool| if is { "yes" } else { "no" };
        let desk = self.desk.map(|desk| desk.to_string()).unwrap_or_default();
        let corrections = self.corrections.to_string();
        let cells: [&str; COLUMNS.len()] = [
            &self.order,
            self.status,
            "",
            self.reason.unwrap_or(""),
            "",
            &corrections,
            self.post,
            self.post_name,
            self.name,
            self.document_type,
            self.document,
            self.phone.unwrap_or(""),
            self.email.unwrap_or(""),
            self.received_at.text(),
            self.corrected_at.as_ref().map_or("", LocalTime::text),
            self.code.unwrap_or(""),
            &self.fee.0,
            yes(self.fee_waived),
            yes(self.has_photo),
            self.room.unwrap_or(""),
            &desk,
        ];
        let answers = office.exam.fields.iter().map(|field| {
            self.answers.and_then(|all| all.get(field.id.as_str())).map_or("", String::as_str)
        });
        csv.write_record(cells.into_iter().chain(answers).map(spreadsheet_text))
    }
}

/// List an exam's applications
#[utoipa::path(get, path = "/v1/exams/{id}/applications", tag = "staff", security(("staff" = ["reviewer"])),
    params(("id" = String, Path, description = "The exam."), Filter, Paging),
    responses((status = 200, description = "One page.", body = Page)))]
pub(super) async fn list_applications(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
) -> Result<Response, Problem> {
    let (filter, paging): (Filter, Paging) = (parse_query(uri.query())?, parse_query(uri.query())?);
    let limit = paging.limit.unwrap_or(100);
    if !(1..=MOST_IN_A_PAGE).contains(&limit) {
        return Err(Problem::invalid("limit", format_args!("must be 1 to {MOST_IN_A_PAGE}")));
    }
    let after =
        paging.after.map_or(Some(Serial::NONE), |text| Some(OrderNumber::parse(&text)?.serial));
    let after = after.ok_or_else(|| Problem::invalid("after", "must be a page's `next`"))?;
    let office = office(app, &staff, &id).await?;
    let is_wanted = filter.check(&office)?;
    staff.saw(&id).await?;
    let found = office.page(is_wanted, after, limit + 1).await.map_err(Problem::for_staff)?;
    let next = (found.len() > limit).then(|| found[limit - 1].number.to_string());
    let applications = found.iter().take(limit).map(Listed::of).collect();
    Ok(json(StatusCode::OK, &Page { applications, next }))
}

/// Export an exam's applications
///
/// Each question has a column `answer.ID`. With `verdict` filled in, the file can be sent to
/// `/v1/exams/{id}/reviews`. An export that fails on the way breaks the connection.
#[utoipa::path(get, path = "/v1/exams/{id}/applications.csv", tag = "staff", security(("staff" = ["reviewer"])),
    params(("id" = String, Path, description = "The exam."), Filter),
    responses((status = 200, description = "UTF-8.", body = String, content_type = "text/csv")))]
pub(super) async fn export_applications(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
) -> Result<Response, Problem> {
    let filter: Filter = parse_query(uri.query())?;
    let office = office(app, &staff, &id).await?;
    let is_wanted = filter.check(&office)?;
    staff.saw(&id).await?;
    Ok(streamed("text/csv; charset=utf-8", move |pipe| {
        let mut csv = csv::WriterBuilder::new().buffer_capacity(64 << 10).from_writer(pipe);
        let questions = office.exam.fields.iter().map(|field| format!("answer.{}", field.id));
        let header = COLUMNS.map(str::to_owned).into_iter().chain(questions);
        csv.write_record(header).map_err(|_| NodeError::Busy)?;
        office.each(is_wanted, |open| {
            Listed::of(open).write(&office, &mut csv).map_err(|_| NodeError::Busy)
        })?;
        csv.flush().map_err(|_| NodeError::Busy)
    }))
}
