//! Copies every row from one side to the other, and reads them back. The tables and columns are
//! asked of the two sides, so that a new one is either copied or stops the move.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::side::{Layout, Row, Side, Table, bytes_in_memory};
use super::{Progress, TransferError};
use crate::Result;

/// About how much is in memory at once, unless one row is larger.
const STEP_BYTES: usize = 8 << 20;

/// Of a table's rows, in any order.
#[derive(Default, PartialEq)]
struct Digest {
    rows: u64,
    sum: u64,
}

impl Digest {
    fn add(&mut self, row: &Row) {
        let mut hasher = DefaultHasher::new();
        row.hash(&mut hasher);
        (self.rows, self.sum) = (self.rows + 1, self.sum.wrapping_add(hasher.finish()));
    }
}

/// Gives the number of rows.
pub(super) fn copy(source: &dyn Side, target: &dyn Side, progress: &dyn Progress) -> Result<u64> {
    let (from, to) = (source.rows()?, target.rows()?);
    let layouts = [(source, from.layout()?), (target, to.layout()?)];
    check_covered(&layouts[0], &layouts[1])?;
    check_covered(&layouts[1], &layouts[0])?;
    let tables: Vec<_> =
        layouts[0].1.iter().map(|(name, columns)| Table { name, columns }).collect();
    let total = tables.iter().map(|table| from.count(table)).sum::<Result<_>>()?;

    progress.begin("Copying", total);
    let mut digests = Vec::new();
    for table in &tables {
        let (mut digest, mut step, mut bytes) = (Digest::default(), Vec::new(), 0);
        let write =
            |step: Vec<Row>| to.write(table, &step).map(|()| progress.advance(step.len() as u64));
        from.read(table, &mut |row| {
            digest.add(&row);
            bytes += bytes_in_memory(&row);
            step.push(row);
            if bytes >= STEP_BYTES {
                bytes = 0;
                write(std::mem::take(&mut step))?;
            }
            Ok(())
        })?;
        write(step)?;
        digests.push(digest);
    }
    to.finish()?;

    progress.begin("Comparing", total);
    let copied = target.rows()?;
    for (table, expected) in tables.iter().zip(digests) {
        let mut digest = Digest::default();
        copied.read(table, &mut |row| {
            digest.add(&row);
            if digest.rows.is_multiple_of(1000) {
                progress.advance(1000);
            }
            Ok(())
        })?;
        if digest != expected {
            return Err(TransferError::Differs(table.name.to_owned()).into());
        }
    }
    Ok(total)
}

fn check_covered(
    (side, layout): &(&dyn Side, Layout),
    (other, others): &(&dyn Side, Layout),
) -> Result<()> {
    for (table, columns) in layout {
        let is_lacking = |column: &&String| others.get(table).is_none_or(|c| !c.contains(*column));
        if let Some(column) = columns.iter().find(is_lacking) {
            let (has, lacks) = (side.name().to_owned(), other.name().to_owned());
            let column = format!("{table}.{column}");
            return Err(TransferError::Unmatched { column, has, lacks }.into());
        }
    }
    Ok(())
}
