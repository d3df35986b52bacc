//! The rows in which a list is summed up.

use std::cell::OnceCell;

use crate::input::{Sheet, SheetRow};

/// A column with blanks comes out of pandas as `30.0`. But `30.000` may be thousands.
pub(super) fn whole_part(text: &str) -> &str {
    [".0", ".00"].iter().find_map(|end| text.strip_suffix(end)).unwrap_or(text)
}

fn count(row: &SheetRow, column: usize) -> Option<u64> {
    whole_part(row.cell(column).ok()?).replace(',', "").parse::<u32>().ok().map(u64::from)
}

/// The rows that are not totals, or a total that is the sum neither of them all nor of those since
/// the total before it. It is judged by the column `counted`, or by any if it has nothing there.
pub(super) fn without_totals(
    sheet: &Sheet,
    counted: Option<usize>,
) -> Result<Vec<&SheetRow>, &SheetRow> {
    let (labels, all) = (["id", "name"].map(|name| sheet.column(name)), 0..sheet.headings().len());
    let is_total = |row: &SheetRow| match labels[0].map(|id| row.cell(id)) {
        Some(Ok("")) => all.clone().any(|column| row.says_total(column)),
        _ => labels.into_iter().flatten().any(|column| row.says_total(column)),
    };
    let (totals, rows): (Vec<_>, Vec<_>) = sheet.rows().iter().partition(|row| is_total(row));
    let (mut from, sums_of_all) = (0, vec![OnceCell::new(); all.len()]);
    for total in totals {
        let to = rows.partition_point(|row| row.line < total.line);
        let is_sum = |column: usize| {
            let sum =
                |rows: &[&SheetRow]| rows.iter().filter_map(|row| count(row, column)).sum::<u64>();
            let of_all = || *sums_of_all[column].get_or_init(|| sum(&rows));
            count(total, column).is_some_and(|n| n == sum(&rows[from..to]) || n == of_all())
        };
        let stated = counted.filter(|&column| total.cell(column) != Ok(""));
        if !stated
            .map_or_else(|| all.clone().filter(|&at| Some(at) != labels[0]).any(is_sum), is_sum)
        {
            return Err(total);
        }
        from = to;
    }
    Ok(rows)
}
