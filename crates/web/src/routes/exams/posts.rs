//! An exam's posts, with how many have applied for each.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::catalog::{Capacity, Event, Legs, Offer};
use onsale_engine::stock::Stretch;
use onsale_node::exams::posts;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::problem::Problem;
use crate::routes::page::list_json;
use crate::routes::{AppState, PathId};
use crate::wire::{Money, parse_query};

const PAGE: usize = 100;
const MOST_WORDS: usize = 8;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PostFilter {
    /// Up to 8 words. Each must be in the post's id, name or details, in any case.
    q: Option<String>,
    /// The `next` of the page before.
    after: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct PostPage<'a> {
    /// Up to 100.
    posts: Vec<PostView<'a>>,
    /// Null on the last page.
    next: Option<&'a str>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Post)]
struct PostView<'a> {
    /// With `class`, what a form names.
    offer: &'a str,
    class: &'a str,
    name: &'a str,
    fee: Money,
    /// Null if it takes any number of applications.
    capacity: Option<u32>,
    available: Option<u32>,
    called_off: bool,
    /// Those that stand, at any stage.
    applications: u32,
    /// Of those, the ones that have passed their review or need none.
    approved: u32,
    paid: u32,
    details: BTreeMap<&'a str, &'a str>,
}

/// Whether a text has `word`, in any case. Lowering every text would take most of a search's time,
/// so that is left to the words that need it.
fn finder(word: &str) -> Box<dyn Fn(&str) -> bool> {
    let word = word.to_lowercase();
    if word.chars().any(|c| !c.is_ascii() && c.is_lowercase()) {
        return Box::new(move |text| !text.is_ascii() && text.to_lowercase().contains(&word));
    } else if !word.bytes().any(|byte| byte.is_ascii_lowercase()) {
        return Box::new(move |text| text.contains(&word));
    }
    Box::new(move |text| {
        let (text, word) = (text.as_bytes(), word.as_bytes());
        memchr::memchr2_iter(word[0], word[0].to_ascii_uppercase(), text).any(|at| {
            text.get(at..at + word.len()).is_some_and(|part| part.eq_ignore_ascii_case(word))
        })
    })
}

fn details(post: &Event) -> impl Iterator<Item = &str> {
    post.post.iter().flat_map(|post| &post.details).map(String::as_str)
}

/// List an exam's posts
#[utoipa::path(get, path = "/v1/exams/{id}/posts", tag = "exams", operation_id = "list_posts",
    params(("id" = String, Path, description = "The exam's id."), PostFilter),
    responses((status = 200, description = "Counts may lag by a fraction of a second.", body = PostPage)))]
pub(super) async fn list(
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
    request: HeaderMap,
) -> Result<Response, Problem> {
    let PostFilter { q, after } = parse_query(uri.query())?;
    let finders: Vec<_> = q.iter().flat_map(|q| q.split_whitespace()).map(finder).collect();
    if finders.len() > MOST_WORDS {
        return Err(Problem::invalid("q", format_args!("give at most {MOST_WORDS} words")));
    }
    // The writer waits for the view, so the search runs without it.
    let seller = app.node.seller_of_exam(&id)?;
    let catalog = seller.view().inventory.catalog().clone();
    let (exam, mut rest) = (catalog.exam(&id).ok_or(Refusal::UnknownOffer)?, posts(&catalog, &id));
    if let Some(after) = after.filter(|after| !after.is_empty()) {
        rest.find(|post| post.id.as_str() == after)
            .ok_or_else(|| Problem::invalid("after", "give the `next` of the page before"))?;
    }
    let is_wanted = |post: &&Event| {
        // The exam's own id is in every offer.
        let own_id = post.id.get(id.len() + 1..).unwrap_or_default();
        finders.iter().all(|has| has(own_id) || has(&post.name) || details(post).any(has))
    };
    let found: Vec<_> = rest.filter(is_wanted).take(PAGE + 1).collect();

    let (view, now) = (seller.view(), app.node.clock().now());
    let posts = found.iter().take(PAGE).filter_map(|post| {
        let offer = Offer::Event(view.inventory.catalog().event(&post.id)?);
        let class = offer.classes().first()?;
        let stretch = Stretch::new(&post.id, &offer, class, Legs::ONLY);
        let counts = view.inventory.counts(stretch, now);
        let fee = view.inventory.full_price(stretch, now)?;
        let is_capped = class.capacity != Capacity::UNCAPPED;
        Some(PostView {
            offer: &post.id,
            class: &post.classes.first()?.id,
            name: &post.name,
            fee: Money::of(post.terms.currency, fee),
            capacity: is_capped.then(|| class.capacity.size()),
            available: is_capped.then_some(counts.available),
            called_off: view.inventory.facts.is_called_off(&post.id),
            applications: counts.held + counts.sold,
            approved: counts.held + counts.sold - counts.in_review,
            paid: counts.sold,
            details: exam.columns.iter().map(String::as_str).zip(details(post)).collect(),
        })
    });
    let next = (found.len() > PAGE).then(|| found[PAGE - 1].id.as_str());
    Ok(list_json(&request, &PostPage { posts: posts.collect(), next }))
}
