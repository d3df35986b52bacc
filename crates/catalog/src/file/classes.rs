//! `[[event.class]]` and `[[timetable.class]]`.

mod labels;
mod size;
mod tariff;

use std::ops::Range;

use onsale_engine::catalog::{Bounds, Capacity, Class, Grid, Seating};
use onsale_engine::values::Amount;

pub(super) use labels::Labels;
pub(super) use size::{HIGHEST_NUMBER, coaches};

use super::sale::Sale;
use super::schema::{ClassTable, Field};
use super::source::Source;
use super::{Context, budget, held_back};
use crate::error::Result;
use crate::words::grouped;

pub(super) const MOST_CAPACITY: u32 = 100_000_000;
const MOST_CLASSES_PER_OFFER: usize = 100;
const MOST_CLASS_TABLES: usize = 1000;

/// A class whose seats may yet be renumbered, blocked, or taken by another class.
pub(super) struct Plan<'a> {
    pub table: &'a ClassTable,
    pub class: Class,
}

/// Checks each class on its own. `owner` is the id of their event. `from_plan` gives a class's
/// seats if they come from a seating plan.
pub(super) fn plan<'a>(
    context: &Context,
    sale: Sale,
    owner: &Field,
    tables: &'a [ClassTable],
    from_plan: &dyn Fn(&ClassTable) -> Result<Option<Seating>>,
) -> Result<Vec<Plan<'a>>> {
    check_count(context.source, sale, owner, tables)?;
    tables.iter().map(|table| plan_one(context, sale, table, from_plan(table)?)).collect()
}

pub(super) fn check_count(
    source: Source,
    sale: Sale,
    owner: &Field,
    tables: &[ClassTable],
) -> Result<()> {
    if tables.is_empty() {
        let heading = if let Sale::Timetable = sale { "timetable" } else { "event" };
        let problem = format!("this {heading} has nothing to sell; add a [[{heading}.class]]");
        return Err(source.error(owner, problem));
    }
    if let Some(table) = tables.get(MOST_CLASS_TABLES) {
        let problem = format!("over {} classes are listed; join some", grouped(MOST_CLASS_TABLES));
        return Err(source.error(&table.id, problem));
    }
    Ok(())
}

pub(super) fn plan_one<'a>(
    context: &Context,
    sale: Sale,
    table: &'a ClassTable,
    drawn: Option<Seating>,
) -> Result<Plan<'a>> {
    let source = context.source;
    check_keys(source, sale, table)?;
    let id = source.id(&table.id)?;
    let (price, is_priced, remedy) = match sale {
        Sale::Event { .. } => (&table.price, table.price.is_some(), "`price`; add it"),
        Sale::Timetable => (
            &table.base_price,
            table.has_price(),
            "price; add `base_price`, `price_per_km`, `bands` or `fare_table`, or narrow this \
             table with `routes` to trains that have the class",
        ),
    };
    if !is_priced {
        return Err(source.error(&table.id, format!("class `{id}` has no {remedy}")));
    }
    let class = Class {
        name: source.name(table.name.as_ref(), &id)?,
        capacity: size::capacity(source, sale, table, drawn)?,
        base_price: context.price(price)?.unwrap_or(Amount::ZERO),
        price_per_km: tariff::price_per_km(context, table)?,
        held_back: context.held_back(sale, table)?,
        tariff: tariff::tariff(context, table)?,
        bounds: Bounds {
            kept_for: table.kept_for.as_ref().map(|field| source.id(field)).transpose()?,
            for_wheelchairs: source.flag_or(&table.wheelchair, false)?,
            shared: Vec::new(),
        },
        id,
    };
    context.spend_bytes(&table.id, budget::bytes_of_class(&class))?;
    Ok(Plan { table, class })
}

fn check_keys(source: Source, sale: Sale, table: &ClassTable) -> Result<()> {
    if let Sale::Timetable = sale {
        source.forbid(&table.price, "this key is for events; call it `base_price` here")?;
        let problem = "this key is for events with a seating plan; remove it";
        return source.forbid(&table.categories, problem).and(source.forbid(&table.zones, problem));
    }
    let problem =
        "this key is for timetables; an event's class has `price`, and `capacity` or `rows`";
    let ClassTable { base_price, price_per_km, fare_table, coaches, first_coach, .. } = table;
    for field in [base_price, price_per_km, fare_table, coaches, first_coach, &table.berths] {
        source.forbid(field, problem)?;
    }
    for list in [&table.routes, &table.trips, &table.dates] {
        source.forbid(list, problem)?;
    }
    source.forbid(&table.bands, problem)
}

/// Puts the classes of an event together.
pub(super) fn arrange<'a>(
    context: &Context,
    plans: impl IntoIterator<Item = &'a Plan<'a>>,
    blocked: &Option<Field>,
) -> Result<Vec<Class>> {
    let mut labels = Labels::new(context, blocked);
    let classes = assemble(context.source, plans.into_iter().collect(), &mut labels)?;
    labels.check_all_found()?;
    Ok(classes)
}

/// Puts classes together in one offer, where their ids and seat labels must differ.
pub(super) fn assemble(
    source: Source,
    plans: Vec<&Plan>,
    labels: &mut Labels,
) -> Result<Vec<Class>> {
    let (mut classes, mut next_row) = (Vec::<Class>::new(), 1);
    for plan in &plans {
        let mut class = plan.class.clone();
        let refuse = |problem: String| Err(source.error(&plan.table.id, problem));
        if classes.len() == MOST_CLASSES_PER_OFFER {
            return refuse(format!(
                "an offer may have {MOST_CLASSES_PER_OFFER} classes; join some"
            ));
        }
        if classes.iter().any(|earlier| earlier.id == class.id) {
            return refuse(format!("there are two classes called `{}`; rename one", class.id));
        }
        let grid = class.capacity.seating().and_then(Seating::grid);
        let remedy = match grid {
            Some(grid) if grid.coaches.is_empty() => "move one with `first_row`",
            Some(_) => "move one with `first_coach`",
            None => "give them different `categories` or `zones`",
        };
        if let Some(mut hall) = grid.filter(|grid| grid.coaches.is_empty()).cloned() {
            if plan.table.first_row.is_none() {
                hall.rows = next_row..next_row + hall.rows.len() as u16;
            }
            next_row = hall.rows.end;
            if next_row > HIGHEST_NUMBER + 1 {
                return refuse(format!("row numbers pass {HIGHEST_NUMBER}; use fewer"));
            }
            class.capacity = Capacity::Numbered(hall.into());
        }
        if let Some(other) = classes.iter().find(|other| share_a_label(&class, other)) {
            let problem = format!("classes `{}` and `{}` share seats", other.id, class.id);
            return refuse(format!("{problem}; {remedy}"));
        }
        classes.push(class);
    }
    labels.move_seats(&plans, &mut classes)?;
    let mut kept = Vec::new();
    for (plan, mut class) in plans.iter().zip(classes) {
        // A train may lack the coach whose seats the class names.
        if plan.table.seats.is_none() || class.capacity.size() > 0 {
            held_back::fit(source, plan.table, &mut class)?;
            kept.push(class);
        }
    }
    Ok(kept)
}

fn share_a_label(one: &Class, other: &Class) -> bool {
    let Some((one, other)) = one.capacity.seating().zip(other.capacity.seating()) else {
        return false;
    };
    if let Some((one, other)) = one.grid().zip(other.grid()) {
        return grids_meet(one, other);
    }
    let (few, many) = if one.size() < other.size() { (one, other) } else { (other, one) };
    few.seats().any(|seat| many.seat(&seat.label).is_some())
}

fn grids_meet(one: &Grid, other: &Grid) -> bool {
    let meet = |a: &Range<u16>, b: &Range<u16>| a.start < b.end && b.start < a.end;
    let is_shared = |coach| other.coaches.binary_search(coach).is_ok();
    meet(&one.rows, &other.rows)
        && one.places.iter().any(|a| other.places.iter().any(|b| a.name == b.name))
        && (one.coaches.is_empty() || one.coaches.iter().any(is_shared))
}
