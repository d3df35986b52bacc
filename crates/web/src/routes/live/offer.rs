//! One event, timetable, run or exam: its controls, and its classes leg by leg.

use axum::extract::State;
use axum::response::Response;
use onsale_engine::catalog::{Capacity, Class, Legs, Offer, Run};
use onsale_engine::stock::Stretch;
use onsale_node::Scope;
use serde::Serialize;
use utoipa::ToSchema;

use super::counted;
use super::subject::{Look, Summary, identity};
use crate::app::App;
use crate::problem::Problem;
use crate::routes::{AppState, DrawView, PathId};
use crate::staff::Staff;
use crate::wire::LocalTime;

#[derive(Serialize, ToSchema)]
#[schema(as = LiveOfferInFull)]
struct InFull {
    #[serde(flatten)]
    summary: Summary,
    /// The timetable of a run, or the exam of a post.
    within: Option<Parent>,
    /// Whether it is paused itself, and not only with what it is within.
    paused: bool,
    suspended: bool,
    sale_opens: Option<LocalTime>,
    draw: Option<DrawView>,
    /// Those of a run.
    stops: Vec<StopView>,
    /// For a timetable, only those with waves or a reserve.
    classes: Vec<ClassView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveParent)]
struct Parent {
    id: String,
    name: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveStop)]
struct StopView {
    name: String,
    /// When the run leaves it or, at the last, arrives.
    at: LocalTime,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveClass)]
struct ClassView {
    id: String,
    name: String,
    /// Null without a cap.
    size: Option<u32>,
    numbered: bool,
    /// Null for a timetable.
    counts: Option<CountsView>,
    /// Those that are still to come.
    waves: Vec<WaveView>,
    reserve: u32,
    reserve_released: u32,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveCounts)]
struct CountsView {
    sold: u32,
    held: u32,
    available: u32,
    held_back: u32,
    /// For each leg, the places that are sold or held.
    loads: Vec<u32>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = LiveWave)]
struct WaveView {
    id: String,
    size: u32,
    /// Null if it waits for staff, and for a timetable, where each run has its own.
    at: Option<LocalTime>,
}

fn stops(run: &Run) -> Vec<StopView> {
    let last = Offer::Run(*run).all_legs().to;
    let stop = |call| {
        let legs = Legs { from: call, to: call };
        let time = if call == last { run.arrives(legs) } else { run.departs(legs) };
        StopView { name: run.stop(call).name.clone(), at: LocalTime::at(time, run.zone_at(call)) }
    };
    (0..=last).map(stop).collect()
}

/// Without an offer, `id` is a timetable.
fn class_view(look: &Look, id: &str, offer: Option<&Offer>, class: &Class) -> ClassView {
    let inventory = &look.seller.view().inventory;
    let counts = offer.map(|offer| {
        let on = |legs| inventory.counts(Stretch::new(id, offer, class, legs), look.now);
        let (all, legs) = (on(offer.all_legs()), 0..offer.all_legs().to);
        CountsView {
            sold: all.sold,
            held: all.held,
            available: all.available,
            held_back: all.held_back,
            loads: inventory.loads(id, class, legs.len()),
        }
    });
    let waves: Vec<_> = if let Some(offer) = offer {
        let waves = inventory.coming_waves(id, offer, class, look.now);
        waves.map(|(wave, at)| (wave, at.map(|at| LocalTime::at(at, offer.first_zone())))).collect()
    } else {
        let waves = class.held_back.waves.iter();
        waves.filter(|wave| !inventory.has_released(id, class, wave)).map(|w| (w, None)).collect()
    };
    let waves = waves.into_iter();
    ClassView {
        id: class.id.to_string(),
        name: class.name.clone(),
        size: (class.capacity != Capacity::UNCAPPED).then(|| class.capacity.size()),
        numbered: class.capacity.seating().is_some(),
        counts,
        waves: waves.map(|(w, at)| WaveView { id: w.id.to_string(), size: w.size, at }).collect(),
        reserve: class.held_back.reserve,
        reserve_released: class.held_back.reserve - inventory.reserve_left(id, class),
    }
}

fn in_full(app: &App, look: &Look, id: &str) -> Result<InFull, Problem> {
    let scope = look.find(id)?;
    let (offer, classes): (_, Vec<&Class>) = match scope {
        Scope::Offer(offer) => (Some(offer), offer.classes().iter().collect()),
        Scope::Timetable(timetable) => {
            let mut classes: Vec<_> = timetable.makeups.iter().flatten().collect();
            classes
                .retain(|class| class.held_back.reserve > 0 || !class.held_back.waves.is_empty());
            classes.sort_by_key(|class| &class.id);
            classes.dedup_by_key(|class| class.id.clone());
            (None, classes)
        }
        Scope::Exam(..) | Scope::Seller(_) => (None, Vec::new()),
    };
    let within = offer.and_then(|offer| match offer {
        Offer::Run(run) => Some(Scope::Timetable(run.timetable)),
        Offer::Event(_) => look.catalog.exam_of(&offer).map(|e| Scope::Exam(&look.catalog, e)),
    });
    let control = look.seller.view().inventory.facts.control(id).cloned().unwrap_or_default();
    let draw = app.node.live_draw(&look.seller.view(), id);
    let opens = |offer: Offer| Some(LocalTime::at(offer.opens()?, offer.first_zone()));
    Ok(InFull {
        summary: look.summary(scope),
        within: within.map(identity).map(|(id, _, name)| Parent { id, name }),
        paused: control.paused,
        suspended: control.suspended_at.is_some(),
        sale_opens: look.dated(scope).and_then(opens),
        draw: draw.map(|draw| DrawView::of(&draw, look.now)),
        stops: offer.as_ref().and_then(Offer::run).map(stops).unwrap_or_default(),
        classes: classes.into_iter().map(|one| class_view(look, id, offer.as_ref(), one)).collect(),
    })
}

/// Show one offer's figures and controls
#[utoipa::path(get, path = "/v1/live/offers/{id}", tag = "staff", operation_id = "show_live_offer",
    security(("staff" = ["sales", "finance"])),
    params(("id" = String, Path, description = "An event, a timetable, a run or an exam.")),
    responses((status = 200, description = "As it now is.", body = InFull)))]
pub(super) async fn offer(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
) -> Result<Response, Problem> {
    let look = Look::new(app, &staff, Some(&id), None)?;
    counted(move || in_full(app, &look, &id)).await
}
