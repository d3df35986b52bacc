//! Compiles a catalog file.

mod admission;
mod budget;
mod caps;
mod classes;
mod event;
mod exam;
mod held_back;
mod money;
mod plan;
mod presale;
mod quiz;
mod sale;
mod schema;
mod shared;
mod shop;
mod source;
mod terms;
mod times;
mod timetable;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use onsale_engine::catalog::{Class, Event, Exam, Timetable};
use onsale_engine::values::{Currency, Id, Zone};

pub use shop::{Face, Sign};
pub(crate) use source::is_id_char;

use crate::error::{CatalogError, Result};
use crate::gtfs::MOST_CALLS;
use crate::input::{Bundle, Unpacker};
use crate::words::grouped;
use schema::{CatalogFile, EventTable, ExamTable, Field, TimetableTable};
use source::Source;

/// Of a file that names none.
pub(crate) const DEFAULT_SELLER: &str = "default";
const MOST_EVENTS: usize = 100_000;
const MOST_TIMETABLES: usize = 100;
const MOST_EXAMS: usize = 100;
/// Of those that are stored one by one, and not as rows of a grid.
const MOST_SEATS: usize = 5_000_000;

/// What one catalog file describes.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub seller: Id,
    /// The exams' posts are among them.
    pub events: Vec<Event>,
    pub timetables: Vec<Timetable>,
    pub exams: Vec<Exam>,
    pub face: Face,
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
    seats: Cell<usize>,
    budget: budget::Budget,
    /// By path, since a season's events have one plan.
    halls: RefCell<HashMap<String, Rc<plan::Hall>>>,
}

impl Context<'_> {
    /// Counts the seats of `owner` against the file's limit: at least those of its plan, `drawn`.
    fn count_seats<'c>(
        &self,
        owner: &Field,
        classes: impl IntoIterator<Item = &'c Class>,
        drawn: usize,
    ) -> Result<()> {
        let seatings = classes.into_iter().filter_map(|class| class.capacity.seating());
        let listed = seatings.filter(|seating| seating.grid().is_none());
        let seats = drawn.max(listed.map(|seating| seating.size() as usize).sum());
        self.seats.update(|count| count + seats);
        if self.seats.get() > MOST_SEATS {
            let problem = format!("the file lists over {} seats; split it", grouped(MOST_SEATS));
            return Err(self.source.error(owner, problem));
        }
        Ok(())
    }
}

/// Checks and converts a bundle. It never touches the file system.
pub fn compile(bundle: &Bundle) -> Result<Draft, CatalogError> {
    if bundle.size() > Bundle::MAX_BYTES {
        return Err(CatalogError::new(&bundle.name, Bundle::too_large()));
    }
    let source = Source::new(&bundle.name, &bundle.text);
    let file = source.parse()?;
    let seller = seller_of(source, &file)?;
    let currency =
        source.lookup(&file.currency, Currency::from_code, "an ISO 4217 code, like \"CNY\"")?;
    let zone =
        source.lookup(&file.time_zone, Zone::named, "an IANA time zone, like \"Asia/Shanghai\"")?;
    let mut ids = check_ids(source, &file)?;

    let (unpacker, codes, questions) = (&Unpacker::new(bundle), Cell::new(0), Cell::new(0));
    let (seats, budget, halls) = Default::default();
    let context =
        Context { source, currency, zone, unpacker, codes, questions, seats, budget, halls };
    let events = file.event.iter().map(|table| event::compile(&context, table));
    let mut events: Vec<Event> = events.collect::<Result<_>>()?;
    let mut exams = Vec::new();
    for table in &file.exam {
        let (exam, posts) = exam::compile(&context, table, &mut ids)?;
        exams.push(exam);
        events.extend(posts);
        if events.len() > MOST_EVENTS {
            let problem = format!("a file may list {} events and posts", grouped(MOST_EVENTS));
            return Err(source.error(&table.posts, problem + "; split it"));
        }
    }
    let (mut timetables, mut calls) = (Vec::new(), 0);
    for table in &file.timetable {
        let timetable = timetable::compile(&context, table)?;
        calls += timetable.network.trains.iter().map(|train| train.calls.len()).sum::<usize>();
        if calls > MOST_CALLS {
            let problem = format!("the file's trains make over {} calls", grouped(MOST_CALLS));
            return Err(source.error(&table.gtfs, problem + "; split it"));
        }
        context.count_seats(&table.id, timetable.makeups.iter().flatten(), 0)?;
        context.spend_bytes(&table.gtfs, budget::bytes_of_timetable(&timetable))?;
        timetables.push(timetable);
    }
    Ok(Draft { seller, events, timetables, exams, face: shop::compile(&context, &file)? })
}

pub(crate) fn seller_in(name: &str, text: &str) -> Result<Id> {
    let source = Source::new(name, text);
    seller_of(source, &source.parse()?)
}

fn seller_of(source: Source, file: &CatalogFile) -> Result<Id> {
    file.seller.as_ref().map_or(Ok(DEFAULT_SELLER.into()), |field| source.id(field))
}

fn check_ids(source: Source, file: &CatalogFile) -> Result<HashSet<Id>> {
    let events: Vec<&Field> = file.event.iter().map(|event| &event.id).collect();
    let timetables: Vec<&Field> = file.timetable.iter().map(|timetable| &timetable.id).collect();
    let exams: Vec<&Field> = file.exam.iter().map(|exam| &exam.id).collect();
    let mut seen = HashSet::new();
    for (ids, most, kind) in [
        (events, MOST_EVENTS, "events"),
        (timetables, MOST_TIMETABLES, "timetables"),
        (exams, MOST_EXAMS, "exams"),
    ] {
        if let Some(id) = ids.get(most) {
            let problem = format!("a file may list {} {kind}; split it", grouped(most));
            return Err(source.error(id, problem));
        }
        for field in ids {
            let id = source.id(field)?;
            if !seen.insert(id.clone()) {
                let problem =
                    format!("another event, timetable or exam is called `{id}`; rename one");
                return Err(source.error(field, problem));
            }
        }
    }
    Ok(seen)
}

/// Visits the paths that a catalog file names, each with where in the text it is written. A problem
/// is reported there.
pub(crate) fn for_each_path(
    name: &str,
    text: &str,
    mut visit: impl FnMut(&str, usize) -> Result<(), String>,
) -> Result<()> {
    let source = Source::new(name, text);
    let file = source.parse()?;
    let feeds = file.timetable.iter().flat_map(timetable::paths).map(Some);
    let plans = file.event.iter().map(|table| table.plan.as_ref());
    let exams = file.exam.iter().flat_map(|table| [Some(&table.posts), table.rooms.as_ref()]);
    let terms =
        file.event.iter().map(EventTable::terms).chain(file.exam.iter().map(ExamTable::terms));
    let lists = terms.chain(file.timetable.iter().map(TimetableTable::terms)).flat_map(|terms| {
        let codes = terms.presale.as_ref().and_then(|table| table.get_ref().codes_file.as_ref());
        [codes, terms.quiz_file.as_ref()]
    });
    for field in feeds.chain(plans).chain(exams).chain(lists).chain(shop::paths(&file)).flatten() {
        visit(source.text(field)?, field.span().start)
            .map_err(|problem| source.error(field, problem))?;
    }
    Ok(())
}
