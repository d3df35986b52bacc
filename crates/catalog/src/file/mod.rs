//! Compiles a catalog file.

mod admission;
mod caps;
mod classes;
mod event;
mod held_back;
mod money;
mod presale;
mod quiz;
mod sale;
mod schema;
mod source;
mod terms;
mod times;
mod timetable;

use std::cell::Cell;

use hashbrown::HashSet;
use onsale_engine::catalog::{Event, Timetable};
use onsale_engine::values::{Currency, Id, Zone};

pub(crate) use source::is_id_char;

use crate::error::{CatalogError, Result};
use crate::gtfs::MOST_CALLS;
use crate::input::{Bundle, Unpacker};
use crate::words::grouped;
use schema::{CatalogFile, EventTable, Field, TimetableTable};
use source::Source;

const MOST_EVENTS: usize = 100_000;
const MOST_TIMETABLES: usize = 100;

/// What one catalog file describes.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub seller: Id,
    pub events: Vec<Event>,
    pub timetables: Vec<Timetable>,
}

/// What the top of the file sets for everything in it.
struct Context<'a> {
    source: Source<'a>,
    currency: Currency,
    zone: Zone,
    unpacker: &'a Unpacker<'a>,
    /// How many the file has had so far. Many events can name one list.
    codes: Cell<usize>,
    questions: Cell<usize>,
}

/// Checks and converts a bundle. It never touches the file system.
pub fn compile(bundle: &Bundle) -> Result<Draft, CatalogError> {
    if bundle.size() > Bundle::MAX_BYTES {
        return Err(CatalogError::new(&bundle.name, Bundle::too_large()));
    }
    let source = Source::new(&bundle.name, &bundle.text);
    let file = source.parse()?;
    let seller = file.seller.as_ref().map_or(Ok("default".into()), |field| source.id(field))?;
    let currency =
        source.lookup(&file.currency, Currency::from_code, "an ISO 4217 code, like \"CNY\"")?;
    let zone =
        source.lookup(&file.time_zone, Zone::named, "an IANA time zone, like \"Asia/Shanghai\"")?;
    check_ids(source, &file)?;

    let (unpacker, codes, questions) = (&Unpacker::new(bundle), Cell::new(0), Cell::new(0));
    let context = Context { source, currency, zone, unpacker, codes, questions };
    let events = file.event.iter().map(|table| event::compile(&context, table));
    let events = events.collect::<Result<_>>()?;
    let (mut timetables, mut calls) = (Vec::new(), 0);
    for table in &file.timetable {
        let timetable = timetable::compile(&context, table)?;
        calls += timetable.network.trains.iter().map(|train| train.calls.len()).sum::<usize>();
        if calls > MOST_CALLS {
            let problem = format!("the file's trains make over {} calls", grouped(MOST_CALLS));
            return Err(source.error(&table.gtfs, problem + "; split it"));
        }
        timetables.push(timetable);
    }
    Ok(Draft { seller, events, timetables })
}

fn check_ids(source: Source, file: &CatalogFile) -> Result<()> {
    let events: Vec<&Field> = file.event.iter().map(|event| &event.id).collect();
    let timetables: Vec<&Field> = file.timetable.iter().map(|timetable| &timetable.id).collect();
    let mut seen = HashSet::new();
    for (ids, most, kind) in
        [(events, MOST_EVENTS, "events"), (timetables, MOST_TIMETABLES, "timetables")]
    {
        if let Some(id) = ids.get(most) {
            let problem = format!("a file may list {} {kind}; split it", grouped(most));
            return Err(source.error(id, problem));
        }
        for field in ids {
            let id = source.id(field)?;
            if !seen.insert(id.clone()) {
                let problem = format!("another event or timetable is called `{id}`; rename one");
                return Err(source.error(field, problem));
            }
        }
    }
    Ok(())
}

/// Visits the paths that a catalog file names. A problem is reported where its path is written.
pub(crate) fn for_each_path(
    name: &str,
    text: &str,
    mut visit: impl FnMut(&str) -> Result<(), String>,
) -> Result<()> {
    let source = Source::new(name, text);
    let file = source.parse()?;
    let feeds =
        file.timetable.iter().flat_map(|table| [Some(&table.gtfs), table.stations.as_ref()]);
    let terms = file.event.iter().map(EventTable::terms);
    let lists = terms.chain(file.timetable.iter().map(TimetableTable::terms)).flat_map(|terms| {
        let codes = terms.presale.as_ref().and_then(|table| table.get_ref().codes_file.as_ref());
        [codes, terms.quiz_file.as_ref()]
    });
    for field in feeds.chain(lists).flatten() {
        visit(source.text(field)?).map_err(|problem| source.error(field, problem))?;
    }
    Ok(())
}
