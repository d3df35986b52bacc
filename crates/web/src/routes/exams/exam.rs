//! What an exam asks for, and by when.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::{Field, FieldKind, Legs, Offer};
use onsale_node::exams::posts;
use serde::Serialize;
use utoipa::ToSchema;

use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::wire::{LocalTime, json};

#[derive(Serialize, ToSchema)]
#[schema(as = Exam)]
struct ExamView<'a> {
    id: &'a str,
    name: &'a str,
    starts: LocalTime,
    /// Whether it takes new applications.
    on_sale: bool,
    sale_opens: Option<LocalTime>,
    sale_closes: LocalTime,
    corrections_close: LocalTime,
    /// Null if applications are not reviewed.
    review_closes: Option<LocalTime>,
    /// Null if each application has the post's `hold_seconds` to be paid.
    payment_closes: Option<LocalTime>,
    /// Until then, the applicants of a cancelled post can choose another.
    rechoosing_closes: LocalTime,
    currency: &'a str,
    /// The headings of each post's `details`, in order.
    columns: &'a [String],
    questions: Vec<QuestionView<'a>>,
    /// Null if it takes none.
    photo: Option<PhotoRuleView>,
    instructions: &'a str,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ExamQuestion)]
struct QuestionView<'a> {
    id: &'a str,
    label: &'a str,
    /// `text`, `choice`, `number`, `date` or `yes_no`.
    r#type: &'a str,
    choices: Option<&'a [String]>,
    max_chars: Option<u16>,
    required: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = PhotoRule)]
struct PhotoRuleView {
    max_bytes: u32,
    /// Width and height in pixels.
    smallest: [u32; 2],
    largest: [u32; 2],
}

fn question(field: &Field) -> QuestionView<'_> {
    let (r#type, choices, max_chars) = match &field.kind {
        FieldKind::Text { most_chars } => ("text", None, Some(*most_chars)),
        FieldKind::Choice(choices) => ("choice", Some(&choices[..]), None),
        FieldKind::Number => ("number", None, None),
        FieldKind::Date => ("date", None, None),
        FieldKind::YesNo => ("yes_no", None, None),
    };
    let (id, label, required) = (&field.id, &field.label, field.is_required);
    QuestionView { id, label, r#type, choices, max_chars, required }
}

/// Show an exam
#[utoipa::path(get, path = "/v1/exams/{id}", tag = "exams", operation_id = "show_exam",
    params(("id" = String, Path, description = "The exam's id.")),
    responses((status = 200, description = "Its deadlines and questions.", body = ExamView)))]
pub(super) async fn show(State(app): AppState, PathId(id): PathId) -> Result<Response, Problem> {
    let catalog = app.node.seller_of_exam(&id)?.view().inventory.catalog().clone();
    // The posts share their times and terms.
    let (exam, post) =
        catalog.exam(&id).zip(posts(&catalog, &id).next()).ok_or(Refusal::UnknownOffer)?;
    let at = |time| LocalTime::at(time, &exam.zone);
    let shown = ExamView {
        id: &exam.id,
        name: &exam.name,
        starts: at(post.starts),
        on_sale: Offer::Event(post).is_on_sale(Legs::ONLY, false, app.node.clock().now()),
        sale_opens: post.sale_opens.map(at),
        sale_closes: at(post.sale_closes),
        corrections_close: at(exam.corrections_close),
        review_closes: exam.review.map(|review| at(review.closes)),
        payment_closes: exam.payment_closes.map(at),
        rechoosing_closes: at(exam.rechoosing_closes),
        currency: post.terms.currency.code(),
        columns: &exam.columns,
        questions: exam.fields.iter().map(question).collect(),
        photo: exam.photo.map(|rule| PhotoRuleView {
            max_bytes: rule.most_bytes,
            smallest: rule.smallest.into(),
            largest: rule.largest.into(),
        }),
        instructions: &exam.instructions,
    };
    Ok(json(StatusCode::OK, &shown))
}
