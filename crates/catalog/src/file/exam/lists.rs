//! An exam's posts and rooms, from their CSV or xlsx files.

use std::ops::RangeInclusive;

use hashbrown::{HashMap, HashSet};
use onsale_engine::catalog::{Capacity, ExamRoom};
use onsale_engine::values::{Amount, Id};
use unicode_normalization::UnicodeNormalization;

use super::headings::{find, split_remark};
use super::totals::{whole_part, without_totals};
use crate::error::{CatalogError, Result};
use crate::file::classes::MOST_CAPACITY;
use crate::file::schema::{ExamTable, Field};
use crate::file::{Context, MOST_EVENTS, is_id_char};
use crate::input::{Sheet, SheetRow, Wanted};
use crate::words::{grouped, quoted};

const MOST_ROOMS: usize = 100_000;
const MOST_DESKS: u32 = 9999;
const MOST_COLUMNS: usize = 50;
const MOST_ID_CHARS: usize = 64;
const MOST_NAME_CHARS: usize = 200;
const MOST_DETAIL_CHARS: usize = 2000;

pub(super) struct PostRow {
    pub offer: Id,
    pub name: String,
    pub capacity: Capacity,
    pub fee: Amount,
    pub group: String,
    pub details: Vec<String>,
}

/// The headings of the details, and the posts.
pub(super) fn posts(
    context: &Context,
    table: &ExamTable,
    exam: &str,
    ids: &mut HashSet<Id>,
) -> Result<(Vec<String>, Vec<PostRow>)> {
    let list = List::read(context, table, &table.posts, &["id", "name"], MOST_EVENTS)?;
    let default_fee = context.price(&table.fee)?;
    let own = list.columns(["id", "name", "capacity", "fee", "group"])?;
    let [id, name, capacity, fee, group] = own;
    let headings = list.sheet.headings();
    if let Some((_, code)) = fee.and_then(|column| split_remark(&headings[column]))
        && code.len() == 3
        && code.bytes().all(|byte| byte.is_ascii_uppercase())
        && code.replace("RMB", "CNY") != context.currency.code()
    {
        let own = context.currency.code();
        let problem = format!("the fees are headed {code}, but the exam is in {own}; change one");
        return Err(CatalogError::new(list.name, problem));
    }
    let details: Vec<usize> = (0..headings.len())
        .filter(|&column| !own.contains(&Some(column)) && !headings[column].is_empty())
        .collect();
    if details.len() > MOST_COLUMNS {
        let problem = format!("the file has over {MOST_COLUMNS} columns of details; remove some");
        return Err(context.source.error(&table.posts, problem));
    }
    let (mut posts, mut lines) = (Vec::new(), HashMap::new());
    for row in list.rows(capacity)? {
        let longest = MOST_ID_CHARS.saturating_sub(exam.len() + 1);
        let offer = Id::from(format!("{exam}.{}", list.id(row, id, longest, &mut lines)?));
        if !ids.insert(offer.clone()) {
            let problem = format!("something else in the catalog is called `{offer}`; rename one");
            return Err(list.error(row, id, problem));
        }
        let fee = match list.cell(row, fee)? {
            "" => default_fee.ok_or_else(|| {
                list.error(row, fee, "the post has no fee; fill it in, or give the exam a `fee`")
            })?,
            text => context.currency.parse(text).map_err(|error| {
                list.error(row, fee, format!("cannot use {}: {error}", quoted(text)))
            })?,
        };
        let capacity = match list.cell(row, capacity)? {
            "" => Capacity::UNCAPPED,
            _ => Capacity::Counted(list.number(row, capacity, 0..=MOST_CAPACITY)?),
        };
        let name = match list.text(row, name, MOST_NAME_CHARS)? {
            text if text.is_empty() => {
                return Err(list.error(row, name, "the value is blank; fill it in"));
            }
            text => text,
        };
        let group = folded(&list.text(row, group, MOST_ID_CHARS)?);
        let details = details.iter().map(|&at| list.text(row, Some(at), MOST_DETAIL_CHARS));
        let details = details.collect::<Result<_>>()?;
        posts.push(PostRow { offer, name, capacity, fee, group, details });
    }
    Ok((details.into_iter().map(|column| one_line(&headings[column])).collect(), posts))
}

pub(super) fn rooms(context: &Context, table: &ExamTable) -> Result<Vec<ExamRoom>> {
    let Some(path) = &table.rooms else { return Ok(Vec::new()) };
    let list = List::read(context, table, path, &["id", "desks"], MOST_ROOMS)?;
    let [id, name, site, desks] = list.columns(["id", "name", "site", "desks"])?;
    let (mut rooms, mut lines) = (Vec::new(), HashMap::new());
    for row in list.rows(desks)? {
        let id = list.id(row, id, MOST_ID_CHARS, &mut lines)?;
        let name = list.text(row, name, MOST_NAME_CHARS)?;
        rooms.push(ExamRoom {
            id: id.into(),
            name: if name.is_empty() { id.to_owned() } else { name },
            site: list.text(row, site, MOST_NAME_CHARS)?,
            desks: list.number(row, desks, 1..=MOST_DESKS)? as u16,
        });
    }
    Ok(rooms)
}

/// A sheet with at least one row. A column that it lacks reads as blank.
struct List<'a> {
    name: &'a str,
    sheet: Sheet,
}

impl<'a> List<'a> {
    fn read(
        context: &Context,
        table: &ExamTable,
        path: &'a Field,
        required: &[&str],
        most_rows: usize,
    ) -> Result<List<'a>> {
        let name = context.source.text(path)?;
        let wanted = Wanted { name, required, most_rows, may_be_bare: false };
        let sheet = context.unpacker.sheet(wanted, context.encoding(table.terms().encoding)?)?;
        if sheet.rows().is_empty() {
            return Err(context
                .source
                .error(path, "the file has no rows below its header; add some"));
        }
        for row in sheet.rows() {
            row.fault().map_or(Ok(()), |fault| Err(wanted.error(row.line, fault)))?;
        }
        Ok(List { name, sheet })
    }

    fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[Option<usize>; N]> {
        let mut columns = [None; N];
        for (column, name) in columns.iter_mut().zip(names) {
            *column =
                find(&self.sheet, name).map_err(|cause| CatalogError::new(self.name, cause))?;
        }
        Ok(columns)
    }

    /// At least one, and none that sums up the column `counted`.
    fn rows(&self, counted: Option<usize>) -> Result<Vec<&SheetRow>> {
        let problem = "this looks like a total, but is not the sum of the other rows; correct or \
                       remove it";
        match without_totals(&self.sheet, counted) {
            Ok(rows) if rows.is_empty() => Err(self.error(&self.sheet.rows()[0], None, problem)),
            rows => rows.map_err(|total| self.error(total, None, problem)),
        }
    }

    fn error(&self, row: &SheetRow, column: Option<usize>, problem: impl ToString) -> CatalogError {
        let heading = column.map(|at| format!(" ({})", one_line(&self.sheet.headings()[at])));
        let place = format!("{} line {}{}", self.name, row.line, heading.unwrap_or_default());
        CatalogError::new(place, problem.to_string())
    }

    fn cell<'r>(&self, row: &'r SheetRow, column: Option<usize>) -> Result<&'r str> {
        let cell = column.map_or(Ok(""), |column| row.cell(column));
        cell.map_err(|problem| self.error(row, column, problem))
    }

    fn text(&self, row: &SheetRow, column: Option<usize>, most_chars: usize) -> Result<String> {
        let text = one_line(self.cell(row, column)?);
        if text.chars().count() > most_chars {
            let problem =
                format!("the text is over {} characters; shorten it", grouped(most_chars));
            return Err(self.error(row, column, problem));
        }
        Ok(text)
    }

    /// `lines` says where each id so far was.
    fn id<'r>(
        &self,
        row: &'r SheetRow,
        column: Option<usize>,
        longest: usize,
        lines: &mut HashMap<&'r str, usize>,
    ) -> Result<&'r str> {
        let id = self.cell(row, column)?;
        // A program that took the ids for numbers writes `1001.0`.
        let whole = id.strip_suffix(".0").filter(|id| id.bytes().all(|byte| byte.is_ascii_digit()));
        let id = whole.unwrap_or(id);
        let problem = if !(1..=longest).contains(&id.len()) || !id.chars().all(is_id_char) {
            format!("cannot use {}; write 1 to {longest} of A-Z a-z 0-9 _ . -", quoted(id))
        } else if let Some(line) = lines.insert(id, row.line) {
            format!("line {line} has the id `{id}` too; change one")
        } else {
            return Ok(id);
        };
        Err(self.error(row, column, problem))
    }

    fn number(
        &self,
        row: &SheetRow,
        column: Option<usize>,
        range: RangeInclusive<u32>,
    ) -> Result<u32> {
        let text = self.cell(row, column)?;
        whole_part(text).parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let (least, most) = (range.start(), grouped(*range.end() as usize));
            let remedy = format!("write a whole number from {least} to {most}, in digits alone");
            self.error(row, column, format!("cannot use {}; {remedy}", quoted(text)))
        })
    }
}

/// A second spelling of a group would let a person apply twice.
fn folded(group: &str) -> String {
    group.nfkc().collect::<String>().to_lowercase().trim_end_matches(['.', '。']).to_owned()
}

/// People wrap the text of a cell by hand.
fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
