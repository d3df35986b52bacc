//! `fare_table`: prices between stations, from a CSV or xlsx file.

use std::collections::BTreeMap;

use encoding_rs::Encoding;
use hashbrown::HashMap;
use onsale_engine::catalog::{Class, FareTable};
use onsale_engine::values::Currency;

use super::stop_names::StopNames;
use crate::error::{CatalogError, Result};
use crate::file::Context;
use crate::file::schema::Field;
use crate::input::{Sheet, Wanted};
use crate::parse_price;

const FROM: &str = "from|origin|from_stop_id|from_station|发站|出发站";
const TO: &str = "to|destination|to_stop_id|to_station|到站|到达站";
const PRICE: &str = "price|fare|票价";
const MOST_ROWS: usize = 2_000_000;

/// Each file is read once, and each of its columns makes one table.
pub(super) struct FareTables<'a> {
    context: &'a Context<'a>,
    encoding: &'static Encoding,
    sheets: HashMap<String, Sheet>,
    numbers: HashMap<(String, usize), u32>,
    pub tables: Vec<FareTable>,
}

impl<'a> FareTables<'a> {
    pub fn new(context: &'a Context<'a>, encoding: &'static Encoding) -> FareTables<'a> {
        let (sheets, numbers, tables) = Default::default();
        FareTables { context, encoding, sheets, numbers, tables }
    }

    /// The index of the table for `class` in the file at `path`.
    pub fn number(&mut self, path: &Field, class: &Class, stops: &StopNames) -> Result<u32> {
        let source = self.context.source;
        let name = source.text(path)?;
        if !self.sheets.contains_key(name) {
            let wanted =
                Wanted { name, required: &[FROM, TO], most_rows: MOST_ROWS, may_be_bare: false };
            self.sheets.insert(name.into(), self.context.unpacker.sheet(wanted, self.encoding)?);
        }
        let (sheet, id) = (&self.sheets[name], class.id.as_str());
        let column = [id, &class.name, PRICE].into_iter().find_map(|names| sheet.column(names));
        let column = column.ok_or_else(|| {
            source.error(path, format!("{name} has no column `{id}` or `price`; add one"))
        })?;
        if let Some(&number) = self.numbers.get(&(name.to_owned(), column)) {
            return Ok(number);
        }
        self.context.spend_steps(path, sheet.rows().len())?;
        let table = read(name, sheet, column, stops, self.context.currency)?;
        if table.0.is_empty() {
            return Err(source.error(path, format!("{name} has no prices for `{id}`; add some")));
        }
        self.context.spend_bytes(path, size_of_val(&table.0[..]))?;
        let number = self.tables.len() as u32;
        self.tables.push(table);
        self.numbers.insert((name.into(), column), number);
        Ok(number)
    }
}

fn read(
    name: &str,
    sheet: &Sheet,
    column: usize,
    stops: &StopNames,
    currency: Currency,
) -> Result<FareTable> {
    let ends = [FROM, TO].map(|names| sheet.column(names).expect("the column is required"));
    let mut prices = BTreeMap::new();
    for row in sheet.rows() {
        if let Some(fault) = row.fault() {
            return Err(CatalogError::new(format!("{name} line {}", row.line), fault));
        }
        let error = |column: usize, problem: &str| {
            let heading = &sheet.headings()[column];
            CatalogError::new(format!("{name} line {} ({heading})", row.line), problem)
        };
        let cell = |column| row.cell(column).map_err(|problem| error(column, problem));
        let [from, to] = ends.map(|end| match cell(end)? {
            "" => Err(error(end, "the station is blank; fill it in, or remove the row")),
            text => stops.find(text).map_err(|problem| error(end, &problem)),
        });
        let (pair, text) = ((from?, to?), cell(column)?);
        // Printed tables have a dash where a class is not sold.
        if text.chars().all(|c| matches!(c, '-' | '–' | '—' | '－')) {
            continue;
        }
        let price = parse_price(text, currency).map_err(|problem| error(column, &problem))?;
        let (first, line) = *prices.entry(pair).or_insert((price, row.line));
        if first != price {
            let first = currency.format(first);
            let problem =
                format!("line {line} gives {first} for these stations; remove one of them");
            return Err(error(column, &problem));
        }
    }
    Ok(FareTable(prices.into_iter().map(|((from, to), (price, _))| (from, to, price)).collect()))
}
