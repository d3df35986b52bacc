//! What a node's stores must agree on before it starts: the mode, the keys, and where each seller is.

use std::collections::BTreeSet;
use std::sync::Arc;

use onsale_engine::values::Id;
use onsale_store::transfer::SECONDARY_SETTING;
use onsale_store::{Store, StoreError};

use crate::database::Database;
use crate::{Keys, MasterKey, Mode, StartError};

/// The setting with the keys that the master key wraps.
pub(crate) const KEYS: &str = "keys";

/// Gives new stores their keys and mode, and checks those of old ones.
pub(crate) fn open_keys(
    databases: &[Arc<Database>],
    mode: Mode,
    master_key: &MasterKey,
) -> Result<Keys, StartError> {
    let mode_name: &[u8] = if mode == Mode::Live { b"live" } else { b"test" };
    let mut first: Option<Vec<u8>> = None;
    for database in databases {
        let tables = &database.store.tables;
        // Sellers first: another node may be making the keys, and then a seller.
        let has_sellers = !tables.sellers()?.is_empty();
        if tables.setting(KEYS)?.is_none() && !has_sellers {
            let wrapped = first.clone().map_or_else(|| Keys::generate(master_key), Ok)?;
            tables.put_settings(&[(KEYS, &wrapped), ("mode", mode_name)])?;
        }
        let missing = || StoreError::Damaged("its keys are missing".to_owned());
        let wrapped = tables.setting(KEYS)?.ok_or_else(missing)?;
        database.wrapped_keys.get_or_init(|| wrapped.clone());
        if *first.get_or_insert_with(|| wrapped.clone()) != wrapped {
            return Err(StartError::OtherCluster(database.name().into()));
        }
        match tables.setting("mode")?.as_deref() {
            Some(stored) if stored == mode_name => {}
            Some(b"test") => return Err(StartError::TestStore),
            Some(b"live") => return Err(StartError::LiveStore),
            _ => return Err(StoreError::Damaged("its mode is missing".to_owned()).into()),
        }
    }
    let wrapped = first.expect("a node has a store");
    master_key.finish_rotation(&wrapped)?;
    Keys::unwrap(master_key, &wrapped)
}

/// The first store lists the sellers that are in others, so that no node can make one twice.
pub fn sellers_elsewhere(first: &Store) -> Result<Vec<Id>, StoreError> {
    let entries = (0..).map_while(|number| first.tables.setting(&entry_name(number)).transpose());
    entries.map(|id| Ok(Id::from(String::from_utf8_lossy(&id?)))).collect()
}

pub(crate) fn note_elsewhere(first: &Store, own: &Store, seller: &Id) -> Result<(), StoreError> {
    own.tables.put_settings(&[(SECONDARY_SETTING, seller.as_bytes())])?;
    loop {
        let listed = sellers_elsewhere(first)?;
        if listed.contains(seller) {
            return Ok(());
        }
        first.tables.put_settings(&[(&entry_name(listed.len()), seller.as_bytes())])?;
    }
}

fn entry_name(number: usize) -> String {
    format!("seller_elsewhere:{number}")
}

/// Each seller must be in one store, in that which names it, and none may be left out.
pub(crate) fn check_homes(databases: &[Arc<Database>]) -> Result<(), StartError> {
    let (first, mut found) = (&databases[0].store, BTreeSet::new());
    if let Some(seller) = first.tables.setting(SECONDARY_SETTING)? {
        return Err(StartError::NotFirstDatabase(String::from_utf8_lossy(&seller).into()));
    }
    let listed = sellers_elsewhere(first)?;
    for (index, database) in databases.iter().enumerate() {
        for seller in database.store.tables.sellers()? {
            let named_by = databases.iter().position(|other| other.sellers.contains(&seller.id));
            if !found.insert(seller.id.clone()) || named_by.is_some_and(|other| other != index) {
                return Err(StartError::SellerMisplaced(seller.id));
            } else if index > 0 {
                note_elsewhere(first, &database.store, &seller.id)?;
            }
        }
    }
    listed
        .into_iter()
        .find(|id| !found.contains(id))
        .map_or(Ok(()), |id| Err(StartError::SellerMissing(id)))
}
