//! A station list: the cities, pinyin, short forms and sale times that GTFS has no columns for.

use encoding_rs::Encoding;
use hashbrown::HashMap;
use onsale_engine::catalog::Stop;
use onsale_engine::values::Id;

use crate::error::Result;
use crate::gtfs::MOST_STOPS;
use crate::input::{Mark, Table, Unpacker};
use crate::words::quoted;

const CODE: &str = "telecode|stop_id|id|stop_code|code|电报码";
const NAME: &str = "name|stop_name|station_name|station|sname|站名";
const CITY: &str = "city|city_name|cname|城市";
const PINYIN: &str = "pinyin|拼音";
const SALE_TIME: &str = "sale_time|起售时间";
const SHORT_FORMS: [&str; 2] = ["initials|简拼", "abbrev|abbreviation"];

#[derive(PartialEq)]
struct Station {
    name: Option<String>,
    city: Option<String>,
    pinyin: Option<String>,
    short_forms: Vec<String>,
    sale_time: Option<u32>,
}

/// By code or by name: the first row, and the first after it that has other values.
type Lookup = HashMap<Id, (usize, Option<usize>)>;

struct StationList {
    table: Table,
    rows: Vec<(Station, Mark)>,
    by_code: Lookup,
    by_name: Lookup,
}

/// Copies the list at `path` onto the stops it matches, and gives each stop's sale time. `codes`
/// has each stop's `stop_code`.
pub(crate) fn annotate<'a>(
    unpacker: &'a Unpacker<'a>,
    path: &'a str,
    encoding: &'static Encoding,
    stops: &mut [Stop],
    codes: &[Id],
) -> Result<Vec<Option<u32>>> {
    let keys = [NAME, CODE].join("|");
    let facts = [CITY, PINYIN, SHORT_FORMS[0], SHORT_FORMS[1], SALE_TIME].join("|");
    let list =
        StationList::read(unpacker.table(path, "stations.csv", encoding, &[&keys, &facts])?)?;
    let (mut matched, mut sale_times) = (false, vec![None; stops.len()]);
    for ((stop, code), sale_time) in stops.iter_mut().zip(codes).zip(&mut sale_times) {
        if let Some(station) = list.find(stop, code)? {
            stop.city.clone_from(&station.city);
            stop.pinyin.clone_from(&station.pinyin);
            stop.short_forms.clone_from(&station.short_forms);
            stop.short_forms.extend(station.name.clone().filter(|name| *name != stop.name));
            (matched, *sale_time) = (true, station.sale_time);
        }
    }
    let problem = "no row has the id, code or name of a stop; check that it is this feed's list";
    if matched { Ok(sale_times) } else { Err(list.table.error(problem)) }
}

impl StationList {
    fn read(table: Table) -> Result<StationList> {
        let [code, name, city, pinyin, sale] =
            [CODE, NAME, CITY, PINYIN, SALE_TIME].map(|c| table.column(c));
        let short_columns = SHORT_FORMS.map(|names| table.column(names));
        let (mut rows, mut by_code, mut by_name) =
            (Vec::<(Station, Mark)>::new(), Lookup::new(), Lookup::new());
        table.each_row(MOST_STOPS, |row| {
            let text = |column| row.text(column).map(|t| (!t.is_empty()).then(|| t.into_owned()));
            let mut short_forms = Vec::new();
            for column in short_columns {
                short_forms.extend(text(column)?);
            }
            short_forms.dedup();
            let sale_time = row.time(sale)?;
            if sale_time >= Some(86_400) {
                return Err(row.error(sale, "this is not a time of day; write one before 24:00"));
            }
            rows.push((
                Station {
                    name: text(name)?,
                    city: text(city)?,
                    pinyin: text(pinyin)?,
                    short_forms,
                    sale_time,
                },
                row.mark,
            ));
            let own = rows.len() - 1;
            for (lookup, column) in [(&mut by_code, code), (&mut by_name, name)] {
                let key = row.text(column)?;
                if !key.is_empty() {
                    let (first, other) = lookup.entry(Id::from(key)).or_insert((own, None));
                    *other = other.or((rows[*first].0 != rows[own].0).then_some(own));
                }
            }
            Ok(())
        })?;
        Ok(StationList { table, rows, by_code, by_name })
    }

    fn find(&self, stop: &Stop, code: &str) -> Result<Option<&Station>> {
        let found = (self.by_code.get_key_value(&stop.id))
            .or_else(|| self.by_code.get_key_value(code))
            .or_else(|| self.by_name.get_key_value(stop.name.as_str()));
        let Some((key, &(first, other))) = found else { return Ok(None) };
        let (station, mark) = &self.rows[first];
        match other.map(|row| &self.rows[row]) {
            None => Ok(Some(station)),
            Some((_, other)) => {
                let (key, line) = (quoted(key), self.table.line(*mark));
                let problem = format!("{key} is on line {line} too, with other values");
                Err(self.table.row_error(*other, problem + "; remove one or give each a stop's id"))
            }
        }
    }
}
