//! Opening a shift, and cashing it up.

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_engine::records::Shift;
use onsale_engine::values::{Currency, Id, KeyedHash, Time};
use onsale_engine::{CounterRefusal, ShiftChange};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::app::App;
use crate::problem::Problem;
use crate::routes::{AppState, PathId};
use crate::staff::{Role, Staff, not_for};
use crate::wire::{BodyLimit, LocalTime, Money, json, parse_json, parse_query};

const LISTED_DAYS: u32 = 7;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Whose {
    /// It may be left out by a member of one seller.
    seller: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Week {
    seller: Option<String>,
    /// The last of the seven days, in UTC. The default is today.
    #[param(format = Date)]
    until: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Shift)]
struct ShiftView {
    shift: u32,
    clerk: String,
    opened_at: LocalTime,
    currency: String,
    /// What was in the drawer at the start.
    float: Money,
    taken: Money,
    paid_out: Money,
    /// What should be in the drawer.
    expected: Money,
    /// These three are null until it is cashed up.
    closed_at: Option<LocalTime>,
    counted: Option<Money>,
    /// Negative if money is missing.
    difference: Option<Money>,
}

impl ShiftView {
    fn of(shift: &Shift) -> ShiftView {
        let money = |amount| Money::of(shift.currency, amount);
        let (closed_at, counted) = shift.closed.unzip();
        ShiftView {
            shift: shift.number,
            clerk: shift.name.to_string(),
            opened_at: LocalTime::utc(shift.opened_at),
            currency: shift.currency.code().to_owned(),
            float: money(shift.float),
            taken: money(shift.taken),
            paid_out: money(shift.paid_out),
            expected: money(shift.expected()),
            closed_at: closed_at.map(LocalTime::utc),
            counted: counted.map(money),
            difference: counted.map(|counted| money(counted - shift.expected())),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct OwnShift {
    /// The latest, open or not. Null before the first.
    latest: Option<ShiftView>,
}

#[derive(Serialize, ToSchema)]
struct Shifts {
    /// Newest first.
    shifts: Vec<ShiftView>,
}

/// One member at one seller's counter.
struct Counter {
    app: &'static App,
    seller: Id,
    clerk: KeyedHash,
}

impl Counter {
    async fn of(app: &'static App, staff: &Staff, uri: &Uri) -> Result<Counter, Problem> {
        let Whose { seller } = parse_query(uri.query())?;
        app.node.refresh().await?;
        let seller = staff.choose_seller(seller.as_deref())?;
        Ok(Counter { app, seller, clerk: app.accounts.clerks_key(staff.member()).hash })
    }

    /// By number, or else their own.
    fn shift(&self, number: Option<u32>) -> Result<Option<Shift>, Problem> {
        let handle = self.app.node.named_seller(Some(&self.seller))?;
        let facts = &handle.view().inventory.facts;
        Ok(number.map_or_else(|| facts.shift_of(self.clerk), |number| facts.shift(number)).cloned())
    }

    async fn change(&self, change: ShiftChange, number: Option<u32>) -> Result<Response, Problem> {
        self.app.node.change_shift(&self.seller, change).await?;
        let shift = self.shift(number)?.ok_or(CounterRefusal::ShiftIsOver)?;
        Ok(json(StatusCode::OK, &ShiftView::of(&shift)))
    }
}

/// Your own shift
#[utoipa::path(get, path = "/v1/shifts/own", tag = "counter", params(Whose),
    security(("staff" = ["clerk"])),
    responses((status = 200, description = "With its cash so far.", body = OwnShift)))]
pub(super) async fn own_shift(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let latest = Counter::of(app, &staff, &uri).await?.shift(None)?;
    Ok(json(StatusCode::OK, &OwnShift { latest: latest.as_ref().map(ShiftView::of) }))
}

/// List shifts
#[utoipa::path(get, path = "/v1/shifts", tag = "counter", params(Week),
    security(("staff" = ["finance"])),
    responses((status = 200, description = "The open ones, and those of seven days.", body = Shifts)))]
pub(super) async fn list_shifts(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let Week { seller, until } = parse_query(uri.query())?;
    let last = until.map_or(Some(app.node.clock().now()), |date| {
        Some(Time(i64::from(onsale_catalog::parse_date(&date)?.0) * 86_400))
    });
    let last = last.ok_or_else(|| Problem::invalid("until", "write it like 2027-01-31"))?;
    let first = Time(last.0 - i64::from(LISTED_DAYS - 1) * 86_400);
    let shifts =
        app.node.shifts(&staff.choose_seller(seller.as_deref())?, first, LISTED_DAYS).await?;
    Ok(json(StatusCode::OK, &Shifts { shifts: shifts.iter().map(ShiftView::of).collect() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Opening {
    /// What is in the drawer.
    #[schema(examples("500.00"))]
    float: String,
}

/// Open a shift
///
/// From then on, it counts the cash that you take and pay out.
#[utoipa::path(post, path = "/v1/shifts", tag = "counter", params(Whose), request_body = Opening,
    security(("staff" = ["clerk"])),
    responses((status = 200, description = "The shift, also if this was sent before.", body = ShiftView)))]
pub(super) async fn open_shift(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let Opening { float } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let counter = Counter::of(app, &staff, &uri).await?;
    let currency = currency_of(app, &counter.seller)?;
    let float = currency.parse(&float).map_err(|cause| Problem::invalid("float", cause))?;
    let (clerk, name) = (counter.clerk, staff.name().into());
    counter.change(ShiftChange::Open { clerk, name, float, currency }, None).await
}

fn currency_of(app: &App, seller: &str) -> Result<Currency, Problem> {
    let handle = app.node.named_seller(Some(seller))?;
    let view = handle.view();
    let catalog = view.inventory.catalog();
    let of_timetables = catalog.timetables().iter().map(|timetable| &timetable.terms);
    let latest_event = catalog.events().iter().max_by_key(|event| event.starts);
    let terms = of_timetables.chain(latest_event.map(|event| &event.terms)).next();
    Ok(terms.ok_or(onsale_engine::Refusal::UnknownOffer)?.currency)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CashingUp {
    /// What is in the drawer, the float included.
    counted: String,
}

/// Cash up a shift
///
/// A clerk can cash up only their own. The count cannot be corrected afterwards.
#[utoipa::path(post, path = "/v1/shifts/{id}/cash-up", tag = "counter", request_body = CashingUp,
    params(("id" = u32, Path, description = "The shift's number."), Whose),
    security(("staff" = ["clerk", "finance"])),
    responses((status = 200, description = "The shift, also if this was sent before.", body = ShiftView)))]
pub(super) async fn cash_up(
    staff: Staff,
    State(app): AppState,
    PathId(id): PathId,
    uri: Uri,
    body: Body,
) -> Result<Response, Problem> {
    let CashingUp { counted } = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let counter = Counter::of(app, &staff, &uri).await?;
    let number = id.parse().map_err(|_| CounterRefusal::ShiftIsOver)?;
    let shift = counter.shift(Some(number))?.ok_or(CounterRefusal::ShiftIsOver)?;
    if staff.role() == Role::Clerk && shift.clerk != counter.clerk {
        return Err(not_for(Role::Clerk));
    }
    let counted =
        shift.currency.parse(&counted).map_err(|cause| Problem::invalid("counted", cause))?;
    counter.change(ShiftChange::Close { number, counted }, Some(number)).await
}
