//! Works out the classes that each train has on each date.

use std::rc::Rc;

use hashbrown::HashMap;
use onsale_engine::catalog::{Capacity, Class, Grid, Seating, Service};
use onsale_engine::values::Day;

use super::fare_table::FareTables;
use super::layers::{self, Layered};
use super::scopes::Scopes;
use super::stop_names::StopNames;
use crate::error::Result;
use crate::file::Context;
use crate::file::classes::{self, Labels, Plan};
use crate::file::sale::Sale;
use crate::file::schema::{ClassTable, Field};
use crate::words::grouped;

const MOST_MAKEUPS: usize = 1000;

/// The make-ups of one train.
pub(super) struct Roster {
    pub usual: u32,
    pub dated: Vec<(Service, u32)>,
    /// On a usual day.
    pub places: u64,
    /// Whether it has a class on any date.
    pub sells: bool,
}

pub(super) struct Makeups<'a> {
    pub context: &'a Context<'a>,
    pub tables: &'a [ClassTable],
    pub scopes: &'a Scopes,
    pub stops: &'a StopNames,
    pub labels: Labels<'a>,
    pub fare_tables: FareTables<'a>,
    pub lists: Vec<Vec<Class>>,
    /// Both by the indexes of the tables that apply.
    pub numbers: HashMap<Vec<u16>, u32>,
    pub rosters: HashMap<Vec<u16>, Rc<Roster>>,
}

impl Makeups<'_> {
    /// For a train on `route`, whose trips the tables `named` name.
    pub fn roster(&mut self, route: u32, named: &[u16]) -> Result<Rc<Roster>> {
        let tables = self.scopes.tables(route, named);
        let cause = &self.tables[tables.last().map_or(0, |&last| last.into())].id;
        self.context.spend_steps(cause, tables.len())?;
        if let Some(roster) = self.rosters.get(&tables) {
            return Ok(roster.clone());
        }
        let scopes = self.scopes;
        let periods = |table: u16| &scopes.periods[usize::from(table)];
        let on = |day: Option<Day>| -> Vec<u16> {
            tables.iter().copied().filter(|&table| scopes.applies(table, day)).collect()
        };
        let usual = self.number(on(None))?;
        // The days on which some table starts or stops applying.
        let all = tables.iter().flat_map(|&table| periods(table));
        let mut turns: Vec<Day> = all.flat_map(|&(first, last)| [first, last.plus(1)]).collect();
        self.context.spend_bytes(cause, turns.len() * size_of::<(Service, u32)>())?;
        turns.sort_unstable();
        turns.dedup();
        self.context.spend_steps(cause, turns.len() * tables.len())?;
        let mut dated = Vec::<(Service, u32)>::new();
        for pair in turns.windows(2) {
            let (first, last) = (pair[0], pair[1].plus(-1));
            let number = self.number(on(Some(first)))?;
            match dated.last_mut() {
                Some((days, before)) if *before == number && days.last.plus(1) == first => {
                    days.last = last;
                }
                _ if number == usual => {}
                _ => dated
                    .push((Service { weekdays: 0x7f, first, last, ..Service::default() }, number)),
            }
        }
        let classes = &self.lists[usual as usize];
        let places = classes.iter().map(|class| u64::from(class.capacity.size())).sum();
        let sells = !classes.is_empty() || !dated.is_empty();
        let roster = Rc::new(Roster { usual, dated, places, sells });
        self.rosters.insert(tables, roster.clone());
        Ok(roster)
    }

    fn number(&mut self, chosen: Vec<u16>) -> Result<u32> {
        if let Some(&number) = self.numbers.get(&chosen) {
            return Ok(number);
        }
        let source = self.context.source;
        if let Some(&last) = chosen.last().filter(|_| self.numbers.len() > MOST_MAKEUPS) {
            let problem = format!(
                "`routes`, `trips` and `dates` make over {} lists of classes; split the timetable",
                grouped(MOST_MAKEUPS)
            );
            return Err(source.error(&self.tables[usize::from(last)].id, problem));
        }
        let layered = layers::layer(source, self.tables, &chosen)?;
        let plans: Vec<Plan> =
            layered.iter().map(|class| self.plan(class)).collect::<Result<_>>()?;
        let list = classes::assemble(source, plans.iter().collect(), &mut self.labels)?;
        let number = self.lists.iter().position(|other| *other == list).unwrap_or_else(|| {
            self.lists.push(list);
            self.lists.len() - 1
        });
        self.numbers.insert(chosen, number as u32);
        Ok(number as u32)
    }

    fn plan<'t>(&mut self, Layered { table, coaches, .. }: &'t Layered) -> Result<Plan<'t>> {
        let source = self.context.source;
        let mut plan = classes::plan_one(self.context, Sale::Timetable, table, None)?;
        let class = &mut plan.class;
        if let Some(grid) = class.capacity.seating().and_then(Seating::grid) {
            let grid = Grid { coaches: coaches.clone(), ..grid.clone() };
            class.capacity = Capacity::Numbered(grid.into());
        }
        if let Some(path) = &table.fare_table {
            class.tariff.table = Some(self.fare_tables.number(path, class, self.stops)?);
        }
        let stop = |field: &Field| {
            let found = self.stops.find(source.text(field)?);
            found
                .map(|stop| self.stops.id(stop).clone())
                .map_err(|problem| source.error(field, problem))
        };
        for (quota, written) in class.held_back.quotas.iter_mut().zip(&table.quota) {
            quota.from = written.from.as_ref().map(stop).transpose()?;
            quota.to = written.to.as_ref().map(stop).transpose()?;
        }
        Ok(plan)
    }
}
