//! The rows of the access log.

use onsale_engine::values::Time;

use super::fold::{Rows, Writer};
use super::rows::{ACCESS_LOG, plain};
use super::value::missing;
use super::{Reader, Value};
use crate::{Access, AccessFilter, Result};

pub fn log(db: &impl Writer, lines: &[Access]) -> Result<()> {
    let rows = lines.iter().map(|Access { at, seller, member, action, subject, status }| {
        let [member, action, subject] = [member, action, subject].map(|text| plain(text));
        [
            at.0.into(),
            seller.as_deref().map(plain).into(),
            member,
            action,
            subject,
            (*status).into(),
        ]
    });
    db.put(&ACCESS_LOG, Rows::AllNew, rows)
}

pub fn read(db: &impl Reader, filter: &AccessFilter) -> Result<Vec<(u64, Access)>> {
    let AccessFilter { seller, member, subject, before, most } = filter;
    let mut query = format!("SELECT {}, id FROM access_log WHERE id < $1", ACCESS_LOG.columns);
    let mut params = vec![Value::from(before.unwrap_or(u64::MAX).min(i64::MAX as u64))];
    // The rarest comes first. The `||` keeps the others' indexes from being chosen instead.
    for (column, wanted) in [("subject", subject), ("member", member), ("seller", seller)] {
        let Some(wanted) = wanted else { continue };
        let unindexed = if params.len() > 1 { " || ''" } else { "" };
        params.push(plain(wanted));
        query += &format!(" AND {column}{unindexed} = ${}", params.len());
    }
    params.push((*most).into());
    query += &format!(" ORDER BY id DESC LIMIT ${}", params.len());
    db.collect(&query, &params, |row| {
        let access = Access {
            at: Time(row.integer(0)?),
            seller: row.text(1).ok().map(Into::into),
            member: row.text(2)?.into(),
            action: row.text(3)?.into(),
            subject: row.text(4)?.into(),
            status: row.integer(5)?.try_into().map_err(|_| missing("a status"))?,
        };
        Ok((row.unsigned(6)?, access))
    })
}
