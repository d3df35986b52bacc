//! The two statements that carry batches and parcels between nodes.
//!
//! Each gives rows of one shape: an id, a number, some bytes, and what kind of row it is.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use tokio_postgres::Row;

use super::LEASE_MS;
use super::connection::{Connection, Params};
use crate::sql::rows::stored_batch;
use crate::sql::{row_id, row_ids};
use crate::{Commit, Epoch, Followed, Following, Listed, ParcelId, Result, Seller, checksum_of};

/// A primary that has been replaced can pass for the current one for this long.
const CONFIRMED_FOR: Duration = Duration::from_millis(500);

const LEAD: &str = "
    WITH led AS MATERIALIZED (
        SELECT append($1, $2, $3, $4, $5, $6, $7, $8, $9) AS is_writer
    ), present AS MATERIALIZED (
        SELECT * FROM inbox WHERE seller = $1 AND posted_by >= $12
    ), listed AS MATERIALIZED (
        SELECT id, microseconds_since(posted_at) AS age, is_promised,
            CASE WHEN id NOT IN (SELECT unnest($10::bigint[])) THEN content END AS content
        FROM present WHERE id NOT IN (SELECT unnest($7::bigint[]))
    )
    SELECT id, age, content, CASE WHEN is_promised THEN 'promised' ELSE 'posted' END FROM listed
    UNION ALL
    SELECT inbox_floor(min(posted_by)), NULL, NULL, 'floor' FROM present
    UNION ALL
    SELECT NULL, NULL, NULL, CASE
        WHEN NOT is_writer THEN 'lost'
        WHEN $6 IS NOT NULL THEN 'confirmed'
        WHEN confirm($11 OR EXISTS (SELECT FROM listed WHERE is_promised AND content IS NOT NULL))
            THEN 'confirmed'
        ELSE 'unconfirmed'
    END FROM led";

const FOLLOW: &str = "
    WITH posted AS (
        INSERT INTO inbox (id, seller, is_promised, content)
        SELECT id, $1, id = ANY ($6), content
        FROM unnest($4::bigint[], $5::bytea[]) AS post (id, content)
        ON CONFLICT DO NOTHING RETURNING id, is_promised
    ), promising AS (
        UPDATE inbox SET is_promised = true WHERE id = ANY (ARRAY(
            SELECT id FROM inbox WHERE id = ANY ($6) FOR UPDATE SKIP LOCKED
        )) RETURNING id
    ), batches AS MATERIALIZED (
        SELECT * FROM journal WHERE id > $2 AND id <= $3 ORDER BY id LIMIT 64
    ), present AS MATERIALIZED (
        SELECT * FROM inbox WHERE seller = $1 AND posted_by >= $11
    ), promised AS MATERIALIZED (
        SELECT id, microseconds_since(posted_at) AS age,
            CASE WHEN id NOT IN (SELECT unnest($8::bigint[])) THEN content END AS content
        FROM present WHERE is_promised
    )
    SELECT id, checksum, batch, 'batch' FROM batches
    UNION ALL
    SELECT parcel, NULL, answer, 'answer'
    FROM batches, unnest(parcels, answers) AS consumed (parcel, answer)
    WHERE parcels && $7 AND parcel = ANY ($7)
    UNION ALL
    SELECT id, checksum, NULL, 'checksum' FROM journal WHERE id = $2
    UNION ALL
    SELECT id, age, content, 'promised' FROM promised
    UNION ALL
    SELECT inbox_floor(min(posted_by)), NULL, NULL, 'floor' FROM present
    UNION ALL
    SELECT id, NULL, NULL, 'promised now' FROM promising
    UNION ALL
    SELECT id, NULL, NULL, 'promised now' FROM posted WHERE is_promised
    UNION ALL
    SELECT head_of(code),
        CASE WHEN is_alive(holder, renewed_at, $9) THEN microseconds_since(renewed_at) END, NULL, 'lease'
    FROM leases WHERE seller = $1
    UNION ALL
    SELECT NULL, NULL, NULL, 'confirmed' WHERE confirm(
        $10 OR EXISTS (SELECT FROM batches) OR EXISTS (SELECT FROM promised WHERE content IS NOT NULL)
    )";

pub(super) fn lead(
    db: &Connection,
    (seller, epoch): (&Seller, Epoch),
    commit: Option<Commit>,
    known: &[ParcelId],
) -> Result<Option<Vec<Listed>>> {
    let (batch, consumed) = commit.map_or((None, &[][..]), |c| (Some(c.batch), c.consumed));
    let sequence = batch.map(|batch| batch.sequence as i64);
    let id = batch.map(|batch| row_id(seller, batch.sequence) as i64);
    let checksum = batch.map(|batch| i64::from(checksum_of(batch)));
    let bytes = batch.map(|batch| &batch.bytes[..]);
    let parcels: Vec<_> = consumed.iter().map(|parcel| parcel.id).collect();
    let were_promised: Vec<_> = consumed.iter().map(|parcel| parcel.was_promised).collect();
    let answers: Vec<_> = consumed.iter().map(|parcel| &parcel.answer[..]).collect();
    let (seller, is_due) = (seller.id.as_str(), is_confirmation_due(db));
    #[rustfmt::skip]
    let rows = exchange(db, seller, LEAD, &[
        &seller, &epoch, &sequence, &id, &checksum, &bytes, &parcels, &were_promised, &answers,
        &known, &is_due,
    ])?;
    Ok(of_kind(&rows, "lost").next().is_none().then(|| listed(&rows)))
}

pub(super) fn follow(db: &Connection, seller: &Seller, asked: Following) -> Result<Followed> {
    let Following { after, post, promise, awaited, known } = asked;
    let [after, last] = [row_id(seller, after), *row_ids(seller).end()].map(|id| id as i64);
    let (ids, contents): (Vec<i64>, Vec<&[u8]>) =
        post.iter().map(|(id, bytes)| (*id, &bytes[..])).unzip();
    // A parcel that is posted again changes nothing, and yet its first posting may be unconfirmed.
    let is_due = is_confirmation_due(db) || !post.is_empty();
    let id = seller.id.as_str();
    #[rustfmt::skip]
    let rows = exchange(db, id, FOLLOW, &[
        &id, &after, &last, &ids, &contents, &promise, &awaited, &known, &LEASE_MS, &is_due,
    ])?;

    let lease = of_kind(&rows, "lease").next();
    let lease = lease.ok_or_else(|| db.error(format!("it has no seller `{id}`")))?;
    let batches = of_kind(&rows, "batch").map(|row| stored_batch(row, &db.driver.shared.name));
    let mut batches = batches.collect::<Result<Vec<_>>>()?;
    batches.sort_by_key(|batch| batch.sequence);
    Ok(Followed {
        head: lease.get::<_, i64>(0) as u64,
        silence: lease.get::<_, Option<_>>(1).map_or(Duration::MAX, duration),
        checksum: of_kind(&rows, "checksum").next().map(|row| row.get::<_, i64>(1) as u32),
        batches,
        answers: of_kind(&rows, "answer").map(|row| (row.get(0), row.get(2))).collect(),
        promised_now: of_kind(&rows, "promised now").map(|row| row.get(0)).collect(),
        promised: listed(&rows),
    })
}

fn is_confirmation_due(db: &Connection) -> bool {
    db.confirmed_at.get().is_none_or(|at| at.elapsed() >= CONFIRMED_FOR)
}

/// The statement's last parameter is where its listing of the inbox starts.
fn exchange(db: &Connection, seller: &str, sql: &str, params: Params) -> Result<Vec<Row>> {
    let (sent_at, mut floors) = (Instant::now(), db.inbox_floors.borrow_mut());
    let floor = floors.entry(seller.into()).or_default();
    let rows = db.query(sql, &[params, &[&*floor]].concat())?;
    *floor = of_kind(&rows, "floor").next().map_or(0, |row| row.get(0));
    if of_kind(&rows, "confirmed").next().is_some() {
        db.confirmed_at.set(Some(sent_at));
    }
    Ok(rows)
}

fn of_kind<'a>(rows: &'a [Row], kind: &'a str) -> impl Iterator<Item = &'a Row> {
    rows.iter().filter(move |row| row.get::<_, &str>(3) == kind)
}

fn listed(rows: &[Row]) -> Vec<Listed> {
    let mut parcels: Vec<_> = of_kind(rows, "promised").chain(of_kind(rows, "posted")).collect();
    parcels.sort_by_cached_key(|row| (Reverse(row.get::<_, i64>(1)), row.get::<_, i64>(0)));
    let read = |row: &Row| Listed {
        id: row.get(0),
        is_promised: row.get::<_, &str>(3) == "promised",
        age: duration(row.get(1)),
        content: row.get(2),
    };
    parcels.into_iter().map(read).collect()
}

fn duration(microseconds: i64) -> Duration {
    Duration::from_micros(microseconds.max(0) as u64)
}
