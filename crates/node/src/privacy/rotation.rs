//! Wraps a store's keys with a new master key, and adds a sealing key to them.
//!
//! The new master key exists before anything depends on it, and one write to the first store is the
//! switch. So after a crash one of the two keys opens the store, and running this again finishes it.

use std::path::PathBuf;

use onsale_engine::values::Id;
use onsale_store::StoreError;
use onsale_store::transfer::{Held, Location, SECONDARY_SETTING};

use crate::master_key::{KeyFile, MasterKey};
use crate::settings::KEYS;
use crate::{Keys, StartError, sellers_elsewhere};

#[derive(Debug, thiserror::Error)]
pub enum RotationError {
    #[error(transparent)]
    Start(#[from] StartError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(
        "set ONSALE_NEW_KEY to the new key, and keep it safe first; make one with `openssl rand -hex 32`"
    )]
    NoNewKey,
    #[error("the new key is the same as the old one")]
    SameKey,
    #[error("seller `{0}` has a database of its own; give the nodes' file with --config")]
    SellerMissing(Id),
}

/// `places` start with the first database. Tells where the old key is now, if it was in a file.
pub fn rotate_key(
    places: &[Location],
    old: &MasterKey,
    new: Option<MasterKey>,
) -> Result<Option<PathBuf>, RotationError> {
    let held = places.iter().map(Held::new).collect::<Result<Vec<_>, _>>()?;
    let mut stored = Vec::new();
    for place in &held {
        let missing = || StoreError::Damaged("its keys are missing".to_owned());
        stored.push(place.store()?.tables.setting(KEYS)?.ok_or_else(missing)?);
    }
    check_complete(&held)?;
    old.finish_rotation(&stored[0])?;
    if new.as_ref().map(|new| new.is_same_as(old)).transpose()? == Some(true) {
        return Err(RotationError::SameKey);
    }

    let (new, file) = match old {
        MasterKey::Given(_) => (new.ok_or(RotationError::NoNewKey)?, None),
        MasterKey::File(path) => {
            let (file, count) = (KeyFile(path), Keys::unwrap(old, &stored[0])?.sealing_keys());
            let kept = file.keep_copy(count)?;
            (file.prepare_next(new.as_ref())?, Some(kept))
        }
    };
    let open = |wrapped: &[u8]| new.unwrap(wrapped).or_else(|_| old.unwrap(wrapped));
    let rotated = match new.unwrap(&stored[0]) {
        // An earlier run got this far.
        Ok(_) => stored[0].clone(),
        Err(_) => new.wrap(&Keys::with_another(&old.unwrap(&stored[0])?)?)?,
    };
    let keys = open(&rotated)?;
    for (place, wrapped) in held.iter().zip(&stored) {
        if !open(wrapped).is_ok_and(|own| keys.starts_with(&own)) {
            return Err(StartError::WrongKey(format!("ONSALE_KEY, for {}", place.name())).into());
        }
    }
    held.iter().try_for_each(|place| place.replace_setting(KEYS, &rotated))?;
    old.finish_rotation(&rotated)?;
    Ok(file)
}

fn check_complete(held: &[Held]) -> Result<(), RotationError> {
    let first = held[0].store()?;
    if let Some(seller) = first.tables.setting(SECONDARY_SETTING)? {
        return Err(StartError::NotFirstDatabase(String::from_utf8_lossy(&seller).into()).into());
    }
    let mut missing = sellers_elsewhere(&first)?;
    for place in held {
        let sellers = place.store()?.tables.sellers()?;
        missing.retain(|id| sellers.iter().all(|seller| seller.id != *id));
    }
    missing.pop().map_or(Ok(()), |id| Err(RotationError::SellerMissing(id)))
}
