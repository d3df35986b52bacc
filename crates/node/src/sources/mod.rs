//! What was applied, as it was written, so that it can be edited and downloaded.

mod shelf;

use std::collections::BTreeMap;
use std::sync::Arc;

use onsale_catalog::sources::{Joined, join, join_all, split};
pub use onsale_catalog::sources::{Kind, Listing, Place, place};
use onsale_catalog::{Bundle, CatalogError};
use onsale_engine::catalog::Catalog;
use onsale_store::Seller;

use self::shelf::{Index, Shelf, id_of};
use crate::operations::Applying;
use crate::threads::blocking;
use crate::{Applied, Node, NodeError};

/// A new or changed listing.
pub struct Edit {
    pub seller: String,
    pub listing: Listing,
    /// The [`version_of`] the listing that the editor began with, and none for a new one.
    pub replaces: Option<String>,
    /// The contents that the store lacks, by the ids that the listing gives them.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// What an edit's bundle expects to find.
pub(crate) struct Expected {
    place: Place,
    version: Option<String>,
}

/// A listing of a file, with the one that it would replace.
pub type Replacement = (Option<Listing>, Listing);

pub fn version_of(listing: &Listing) -> String {
    id_of(&serde_json::to_vec(listing).expect("it is plain data"))
}

fn bad_catalog(error: CatalogError) -> NodeError {
    NodeError::BadCatalog(error.to_string())
}

/// An editor has seen no file, so the error names the setting instead of a line.
pub(crate) fn blame(error: CatalogError, bundle: &Bundle, is_edit: bool) -> NodeError {
    let fault = is_edit.then(|| error.in_settings(&bundle.text)).flatten();
    fault.map_or_else(|| bad_catalog(error), |fault| NodeError::Invalid(Box::new(fault)))
}

/// A bundle's seller and listings, and the ids of its files by their paths.
type Parts = (String, Vec<Listing>, BTreeMap<String, String>);

fn take_apart(bundle: &Bundle) -> Result<Parts, NodeError> {
    let mut ids = BTreeMap::<String, String>::new();
    let id = |path: &str| {
        ids.entry(path.to_owned()).or_insert_with(|| id_of(&bundle.files[path])).clone()
    };
    let (seller, listings) = split(bundle, id).map_err(bad_catalog)?;
    Ok((seller, listings, ids))
}

impl Node {
    fn shelf<'a>(&'a self, seller: &'a str) -> Shelf<'a> {
        Shelf { tables: &*self.shared.databases[0].store.tables, keys: &self.keys, seller }
    }

    fn index(&self, seller: &str) -> Result<Index, NodeError> {
        let handle = self.seller(Seller::new(seller).code);
        self.shelf(seller).index(handle.map_or(0, |handle| handle.view().catalog_version))
    }

    fn fetch(
        &self,
        seller: &str,
        Joined { name, text, files }: Joined,
        given: &BTreeMap<String, Vec<u8>>,
    ) -> Result<Bundle, NodeError> {
        let mut bundle = Bundle { name, text, files: BTreeMap::new() };
        let mut size = 0;
        for (path, id) in files {
            let content = match given.get(&id) {
                Some(content) => content.clone(),
                None => self.shelf(seller).content(&id)?.ok_or(NodeError::EditedMeanwhile)?,
            };
            size += content.len();
            if size > 2 * Bundle::MAX_BYTES {
                return Err(NodeError::BadCatalog("the files are too large together".to_owned()));
            }
            bundle.files.insert(path, content);
        }
        Ok(bundle)
    }

    pub async fn source(
        self: &Arc<Node>,
        seller: String,
        place: Place,
    ) -> Result<Option<Listing>, NodeError> {
        let node = self.clone();
        blocking(move || Ok(node.index(&seller)?.remove(&place))).await
    }

    /// The content of one of the listings' files.
    pub async fn source_file(
        self: &Arc<Node>,
        seller: String,
        id: String,
    ) -> Result<Option<Vec<u8>>, NodeError> {
        let node = self.clone();
        blocking(move || node.shelf(&seller).content(&id)).await
    }

    /// Catalog files that describe all that the seller has applied.
    pub async fn sources(self: &Arc<Node>, seller: String) -> Result<Vec<Bundle>, NodeError> {
        let node = self.clone();
        blocking(move || {
            let files = join_all(&seller, node.index(&seller)?.values()).map_err(bad_catalog)?;
            files.into_iter().map(|one| node.fetch(&seller, one, &BTreeMap::new())).collect()
        })
        .await
    }

    /// The bundle's seller, and those of its listings that are not written as they were.
    pub async fn compare(
        self: &Arc<Node>,
        bundle: Bundle,
    ) -> Result<(Bundle, String, Vec<Replacement>), NodeError> {
        let node = self.clone();
        blocking(move || {
            let (seller, listings, _) = take_apart(&bundle)?;
            let mut index = node.index(&seller)?;
            let pairs = listings.into_iter().map(|new| (index.remove(&new.place()), new));
            Ok((bundle, seller, pairs.filter(|(old, new)| old.as_ref() != Some(new)).collect()))
        })
        .await
    }

    /// Applies a file that holds only this listing.
    pub async fn edit(self: &Arc<Node>, edit: Edit, how: Applying) -> Result<Applied, NodeError> {
        let Edit { seller, listing, replaces, files } = edit;
        let (node, expected) =
            (self.clone(), Expected { place: listing.place(), version: replaces });
        let bundle = blocking(move || {
            node.fetch(&seller, join(&seller, &listing).map_err(bad_catalog)?, &files)
        });
        self.apply_over(bundle.await?, Some(expected), how).await
    }

    /// Only while no other change can come between.
    pub(crate) fn check_unedited(
        &self,
        seller: &str,
        catalog: &Catalog,
        Expected { place, version }: &Expected,
    ) -> Result<(), NodeError> {
        let (stored, id) = (self.index(seller)?.get(place).map(version_of), &place.1);
        let is_listed = place.0 != Kind::Shop && (catalog.lists(id) || catalog.exam(id).is_some());
        if is_listed && version.is_none() {
            let cause = "something else in the catalog has this id; choose another";
            return Err(NodeError::Invalid(Box::new(("id".to_owned(), cause.to_owned()))));
        }
        if stored == *version { Ok(()) } else { Err(NodeError::EditedMeanwhile) }
    }

    /// Stores a bundle's sources over those of the catalog's `version`. If it `changes` the catalog,
    /// they count once the next version is active, and [`Node::adopt_sources`] tidies up after that.
    pub(crate) async fn keep_sources(
        self: &Arc<Node>,
        bundle: Bundle,
        version: u64,
        changes: bool,
    ) -> Result<(), NodeError> {
        let node = self.clone();
        blocking(move || {
            let (seller, listings, ids) = take_apart(&bundle)?;
            let shelf = node.shelf(&seller);
            let (mut index, mut differs) = (shelf.index(version)?, false);
            for listing in listings {
                differs |= index.get(&listing.place()) != Some(&listing);
                index.insert(listing.place(), listing);
            }
            let given = ids.iter().map(|(path, id)| (&**id, &*bundle.files[path])).collect();
            if changes {
                shelf.propose((version, Some(version + 1)), &index, &given)
            } else if differs {
                shelf.propose((version, None), &index, &given).and_then(|()| shelf.adopt())
            } else {
                Ok(())
            }
        })
        .await
    }

    /// The change has been made, so a failure is only logged: the next change does the same.
    pub(crate) async fn adopt_sources(self: &Arc<Node>, seller: &str) {
        let (node, seller) = (self.clone(), seller.to_owned());
        if let Err(error) = blocking(move || node.shelf(&seller).adopt()).await {
            tracing::warn!(error = error.to_string(), "a catalog's old sources were not deleted");
        }
    }
}
