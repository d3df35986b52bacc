//! The places of a class: counted, in equal rows, or from a seating plan.

use onsale_engine::catalog::{Capacity, Grid, Place, Seating};

use super::MOST_CAPACITY;
use crate::error::Result;
use crate::file::sale::Sale;
use crate::file::schema::{ClassTable, Field};
use crate::file::source::Source;
use crate::words::grouped;

/// The highest number of a coach or a row.
pub(in crate::file) const HIGHEST_NUMBER: u16 = 9999;
const MOST_SEATS_PER_ROW: u16 = 1000;
const LAYOUT: &str = "seat letters, each once, with a space for an aisle, like \"ABC DF\"";
const BERTHS: &str = "two or three different letters, from the floor up, like \"LU\" or \"LMU\"";

/// A class with `seats` has none until the others are known.
pub(super) fn capacity(
    source: Source,
    sale: Sale,
    table: &ClassTable,
    drawn: Option<Seating>,
) -> Result<Capacity> {
    let only = |others: &[&Option<Field>], problem: &str| {
        others.iter().chain(&table.grid_keys()).try_for_each(|field| source.forbid(field, problem))
    };
    if let Some(seating) = drawn {
        only(&[&table.capacity, &table.seats], "the seating plan gives the seats; remove this")?;
        return Ok(Capacity::Numbered(seating));
    }
    for field in [&table.categories, &table.zones] {
        source.forbid(field, "this names part of a seating plan; give the event a `plan`")?;
    }
    if table.seats.is_some() {
        only(&[&table.capacity], "`seats` gives the class its size; remove this or `seats`")?;
        return Ok(Capacity::Counted(0));
    }
    if let Some(size) = source.number(&table.capacity, 0..=MOST_CAPACITY)? {
        only(&[], "a class is counted or numbered; remove this or `capacity`")?;
        return Ok(Capacity::Counted(size));
    }
    let rows = source.number(&table.rows, 1..=HIGHEST_NUMBER)?;
    let Some((rows, places)) = rows.zip(places(source, table)?) else {
        let problem = "the class has no size; give it `capacity`, or `rows` with `layout` or \
                       `seats_per_row`";
        return Err(source.error(&table.id, problem));
    };
    let first_row = source.number(&table.first_row, 0..=HIGHEST_NUMBER)?.unwrap_or(1);
    let coaches = if let Sale::Timetable = sale { coaches(source, table)? } else { Vec::new() };
    let seats = coaches.len().max(1) * usize::from(rows) * places.len();
    if seats > Seating::MOST_SEATS as usize {
        let (seats, most) = (grouped(seats), grouped(Seating::MOST_SEATS as usize));
        let problem = format!("{seats} numbered seats are over the limit of {most} for a class");
        return Err(source.error(&table.id, problem + "; split it, or use `capacity`"));
    }
    let (rows, has_berths) = (first_row..first_row + rows, table.berths.is_some());
    Ok(Capacity::Numbered(Grid { coaches, rows, places, has_berths }.into()))
}

/// Rising. Unless the table says where they are, they start at 1.
pub(in crate::file) fn coaches(source: Source, table: &ClassTable) -> Result<Vec<u16>> {
    let listed =
        table.coaches.as_ref().and_then(|field| Some((field, field.get_ref().as_array()?)));
    let Some((field, items)) = listed else {
        let first = source.number(&table.first_coach, 0..=HIGHEST_NUMBER)?.unwrap_or(1);
        let count = source.number(&table.coaches, 0..=HIGHEST_NUMBER)?.unwrap_or(1);
        return Ok((first..first + count).collect());
    };
    source.forbid(&table.first_coach, "`coaches` lists the numbers already; remove this key")?;
    let numbers = items.iter().filter_map(|item| u16::try_from(item.as_integer()?).ok());
    let mut numbers: Vec<u16> = numbers.filter(|&number| number <= HIGHEST_NUMBER).collect();
    numbers.sort_unstable();
    numbers.dedup();
    if numbers.is_empty() || numbers.len() < items.len() {
        return Err(source.expected(field, "coach numbers, each once, like [1, 2, 5]"));
    }
    Ok(numbers)
}

fn places(source: Source, table: &ClassTable) -> Result<Option<Vec<Place>>> {
    let ClassTable { layout, seats_per_row, berths, .. } = table;
    if let Some(field) = berths {
        for other in [layout, seats_per_row] {
            source.forbid(other, "a class has seats or berths; remove this or `berths`")?;
        }
        let is_tier =
            |tier: &Vec<Place>| matches!(&tier[..], [_, top] | [_, _, top] if top.bench == 0);
        return source.lookup(field, |text| lettered(text).filter(is_tier), BERTHS).map(Some);
    }
    match (layout, source.number(seats_per_row, 1..=MOST_SEATS_PER_ROW)?) {
        (Some(layout), None) => source.lookup(layout, lettered, LAYOUT).map(Some),
        (Some(layout), Some(_)) => {
            Err(source.error(layout, "give `layout` or `seats_per_row`, not both"))
        }
        (None, count) => {
            let place = |number: u16| Place { name: number.to_string().into(), bench: 0 };
            Ok(count.map(|count| (1..=count).map(place).collect()))
        }
    }
}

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
