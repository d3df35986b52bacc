//! Opens the stores that a server is given.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use onsale_node::{MasterKey, OpenStandby, Storage};
use onsale_store::Store;
use onsale_web::SellerConfig;

use crate::cli::{KEY_FILE, Location, MASTER_KEY};

pub fn master_key(location: &Location) -> Result<MasterKey> {
    match (std::env::var_os(MASTER_KEY), location) {
        (Some(key), _) => Ok(MasterKey::Given(key.to_string_lossy().into_owned().into())),
        (None, Location::Folder(folder)) => Ok(MasterKey::File(folder.join(KEY_FILE))),
        (None, Location::Database(_)) => anyhow::bail!(
            "a database needs {MASTER_KEY}, the same on every node; for a new one, make it with `openssl rand -hex 32`"
        ),
    }
}

/// It blocks.
pub fn open(
    location: Location,
    standby: Option<String>,
    sellers: &BTreeMap<String, SellerConfig>,
) -> Result<Vec<Storage>> {
    let url = match location {
        Location::Database(url) => url,
        Location::Folder(folder) => {
            ensure!(
                standby.is_none() && sellers.is_empty(),
                "--standby and [sellers] need --database"
            );
            return Ok(vec![Store::open(&folder)?.into()]);
        }
    };
    let (mut storages, mut urls) = (vec![connect(&url, standby)?], vec![&url]);
    for (seller, SellerConfig { database, standby }) in sellers {
        // Sellers with the same URL share a database.
        let index = urls.iter().position(|url| *url == database).unwrap_or(urls.len());
        if index == urls.len() {
            storages.push(
                connect(database, standby.clone())
                    .with_context(|| format!("[sellers.{seller}]"))?,
            );
            urls.push(database);
        }
        storages[index].sellers.extend((index > 0).then(|| seller.as_str().into()));
    }
    Ok(storages)
}

/// A standby is reached only when a report needs it, so a node can start without it.
fn connect(url: &str, standby: Option<String>) -> Result<Storage> {
    let standby = standby.map(|url| Box::new(move || Store::connect_to_read(&url)) as OpenStandby);
    Ok(Storage { store: Store::connect(url)?, standby, sellers: Vec::new() })
}
