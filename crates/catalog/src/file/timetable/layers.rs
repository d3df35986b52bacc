//! Lays the tables with one class id over each other, and gives each class its coaches.

use onsale_engine::values::Id;

use crate::error::Result;
use crate::file::classes::{self, HIGHEST_NUMBER};
use crate::file::schema::{ClassTable, Field};
use crate::file::source::Source;

/// A class as one train has it on one date.
pub(super) struct Layered {
    pub table: ClassTable,
    /// Empty unless the class has rows.
    pub coaches: Vec<u16>,
    id: Id,
    /// The index of its first table.
    position: u16,
    /// That of the last table laid on it.
    rank: u8,
    is_carried: bool,
    /// Its coach numbers so far, with those of coaches that a later table drops.
    claimed: Vec<u16>,
}

/// The higher is the more specific.
fn rank(table: &ClassTable) -> u8 {
    let narrows = [&table.dates, &table.trips, &table.routes];
    narrows.into_iter().fold(0, |rank, list| rank * 2 + u8::from(list.is_some()))
}

/// The classes that the tables at the indexes `chosen` make. Tickets name seats by coach, so only
/// tables for whole routes number coaches in order. Others add theirs at the end of the train.
pub(super) fn layer(source: Source, tables: &[ClassTable], chosen: &[u16]) -> Result<Vec<Layered>> {
    let mut order: Vec<_> = chosen.iter().map(|&at| (rank(&tables[usize::from(at)]), at)).collect();
    order.sort_unstable();
    let (usual, special) = order.split_at(order.partition_point(|&(rank, _)| rank <= 1));
    let mut classes = Vec::new();
    for &(_, at) in usual {
        lay(source, &mut classes, &tables[usize::from(at)], at)?;
    }
    classes.sort_by_key(|class| class.position);
    let (mut next, mut end) = (1, 1);
    for class in &mut classes {
        let is_pinned = is_pinned(&class.table);
        class.number(source, is_pinned, next)?;
        next = class.coaches.last().map_or(next, |last| last + 1);
        end = end.max(next);
    }
    for &(_, at) in special {
        let table = &tables[usize::from(at)];
        let class = lay(source, &mut classes, table, at)?;
        class.number(source, is_pinned(table), end)?;
        end = end.max(class.coaches.last().map_or(0, |last| last + 1));
    }
    classes.retain(|class| class.is_carried);
    classes.sort_by_key(|class| class.position);
    Ok(classes)
}

fn is_pinned(table: &ClassTable) -> bool {
    table.first_coach.is_some() || table.coaches.as_ref().is_some_and(|c| c.get_ref().is_array())
}

fn lay<'a>(
    source: Source,
    classes: &'a mut Vec<Layered>,
    table: &ClassTable,
    position: u16,
) -> Result<&'a mut Layered> {
    let (id, rank, mut table) = (source.id(&table.id)?, rank(table), table.clone());
    let is_zero = |field: &mut Field| field.get_ref().as_integer() == Some(0);
    let is_dropped = table.coaches.take_if(is_zero).or(table.capacity.take_if(is_zero)).is_some();
    let Some(index) = classes.iter().position(|class| class.id == id) else {
        let (coaches, claimed) = Default::default();
        classes.push(Layered {
            table,
            coaches,
            id,
            position,
            rank,
            is_carried: !is_dropped,
            claimed,
        });
        return Ok(classes.last_mut().expect("one was pushed"));
    };
    let class = &mut classes[index];
    if class.rank == rank {
        let problem = format!(
            "a train would have two classes called `{id}`; rename one, or give them different \
             `routes`, `trips` or `dates`"
        );
        return Err(source.error(&table.id, problem));
    }
    let is_sized = table.has_grid() || table.capacity.is_some() || table.seats.is_some();
    class.is_carried = !is_dropped && (class.is_carried || is_sized);
    inherit(&mut table, &class.table);
    (class.table, class.rank) = (table, rank);
    // An exception that is listed first does not move its class to the front.
    if rank <= 1 {
        class.position = class.position.min(position);
    }
    Ok(class)
}

impl Layered {
    /// Coaches that are new to the class are numbered from `next`.
    fn number(&mut self, source: Source, is_pinned: bool, next: u16) -> Result<()> {
        self.coaches.clear();
        if !self.is_carried || self.table.rows.is_none() {
            return Ok(());
        }
        let stated = classes::coaches(source, &self.table)?;
        let count = stated.len();
        if is_pinned {
            self.claimed = stated;
        }
        self.claimed.extend((next..).take(count.saturating_sub(self.claimed.len())));
        self.coaches.extend(&self.claimed[..count]);
        if self.coaches.last() > Some(&HIGHEST_NUMBER) {
            let problem = format!("coach numbers pass {HIGHEST_NUMBER}; use fewer");
            return Err(source.error(&self.table.id, problem));
        }
        Ok(())
    }
}

/// Fills in what `table` leaves out. Keys that make sense only together pass on together.
fn inherit(table: &mut ClassTable, base: &ClassTable) {
    macro_rules! keep {
        ($($key:ident),*) => {{ $(if table.$key.is_none() { table.$key.clone_from(&base.$key) })* }};
    }
    keep!(name, price, categories, zones, kept_for, wheelchair, round_to, reserve);
    if !table.has_price() {
        keep!(base_price, price_per_km, bands, fare_table);
    }
    if table.capacity.is_none() && table.seats.is_none() {
        if !table.has_grid() {
            keep!(capacity, seats);
        }
        if table.layout.is_none() && table.seats_per_row.is_none() && table.berths.is_none() {
            keep!(layout, seats_per_row, berths);
        }
        if !is_pinned(table) {
            keep!(first_coach);
        }
        keep!(coaches, rows, first_row);
    }
    if table.wave.is_empty() {
        table.wave.clone_from(&base.wave);
    }
    if table.allotment.is_empty() {
        table.allotment.clone_from(&base.allotment);
    }
    if table.quota.is_empty() {
        table.quota.clone_from(&base.quota);
    }
}
