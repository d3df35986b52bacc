//! Moves a store, so that at no moment can two copies of it sell.
//!
//! The target is closed, filled and checked, while the source is only held: a crash lets go of it.
//! Then the source is closed, and the target opened. A crash between those two leaves marks with
//! one id on both, by which the next run knows that only the last step is left.

use std::path::PathBuf;

use super::closure::Closure;
use super::copy::copy;
use super::folder::Folder;
use super::side::Side;
use super::{Progress, TransferError};
use crate::postgres::side::Database;
use crate::{Result, Store, StoreError};

/// The setting, in a cluster's first database, with the first seller that lives in another.
const SELLER_ELSEWHERE: &str = "seller_elsewhere:0";
/// The setting, in each of the others, with its first seller.
pub const SECONDARY_SETTING: &str = "secondary_for";

/// Where a store is. A database's URL may hold a password, so it is never printed.
#[derive(Clone)]
pub enum Location {
    Folder(PathBuf),
    Database(String),
}

impl Location {
    pub(super) fn existing(&self) -> Result<Box<dyn Side>> {
        Ok(match self {
            Location::Folder(path) => Box::new(Folder::existing(path)?),
            Location::Database(url) => Box::new(Database::existing(url)?),
        })
    }

    fn claim(&self) -> Result<Box<dyn Side>> {
        Ok(match self {
            Location::Folder(path) => Box::new(Folder::claim(path)?),
            Location::Database(url) => Box::new(Database::claim(url)?),
        })
    }
}

/// The two places by name, without passwords.
pub struct Moved {
    pub from: String,
    pub to: String,
    /// None if an earlier run had copied them.
    pub rows: Option<u64>,
}

/// Nothing moves unless `check` passes on the copy.
pub fn migrate<E: From<StoreError>>(
    from: &Location,
    to: &Location,
    progress: &dyn Progress,
    check: impl FnOnce(&Store) -> Result<(), E>,
) -> Result<Moved, E> {
    let source = from.existing()?;
    if let Some(closure) = source.closure()? {
        let target = awaiting(to, &closure)?.ok_or_else(|| closure.refusal(source.name()))?;
        target.open()?;
        return Ok(Moved { from: source.name().into(), to: target.name().into(), rows: None });
    }
    check_is_movable(&*source)?;

    let (target, id) = (to.claim()?, Closure::new_id());
    target.make_way_for(source.name(), id)?;
    let fill = || {
        let rows = copy(&*source, &*target, progress)?;
        check(&target.store()?).map(|()| rows)
    };
    let rows = fill().inspect_err(|_| target.abandon())?;

    // A mark whose writing failed may still have landed, so from here on the copy is kept.
    let switch = source.close(&Closure::Moved { id, to: target.name().into() });
    let interrupted = |cause| StoreError::from(TransferError::Interrupted(Box::new(cause)));
    switch.and_then(|()| target.open()).map_err(interrupted)?;
    Ok(Moved { from: source.name().into(), to: target.name().into(), rows: Some(rows) })
}

/// Lets a store that has moved sell again, and gives the name of the place that it had moved to.
pub fn reopen(location: &Location) -> Result<String> {
    let side = location.existing()?;
    match side.closure()? {
        Some(Closure::Moved { to, .. }) => side.open().map(|()| to),
        Some(unfinished) => Err(unfinished.refusal(side.name())),
        None => Err(TransferError::NotMoved(side.name().to_owned()).into()),
    }
}

/// The target, if it has the checked copy for which the source was closed.
fn awaiting(to: &Location, source: &Closure) -> Result<Option<Box<dyn Side>>> {
    let target = match to.existing() {
        Err(unknown @ (StoreError::Database { .. } | StoreError::Unsafe { .. })) => {
            return Err(unknown);
        }
        Err(_) => return Ok(None),
        Ok(target) => target,
    };
    let is_awaiting = matches!(
        (source, target.closure()?),
        (Closure::Moved { id, .. }, Some(Closure::Arriving { id: awaited, .. })) if *id == awaited
    );
    Ok(is_awaiting.then_some(target))
}

fn check_is_movable(source: &dyn Side) -> Result<()> {
    let tables = source.store()?.tables;
    let seller = tables.setting(SELLER_ELSEWHERE)?.or(tables.setting(SECONDARY_SETTING)?);
    let Some(seller) = seller else { return Ok(()) };
    let (place, seller) = (source.name().to_owned(), String::from_utf8_lossy(&seller).into());
    Err(TransferError::SellerElsewhere { place, seller }.into())
}
