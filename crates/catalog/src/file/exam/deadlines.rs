//! When each stage of an exam ends.

use onsale_engine::catalog::Review;
use onsale_engine::values::Time;

use crate::error::Result;
use crate::file::Context;
use crate::file::sale::Sale;
use crate::file::schema::{ExamTable, Field};

pub(super) struct Deadlines {
    pub starts: Time,
    pub sale_opens: Option<Time>,
    pub sale_closes: Time,
    pub corrections_close: Time,
    pub review: Option<Review>,
    pub payment_closes: Option<Time>,
    pub rechoosing_closes: Time,
}

impl Deadlines {
    pub fn sale(&self) -> Sale {
        Sale::Event { opens: self.sale_opens, closes: self.sale_closes, starts: self.starts }
    }
}

/// A deadline that the file states.
#[derive(Clone, Copy)]
struct Stated<'a> {
    key: &'static str,
    field: &'a Field,
    at: Time,
}

pub(super) fn read<'a>(context: &Context, table: &'a ExamTable) -> Result<Deadlines> {
    let source = context.source;
    let starts = context.instant(&table.starts)?;
    let sale_opens = table.sale_opens.as_ref().map(|field| context.instant(field)).transpose()?;
    let stated = |key, field: &'a Option<Field>| -> Result<Option<Stated<'a>>> {
        let Some(field) = field else { return Ok(None) };
        let at = context.deadline(sale_opens, starts, field)?;
        if at > starts {
            return Err(source.expected(field, "a time no later than starts"));
        }
        Ok(Some(Stated { key, field, at }))
    };
    if sale_opens.is_some_and(|opens| starts <= opens) {
        return Err(source.expected(&table.starts, "a time after sale_opens"));
    }
    let sale = stated("sale_closes", &table.sale_closes)?;
    let corrections = stated("corrections_close", &table.corrections_close)?;
    let review = stated("review_closes", &table.review_closes)?;
    let payment = stated("payment_closes", &table.payment_closes)?;
    let rechoosing = stated("rechoosing_closes", &table.rechoosing_closes)?;
    // Corrections may outlast payment where nobody reviews them, and rechoosing may outlast all.
    let later = [corrections, review, payment, rechoosing];
    let pairs = later.map(|stage| (sale, stage)).into_iter();
    for (first, then) in pairs.chain([(corrections, review), (review, payment)]) {
        if let Some((first, then)) = first.zip(then).filter(|(first, then)| then.at < first.at) {
            let expected = format!("a time no earlier than {}", first.key);
            return Err(source.expected(then.field, expected));
        }
    }

    if review.is_none() {
        source.forbid(&table.unreviewed, "this key is for a review; add `review_closes`")?;
    }
    let unreviewed = table.unreviewed.as_ref();
    let unreviewed = unreviewed.map(|field| source.one_of(field, &["approve", "reject"]));
    let approves_the_rest = unreviewed.transpose()? != Some("reject");
    let at = |stage: Option<Stated>| stage.map(|stage| stage.at);
    let sale_closes = at(sale).or(later.into_iter().filter_map(at).min()).unwrap_or(starts);
    Ok(Deadlines {
        starts,
        sale_opens,
        sale_closes,
        corrections_close: at(corrections.or(review)).unwrap_or(sale_closes),
        review: at(review).map(|closes| Review { closes, approves_the_rest }),
        payment_closes: at(payment),
        rechoosing_closes: at(rechoosing).unwrap_or(starts),
    })
}
