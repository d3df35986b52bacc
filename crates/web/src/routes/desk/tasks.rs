//! What needs a person and has no list of its own: journeys that overlap, and applications in review.

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_engine::catalog::{Legs, Offer};
use onsale_engine::stock::Stretch;
use onsale_engine::values::{Id, Time};
use onsale_node::SellerHandle;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::problem::Problem;
use crate::routes::{AppState, blocking};
use crate::staff::{Role, Staff};
use crate::trip_view::TripView;
use crate::wire::{LocalTime, json, page_size, parse_query};

const PAGE: usize = 100;
const LONGEST_PAGE: usize = 2000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct TaskQuery {
    /// Of `trip_conflicts`: from 1 to 2,000; 100 by default.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct DeskTasks<'a> {
    /// Oldest first, until they are settled or have arrived. Not for reviewers.
    trip_conflicts: Vec<TripConflict<'a>>,
    /// Not for sales.
    reviews: Vec<ExamInReview>,
}

#[derive(Serialize, ToSchema)]
struct TripConflict<'a> {
    order: String,
    placed_at: LocalTime,
    #[serde(flatten)]
    trip: TripView<'a>,
}

#[derive(Serialize, ToSchema)]
struct ExamInReview {
    exam: String,
    name: String,
    seller: String,
    /// Those that are submitted, or returned to be corrected.
    applications: u32,
}

fn reviews(handle: &SellerHandle, now: Time) -> Vec<ExamInReview> {
    let catalog = handle.view().inventory.catalog().clone();
    let exams = catalog.exams().iter().map(|exam| {
        let in_review = |id: &str, offer: Offer| {
            let stretches =
                offer.classes().iter().map(|class| Stretch::new(id, &offer, class, Legs::ONLY));
            stretches.map(|all| handle.view().inventory.counts(all, now).in_review).sum::<u32>()
        };
        let posts = catalog.posts_of(&exam.id);
        ExamInReview {
            exam: exam.id.to_string(),
            name: exam.name.clone(),
            seller: handle.seller.id.to_string(),
            applications: posts.map(|post| in_review(&post.id, Offer::Event(post))).sum(),
        }
    });
    exams.filter(|exam| exam.applications > 0).collect()
}

/// List overlapping journeys, and exams with applications in review
///
/// Money is in `/v1/tasks`, and what offline gates did in `/v1/gate/conflicts`.
#[utoipa::path(get, path = "/v1/desk/tasks", tag = "desk", params(TaskQuery),
    security(("staff" = ["sales", "reviewer"])),
    responses((status = 200, description = "Of the sellers that the caller may see.", body = DeskTasks)))]
pub(super) async fn desk_tasks(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let TaskQuery { limit } = parse_query(uri.query())?;
    let most = page_size(limit, PAGE, LONGEST_PAGE)?;
    let mut orders = Vec::new();
    if staff.role() != Role::Reviewer {
        let found = app.node.open_conflicts(staff.seller().map(Id::as_str), most).await;
        orders = found.map_err(Problem::for_staff)?;
        orders.sort_by_key(|open| open.order.placed_at);
    }
    let trip_conflicts = orders.iter().take(most).filter_map(|open| {
        let (trip, zone) = TripView::new(open.order.live_tickets().next()?, &open.catalog);
        let placed_at = LocalTime::at(open.order.placed_at, zone);
        Some(TripConflict { order: open.number.to_string(), placed_at, trip })
    });
    let (mut sellers, now) = (app.node.sellers(), app.node.clock().now());
    sellers.retain(|handle| staff.role() != Role::Sales && staff.may_see(&handle.seller.id));
    let counting = blocking(move || sellers.iter().flat_map(|one| reviews(one, now)).collect());
    let reviews = counting.await.map_err(Problem::for_staff)?;
    Ok(json(StatusCode::OK, &DeskTasks { trip_conflicts: trip_conflicts.collect(), reviews }))
}
