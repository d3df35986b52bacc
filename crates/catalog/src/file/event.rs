//! `[[event]]`.

use onsale_engine::catalog::{Event, Moment};
use onsale_engine::values::Time;

use super::sale::Sale;
use super::schema::{ClassTable, EventTable, Field};
use super::{Context, classes, shared};
use crate::error::Result;

pub(super) fn compile(context: &Context, table: &EventTable) -> Result<Event> {
    let source = context.source;
    let id = source.id(&table.id)?;
    let starts = context.instant(&table.starts)?;
    let sale_opens = table.sale_opens.as_ref().map(|field| context.instant(field)).transpose()?;
    let sale_closes = table.sale_closes.as_ref();
    let sale_closes =
        sale_closes.map_or(Ok(starts), |at| context.deadline(sale_opens, starts, at))?;
    let sale = Sale::Event { opens: sale_opens, closes: sale_closes, starts };
    let hall = table.plan.as_ref().map(|field| context.hall(field)).transpose()?;
    let from_plan = |class: &ClassTable| match &hall {
        Some(hall) => hall.seats_of(class),
        None => {
            let problem = "this key picks seats from a seating plan; give the event a `plan`";
            source.forbid(&class.categories, problem)?;
            source.forbid(&class.zones, problem).map(|()| None)
        }
    };
    let plans = classes::plan(context, sale, &table.id, &table.class, &from_plan)?;
    if hall.as_ref().is_some_and(|hall| !hall.is_used()) {
        source.forbid(
            &table.plan,
            "no class has seats of the plan; give one `categories` or `zones`",
        )?;
    }
    let mut classes = classes::arrange(context, plans.iter(), table.terms().blocked)?;
    context.count_seats(&table.id, &classes, hall.map_or(0, |hall| hall.size()))?;
    if let Some(tables) = &table.shared {
        shared::bind(context, tables.get_ref(), &mut classes)?;
    }
    Ok(Event {
        name: source.name(Some(&table.name), &id)?,
        id,
        terms: context.terms(table.terms(), sale)?,
        zone: context.zone.clone(),
        starts,
        sale_opens,
        sale_closes,
        post: None,
        classes,
    })
}

impl Context<'_> {
    /// A moment after the opening, as a fixed time.
    pub(super) fn deadline(
        &self,
        opens: Option<Time>,
        starts: Time,
        field: &Field,
    ) -> Result<Time> {
        let at = match self.moment(Sale::Event { opens, closes: starts, starts }, field)? {
            Moment::At(time) => time,
            Moment::FromOpening(seconds) => {
                opens.expect("such a moment is refused without an opening").plus(seconds)
            }
            Moment::BeforeStart(seconds) => starts.plus(-i64::from(seconds)),
        };
        if opens.is_some_and(|opens| at <= opens) {
            return Err(self.source.expected(field, "a time after sale_opens"));
        }
        Ok(at)
    }
}
