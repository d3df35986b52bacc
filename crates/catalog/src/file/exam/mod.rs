//! `[[exam]]`, which becomes an exam and one event for each of its posts.

mod deadlines;
mod form;
mod headings;
mod lists;
mod totals;

use hashbrown::HashSet;
use onsale_engine::catalog::{Class, Event, Exam, Post, Terms};
use onsale_engine::records::encode_versioned;
use onsale_engine::values::{Amount, Id};

pub(super) use form::{PhotoTable, QuestionTable};

use super::Context;
use super::sale::Sale;
use super::schema::ExamTable;
use crate::error::Result;
use crate::words::grouped;

/// Applicants are not at their screens when they are approved.
const HOLD_AFTER_REVIEW_SECONDS: u32 = 2 * 86_400;
const MOST_INSTRUCTION_CHARS: usize = 4000;
/// Each post holds its own copy of the terms.
const MOST_COPIED_ITEMS: usize = 1_000_000;

/// `ids` are those that the file has used, and gains the posts'.
pub(super) fn compile(
    context: &Context,
    table: &ExamTable,
    ids: &mut HashSet<Id>,
) -> Result<(Exam, Vec<Event>)> {
    let source = context.source;
    let id = source.id(&table.id)?;
    let times = deadlines::read(context, table)?;
    let terms = terms(context, table, times.sale(), times.review.is_some())?;
    let (columns, rows) = lists::posts(context, table, &id, ids)?;
    let items = terms.admission.presale.as_ref().map_or(0, |presale| presale.codes.len())
        + terms.admission.quiz.len()
        + terms.money.discounts.len();
    if items * rows.len() > MOST_COPIED_ITEMS {
        let problem = format!(
            "{} posts cannot each carry {} codes and quiz questions; use at most {}",
            grouped(rows.len()),
            grouped(items),
            grouped(MOST_COPIED_ITEMS / rows.len())
        );
        return Err(source.error(&table.posts, problem));
    }
    // In memory the terms take about twice what they do when stored.
    context.spend_bytes(&table.posts, 2 * encode_versioned(&terms).len() * rows.len())?;
    let event = |row: lists::PostRow| {
        let mut terms = terms.clone();
        // No id holds a slash, so a group cannot meet a tour.
        let group =
            if row.group.is_empty() { id.clone() } else { format!("{id}/{}", row.group).into() };
        terms.booking.limit_group = Some(group);
        let class = Class {
            id: "post".into(),
            name: row.name.clone(),
            base_price: row.fee,
            price_per_km: Amount::ZERO,
            capacity: row.capacity,
            held_back: Default::default(),
            tariff: Default::default(),
            bounds: Default::default(),
        };
        Event {
            id: row.offer,
            name: row.name,
            terms,
            zone: context.zone.clone(),
            starts: times.starts,
            sale_opens: times.sale_opens,
            sale_closes: times.sale_closes,
            classes: vec![class],
            post: Some(Post { exam: id.clone(), details: row.details }),
        }
    };
    let posts = rows.into_iter().map(event).collect();
    let exam = Exam {
        name: source.name(Some(&table.name), &id)?,
        id,
        zone: context.zone.clone(),
        fields: form::fields(source, table.question.as_deref().unwrap_or_default())?,
        photo: table.photo.as_ref().map(|photo| form::photo(source, photo)).transpose()?,
        review: times.review,
        corrections_close: times.corrections_close,
        payment_closes: times.payment_closes,
        rechoosing_closes: times.rechoosing_closes,
        rooms: lists::rooms(context, table)?,
        instructions: instructions(context, table)?,
        columns,
    };
    Ok((exam, posts))
}

fn terms(context: &Context, table: &ExamTable, sale: Sale, is_reviewed: bool) -> Result<Terms> {
    let (source, fields) = (context.source, table.terms());
    for field in [fields.per_person, fields.max_attendees].into_iter().flatten() {
        if field.get_ref().as_integer() != Some(1) {
            let problem = "an application is one person's, for one post; remove this key, and \
                           give posts a `group` to allow one application in each";
            return Err(source.error(field, problem));
        }
    }
    source.forbid(fields.limit_group, "this key is for events; give the posts a `group`")?;
    for field in [fields.delivery, fields.blocked] {
        source.forbid(field, "this key is not for exams; remove it")?;
    }
    let mut terms = context.terms(table.terms(), sale)?;
    (terms.per_person, terms.max_attendees) = (1, 1);
    if is_reviewed && fields.hold.is_none() {
        terms.hold_seconds = HOLD_AFTER_REVIEW_SECONDS;
    }
    Ok(terms)
}

fn instructions(context: &Context, table: &ExamTable) -> Result<String> {
    let Some(field) = &table.instructions else { return Ok(String::new()) };
    let text = context.source.text(field)?.replace("\r\n", "\n");
    if text.chars().count() > MOST_INSTRUCTION_CHARS {
        let expected = format!("at most {} characters", grouped(MOST_INSTRUCTION_CHARS));
        return Err(context.source.expected(field, expected));
    }
    Ok(text)
}
