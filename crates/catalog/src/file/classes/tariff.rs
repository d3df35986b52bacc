//! A class's `bands` and `round_to`.

use onsale_engine::catalog::{Band, Tariff};
use onsale_engine::values::Amount;

use crate::error::Result;
use crate::file::Context;
use crate::file::schema::{ClassTable, Field};
use crate::file::source::fixed_point;

const MOST_BANDS: usize = 1000;
const FARTHEST_KM: u32 = 100_000;
/// With [`FARTHEST_KM`], no sum of bands overflows.
const MOST_THOUSANDTHS_PER_KM: i64 = 1_000_000_000_000;

/// It has the limit of a band's rate, so that the longest trip's price can still be added up.
pub(super) fn price_per_km(context: &Context, table: &ClassTable) -> Result<Amount> {
    let Some(field) = &table.price_per_km else { return Ok(Amount::ZERO) };
    let most = Amount(MOST_THOUSANDTHS_PER_KM / 1000);
    let price = Some(context.source.price(field, context.currency)?).filter(|&price| price <= most);
    let expected = || format!("at most \"{}\"", context.currency.format(most));
    price.ok_or_else(|| context.source.expected(field, expected()))
}

/// The fare table is added once the stops are known.
pub(super) fn tariff(context: &Context, table: &ClassTable) -> Result<Tariff> {
    let round_to = context.price(&table.round_to)?;
    if let (Some(Amount::ZERO), Some(field)) = (round_to, &table.round_to) {
        return Err(context.source.expected(field, "a price above zero, like \"0.50\""));
    }
    let bands = bands(context, table)?;
    let has_formula =
        table.base_price.is_some() || table.price_per_km.is_some() || !bands.is_empty();
    let table_only = table.fare_table.is_some() && !has_formula;
    if table_only {
        let problem =
            "a wave sets the base price, which a fare table does not use; remove this key";
        table.wave.iter().try_for_each(|wave| context.source.forbid(&wave.price, problem))?;
    }
    Ok(Tariff { bands, table: None, table_only, round_to })
}

fn bands(context: &Context, class: &ClassTable) -> Result<Vec<Band>> {
    let (source, mut bands) = (context.source, Vec::new());
    let Some(list) = &class.bands else { return Ok(bands) };
    let count = list.get_ref().len();
    if !(1..=MOST_BANDS).contains(&count) {
        return Err(source.error(list, "list from 1 to 1,000 bands, the shortest trips first"));
    }
    // Where the band before ended, and the price there.
    let (mut over_km, mut reached) = (0, 0);
    for entry in list.get_ref() {
        let table = entry.get_ref();
        if table.price.is_none() && table.per_km.is_none() {
            return Err(source.error(entry, "the band has no price; add `per_km` or `price`"));
        }
        let per_km = table.per_km.as_ref().map(|field| per_km(context, field)).transpose()?;
        let band = Band {
            over_metres: over_km * 1000,
            thousandths: context.price(&table.price)?.map_or(reached, |price| price.0 * 1000),
            thousandths_per_km: per_km.unwrap_or(0),
        };
        bands.push(band);
        if bands.len() == count {
            let problem = "longer trips would have no price; leave this key out of the last band";
            source.forbid(&table.up_to_km, problem)?;
            break;
        }
        let Some(up_to_km) = source.number(&table.up_to_km, over_km + 1..=FARTHEST_KM)? else {
            return Err(source.error(entry, "only the last band has no end; add `up_to_km`"));
        };
        reached = band.thousandths + band.thousandths_per_km * i64::from(up_to_km - over_km);
        over_km = up_to_km;
    }
    Ok(bands)
}

/// In thousandths of the currency's smallest unit.
fn per_km(context: &Context, field: &Field) -> Result<i64> {
    let decimals = usize::from(context.currency.decimals()) + 3;
    let read = |text: &str| {
        fixed_point(text, decimals).filter(|&rate: &i64| rate <= MOST_THOUSANDTHS_PER_KM)
    };
    let expected = format!("a price in quotes with up to {decimals} decimals, like \"0.058\"");
    context.source.lookup(field, read, &expected)
}
