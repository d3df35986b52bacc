//! A seller's row in `sellers`: how far its journal is folded, and what a load must add up to.
//!
//! A row's own checksum cannot show that the row is gone, or is an older version of itself. So each
//! fold keeps a sum of the checksums of all that belongs in memory, and each load adds them up again.

use onsale_engine::Position;
use onsale_engine::records::{Activation, BlobHash};
use onsale_engine::values::{Serial, Time};

use super::fold::Writer;
use super::value::missing;
use super::{Reader, Row};
use crate::{Result, Seller, StoreError};

const QUERY: &str = "
    SELECT sequence, time, last_serial, catalog_version, catalog_blob, catalog_after,
        batch_checksum, checksum, orders_sum, facts_sum, pools_sum
    FROM sellers WHERE seller = $1";

/// Of the checksums of the live orders, the live facts and the archived pools.
#[derive(Default)]
pub(super) struct Sums {
    pub orders: i64,
    pub facts: i64,
    pub pools: i64,
}

pub(super) struct Checkpoint {
    pub position: Position,
    pub activation: Option<Activation>,
    /// Of the batch at `position`.
    pub batch_checksum: u32,
    pub sums: Sums,
    stored_checksum: i64,
}

impl Checkpoint {
    pub fn read(db: &impl Reader, seller: &Seller) -> Result<Checkpoint> {
        let checkpoint = Checkpoint::unchecked(db, seller)?;
        let is_new = checkpoint.position == Position::default() && checkpoint.activation.is_none();
        if checkpoint.stored_checksum != if is_new { 0 } else { checkpoint.checksum().into() } {
            let damage = format!("the row of seller `{}` fails its checksum", seller.id);
            return Err(StoreError::Damaged(damage));
        }
        Ok(checkpoint)
    }

    /// Ends a fold, which has changed the sums by `growth`.
    pub fn seal(db: &(impl Writer + Reader), seller: &Seller, growth: Sums) -> Result<()> {
        let checksum = Checkpoint::unchecked(db, seller)?.checksum();
        let Sums { orders, facts, pools } = growth;
        let id = seller.id.as_str();
        db.execute(
            "UPDATE sellers SET checksum = $1, orders_sum = orders_sum + $2,
                 facts_sum = facts_sum + $3, pools_sum = pools_sum + $4
             WHERE seller = $5",
            &[checksum.into(), orders.into(), facts.into(), pools.into(), id.into()],
        )
    }

    fn unchecked(db: &impl Reader, seller: &Seller) -> Result<Checkpoint> {
        let found = db.collect(QUERY, &[seller.id.as_str().into()], Checkpoint::in_row)?.pop();
        found.ok_or_else(|| {
            StoreError::Damaged(format!("the tables have no seller `{}`", seller.id))
        })
    }

    fn in_row(row: &dyn Row) -> Result<Checkpoint> {
        let (time, last_serial) = (Time(row.integer(1)?), Serial(row.unsigned(2)?));
        let (version, after) = (row.unsigned(3)?, row.optional(5).map(|n| Serial(n as u64)));
        let blob = row.bytes(4).map(<[u8; 32]>::try_from).transpose();
        let blob = blob.map_err(|_| missing("a hash"))?;
        Ok(Checkpoint {
            position: Position { sequence: row.unsigned(0)?, time, last_serial },
            activation: blob.map(|blob| Activation { version, blob: BlobHash(blob), after }),
            batch_checksum: row.integer(6)?.try_into().map_err(|_| missing("a checksum"))?,
            stored_checksum: row.integer(7)?,
            sums: Sums { orders: row.integer(8)?, facts: row.integer(9)?, pools: row.integer(10)? },
        })
    }

    fn checksum(&self) -> u32 {
        let Position { sequence, time, last_serial } = self.position;
        let mut numbers = vec![sequence, time.0 as u64, last_serial.0, self.batch_checksum.into()];
        let mut checksum = crc32fast::Hasher::new();
        if let Some(Activation { version, blob, after }) = self.activation {
            checksum.update(&blob.0);
            numbers.push(version);
            numbers.extend(after.map(|serial| serial.0));
        }
        numbers.iter().for_each(|number| checksum.update(&number.to_le_bytes()));
        checksum.finalize()
    }
}
