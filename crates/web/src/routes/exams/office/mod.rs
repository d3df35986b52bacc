//! The exam office: review, desks, cards and reports.

mod applications;
mod desks;
mod papers;
mod proof;
mod review;
mod verdicts;

use axum::http::StatusCode;
use onsale_node::OpenOrder;
use onsale_node::exams::office::Office;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::problem::Problem;
use crate::staff::Staff;

pub(super) fn routes() -> OpenApiRouter<&'static App> {
    OpenApiRouter::new()
        .routes(routes!(applications::list_applications))
        .routes(routes!(applications::export_applications))
        .routes(routes!(review::review))
        .routes(routes!(verdicts::review_many))
        .routes(routes!(proof::proof))
        .routes(routes!(proof::proof_key))
        .routes(routes!(desks::assign_desks))
        .routes(routes!(papers::card))
        .routes(routes!(papers::cards))
        .routes(routes!(papers::sheets))
}

async fn office(app: &App, staff: &Staff, exam: &str) -> Result<Office, Problem> {
    let unknown = || Problem::new(StatusCode::NOT_FOUND, "unknown_exam", "There is no such exam.");
    let office = Office::open(&app.node, exam).await.map_err(Problem::for_staff)?;
    let office = office.ok_or_else(unknown)?;
    staff.check_offer(exam).map(|()| office)
}

/// Who has applied, and for what.
struct Applicant<'a> {
    name: &'a str,
    document_type: &'a str,
    document: &'a str,
    post: &'a str,
    post_name: &'a str,
}

impl<'a> Applicant<'a> {
    fn of(OpenOrder { order, personal, catalog, .. }: &'a OpenOrder) -> Applicant<'a> {
        let (person, post) = (personal.attendees.first(), order.tickets[0].offer.as_str());
        let document = person.and_then(|person| person.document.as_ref());
        Applicant {
            name: person.map_or("", |person| &person.name),
            document_type: document.map_or("", |document| document.kind.name()),
            document: document.map_or("", |document| &document.number),
            post,
            post_name: catalog.offer(post).map_or(post, |offer| offer.name()),
        }
    }
}
