//! `plan`: a hall's seats from a file, shared out among an event's classes.

mod hall;
mod pretix;
mod rows;

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashSet;
use onsale_engine::catalog::{Seat, Seating};

pub(super) use hall::Hall;

use super::Context;
use super::schema::{ClassTable, Field};
use super::source::Source;
use crate::error::{CatalogError, Result};
use crate::words::{listed, quoted};

/// One event's use of a hall.
pub(super) struct Sharing<'a> {
    context: &'a Context<'a>,
    source: Source<'a>,
    hall: Rc<Hall>,
    /// For each seat, an index into `classes`.
    owners: RefCell<Vec<Option<usize>>>,
    classes: RefCell<Vec<String>>,
}

impl<'a> Context<'a> {
    pub(super) fn hall(&'a self, field: &Field) -> Result<Sharing<'a>> {
        let path = self.source.text(field)?;
        let mut halls = self.halls.borrow_mut();
        if !halls.contains_key(path) {
            let (name, bytes) = self.unpacker.document(path, ".json")?;
            let hall = Hall::new(pretix::Document::parse(&name, &bytes)?);
            let hall = hall.map_err(|problem| CatalogError::new(name, problem))?;
            halls.insert(path.to_owned(), Rc::new(hall));
        }
        let hall = halls[path].clone();
        let owners = RefCell::new(vec![None; hall.seats.len()]);
        Ok(Sharing {
            context: self,
            source: self.source,
            hall,
            owners,
            classes: RefCell::default(),
        })
    }
}

impl Sharing<'_> {
    pub fn size(&self) -> usize {
        self.hall.seats.len()
    }

    pub fn is_used(&self) -> bool {
        !self.classes.borrow().is_empty()
    }

    /// The seats that are in one of the class's categories and in one of its zones. One that names
    /// neither has the whole plan, or none of it if it has a size of its own.
    pub fn seats_of(&self, table: &ClassTable) -> Result<Option<Seating>> {
        let has_size = table.capacity.is_some() || table.seats.is_some() || table.has_grid();
        let field = match table.categories.as_ref().or(table.zones.as_ref()) {
            Some(field) => field,
            None if has_size => return Ok(None),
            None => &table.id,
        };
        let categories = self.hall.categories.iter().map(std::slice::from_ref);
        let categories = self.chosen(&table.categories, "category", categories.collect())?;
        let zones = self.hall.zones.iter().map(|names| &names[..]);
        let zones = self.chosen(&table.zones, "zone", zones.collect())?;

        let (mut owners, mut classes) = (self.owners.borrow_mut(), self.classes.borrow_mut());
        let (mut seats, mut others) = (Vec::<Seat>::new(), 0);
        for ((seat, category), owner) in self.hall.seats.iter().zip(owners.iter_mut()) {
            if !(categories[*category] && zones[seat.position.section as usize]) {
                others += 1;
                continue;
            }
            if let Some(other) = owner.replace(classes.len()) {
                let problem = format!(
                    "seat `{}` is in class `{}` too; narrow one with `categories` or `zones`",
                    seat.label, classes[other]
                );
                return Err(self.source.error(field, problem));
            }
            let mut seat = seat.clone();
            // Another class's seat parts its neighbours.
            seat.position.bench += others;
            seats.push(seat);
        }
        if seats.is_empty() {
            let problem = "no seat of the plan fits this class; check its `categories` and `zones`";
            return Err(self.source.error(field, problem));
        }
        classes.push(self.source.text(&table.id)?.to_owned());
        Ok(Some(seats.into()))
    }

    /// Whether `field` names each of `known`, by any of its names. An absent key names all.
    fn chosen(
        &self,
        field: &Option<Field>,
        kind: &str,
        known: Vec<&[String]>,
    ) -> Result<Vec<bool>> {
        let Some(field) = field else { return Ok(vec![true; known.len()]) };
        let wanted = self.source.texts(field)?;
        self.context.spend_steps(field, known.iter().map(|names| names.len()).sum())?;
        let names: HashSet<&str> = known.iter().copied().flatten().map(String::as_str).collect();
        if let Some(name) = wanted.iter().find(|name| name.is_empty() || !names.contains(**name)) {
            let known = listed(known.iter().map(|names| quoted(&names[0])));
            let problem = format!("the plan has no {kind} {}; it has {known}", quoted(name));
            return Err(self.source.error(field, problem));
        }
        let wanted: HashSet<&str> = wanted.into_iter().collect();
        Ok(known.iter().map(|names| names.iter().any(|name| wanted.contains(&**name))).collect())
    }
}
