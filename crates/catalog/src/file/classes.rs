//! `[[event.class]]` and `[[timetable.class]]`.

use std::ops::Range;

use onsale_engine::catalog::{Capacity, Class, Grid, Place, Seating};
use onsale_engine::values::Amount;

use super::Context;
use super::sale::Sale;
use super::schema::{ClassTable, Field};
use super::source::Source;
use crate::error::Result;
use crate::words::grouped;

pub(super) const MOST_CAPACITY: u32 = 100_000_000;
const MOST_CLASSES_PER_OFFER: usize = 100;
const MOST_CLASS_TABLES: usize = 1000;
/// The highest number of a coach or a row.
const HIGHEST_NUMBER: u16 = 9999;
const MOST_SEATS_PER_ROW: u16 = 1000;

/// A class whose seats may yet be renumbered, to follow those of the classes before it.
pub(super) struct Plan<'a> {
    pub table: &'a ClassTable,
    pub class: Class,
    follows_on: bool,
}

/// Checks each class on its own. `owner` is the id of their event or timetable.
pub(super) fn plan<'a>(
    context: &Context,
    sale: Sale,
    owner: &Field,
    tables: &'a [ClassTable],
) -> Result<Vec<Plan<'a>>> {
    if tables.is_empty() {
        let heading = if let Sale::Timetable = sale { "timetable" } else { "event" };
        let problem = format!("this {heading} has nothing to sell; add a [[{heading}.class]]");
        return Err(context.source.error(owner, problem));
    }
    if let Some(table) = tables.get(MOST_CLASS_TABLES) {
        let problem = format!("over {} classes are listed; join some", grouped(MOST_CLASS_TABLES));
        return Err(context.source.error(&table.id, problem));
    }
    tables.iter().map(|table| plan_one(context, sale, table)).collect()
}

fn plan_one<'a>(context: &Context, sale: Sale, table: &'a ClassTable) -> Result<Plan<'a>> {
    let source = context.source;
    let (price, price_key, pin) = match sale {
        Sale::Event { .. } => {
            let problem = "this key is for timetables; an event's class has `price`, and \
                           `capacity` or `rows`";
            for field in
                [&table.base_price, &table.price_per_km, &table.coaches, &table.first_coach]
            {
                source.forbid(field, problem)?;
            }
            source.forbid(&table.routes, problem)?;
            (&table.price, "price", &table.first_row)
        }
        Sale::Timetable => {
            source.forbid(&table.price, "this key is for events; call it `base_price` here")?;
            (&table.base_price, "base_price", &table.first_coach)
        }
    };
    let id = source.id(&table.id)?;
    let no_price = || source.error(&table.id, format!("class `{id}` has no `{price_key}`; add it"));
    let capacity = capacity(source, sale, table)?;
    let class = Class {
        name: source.name(table.name.as_ref(), &id)?,
        base_price: context.price(price)?.ok_or_else(no_price)?,
        price_per_km: context.price(&table.price_per_km)?.unwrap_or(Amount::ZERO),
        held_back: context.held_back(sale, table, capacity.size())?,
        capacity,
        id,
        tariff: Default::default(),
        bounds: Default::default(),
    };
    Ok(Plan { table, class, follows_on: pin.is_none() })
}

fn capacity(source: Source, sale: Sale, table: &ClassTable) -> Result<Capacity> {
    let ClassTable { coaches, rows, layout, seats_per_row, first_coach, first_row, .. } = table;
    if let Some(size) = source.number(&table.capacity, 0..=MOST_CAPACITY)? {
        for field in [coaches, rows, layout, seats_per_row, first_coach, first_row] {
            source.forbid(field, "a class is counted or numbered; remove this or `capacity`")?;
        }
        return Ok(Capacity::Counted(size));
    }
    let numbers = |count: &Option<Field>, first: &Option<Field>| -> Result<Range<u16>> {
        let first = source.number(first, 0..=HIGHEST_NUMBER)?.unwrap_or(1);
        Ok(first..first + source.number(count, 1..=HIGHEST_NUMBER)?.unwrap_or(1))
    };
    let places = match (layout, source.number(seats_per_row, 1..=MOST_SEATS_PER_ROW)?) {
        (Some(layout), None) => Some(source.lookup(layout, lettered, LAYOUT)?),
        (None, Some(count)) => {
            Some((1..=count).map(|n| Place { name: n.to_string().into(), bench: 0 }).collect())
        }
        (Some(layout), Some(_)) => {
            return Err(source.error(layout, "give `layout` or `seats_per_row`, not both"));
        }
        (None, None) => None,
    };
    let Some(places) = places.filter(|_| rows.is_some()) else {
        let problem = "the class has no size; give it `capacity`, or `rows` with `layout` or \
                       `seats_per_row`";
        return Err(source.error(&table.id, problem));
    };
    let coaches =
        matches!(sale, Sale::Timetable).then(|| numbers(coaches, first_coach)).transpose()?;
    let rows = numbers(rows, first_row)?;
    let seats = coaches.as_ref().map_or(1, Range::len) * rows.len() * places.len();
    if seats > Seating::MOST_SEATS as usize {
        let (seats, most) = (grouped(seats), grouped(Seating::MOST_SEATS as usize));
        let problem = format!("{seats} numbered seats are over the limit of {most} for a class");
        return Err(source.error(&table.id, problem + "; split it, or use `capacity`"));
    }
    Ok(Capacity::Numbered(
        Grid { coaches: coaches.into_iter().flatten().collect(), rows, places, has_berths: false }
            .into(),
    ))
}

const LAYOUT: &str = "seat letters, each once, with a space for an aisle, like \"ABC DF\"";

fn lettered(layout: &str) -> Option<Vec<Place>> {
    let mut places: Vec<Place> = Vec::new();
    for (bench, letters) in layout.split_whitespace().enumerate() {
        for letter in letters.chars() {
            let name = letter.to_ascii_uppercase().to_string().into();
            if !letter.is_ascii_alphabetic() || places.iter().any(|place| place.name == name) {
                return None;
            }
            places.push(Place { name, bench: bench as u8 });
        }
    }
    (!places.is_empty()).then_some(places)
}

/// Puts classes together in one offer, where their ids and seat labels must differ.
pub(super) fn arrange<'a>(
    source: Source,
    plans: impl Iterator<Item = &'a Plan<'a>>,
) -> Result<Vec<Class>> {
    let (mut classes, mut next_number) = (Vec::<Class>::new(), 1);
    for plan in plans {
        let mut class = plan.class.clone();
        let refuse = |problem: String| Err(source.error(&plan.table.id, problem));
        if classes.len() == MOST_CLASSES_PER_OFFER {
            return refuse(format!(
                "an offer may have {MOST_CLASSES_PER_OFFER} classes; join some"
            ));
        }
        if classes.iter().any(|earlier| earlier.id == class.id) {
            return refuse(format!(
                "an event or train would have two classes called `{}`; rename one, or on a \
                 timetable give them different `routes`",
                class.id
            ));
        }
        if let Some(mut grid) = class.capacity.seating().and_then(Seating::grid).cloned() {
            let unit = if grid.coaches.is_empty() { "row" } else { "coach" };
            if plan.follows_on && grid.coaches.is_empty() {
                grid.rows = next_number..next_number + grid.rows.len() as u16;
            } else if plan.follows_on {
                grid.coaches = (next_number..).take(grid.coaches.len()).collect();
            }
            next_number = grid.coaches.last().map_or(grid.rows.end, |last| last + 1);
            if next_number > HIGHEST_NUMBER + 1 {
                return refuse(format!("{unit} numbers pass {HIGHEST_NUMBER}; use fewer"));
            }
            let overlaps = |other: &&Class| {
                other
                    .capacity
                    .seating()
                    .and_then(Seating::grid)
                    .is_some_and(|o| shares_a_label(&grid, o))
            };
            if let Some(other) = classes.iter().find(overlaps) {
                let problem = format!("classes `{}` and `{}` share seats", other.id, class.id);
                return refuse(format!("{problem}; move one with `first_{unit}`"));
            }
            class.capacity = Capacity::Numbered(grid.into());
        }
        classes.push(class);
    }
    Ok(classes)
}

fn shares_a_label(one: &Grid, other: &Grid) -> bool {
    let meet = |a: &Range<u16>, b: &Range<u16>| a.start < b.end && b.start < a.end;
    (one.coaches.is_empty() || one.coaches.iter().any(|coach| other.coaches.contains(coach)))
        && meet(&one.rows, &other.rows)
        && one.places.iter().any(|a| other.places.iter().any(|b| a.name == b.name))
}
