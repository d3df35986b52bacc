//! `[[event]]`.

use onsale_engine::catalog::Event;

use super::Context;
use super::classes::{self, Kind};
use super::schema::EventTable;
use crate::error::Result;

const DEFAULT_HOLD_SECONDS: u32 = 10 * 60;

pub(super) fn compile(context: &Context, table: &EventTable) -> Result<Event> {
    let source = context.source;
    check_door(context, table)?;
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
    let plans = classes::plan(context, Kind::Event, &table.id, &table.class)?;
    Ok(Event {
        name: source.name(Some(&table.name), &id)?,
        id,
        terms: context.terms(table.terms(), DEFAULT_HOLD_SECONDS)?,
        zone: context.zone.clone(),
        starts,
        sale_opens,
        sale_closes,
        classes: classes::arrange(source, plans.iter())?,
    })
}

fn check_door(context: &Context, table: &EventTable) -> Result<()> {
    let source = context.source;
    if let Some(field) = &table.door {
        match source.text(field)?.to_ascii_lowercase().as_str() {
            "open" => {}
            door @ ("draw" | "room") => {
                let problem = format!("the {door} door is not supported yet; use \"open\"");
                return Err(source.error(field, problem));
            }
            _ => return Err(source.expected(field, "\"open\"")),
        }
    }
    source.forbid(&table.draw_closes, "draws are not supported yet; remove draw_closes")
}
