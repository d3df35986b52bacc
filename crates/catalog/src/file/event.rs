//! `[[event]]`.

use onsale_engine::catalog::Event;

use super::Context;
use super::classes;
use super::sale::Sale;
use super::schema::EventTable;
use crate::error::Result;

pub(super) fn compile(context: &Context, table: &EventTable) -> Result<Event> {
    let source = context.source;
    let id = source.id(&table.id)?;
    let starts = context.instant(&table.starts)?;
    let sale_opens = table.sale_opens.as_ref().map(|field| context.instant(field)).transpose()?;
    let mut sale_closes = starts;
    if let Some(field) = &table.sale_closes {
        sale_closes = context.instant(field)?;
        if sale_opens.is_some_and(|opens| sale_closes <= opens) {
            return Err(source.expected(field, "a time after sale_opens"));
        }
    }
    let sale = Sale::Event { opens: sale_opens, closes: sale_closes };
    let plans = classes::plan(context, sale, &table.id, &table.class)?;
    Ok(Event {
        name: source.name(Some(&table.name), &id)?,
        id,
        terms: context.terms(table.terms(), sale)?,
        zone: context.zone.clone(),
        starts,
        sale_opens,
        sale_closes,
        post: None,
        classes: classes::arrange(source, plans.iter())?,
    })
}
