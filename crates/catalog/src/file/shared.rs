//! `shared`: one capacity over several classes of an event.

use hashbrown::HashSet;
use onsale_engine::catalog::{Class, Shared};
use serde::Deserialize;

use super::Context;
use super::classes::MOST_CAPACITY;
use super::schema::Field;
use crate::error::Result;
use crate::words::quoted;

const MOST_SHARED: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `id`, `capacity` and `classes`, in braces")]
pub(super) struct SharedTable {
    id: Field,
    capacity: Field,
    classes: Field,
}

/// Gives each capacity to every class that it names.
pub(super) fn bind(context: &Context, tables: &[SharedTable], classes: &mut [Class]) -> Result<()> {
    let source = context.source;
    if let Some(table) = tables.get(MOST_SHARED) {
        let problem = format!("an event may have {MOST_SHARED} shared capacities; use fewer");
        return Err(source.error(&table.id, problem));
    }
    let mut seen = HashSet::new();
    for table in tables {
        let (id, size) = (source.id(&table.id)?, source.whole(&table.capacity, 0..=MOST_CAPACITY)?);
        if !seen.insert(id.clone()) {
            let problem = format!("another shared capacity is called `{id}`; rename one");
            return Err(source.error(&table.id, problem));
        }
        let refuse = |problem: String| Err(source.error(&table.classes, problem));
        let mut shared = Shared { id, size, classes: Vec::new() };
        for name in source.texts(&table.classes)? {
            if !classes.iter().any(|class| class.id.as_str() == name) {
                return refuse(format!("the event has no class {}; correct it", quoted(name)));
            } else if shared.classes.iter().any(|earlier| earlier.as_str() == name) {
                return refuse(format!("`{name}` is listed twice; remove one"));
            }
            shared.classes.push(name.into());
        }
        if shared.classes.is_empty() {
            return refuse("the list is empty; name the classes that share it".to_owned());
        }
        context.spend_bytes(&table.id, shared.classes.len() * size_of_val(&shared.classes[..]))?;
        for class in classes.iter_mut().filter(|class| shared.classes.contains(&class.id)) {
            class.bounds.shared.push(shared.clone());
        }
    }
    Ok(())
}
